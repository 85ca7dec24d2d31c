package org.tensorflow.lite;

import java.nio.ByteBuffer;

/**
 * A camera's picture, for {@link Interpreter#setFrame}. It refers to its buffers, from their positions to their
 * limits.
 */
public final class Frame {
  /** A byte a channel. With each plane's own strides, I420 is also Android's YUV_420_888. */
  public enum Format { RGB, BGR, RGBA, BGRA, GREY, NV21, NV12, I420 }

  /** Strides are in bytes, and 0 means no gaps. */
  public static final class Plane {
    private final ByteBuffer data;
    private final int rowStride;
    private final int pixelStride;

    public Plane(ByteBuffer data, int rowStride, int pixelStride) {
      if (data == null || rowStride < 0 || pixelStride < 0) {
        throw new IllegalArgumentException("a plane needs a buffer, and strides that aren't negative");
      }
      this.data = data;
      this.rowStride = rowStride;
      this.pixelStride = pixelStride;
    }
  }

  private final Format format;
  private final int width;
  private final int height;
  private final Plane[] planes;
  private int rotation;
  private boolean videoRange;

  /** With all planes in one buffer, without gaps. */
  public Frame(Format format, int width, int height, ByteBuffer pixels) {
    this(format, width, height, new Plane(pixels, 0, 0));
  }

  public Frame(Format format, int width, int height, Plane... planes) {
    if (format == null || planes.length < 1 || planes.length > 3) {
      throw new IllegalArgumentException("a frame needs a format, and one to three planes");
    }
    this.format = format;
    this.width = width;
    this.height = height;
    this.planes = planes.clone();
  }

  /** The degrees clockwise that make it upright: a multiple of 90. */
  public Frame setRotation(int degrees) {
    rotation = degrees;
    return this;
  }

  /** Whether YUV runs from 16 to 235, and not from 0 to 255. */
  public Frame setVideoRange(boolean limited) {
    videoRange = limited;
    return this;
  }

  float[] writeTo(long session, long tensor, Preprocessing steps) {
    Object[] memory = new Object[planes.length];
    int[] layout = new int[4 * planes.length];
    for (int i = 0; i < planes.length; i++) {
      ByteBuffer data = planes[i].data;
      memory[i] = data.isDirect() ? data : data.hasArray() ? data.array() : Buffers.bytesOf(data);
      layout[4 * i] = data.position() + (!data.isDirect() && data.hasArray() ? data.arrayOffset() : 0);
      layout[4 * i + 1] = data.remaining();
      layout[4 * i + 2] = planes[i].rowStride;
      layout[4 * i + 3] = planes[i].pixelStride;
    }
    int[] numbers = {format.ordinal(), width, height, rotation, videoRange ? 1 : 0, steps.fit.ordinal(),
        steps.bgr ? 1 : 0, steps.batchIndex};
    return Native.writeFrame(session, tensor, memory, layout, numbers, steps.padding, steps.mean, steps.std);
  }
}
