package org.tensorflow.lite.acceleration;

import org.tensorflow.lite.InterpreterApi;

/** Settings that were found to work on this device. */
public interface ValidatedAccelerationConfig {
  byte[] serialize();

  /** Called on a copy of the options when an interpreter is made. */
  void apply(InterpreterApi.Options options);
}
