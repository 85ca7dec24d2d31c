package org.tensorflow.lite;

/** The types of a tensor's elements. */
public enum DataType {
  FLOAT32(1, 4),
  INT32(2, 4),
  UINT8(3, 1),
  INT64(4, 8),
  STRING(5, -1),
  BOOL(6, -1),
  INT16(7, 2),
  INT8(9, 1);

  private final int code;
  private final int byteSize;

  DataType(int code, int byteSize) {
    this.code = code;
    this.byteSize = byteSize;
  }

  /** Of one element; -1 for STRING and BOOL. */
  public int byteSize() {
    return byteSize;
  }

  /** Null for a TfLiteType that Java has no name for. */
  static DataType of(int code) {
    for (DataType type : values()) {
      if (type.code == code) return type;
    }
    return null;
  }
}
