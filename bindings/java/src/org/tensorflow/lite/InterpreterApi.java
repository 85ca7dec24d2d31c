package org.tensorflow.lite;

import java.io.File;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.tensorflow.lite.acceleration.ValidatedAccelerationConfig;

/**
 * Runs a model, from any thread; calls that overlap take turns.
 *
 * <p>A bad argument, and a failure to run, throw IllegalArgumentException. A failure to allocate, and any use after
 * close(), throw IllegalStateException.
 */
public interface InterpreterApi extends AutoCloseable {
  /** They are read when an interpreter is made. */
  class Options {
    /** All three mean Redpoll. */
    public enum TfLiteRuntime { FROM_APPLICATION_ONLY, FROM_SYSTEM_ONLY, PREFER_SYSTEM_OVER_APPLICATION }

    private int numThreads = -1;
    private boolean useNnapi;
    private boolean useXnnpack = true;
    private boolean cancellable;
    private TfLiteRuntime runtime = TfLiteRuntime.FROM_APPLICATION_ONLY;
    private ValidatedAccelerationConfig accelerationConfig;
    private final List<Delegate> delegates = new ArrayList<>();
    private final List<DelegateFactory> delegateFactories = new ArrayList<>();
    final Map<String, String> settings = new LinkedHashMap<>();

    public Options() {}

    public Options(Options other) {
      numThreads = other.numThreads;
      useNnapi = other.useNnapi;
      useXnnpack = other.useXnnpack;
      cancellable = other.cancellable;
      runtime = other.runtime;
      accelerationConfig = other.accelerationConfig;
      delegates.addAll(other.delegates);
      delegateFactories.addAll(other.delegateFactories);
      settings.putAll(other.settings);
    }

    /** The default, -1, means 1. */
    public Options setNumThreads(int count) {
      numThreads = count;
      return this;
    }

    /** True draws a warning; Redpoll's own kernels run. */
    public Options setUseNNAPI(boolean use) {
      useNnapi = use;
      return this;
    }

    /** Redpoll's tuned kernels run either way. */
    public Options setUseXNNPACK(boolean use) {
      useXnnpack = use;
      return this;
    }

    /** Allows {@link Interpreter#setCancelled}. */
    public Options setCancellable(boolean allow) {
      cancellable = allow;
      return this;
    }

    public Options setRuntime(TfLiteRuntime choice) {
      runtime = choice;
      return this;
    }

    public Options setAccelerationConfig(ValidatedAccelerationConfig config) {
      accelerationConfig = config;
      return this;
    }

    /** The caller closes it. */
    public Options addDelegate(Delegate delegate) {
      delegates.add(delegate);
      return this;
    }

    public Options addDelegateFactory(DelegateFactory factory) {
      delegateFactories.add(factory);
      return this;
    }

    public int getNumThreads() {
      return numThreads;
    }

    public boolean getUseNNAPI() {
      return useNnapi;
    }

    public boolean getUseXNNPACK() {
      return useXnnpack;
    }

    public boolean isCancellable() {
      return cancellable;
    }

    public TfLiteRuntime getRuntime() {
      return runtime;
    }

    public ValidatedAccelerationConfig getAccelerationConfig() {
      return accelerationConfig;
    }

    public List<Delegate> getDelegates() {
      return Collections.unmodifiableList(delegates);
    }

    public List<DelegateFactory> getDelegateFactories() {
      return Collections.unmodifiableList(delegateFactories);
    }
  }

  static InterpreterApi create(File model, Options options) {
    return new Interpreter(model, options == null ? null : new Interpreter.Options(options));
  }

  /** The buffer must be direct or mapped, and must not change. */
  static InterpreterApi create(ByteBuffer model, Options options) {
    return new Interpreter(model, options == null ? null : new Interpreter.Options(options));
  }

  /**
   * Runs a model with one input and one output.
   *
   * @param input an array of any rank, a boxed scalar or a String, to whose shape the tensor is resized; or a buffer of
   *     the tensor's capacity; or null for a tensor that has a GL buffer or a frame
   * @param output an array of the tensor's shape; a buffer, which is filled from its position on; or null
   */
  void run(Object input, Object output);

  /** As {@link #run}, with the outputs by position. */
  void runForMultipleInputsOutputs(Object[] inputs, Map<Integer, Object> outputs);

  /** As {@link #run}, by name. A null key means the only signature. */
  void runSignature(Map<String, Object> inputs, Map<String, Object> outputs, String signatureKey);

  void runSignature(Map<String, Object> inputs, Map<String, Object> outputs);

  /** Brings the outputs' shapes up to date after a resize. A run does that too. */
  void allocateTensors();

  void resizeInput(int position, int[] shape);

  /** With `strict`, only the dimensions that the model leaves open may change. */
  void resizeInput(int position, int[] shape, boolean strict);

  int getInputTensorCount();

  int getOutputTensorCount();

  /** The position of the input whose tensor has this name. */
  int getInputIndex(String name);

  int getOutputIndex(String name);

  Tensor getInputTensor(int position);

  Tensor getOutputTensor(int position);

  String[] getSignatureKeys();

  String[] getSignatureInputs(String signatureKey);

  String[] getSignatureOutputs(String signatureKey);

  Tensor getInputTensorFromSignature(String name, String signatureKey);

  Tensor getOutputTensorFromSignature(String name, String signatureKey);

  /** Null before the first run, and after one that failed. */
  Long getLastNativeInferenceDurationNanoseconds();

  /** Waits for a run in progress. Closing twice is harmless. */
  @Override void close();
}
