package org.tensorflow.lite;

import static org.tensorflow.lite.internal.Libraries.encode;

import java.io.File;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs a .tflite model or a frozen GraphDef. */
public final class Interpreter implements InterpreterApi {
  /** They are read when an interpreter is made. */
  public static class Options extends InterpreterApi.Options {
    private boolean outputsStayOnGpu;

    public Options() {}

    public Options(InterpreterApi.Options other) {
      super(other);
      outputsStayOnGpu = other instanceof Options && ((Options) other).outputsStayOnGpu;
    }

    @Override
    public Options setNumThreads(int count) {
      super.setNumThreads(count);
      return this;
    }

    @Override
    public Options setUseNNAPI(boolean use) {
      super.setUseNNAPI(use);
      return this;
    }

    @Override
    public Options setUseXNNPACK(boolean use) {
      super.setUseXNNPACK(use);
      return this;
    }

    @Override
    public Options setCancellable(boolean allow) {
      super.setCancellable(allow);
      return this;
    }

    @Override
    public Options setRuntime(TfLiteRuntime choice) {
      super.setRuntime(choice);
      return this;
    }

    @Override
    public Options addDelegate(Delegate delegate) {
      super.addDelegate(delegate);
      return this;
    }

    @Override
    public Options addDelegateFactory(DelegateFactory factory) {
      super.addDelegateFactory(factory);
      return this;
    }

    /** This only permits halves, and the CPU has no use for them. On the GPU the delegate's priorities decide. */
    public Options setAllowFp16PrecisionForFp32(boolean allow) {
      return this;
    }

    /** Unless this is allowed, each run copies the outputs that are bound to GL buffers into their tensors. */
    public Options setAllowBufferHandleOutput(boolean allow) {
      outputsStayOnGpu = allow;
      return this;
    }

    /** Changes no result. */
    public Options setCompressQuantizationZeroPoints(boolean compress) {
      return this;
    }

    /** For a frozen GraphDef, the tensors to feed. By default its placeholders. */
    public Options setInputNames(String... names) {
      return setOption("input_names", join(names));
    }

    /** For a frozen GraphDef, the tensors to compute. By default the nodes that nothing reads. */
    public Options setOutputNames(String... names) {
      return setOption("output_names", join(names));
    }

    /** Sets one of Redpoll's own options, such as "deadline_ms", "memory_limit_mb" or "fallback". */
    public Options setOption(String name, String value) {
      settings.put(given(name, "an option's name"), given(value, "an option's value"));
      return this;
    }

    private static String join(String[] names) {
      StringBuilder list = new StringBuilder();
      for (String name : names) list.append(list.length() == 0 ? "" : ",").append(name);
      return list.toString();
    }
  }

  private static final String[] COUNTERS = {"submissions", "dispatches", "bytes_to_device", "bytes_to_host",
      "pipelines_compiled", "pipelines_from_cache", "device_bytes"};

  private final Session session;
  private final Graph main;
  private final Map<String, Graph> signatures = new HashMap<>();
  private final List<Delegate> ownDelegates = new ArrayList<>();
  private final boolean cancellable;
  private Long lastDuration;

  public Interpreter(File model) {
    this(model, null);
  }

  public Interpreter(File model, Options options) {
    this(given(model, "the model").getPath(), null, options);
  }

  /** The buffer must be direct or mapped, and must not change. */
  public Interpreter(ByteBuffer model) {
    this(model, null);
  }

  public Interpreter(ByteBuffer model, Options options) {
    this(null, given(model, "the model"), options);
  }

