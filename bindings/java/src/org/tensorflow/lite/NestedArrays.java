package org.tensorflow.lite;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Arrays of any rank, and scalars, as a tensor's bytes. */
final class NestedArrays {
  private NestedArrays() {}

  /** UINT8 for bytes, and null for what no tensor holds. */
  static DataType typeOf(Object value) {
    Class<?> type = value.getClass();
    if (type == Float.class) return DataType.FLOAT32;
    if (type == Integer.class) return DataType.INT32;
    if (type == Long.class) return DataType.INT64;
    if (type == Short.class) return DataType.INT16;
    if (type == Byte.class) return DataType.UINT8;
    if (type == Boolean.class) return DataType.BOOL;
    while (type.isArray()) type = type.getComponentType();
    if (type == float.class) return DataType.FLOAT32;
    if (type == int.class) return DataType.INT32;
    if (type == long.class) return DataType.INT64;
    if (type == short.class) return DataType.INT16;
    if (type == byte.class) return DataType.UINT8;
    if (type == boolean.class) return DataType.BOOL;
    return type == String.class ? DataType.STRING : null;
  }

  /** With `strings`, an innermost array of bytes is one element. */
  static int[] shapeOf(Object value, boolean strings) {
    int rank = 0;
    for (Class<?> type = value.getClass(); type.isArray(); type = type.getComponentType()) {
      if (!strings || type != byte[].class) rank++;
    }
    int[] shape = new int[rank];
    if (rank > 0) measure(value, 0, shape);
    return shape;
  }

  private static void measure(Object array, int axis, int[] shape) {
    int length = array == null ? 0 : Array.getLength(array);
    if (length == 0) throw new IllegalArgumentException("Array lengths cannot be 0, as along axis " + axis);
    if (shape[axis] != 0 && shape[axis] != length) {
      throw new IllegalArgumentException(
          "Mismatched lengths (" + shape[axis] + " and " + length + ") along axis " + axis);
    }
    shape[axis] = length;
    if (axis + 1 == shape.length) return;
    for (Object row : (Object[]) array) measure(row, axis + 1, shape);
  }

  // A row of a picture's array is three numbers, for which a view of the buffer would cost more than it saves.
  static void write(Object from, ByteBuffer to) {
    if (from instanceof Object[]) {
      for (Object row : (Object[]) from) write(row, to);
    } else if (from instanceof float[]) {
      for (float value : (float[]) from) to.putFloat(value);
    } else if (from instanceof byte[]) {
      to.put((byte[]) from);
    } else if (from instanceof int[]) {
      for (int value : (int[]) from) to.putInt(value);
    } else if (from instanceof long[]) {
      for (long value : (long[]) from) to.putLong(value);
    } else if (from instanceof short[]) {
      for (short value : (short[]) from) to.putShort(value);
    } else if (from instanceof boolean[]) {
      for (boolean value : (boolean[]) from) to.put((byte) (value ? 1 : 0));
    } else {
      writeScalar(from, to);
    }
  }

  private static void writeScalar(Object from, ByteBuffer to) {
    if (from instanceof Float) to.putFloat((Float) from);
    if (from instanceof Integer) to.putInt((Integer) from);
    if (from instanceof Long) to.putLong((Long) from);
    if (from instanceof Short) to.putShort((Short) from);
    if (from instanceof Byte) to.put((Byte) from);
    if (from instanceof Boolean) to.put((byte) ((Boolean) from ? 1 : 0));
  }

  static void read(ByteBuffer from, Object to) {
    if (to instanceof Object[]) {
      for (Object row : (Object[]) to) read(from, row);
    } else if (to instanceof float[]) {
      float[] row = (float[]) to;
      for (int i = 0; i < row.length; i++) row[i] = from.getFloat();
    } else if (to instanceof byte[]) {
      from.get((byte[]) to);
    } else if (to instanceof int[]) {
      int[] row = (int[]) to;
      for (int i = 0; i < row.length; i++) row[i] = from.getInt();
    } else if (to instanceof long[]) {
      long[] row = (long[]) to;
      for (int i = 0; i < row.length; i++) row[i] = from.getLong();
    } else if (to instanceof short[]) {
      short[] row = (short[]) to;
      for (int i = 0; i < row.length; i++) row[i] = from.getShort();
    } else {
      boolean[] row = (boolean[]) to;
      for (int i = 0; i < row.length; i++) row[i] = from.get() != 0;
    }
  }

  /** A count, one more offsets than that, and the text. */
  static byte[] packStrings(Object from) {
    List<byte[]> strings = new ArrayList<>();
    gather(from, strings);
    int offset = 4 * (strings.size() + 2);
    long size = offset;
    for (byte[] string : strings) size += string.length;
    if (size > Integer.MAX_VALUE) throw new IllegalArgumentException("a tensor's strings must total less than 2 GiB");
    ByteBuffer packed = ByteBuffer.allocate((int) size).order(ByteOrder.nativeOrder());
    packed.putInt(strings.size()).putInt(offset);
    for (byte[] string : strings) packed.putInt(offset += string.length);
    for (byte[] string : strings) packed.put(string);
    return packed.array();
  }

  private static void gather(Object from, List<byte[]> strings) {
    if (from == null) throw new IllegalArgumentException("string " + strings.size() + " of an input is null");
    if (from instanceof Object[]) {
      for (Object row : (Object[]) from) gather(row, strings);
    } else {
      strings.add(from instanceof String ? ((String) from).getBytes(StandardCharsets.UTF_8) : (byte[]) from);
    }
  }

  /** Fills `to` with the strings from `next` on, and returns the index after the last. */
  static int readStrings(ByteBuffer packed, Object to, int next) {
    Object[] row = (Object[]) to;
    for (int i = 0; i < row.length; i++) {
      if (!(to instanceof String[] || to instanceof byte[][])) {
        next = readStrings(packed, row[i], next);
        continue;
      }
      next++;
      byte[] string = new byte[packed.getInt(4 * next + 4) - packed.getInt(4 * next)];
      packed.position(packed.getInt(4 * next));
      packed.get(string);
      row[i] = to instanceof String[] ? Native.decode(string) : string;
    }
    return next;
  }
}
