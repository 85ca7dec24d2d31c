package org.tensorflow.lite;

/** Makes a delegate, which is then closed with its interpreter. */
public interface DelegateFactory {
  /** Null means no delegate. */
  Delegate create(RuntimeFlavor runtimeFlavor);
}
