package org.tensorflow.lite;

/** Where one of the model's operators runs. */
public final class Placement {
  private final String operator;
  private final String backend;
  private final String reason;

  Placement(String operator, String backend, String reason) {
    this.operator = operator;
    this.backend = backend;
    this.reason = reason;
  }

  public String getOperator() {
    return operator;
  }

  /** "vulkan", "opencl", "gles", "cpu", or "host" for what is no tensor arithmetic. */
  public String getBackend() {
    return backend;
  }

  /** Empty where it simply runs on the back end that was asked for. */
  public String getReason() {
    return reason;
  }

  @Override
  public String toString() {
    return operator + " on " + backend + (reason.isEmpty() ? "" : ": " + reason);
  }
}
