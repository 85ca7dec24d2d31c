package redpoll;

import static org.junit.jupiter.api.Assertions.*;
import static org.tensorflow.lite.gpu.InferencePriority.*;
import static redpoll.Fixtures.*;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.tensorflow.lite.*;
import org.tensorflow.lite.flex.FlexDelegate;
import org.tensorflow.lite.gpu.*;
import org.tensorflow.lite.nnapi.NnApiDelegate;

class DelegateTest {
  static {
    System.load(System.getProperty("test.library"));
  }

  private static float[] run(Interpreter model) {
    float[] picture = new float[6 * 7 * 3];
    for (int i = 0; i < picture.length; i++) picture[i] = i % 11 / 11f;
    ByteBuffer output = direct(new float[6 * 7 * 5]);
    model.run(direct(picture), output);
    return floats(output);
  }

  @Test
  void eachPriorityReachesTheEngine() {
    for (InferencePriority first : InferencePriority.values()) {
      try (GpuDelegate gpu = new GpuDelegate(new GpuDelegate.Options().setInferencePriorities(first));
           Interpreter model = open("odd_channels", new Interpreter.Options().addDelegate(gpu));
           Interpreter onCpu = open("odd_channels")) {
        assertEquals("[CONV_2D on gles, CONV_2D on gles]", model.getPlacement().toString());
        assertEquals(first.name().toLowerCase(Locale.ROOT), model.getOption("priorities").split(",")[0]);
        assertEquals(first == MAX_PRECISION ? "fp32" : "fp16", model.getOption("precision"));
        assertArrayEquals(run(onCpu), run(model), first == MAX_PRECISION ? 1e-5f : 2e-3f);
        assertTrue(model.getCounters().get("dispatches") > 0);
      }
    }
  }

  @Test
  void aDelegateMayComeLaterAndTwice() {
    GpuDelegate.Options options = new GpuDelegate.Options()
                                      .setPrecisionLossAllowed(false)
                                      .setInferencePriorities(MIN_MEMORY_USAGE, MIN_LATENCY, MAX_PRECISION)
                                      .setInferencePreference(GpuDelegate.Options.INFERENCE_PREFERENCE_SUSTAINED_SPEED);
    try (Interpreter model = open("odd_channels"); GpuDelegate plain = new GpuDelegate();
         GpuDelegate gpu = new GpuDelegate(options)) {
      float[] expected = run(model);
      model.modifyGraphWithDelegate(plain);
      assertEquals("min_latency,min_memory_usage,max_precision", model.getOption("priorities"));
      model.modifyGraphWithDelegate(gpu);
      assertEquals("min_memory_usage,min_latency,max_precision", model.getOption("priorities"));
      assertEquals("sustained_speed", model.getOption("usage"));
      assertArrayEquals(expected, run(model), 2e-3f);
    }
  }

  @Test
  void olderOptionsKeepWorking() {
    try (FlexDelegate flex = new FlexDelegate();
         NnApiDelegate nnapi = new NnApiDelegate(new NnApiDelegate.Options().setAllowFp16(true));
         CompatibilityList list = new CompatibilityList()) {
      assertTrue(list.isDelegateSupportedOnThisDevice());
      assertTrue(machineHandlesFaults(), "a driver has kept the signal");
      Interpreter.Options options = new Interpreter.Options().setUseNNAPI(true).setAllowFp16PrecisionForFp32(true);
      try (Interpreter model = open("odd_channels", options.setUseXNNPACK(false).addDelegate(flex).addDelegate(nnapi));
           Interpreter plain = open("odd_channels")) {
        assertEquals("cpu", model.getOption("backend"));
        assertArrayEquals(run(plain), run(model));
      }
    }
  }

  @Test
  void aFactorysDelegateClosesWithTheInterpreter() {
    GpuDelegate gpu = new GpuDelegate();
    open("affine", new Interpreter.Options().addDelegateFactory(flavor -> gpu)).close();
    assertEquals(0, gpu.getNativeHandle());
  }

  @Test
  void namesTheCauseOfBadCalls() {
    assertRefused("repeated", () -> new GpuDelegate.Options().setInferencePriorities(MIN_LATENCY, MIN_LATENCY));
    assertRefused("one to three", () -> new GpuDelegate.Options().setInferencePriorities());
    GpuDelegate gpu = new GpuDelegate();
    try (Interpreter model = open("odd_channels")) {
      float[] expected = run(model);
      assertRefused("out of range", () -> gpu.bindOutputBuffer(-1, 7));
      gpu.bindInputBuffer(0, 7);
      assertRefused("no current GL context", () -> model.modifyGraphWithDelegate(gpu));
      assertArrayEquals(expected, run(model));
      gpu.close();
      assertRefused("closed", () -> model.modifyGraphWithDelegate(gpu));
      assertFails(IllegalStateException.class, "closed", () -> gpu.bindInputBuffer(0, 7));
    }
  }

  @Test
  void runsOnGlBuffers() {
    float[] picture = new float[6 * 7 * 3];
    for (int i = 0; i < picture.length; i++) picture[i] = i % 11 / 11f;
    Interpreter.Options options = new Interpreter.Options().setAllowBufferHandleOutput(true);
    try (Interpreter model = open("odd_channels", options);
         GpuDelegate gpu = new GpuDelegate(new GpuDelegate.Options().setPrecisionLossAllowed(false))) {
      float[] expected = run(model);
      assertTrue(makeContext());
      gpu.bindOutputBuffer(
          0, makeBuffer(direct(new float[6 * 7 * 4])), GpuDelegate.BufferType.FLOAT16, GpuDelegate.BufferLayout.DHWC4);
      model.modifyGraphWithDelegate(gpu);
      gpu.bindInputBuffer(0, makeBuffer(direct(picture)));
      model.run(null, null);
      assertEquals(List.of(0L, 0L),
          List.of(model.getCounters().get("bytes_to_device"), model.getCounters().get("bytes_to_host")));
      assertArrayEquals(expected, floats(model.getOutputTensor(0).asReadOnlyBuffer()), 2e-3f);
    }
  }

  // These are in native.c.
  private static native boolean machineHandlesFaults();

  private static native boolean makeContext();

  private static native int makeBuffer(ByteBuffer content);
}
