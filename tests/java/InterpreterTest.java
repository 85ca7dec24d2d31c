package redpoll;

import static org.junit.jupiter.api.Assertions.*;
import static redpoll.Fixtures.*;

import java.io.File;
import java.io.IOException;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.tensorflow.lite.*;

class InterpreterTest {
  @Test
  void resizesToFitArrays() throws IOException {
    try (FileChannel file = FileChannel.open(Path.of("affine.tflite"));
         InterpreterApi model = InterpreterApi.create(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()), null)) {
      System.gc();
      Tensor y = model.getOutputTensor(model.getOutputIndex("y"));
      assertNull(model.getLastNativeInferenceDurationNanoseconds());
      float[][] output = new float[2][2];
      model.run(new float[][] {{0, 1}, {2, 3}}, output);
      assertArrayEquals(new float[][] {{2, 4}, {6, 8}}, output);
      assertTrue(model.getLastNativeInferenceDurationNanoseconds() > 0);
      assertArrayEquals(new int[] {2, 2}, y.shape());
      assertArrayEquals(new int[] {-1, 4}, y.shapeSignature());
      assertEquals(
          List.of(DataType.FLOAT32, 4, 16, 4), List.of(y.dataType(), y.index(), y.numBytes(), y.numElements()));
      assertEquals(8, y.asReadOnlyBuffer().getFloat(12));
    }
  }

  @Test
  void takesEveryType() {
    try (Interpreter model = open("every_type")) {
      Object[] inputs = {new int[] {1, -2}, new long[] {3, 1L << 40}, new short[] {5, -6}, new byte[] {7, -8},
          new boolean[] {false, true}, 9f};
      Object[] outputs = {new int[2], new long[2], new short[2], new byte[2], new boolean[2], 9f};
      FloatBuffer scalar = FloatBuffer.allocate(1);
      model.runForMultipleInputsOutputs(
          inputs, Map.of(0, outputs[0], 1, outputs[1], 2, outputs[2], 3, outputs[3], 4, outputs[4], 5, scalar));
      outputs[5] = scalar.get(0);
      assertArrayEquals(inputs, outputs);
    }
  }

  @Test
  void takesStrings() {
    try (Interpreter model = open("strings")) {
      String[] words = new String[4];
      model.run(new String[][] {{"red", ""}, {"\uD83D\uDC26", "a\0b"}}, words);
      assertArrayEquals(new String[] {"red", "", "\uD83D\uDC26", "a\0b"}, words);
      byte[][] bytes = {{0}};
      model.run(new byte[] {-1, 2}, bytes);
      assertArrayEquals(new byte[][] {{-1, 2}}, bytes);
    }
  }

  @Test
  void worksInDirectBuffersWithoutCopying() {
    try (Interpreter model = open("affine")) {
      ByteBuffer input = direct(0, 1, 2, 3);
      ByteBuffer output = direct(0, 0, 0, 0);
      model.run(input, output);
      assertArrayEquals(new float[] {2, 4, 6, 8}, floats(output));
      assertEquals(List.of(0, 16), List.of(input.position(), output.position()));
      input.putFloat(0, 50);
      output.putFloat(0, 60);
      assertEquals(50, model.getInputTensor(0).asReadOnlyBuffer().getFloat());
      assertEquals(60, model.getOutputTensor(0).asReadOnlyBuffer().getFloat());

      model.run(new float[] {1, 1, 1, 1, 1, 1}, null);
      model.run(new float[][] {{1, 1, 1, 1}}, null);
      assertArrayEquals(new float[] {50, 1, 2, 3}, floats(input), "a later run leaves both alone");
      assertArrayEquals(new float[] {60, 4, 6, 8}, floats(output));
    }
  }

  @Test
  void buffersMaySwapRolesOrPlayBoth() {
    try (Interpreter model = open("affine")) {
      ByteBuffer a = direct(0, 1, 2, 3);
      ByteBuffer b = direct(0, 0, 0, 0);
      model.run(a, b);
      model.run(b, a);
      model.run(a.rewind(), a);
      assertArrayEquals(new float[] {14, 22, 30, 38}, floats(a));
      ByteBuffer offset = direct(9, 0, 0, 0, 0, 9).position(4);
      model.run(FloatBuffer.wrap(new float[] {0, 1, 2, 3}), offset);
      assertArrayEquals(new float[] {9, 2, 4, 6, 8, 9}, floats(offset));
    }
  }

  @Test
  void runsSignatures() {
    try (Interpreter model = open("signatures")) {
      assertArrayEquals(new String[] {"arithmetic", "negate"}, model.getSignatureKeys());
      assertArrayEquals(new String[] {"difference", "sum"}, model.getSignatureOutputs("arithmetic"));
      float[] difference = new float[2];
      model.runSignature(
          Map.of("a", new float[] {5, 7}, "b", new float[] {1, 2}), Map.of("difference", difference), "arithmetic");
      assertArrayEquals(new float[] {4, 5}, difference);
      model.runSignature(Map.of("x", direct(1, 2)), Map.of(), "negate");
      assertEquals(-2, model.getOutputTensorFromSignature("y", "negate").asReadOnlyBuffer().getFloat(4));
      assertRefused("[arithmetic, negate]", () -> model.runSignature(Map.of("x", 1f), Map.of()));
      assertRefused("absent", () -> model.getSignatureInputs("absent"));
      assertRefused("'z'", () -> model.runSignature(Map.of("z", 1f), Map.of(), "negate"));
    }
  }

  @Test
  void anOutputsSizeMayDependOnData() {
    try (Interpreter model = open("counting")) {
      for (int count : new int[] {2, 5, 1}) {
        ByteBuffer numbers = direct(new float[6]);
        model.runSignature(Map.of("n", (float) count), Map.of("numbers", numbers));
        assertEquals(4 * count, numbers.position());
        assertEquals(count - 1, numbers.getFloat(4 * count - 4));
      }
      assertRefused("bytes", () -> model.runSignature(Map.of("n", 9f), Map.of("numbers", direct(new float[6]))));
    }
  }

  @Test
  void keepsStateUntilAReset() {
    try (Interpreter model = open("accumulator")) {
      float[][] sum = new float[1][1];
      model.run(direct(1), sum);
      model.run(new float[][] {{2}}, sum);
      assertEquals(3, sum[0][0]);
      model.resetVariableTensors();
      model.run(direct(5), sum);
      assertEquals(5, sum[0][0]);
    }
  }

  @Test
  void namesTheCauseOfBadCalls() {
    assertRefused("absent.tflite", () -> open("absent"));
    assertRefused("can't be loaded", () -> new Interpreter(direct(1, 2, 3)));
    assertRefused("direct", () -> new Interpreter(ByteBuffer.allocate(8)));
    assertRefused("null", () -> new Interpreter((File) null));
    assertRefused("threads", () -> open("affine", new Interpreter.Options().setNumThreads(-2)));
    assertFails(IllegalStateException.class, "unresolved custom op: Scale", () -> open("scale"));
    Interpreter model = open("affine");
    assertRefused("Invalid input Tensor index: 1", () -> model.getInputTensor(1));
    assertRefused("Null inputs", () -> model.run(null, null));
    assertRefused("FLOAT32 and a Java object of type int[]", () -> model.run(new int[4], null));
    assertRefused("16 bytes: the Java Buffer has 12", () -> model.run(direct(1, 2, 3), null));
    assertRefused("16 bytes: the Java Buffer has 12", () -> model.run(new float[1][4], direct(1, 2, 3)));
    assertRefused("Mismatched lengths", () -> model.run(new float[][] {{1, 2}, {3}}, null));
    assertRefused("[1, 4] to a Java object with shape [4]", () -> model.run(new float[1][4], new float[4]));
    assertRefused("read-only", () -> model.run(new float[1][4], direct(0, 0, 0, 0).asReadOnlyBuffer()));
    assertRefused("declared as [-1, 4]", () -> model.resizeInput(0, new int[] {1, 5}, true));
    assertFails(
        BufferOverflowException.class, "rewind", () -> model.run(new float[1][4], direct(0, 0, 0, 0).position(16)));
    assertFails(IllegalStateException.class, "setCancellable", () -> model.setCancelled(true));
    Tensor input = model.getInputTensor(0);
    model.close();
    model.close();
    assertFails(IllegalStateException.class, "closed", () -> model.run(new float[1][4], null));
    assertFails(IllegalStateException.class, "closed", input::shape);
    assertFails(IllegalStateException.class, "closed", input::asReadOnlyBuffer);
  }

  @Test
  void staysCancelledUntilToldOtherwise() {
    try (Interpreter model = open("loop", new Interpreter.Options().setCancellable(true))) {
      CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(() -> model.setCancelled(true));
      assertRefused("cancel", () -> model.run(new int[] {1}, null));
      assertRefused("cancel", () -> model.run(new int[] {2}, null));
      model.setCancelled(false);
      int[] last = {9};
      model.run(new int[] {2}, last);
      assertEquals(0, last[0]);
    }
  }

  @Test
  void stopsAtADeadline() {
    try (Interpreter model = open("loop", new Interpreter.Options().setOption("deadline_ms", "300"))) {
      assertRefused("deadline of 300 ms", () -> model.run(new int[] {1}, null));
      model.setOption("deadline_ms", "100");
      assertRefused("deadline of 100 ms", () -> model.run(new int[] {1}, null));
    }
  }

  @Test
  void writesFrames() {
    try (Interpreter model = open("picture")) {
      float[][][][] picture = new float[1][2][2][3];
      ByteBuffer pixels =
          ByteBuffer.wrap(new byte[] {99, 99, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 1, 13).slice().position(1);
      Preprocessing steps = new Preprocessing().setNormalization(new float[] {1}, new float[] {0.5f});
      float[] box = model.setFrame(0, new Frame(Frame.Format.BGR, 2, 2, pixels).setRotation(180), steps);
      model.run(null, picture);
      assertArrayEquals(new float[] {0, 0, 1, 1}, box);
      assertArrayEquals(new float[][][] {{{20, 18, 16}, {14, 12, 10}}, {{8, 6, 4}, {2, 0, -2}}}, picture[0]);

      Frame.Plane y = new Frame.Plane(ByteBuffer.allocateDirect(6).put(new byte[] {10, 20, 0, 0, 30, 40}).flip(), 4, 1);
      Frame.Plane grey = new Frame.Plane(ByteBuffer.wrap(new byte[] {-128}).asReadOnlyBuffer(), 0, 0);
      model.setFrame(0, new Frame(Frame.Format.I420, 2, 2, y, grey, grey), steps);
      model.run(null, picture);
      assertArrayEquals(new float[] {58, 58, 58}, picture[0][1][0], 0.01f);
      assertRefused("12 bytes", () -> model.setFrame(0, new Frame(Frame.Format.RGB, 2, 3, pixels)));
    }
  }

  @Test
  void readsMetadata() {
    try (Interpreter shapes = open("shapes"); Interpreter bare = open("picture")) {
      assertEquals(List.of(8, "star"), List.of(shapes.getOutputLabels(0).size(), shapes.getOutputLabels(0).get(3)));
      assertArrayEquals(new float[] {127.5f, 127.5f, 127.5f}, shapes.getInputNormalization(0, 3)[1]);
      assertEquals(1 / 127.5, shapes.getInputTensor(0).quantizationParams().getScale(), 1e-4);
      assertEquals(List.of(), bare.getOutputLabels(0));
      assertNull(bare.getInputNormalization(0, 3));
    }
  }
}
