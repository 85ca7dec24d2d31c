package org.tensorflow.lite;

import java.io.File;
import java.nio.ByteBuffer;

/** The older form of {@link InterpreterApi#create}. */
@Deprecated
public class InterpreterFactory {
  public InterpreterApi create(File model, InterpreterApi.Options options) {
    return InterpreterApi.create(model, options);
  }

  public InterpreterApi create(ByteBuffer model, InterpreterApi.Options options) {
    return InterpreterApi.create(model, options);
  }
}
