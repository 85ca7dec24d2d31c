package org.tensorflow.lite;

/** Where a runtime comes from. Redpoll is always part of the application. */
public enum RuntimeFlavor { APPLICATION, SYSTEM }
