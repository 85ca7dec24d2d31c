package redpoll;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import org.junit.jupiter.api.function.Executable;
import org.tensorflow.lite.Interpreter;

/** tests/python/compat/test_java.py writes the models, and runs these tests in their folder. */
final class Fixtures {
  private Fixtures() {}

  static Interpreter open(String name) {
    return open(name, null);
  }

  static Interpreter open(String name, Interpreter.Options options) {
    return new Interpreter(new File(name + ".tflite"), options);
  }

  static ByteBuffer direct(float... values) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder());
    buffer.asFloatBuffer().put(values);
    return buffer;
  }

  /** All of it, whatever its position. */
  static float[] floats(ByteBuffer buffer) {
    FloatBuffer all = buffer.duplicate().clear().order(ByteOrder.nativeOrder()).asFloatBuffer();
    float[] values = new float[all.remaining()];
    all.get(values);
    return values;
  }

  static void assertFails(Class<? extends Throwable> type, String phrase, Executable action) {
    String message = assertThrows(type, action).getMessage();
    assertTrue(message.contains(phrase), message);
  }

  static void assertRefused(String phrase, Executable action) {
    assertFails(IllegalArgumentException.class, phrase, action);
  }
}
