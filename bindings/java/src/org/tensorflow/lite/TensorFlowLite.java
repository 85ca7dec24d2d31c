package org.tensorflow.lite;

import org.tensorflow.lite.InterpreterApi.Options.TfLiteRuntime;
import org.tensorflow.lite.internal.Libraries;

/** The versions of the interface. */
public final class TensorFlowLite {
  private TensorFlowLite() {}

  /** Loads the native library, or throws UnsatisfiedLinkError. Other classes call it when they need to. */
  public static void init() {
    Libraries.loadInterpreter();
  }

  /** The release of TensorFlow Lite whose interface this is. */
  public static String runtimeVersion() {
    init();
    return Native.decode(Native.version());
  }

  public static String runtimeVersion(TfLiteRuntime runtime) {
    return runtimeVersion();
  }

  public static String schemaVersion() {
    return "3";
  }

  public static String schemaVersion(TfLiteRuntime runtime) {
    return schemaVersion();
  }

  @Deprecated
  public static String version() {
    return schemaVersion();
  }
}
