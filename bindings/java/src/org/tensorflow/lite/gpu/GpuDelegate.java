package org.tensorflow.lite.gpu;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.tensorflow.lite.Delegate;
import org.tensorflow.lite.internal.Libraries;

/**
 * Moves a model to the GPU. Once a GL buffer is bound, the model runs in the caller's context, which must be current
 * when the delegate is applied and for each run. Binding needs no context, may come before or after the delegate is
 * applied, and is cheap enough for each frame. Buffer 0 unbinds.
 */
public class GpuDelegate implements Delegate {
  /** The same as its base, with setters that return this type. */
  public static class Options extends GpuDelegateFactory.Options {
    @Override
    public Options setInferencePriorities(InferencePriority... order) {
      super.setInferencePriorities(order);
      return this;
    }

    @Override
    public Options setPrecisionLossAllowed(boolean allow) {
      super.setPrecisionLossAllowed(allow);
      return this;
    }

    @Override
    public Options setQuantizedModelsAllowed(boolean allow) {
      super.setQuantizedModelsAllowed(allow);
      return this;
    }

    @Override
    public Options setInferencePreference(int choice) {
      super.setInferencePreference(choice);
      return this;
    }

    @Override
    public Options setSerializationParams(String folder, String token) {
      super.setSerializationParams(folder, token);
      return this;
    }

    @Override
    public Options setForceBackend(GpuBackend choice) {
      super.setForceBackend(choice);
      return this;
    }
  }

  /** Of the numbers in a GL buffer. A quantised tensor's are real numbers too. */
  public enum BufferType { FLOAT32, FLOAT16 }

  /** Dense and row-major, or in planes of four channels. */
  public enum BufferLayout { BHWC, DHWC4 }

  private long handle;

  public GpuDelegate() {
    this(new Options());
  }

  public GpuDelegate(GpuDelegateFactory.Options options) {
    Libraries.loadGpu();
    List<InferencePriority> order = options.getInferencePriorities();
    int[] codes = new int[3];
    for (int i = 0; i < order.size(); i++) codes[i] = order.get(i).code;
    byte[] folder = Libraries.encode(options.getSerializationDir());
    handle = create(
        codes[0], codes[1], codes[2], options.getInferencePreference(), options.getForceBackend().value(), folder);
  }

  /** Makes runs read an input from a GL shader storage buffer of dense floats. */
  public void bindInputBuffer(int position, int buffer) {
    bindInputBuffer(position, buffer, BufferType.FLOAT32, BufferLayout.BHWC);
  }

  public void bindInputBuffer(int position, int buffer, BufferType type, BufferLayout layout) {
    bind(true, position, buffer, type, layout);
  }

  /** Makes runs write an output to such a buffer. See also Interpreter.Options.setAllowBufferHandleOutput(). */
  public void bindOutputBuffer(int position, int buffer) {
    bindOutputBuffer(position, buffer, BufferType.FLOAT32, BufferLayout.BHWC);
  }

  public void bindOutputBuffer(int position, int buffer, BufferType type, BufferLayout layout) {
    bind(false, position, buffer, type, layout);
  }

  @Override
  public synchronized long getNativeHandle() {
    return handle;
  }

  /** Interpreters that it was applied to stay on the GPU. */
  @Override
  public synchronized void close() {
    delete(handle);
    handle = 0;
  }

  private synchronized void bind(boolean input, int position, int buffer, BufferType type, BufferLayout layout) {
    if (handle == 0) throw new IllegalStateException("The GpuDelegate has already been closed.");
    byte[] fault = bind(handle, input, position, buffer, type == BufferType.FLOAT16, layout.ordinal());
    if (fault != null) throw new IllegalArgumentException(new String(fault, StandardCharsets.UTF_8));
  }

  private static native long create(int first, int second, int third, int preference, int backend, byte[] folder);

  private static native byte[] bind(long handle, boolean input, int position, int buffer, boolean half, int layout);

  private static native void delete(long handle);
}
