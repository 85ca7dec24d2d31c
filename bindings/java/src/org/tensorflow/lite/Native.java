package org.tensorflow.lite;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The calls of jni/interpreter.cc. They don't throw: they return false, 0 or null, and leave a message. */
final class Native {
  private Native() {}

  static String decode(byte[] text) {
    return new String(text, StandardCharsets.UTF_8);
  }

  static String[] decode(byte[][] texts) {
    String[] decoded = new String[texts.length];
    for (int i = 0; i < texts.length; i++) decoded[i] = decode(texts[i]);
    return decoded;
  }

  /** Throws this thread's messages, unless a call has succeeded. */
  static void check(boolean succeeded, String failure) {
    if (!succeeded) throw new IllegalArgumentException(failure + ": " + decode(takeErrors()));
  }

  static native byte[] takeErrors();

  static native byte[] version();

  /** The settings are names and values in turn. */
  static native long open(byte[] path, ByteBuffer model, byte[][] settings, boolean nnapi, boolean cancellable);

  static native void close(long session);

  static native boolean applyDelegate(long session, long delegate);

  static native void keepOutputsOnGpu(long session, boolean keep);

  static native boolean setOption(long session, byte[] name, byte[] value);

  static native byte[] option(long session, byte[] name);

  static native void setCancelled(long session, boolean cancelled);

  static native boolean resetVariables(long session);

  /** An operator's name, back end and reason in turn. */
  static native byte[][] placement(long session);

  static native long[] counters(long session);

  static native byte[] labels(long session, int output);

  /** The means and then the deviations; empty where the model has none. */
  static native float[] normalization(long session, int input, int channels);

  static native byte[][] signatureKeys(long session);

  /** The main graph, for a null key. It lasts as long as the session. */
  static native long graph(long session, byte[] key);

  static native byte[][] portNames(long graph, boolean inputs);

  static native long portByName(long graph, boolean input, byte[] name);

  static native long[] mainPorts(long session, boolean inputs);

  /** Returns a TfLiteStatus. */
  static native int allocate(long graph);

  static native boolean invoke(long graph);

  static native int type(long tensor);

  static native int index(long tensor);

  static native byte[] name(long tensor);

  static native long byteSize(long tensor);

  static native int[] shape(long tensor, boolean declared);

  static native float scale(long tensor);

  static native int zeroPoint(long tensor);

  /** Null where the tensor has no data. */
  static native ByteBuffer data(long session, long tensor);

  static native boolean resize(long session, long tensor, int[] shape, boolean strict);

  static native boolean isBound(long session, long tensor);

  /** Makes part of a direct buffer the tensor's data, if it can be. A null buffer ends that. */
  static native boolean lend(long session, long tensor, Buffer buffer, long offset, long size);

  static native boolean writeStrings(long tensor, byte[] content);

  /**
   * Each plane is a direct buffer or an array of bytes, with its offset, size, row stride and pixel stride in `layout`.
   * The numbers are the format, width, height, rotation, video range, fit, BGR and batch index. Returns the box.
   */
  static native float[] writeFrame(long session, long tensor, Object[] planes, int[] layout, int[] numbers,
      float padding, float[] mean, float[] std);
}
