package org.tensorflow.lite.flex;

import org.tensorflow.lite.internal.CpuDelegate;

/** Changes nothing: TensorFlow's operators are built in. */
public class FlexDelegate extends CpuDelegate {
  public FlexDelegate() {
    super(false);
  }
}
