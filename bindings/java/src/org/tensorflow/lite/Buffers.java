package org.tensorflow.lite;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** The five kinds of buffer that a tensor can take, which share too few methods. */
final class Buffers {
  private Buffers() {}

  /** Null for any other kind. */
  static DataType typeOf(Buffer buffer) {
    if (buffer instanceof FloatBuffer) return DataType.FLOAT32;
    if (buffer instanceof IntBuffer) return DataType.INT32;
    if (buffer instanceof LongBuffer) return DataType.INT64;
    if (buffer instanceof ShortBuffer) return DataType.INT16;
    return buffer instanceof ByteBuffer ? DataType.UINT8 : null;
  }

  static int elementBytes(Buffer buffer) {
    return typeOf(buffer).byteSize();
  }

  /** Whether the engine can use its memory as it is. */
  static boolean isPlainMemory(Buffer buffer) {
    ByteOrder order = ByteOrder.nativeOrder();
    if (buffer instanceof FloatBuffer) order = ((FloatBuffer) buffer).order();
    if (buffer instanceof IntBuffer) order = ((IntBuffer) buffer).order();
    if (buffer instanceof LongBuffer) order = ((LongBuffer) buffer).order();
    if (buffer instanceof ShortBuffer) order = ((ShortBuffer) buffer).order();
    return buffer.isDirect() && order == ByteOrder.nativeOrder();
  }

  static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.capacity()];
    copyWhole(buffer, ByteBuffer.wrap(bytes));
    return bytes;
  }

  /** Whatever its position and limit, which stay. */
  static void copyWhole(Buffer from, ByteBuffer to) {
    switch (typeOf(from)) {
      case FLOAT32:
        to.asFloatBuffer().put((FloatBuffer) ((FloatBuffer) from).duplicate().clear());
        break;
      case INT32:
        to.asIntBuffer().put((IntBuffer) ((IntBuffer) from).duplicate().clear());
        break;
      case INT64:
        to.asLongBuffer().put((LongBuffer) ((LongBuffer) from).duplicate().clear());
        break;
      case INT16:
        to.asShortBuffer().put((ShortBuffer) ((ShortBuffer) from).duplicate().clear());
        break;
      default:
        to.put((ByteBuffer) ((ByteBuffer) from).duplicate().clear());
    }
  }

  static void append(ByteBuffer from, Buffer to) {
    switch (typeOf(to)) {
      case FLOAT32:
        ((FloatBuffer) to).put(from.asFloatBuffer());
        break;
      case INT32:
        ((IntBuffer) to).put(from.asIntBuffer());
        break;
      case INT64:
        ((LongBuffer) to).put(from.asLongBuffer());
        break;
      case INT16:
        ((ShortBuffer) to).put(from.asShortBuffer());
        break;
      default:
        ((ByteBuffer) to).put(from);
    }
  }
}
