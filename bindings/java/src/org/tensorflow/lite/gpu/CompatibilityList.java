package org.tensorflow.lite.gpu;

import java.io.Closeable;
import org.tensorflow.lite.TensorFlowLite;

/** Tells whether there is a GPU. It asks the drivers, and has no list of devices. */
public class CompatibilityList implements Closeable {
  private boolean closed;

  public CompatibilityList() {
    TensorFlowLite.init();
  }

  public boolean isDelegateSupportedOnThisDevice() {
    if (closed) throw new IllegalStateException("Trying to query a closed CompatibilityList.");
    return hasGpu();
  }

  public GpuDelegate.Options getBestOptionsForThisDevice() {
    return new GpuDelegate.Options();
  }

  @Override
  public void close() {
    closed = true;
  }

  private static native boolean hasGpu();
}
