package org.tensorflow.lite.internal;

import org.tensorflow.lite.Delegate;

/** The base of the delegates that leave a model where it is. Not for applications. */
public abstract class CpuDelegate implements Delegate {
  private long handle;

  protected CpuDelegate(boolean nnapi) {
    Libraries.loadInterpreter();
    handle = create(nnapi);
  }

  @Override
  public synchronized long getNativeHandle() {
    return handle;
  }

  @Override
  public synchronized void close() {
    delete(handle);
    handle = 0;
  }

  private static native long create(boolean nnapi);

  private static native void delete(long handle);
}
