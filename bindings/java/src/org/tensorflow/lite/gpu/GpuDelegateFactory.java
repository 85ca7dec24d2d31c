package org.tensorflow.lite.gpu;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import org.tensorflow.lite.Delegate;
import org.tensorflow.lite.DelegateFactory;
import org.tensorflow.lite.RuntimeFlavor;

/** Makes a {@link GpuDelegate} for each interpreter. */
public class GpuDelegateFactory implements DelegateFactory {
  /** They are read when a delegate is made. */
  public static class Options {
    public static final int INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER = 0;
    public static final int INFERENCE_PREFERENCE_SUSTAINED_SPEED = 1;

    /** UNSET takes the best API that has hardware, which may be Vulkan. */
    public enum GpuBackend {
      UNSET,
      OPENCL,
      OPENGL;

      public int value() {
        return ordinal();
      }
    }

    private List<InferencePriority> priorities;
    private boolean precisionLossAllowed = true;
    private boolean quantizedModelsAllowed = true;
    private int preference = INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER;
    private String serializationDir;
    private String modelToken;
    private GpuBackend backend = GpuBackend.UNSET;

    /** One to three, the most important first. They overrule {@link #setPrecisionLossAllowed}. */
    public Options setInferencePriorities(InferencePriority... order) {
      List<InferencePriority> list =
          order == null ? Collections.<InferencePriority>emptyList() : Arrays.asList(order.clone());
      if (list.isEmpty() || list.contains(null)) {
        throw new IllegalArgumentException("give one to three priorities, none of them null, not " + list);
      }
      if (new HashSet<>(list).size() < list.size())
        throw new IllegalArgumentException("a priority is repeated in " + list);
      priorities = Collections.unmodifiableList(list);
      return this;
    }

    /** True, the default, puts latency first, and false precision. */
    public Options setPrecisionLossAllowed(boolean allow) {
      precisionLossAllowed = allow;
      return this;
    }

    /** Quantised models run on the GPU either way. */
    public Options setQuantizedModelsAllowed(boolean allow) {
      quantizedModelsAllowed = allow;
      return this;
    }

    public Options setInferencePreference(int choice) {
      preference = choice;
      return this;
    }

    /** Keeps compiled shaders in a folder. They are keyed by content, so the token isn't needed. */
    public Options setSerializationParams(String folder, String token) {
      serializationDir = folder;
      modelToken = token;
      return this;
    }

    public Options setForceBackend(GpuBackend choice) {
      backend = choice;
      return this;
    }

    /** Those that were set, or else the one that {@link #setPrecisionLossAllowed} stands for. */
    public List<InferencePriority> getInferencePriorities() {
      if (priorities != null) return priorities;
      return Collections.singletonList(
          precisionLossAllowed ? InferencePriority.MIN_LATENCY : InferencePriority.MAX_PRECISION);
    }

    public boolean isPrecisionLossAllowed() {
      return precisionLossAllowed;
    }

    public boolean areQuantizedModelsAllowed() {
      return quantizedModelsAllowed;
    }

    public int getInferencePreference() {
      return preference;
    }

    public String getSerializationDir() {
      return serializationDir;
    }

    public String getModelToken() {
      return modelToken;
    }

    public GpuBackend getForceBackend() {
      return backend;
    }
  }

  private final Options options;

  public GpuDelegateFactory() {
    this(null);
  }

  public GpuDelegateFactory(Options options) {
    this.options = options != null ? options : new Options();
  }

  @Override
  public Delegate create(RuntimeFlavor runtimeFlavor) {
    return new GpuDelegate(options);
  }
}
