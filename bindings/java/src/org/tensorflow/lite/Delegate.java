package org.tensorflow.lite;

import java.io.Closeable;

/** Carries options to an interpreter. Only those of this library can be applied. */
public interface Delegate extends Closeable {
  /** A TfLiteDelegate*, or 0 once it is closed. */
  long getNativeHandle();

  @Override
  default void close() {}
}
