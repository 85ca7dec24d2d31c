package org.tensorflow.lite;

import java.nio.Buffer;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A native tensor, and the moving of Java's values to and from it. */
final class TensorImpl implements Tensor {
  private final Session session;
  private final long pointer;
  private Buffer loan; // The direct buffer that serves as its data, which must not be collected.
  private boolean holdsFrame;

  TensorImpl(Session session, long pointer) {
    this.session = session;
    this.pointer = pointer;
  }

  private long pointer() {
    session.handle();
    return pointer;
  }

  @Override
  public DataType dataType() {
    synchronized (session) {
      DataType type = DataType.of(Native.type(pointer()));
      if (type != null) return type;
      throw new IllegalArgumentException(
          "DataType error: Java has no name for the type of tensor \"" + name() + "\"; use a ByteBuffer for it");
    }
  }

  @Override
  public int numDimensions() {
    return shape().length;
  }

  @Override
  public int numBytes() {
    synchronized (session) {
      long size = Native.byteSize(pointer());
      if (size <= Integer.MAX_VALUE) return (int) size;
      throw new IllegalArgumentException(
          "tensor \"" + name() + "\" has " + size + " bytes, too many for a Java buffer");
    }
  }

  @Override
  public int numElements() {
    int count = 1;
    for (int size : shape()) count *= size;
    return count;
  }

  @Override
  public int[] shape() {
    synchronized (session) {
      return Native.shape(pointer(), false);
    }
  }

  @Override
  public int[] shapeSignature() {
    synchronized (session) {
      return Native.shape(pointer(), true);
    }
  }

  @Override
  public int index() {
    synchronized (session) {
      return Native.index(pointer());
    }
  }

  @Override
  public String name() {
    synchronized (session) {
      return Native.decode(Native.name(pointer()));
    }
  }

  @Override
  public QuantizationParams quantizationParams() {
    synchronized (session) {
      return new QuantizationParams(Native.scale(pointer()), Native.zeroPoint(pointer));
    }
  }

  @Override
  public ByteBuffer asReadOnlyBuffer() {
    synchronized (session) {
      return data().asReadOnlyBuffer().order(ByteOrder.nativeOrder());
    }
  }

  // For all that follows, the caller holds the session's monitor.

  private ByteBuffer data() {
    if (numBytes() == 0) return ByteBuffer.allocate(0);
    ByteBuffer data = Native.data(session.handle(), pointer);
    Native.check(data != null, "Cannot reach the tensor's data");
    return data.order(ByteOrder.nativeOrder());
  }

  private boolean holdsStrings() {
    return DataType.of(Native.type(pointer)) == DataType.STRING;
  }

  void resize(int[] shape, boolean strict) {
    Native.check(Native.resize(session.handle(), pointer, shape, strict), "Failed to resize the input");
    endLoan();
    holdsFrame = false;
  }

  private boolean borrow(Buffer buffer, int firstElement) {
    long width = Buffers.elementBytes(buffer);
    long size = (buffer.capacity() - firstElement) * width;
    if (!Buffers.isPlainMemory(buffer) || !Native.lend(session.handle(), pointer, buffer, firstElement * width, size)) {
      endLoan();
      return false;
    }
    loan = buffer;
    return true;
  }

  void endLoan() {
    if (loan != null) Native.lend(session.handle(), pointer, null, 0, 0);
    loan = null;
  }

  float[] writeFrame(Frame frame, Preprocessing preprocessing) {
    endLoan();
    float[] box = frame.writeTo(session.handle(), pointer, preprocessing);
    Native.check(box != null, "Cannot write the frame");
    holdsFrame = true;
    return box;
  }

  private void checkType(Object value) {
    if (value instanceof ByteBuffer) return;
    DataType own = dataType();
    DataType given = value instanceof Buffer ? Buffers.typeOf((Buffer) value) : NestedArrays.typeOf(value);
    boolean bytes =
        given == DataType.UINT8 && (own == DataType.INT8 || (own == DataType.STRING && value.getClass().isArray()));
    if (given == own || bytes) return;
    throw new IllegalArgumentException("Cannot convert between tensor \"" + name() + "\" with type " + own
        + " and a Java object of type " + value.getClass().getSimpleName());
  }

