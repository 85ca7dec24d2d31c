package org.tensorflow.lite;

import java.nio.ByteBuffer;

/** An input or an output. It belongs to its interpreter, and follows every change of shape. */
public interface Tensor {
  /** real = scale * (stored - zeroPoint). Both are 0 for a plain tensor, and for one with a scale for each channel. */
  class QuantizationParams {
    private final float scale;
    private final int zeroPoint;

    public QuantizationParams(float scale, int zeroPoint) {
      this.scale = scale;
      this.zeroPoint = zeroPoint;
    }

    public float getScale() {
      return scale;
    }

    public int getZeroPoint() {
      return zeroPoint;
    }
  }

  DataType dataType();

  int numDimensions();

  int numBytes();

  int numElements();

  int[] shape();

  /** The shape that the model declares, with -1 for each dimension that it leaves open. */
  int[] shapeSignature();

  /** In the model's file. */
  int index();

  String name();

  QuantizationParams quantizationParams();

  /** The tensor's own memory, in native order. Don't use it after the next resize or run, or after close(). */
  ByteBuffer asReadOnlyBuffer();
}
