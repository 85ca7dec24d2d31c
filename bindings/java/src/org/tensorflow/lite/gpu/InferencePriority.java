package org.tensorflow.lite.gpu;

/** What matters on the GPU. Unless precision comes first, floats are stored as halves. */
public enum InferencePriority {
  MAX_PRECISION(1),
  MIN_LATENCY(2),
  MIN_MEMORY_USAGE(3);

  final int code;

  InferencePriority(int code) {
    this.code = code;
  }
}