  /** Checks an input's value, and returns the shape that it brings; null for the present one. */
  int[] shapeFor(Object source) {
    if (source == null) {
      if (holdsFrame || Native.isBound(session.handle(), pointer)) return null;
      throw new IllegalArgumentException(
          "Null inputs are allowed only where a GL buffer is bound or a frame is set, unlike \"" + name() + "\"");
    }
    checkType(source);
    return source instanceof Buffer ? null : NestedArrays.shapeOf(source, holdsStrings());
  }

  void write(Object source) {
    if (source == null) return;
    holdsFrame = false;
    if (holdsStrings()) {
      byte[] content =
          source instanceof Buffer ? Buffers.bytesOf((ByteBuffer) source) : NestedArrays.packStrings(source);
      Native.check(Native.writeStrings(pointer, content), "Cannot write the strings");
    } else if (source instanceof Buffer) {
      Buffer buffer = (Buffer) source;
      if ((long) buffer.capacity() * Buffers.elementBytes(buffer) != numBytes()) throw wrongSize(buffer, "to");
      if (!borrow(buffer, 0)) Buffers.copyWhole(buffer, data());
      // TensorFlow Lite reads these relatively.
      if (!Buffers.isPlainMemory(buffer)) buffer.position(buffer.limit());
    } else {
      endLoan();
      NestedArrays.write(source, data());
    }
  }

  /** Checks what is to take an output. Returns whether the run will write straight into it. */
  boolean aimAt(Object target) {
    if (target != null) checkType(target);
    Buffer buffer = target instanceof Buffer ? (Buffer) target : null;
    if (buffer != null && buffer.isReadOnly()) {
      throw new IllegalArgumentException("the buffer for output \"" + name() + "\" is read-only");
    }
    if (buffer != null && buffer.limit() == buffer.capacity()) return borrow(buffer, buffer.position());
    endLoan();
    return false;
  }

  void read(Object target, boolean inPlace) {
    checkType(target);
    ByteBuffer data = data();
    if (target instanceof Buffer) {
      Buffer buffer = (Buffer) target;
      int count = data.capacity() / Buffers.elementBytes(buffer);
      if (buffer.capacity() < count) throw wrongSize(buffer, "from");
      if (buffer.remaining() < count) throw new NotRewound(name());
      if (inPlace) {
        buffer.position(buffer.position() + count);
      } else {
        Buffers.append(data, buffer);
      }
      return;
    }
    if (!target.getClass().isArray()) {
      throw new IllegalArgumentException("output \"" + name() + "\" needs an array or a buffer to be copied into");
    }
    int[] shape = NestedArrays.shapeOf(target, holdsStrings());
    if (shape.length == 0 || !Arrays.equals(shape, shape())) {
      throw new IllegalArgumentException("Cannot copy from tensor \"" + name() + "\" with shape "
          + Arrays.toString(shape()) + " to a Java object with shape " + Arrays.toString(shape)
          + "; match it, or use a ByteBuffer");
    }
    if (holdsStrings()) {
      NestedArrays.readStrings(data, target, 0);
    } else {
      NestedArrays.read(data, target);
    }
  }

  private IllegalArgumentException wrongSize(Buffer buffer, String direction) {
    return new IllegalArgumentException("Cannot copy " + direction + " tensor \"" + name() + "\" with " + numBytes()
        + " bytes: the Java Buffer has " + (long) buffer.capacity() * Buffers.elementBytes(buffer) + " bytes");
  }

  /** What TensorFlow Lite throws, which can't otherwise have a message. */
  private static final class NotRewound extends BufferOverflowException {
    private static final long serialVersionUID = 1;
    private final String output;

    NotRewound(String output) {
      this.output = output;
    }

    @Override
    public String getMessage() {
      return "too little remains of the buffer for output \"" + output + "\"; rewind it before each run";
    }
  }
}