  private Interpreter(String path, ByteBuffer model, Options chosen) {
    if (model != null && !model.isDirect()) {
      throw new IllegalArgumentException("Model ByteBuffer should be either a MappedByteBuffer or a direct ByteBuffer");
    }
    Options options = chosen == null ? new Options() : new Options(chosen);
    if (options.getAccelerationConfig() != null) options.getAccelerationConfig().apply(options);
    cancellable = options.isCancellable();
    session = new Session(path, model, options);
    try {
      Native.keepOutputsOnGpu(session.handle(), options.outputsStayOnGpu);
      main = new Graph(session, null);
      for (Delegate delegate : options.getDelegates()) modifyGraphWithDelegate(delegate);
      for (DelegateFactory factory : options.getDelegateFactories()) {
        Delegate delegate = factory.create(RuntimeFlavor.APPLICATION);
        if (delegate == null) continue;
        ownDelegates.add(delegate);
        modifyGraphWithDelegate(delegate);
      }
      main.allocate(true);
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  @Override
  public void run(Object input, Object output) {
    runForMultipleInputsOutputs(new Object[] {input}, Collections.singletonMap(0, output));
  }

  @Override
  public void runForMultipleInputsOutputs(Object[] inputs, Map<Integer, Object> outputs) {
    synchronized (session) {
      lastDuration = null;
      Graph graph = main();
      if (inputs == null || inputs.length == 0)
        throw new IllegalArgumentException("Inputs should not be null or empty.");
      graph.inputs.checked(inputs.length - 1);
      boolean[] all = new boolean[inputs.length];
      Arrays.fill(all, true);
      Object[] targets = new Object[graph.outputs.tensors.size()];
      for (Map.Entry<Integer, Object> output : given(outputs, "the map of outputs").entrySet()) {
        targets[graph.outputs.checked(output.getKey())] = output.getValue();
      }
      lastDuration = graph.run(inputs, all, targets);
    }
  }

  @Override
  public void runSignature(Map<String, Object> inputs, Map<String, Object> outputs, String signatureKey) {
    synchronized (session) {
      lastDuration = null;
      Graph graph = signature(signatureKey);
      Object[] sources = new Object[graph.inputs.tensors.size()];
      if (given(inputs, "the map of inputs").isEmpty() && sources.length > 0) {
        throw new IllegalArgumentException("Inputs should not be null or empty.");
      }
      boolean[] named = new boolean[sources.length];
      for (Map.Entry<String, Object> input : inputs.entrySet()) {
        int position = graph.inputs.positionOf(input.getKey());
        sources[position] = input.getValue();
        named[position] = true;
      }
      Object[] targets = new Object[graph.outputs.tensors.size()];
      for (Map.Entry<String, Object> output : given(outputs, "the map of outputs").entrySet()) {
        targets[graph.outputs.positionOf(output.getKey())] = output.getValue();
      }
      lastDuration = graph.run(sources, named, targets);
    }
  }

  @Override
  public void runSignature(Map<String, Object> inputs, Map<String, Object> outputs) {
    runSignature(inputs, outputs, null);
  }

  @Override
  public void allocateTensors() {
    synchronized (session) {
      main().allocate(false);
    }
  }

  @Override
  public void resizeInput(int position, int[] shape) {
    resizeInput(position, shape, false);
  }

  @Override
  public void resizeInput(int position, int[] shape, boolean strict) {
    synchronized (session) {
      main().resize(main.inputs.at(position), shape, strict);
    }
  }

  @Override
  public int getInputTensorCount() {
    return main().inputs.tensors.size();
  }

  @Override
  public int getOutputTensorCount() {
    return main().outputs.tensors.size();
  }

  @Override
  public int getInputIndex(String name) {
    return main().inputs.positionOf(name);
  }

  @Override
  public int getOutputIndex(String name) {
    return main().outputs.positionOf(name);
  }

  @Override
  public Tensor getInputTensor(int position) {
    return main().inputs.at(position);
  }

  @Override
  public Tensor getOutputTensor(int position) {
    return main().outputs.at(position);
  }

  @Override
  public String[] getSignatureKeys() {
    synchronized (session) {
      return Native.decode(Native.signatureKeys(session.handle()));
    }
  }

  @Override
  public String[] getSignatureInputs(String signatureKey) {
    return signature(signatureKey).inputs.names.toArray(new String[0]);
  }

  @Override
  public String[] getSignatureOutputs(String signatureKey) {
    return signature(signatureKey).outputs.names.toArray(new String[0]);
  }

  @Override
  public Tensor getInputTensorFromSignature(String name, String signatureKey) {
    Graph.Side side = signature(signatureKey).inputs;
    return side.at(side.positionOf(name));
  }

  @Override
  public Tensor getOutputTensorFromSignature(String name, String signatureKey) {
    Graph.Side side = signature(signatureKey).outputs;
    return side.at(side.positionOf(name));
  }

  @Override
  public Long getLastNativeInferenceDurationNanoseconds() {
    synchronized (session) {
      session.handle();
      return lastDuration;
    }
  }

  /** Clears the state of recurrent operators. */
  public void resetVariableTensors() {
    synchronized (session) {
      Native.check(Native.resetVariables(session.handle()), "Failed to reset variable tensors");
    }
  }

  /** From any thread. While it is set, the run in progress and all later ones throw IllegalArgumentException. */
  public void setCancelled(boolean cancelled) {
    if (!cancellable) throw new IllegalStateException("Cannot cancel the inference; use Options.setCancellable(true)");
    session.setCancelled(cancelled);
  }

  /** At any time, any number of times. Inputs and state stay, and after a failure all works as before. */
  public void modifyGraphWithDelegate(Delegate delegate) {
    synchronized (session) {
      long handle = given(delegate, "the delegate").getNativeHandle();
      if (handle == 0) throw new IllegalArgumentException("Failed to apply delegate: it has already been closed");
      Native.check(Native.applyDelegate(session.handle(), handle), "Failed to apply delegate");
    }
  }

  /** Changes one of Redpoll's own options, such as "threads" or "deadline_ms". */
  public void setOption(String name, String value) {
    synchronized (session) {
      Native.check(Native.setOption(session.handle(), encode(name), encode(value)), "Cannot set the option");
    }
  }

  /** An option as it was resolved: "backend" is the one in use, for example. */
  public String getOption(String name) {
    synchronized (session) {
      byte[] value = Native.option(session.handle(), encode(name));
      Native.check(value != null, "Cannot get the option");
      return Native.decode(value);
    }
  }

  /** An entry for each operator of the main graph. */
  public List<Placement> getPlacement() {
    synchronized (session) {
      byte[][] found = Native.placement(session.handle());
      Native.check(found != null, "Cannot get the placement");
      String[] words = Native.decode(found);
      List<Placement> placements = new ArrayList<>();
      for (int i = 0; i < words.length; i += 3) placements.add(new Placement(words[i], words[i + 1], words[i + 2]));
      return placements;
    }
  }

  /** What the GPU has done since the options last changed: "dispatches", "bytes_to_host" and more. */
  public Map<String, Long> getCounters() {
    synchronized (session) {
      long[] values = Native.counters(session.handle());
      Map<String, Long> counters = new LinkedHashMap<>();
      for (int i = 0; i < COUNTERS.length; i++) counters.put(COUNTERS[i], values[i]);
      return counters;
    }
  }

  public float[] setFrame(int position, Frame frame) {
    return setFrame(position, frame, new Preprocessing());
  }

  /**
   * Turns, resizes, normalises and quantises a frame into an input; then run with null for that input. Returns where
   * the upright frame lies, as left, top, right and bottom in shares of the input's size.
   */
  public float[] setFrame(int position, Frame frame, Preprocessing preprocessing) {
    synchronized (session) {
      main().allocate(false);
      return main.inputs.at(position).writeFrame(given(frame, "the frame"), given(preprocessing, "the preprocessing"));
    }
  }

  /** The labels that are packed with the model for this output; empty if there are none. */
  public List<String> getOutputLabels(int position) {
    synchronized (session) {
      byte[] file = Native.labels(session.handle(), main.outputs.checked(position));
      Native.check(file != null, "Cannot read the labels");
      String text = Native.decode(file).replaceAll("^\\uFEFF|\\s+\\z", "");
      return text.isEmpty() ? Collections.<String>emptyList() : Arrays.asList(text.split("\r?\n"));
    }
  }

  /** {means, deviations}, with a value for each channel, from the model's metadata; null where it has none. */
  public float[][] getInputNormalization(int position, int channels) {
    synchronized (session) {
      if (channels < 1 || channels > 4096)
        throw new IllegalArgumentException("an input can't have " + channels + " channels");
      float[] both = Native.normalization(session.handle(), main.inputs.checked(position), channels);
      Native.check(both != null, "Cannot read the normalisation");
      if (both.length == 0) return null;
      return new float[][] {Arrays.copyOf(both, channels), Arrays.copyOfRange(both, channels, both.length)};
    }
  }

  @Override
  public void close() {
    synchronized (session) {
      session.close();
      for (Delegate delegate : ownDelegates) delegate.close();
      ownDelegates.clear();
    }
  }

  private Graph main() {
    session.handle();
    return main;
  }

  private Graph signature(String key) {
    synchronized (session) {
      session.handle();
      if (key == null) {
        String[] keys = getSignatureKeys();
        if (keys.length == 1) return signature(keys[0]);
        throw new IllegalArgumentException(
            "SignatureDef signatureKey should not be null; choose from " + Arrays.toString(keys));
      }
      if (!signatures.containsKey(key)) signatures.put(key, new Graph(session, key));
      return signatures.get(key);
    }
  }

  private static <T> T given(T value, String what) {
    if (value == null) throw new IllegalArgumentException(what + " is null");
    return value;
  }
}
