package org.tensorflow.lite.internal;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

/** Loads the native libraries: from the jar if it has them, else from the library path. Not for applications. */
public final class Libraries {
  private static final String FOLDER = "/native/" + System.getProperty("os.name") + "-" + processor() + "/";
  private static final Set<String> loaded = new HashSet<>();

  private Libraries() {}

  public static synchronized void loadInterpreter() {
    if (isPacked("redpoll")) load("redpoll");
    load("tensorflowlite_jni");
  }

  public static synchronized void loadGpu() {
    load("tensorflowlite_gpu_jni");
  }

  /** Text crosses as UTF-8 with a terminator, since JNI's own encoding can't carry all that a model may hold. */
  public static byte[] encode(String text) {
    if (text == null) return null;
    if (text.indexOf('\0') >= 0) throw new IllegalArgumentException("a name or a path holds a null character");
    return (text + '\0').getBytes(StandardCharsets.UTF_8);
  }

  /** As uname names it. */
  private static String processor() {
    String name = System.getProperty("os.arch");
    return name.equals("amd64") ? "x86_64" : name.equals("arm") ? "armv7l" : name;
  }

  private static boolean isPacked(String name) {
    // Android calls itself Linux too, but can't load its libraries.
    if ("Dalvik".equals(System.getProperty("java.vm.name"))) return false;
    return Libraries.class.getResource(FOLDER + System.mapLibraryName(name)) != null;
  }

  private static void load(String name) {
    if (loaded.contains(name)) return;
    try {
      if (isPacked(name)) {
        unpackAndLoad(System.mapLibraryName(name));
      } else {
        System.loadLibrary(name);
      }
    } catch (IOException e) {
      throw new UnsatisfiedLinkError(
          name + " can't be unpacked (" + e + "); point java.io.tmpdir at a writable folder");
    }
    loaded.add(name);
  }

  // A library that is loaded needs its file no more, and those that depend on it find it by its soname.
  private static void unpackAndLoad(String fileName) throws IOException {
    File file = File.createTempFile("redpoll", fileName);
    try {
      try (InputStream from = Libraries.class.getResourceAsStream(FOLDER + fileName);
           OutputStream to = new FileOutputStream(file)) {
        byte[] block = new byte[1 << 16];
        for (int size; (size = from.read(block)) >= 0;) to.write(block, 0, size);
      }
      System.load(file.getAbsolutePath());
    } finally {
      file.delete();
    }
  }
}
