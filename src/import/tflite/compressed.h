// Constants that the file stores in compact forms. Most are expanded once, at load.
#pragma once

#include "graph/graph.h"
#include "import/tflite/flatbuffer.h"

namespace rp::tflite {

inline bool is_packed(DataType type) { return element_bits(type) < 8; }

// A value like this one, without data, and with int8 elements.
Value unpacked(const Value& value);

// Fills `value`, whose shape is the dense one, from the `stored` elements.
Status densify(const Table& sparsity, Bytes stored, Value& value);

// Whether the constant has elements narrower than a byte, or scales that other tensors hold.
bool needs_expanding(const Value& value, const Table& quantization);

// The scales of a constant that BlockMatMul can take as it is; otherwise kNoValue.
ValueId find_block_scales(const Graph& graph, const Value& value, const Table& quantization);

// Narrow elements become int8 with the same scales. Those with a scale for each block become float32.
Status expand(const Graph& graph, const Value& value, const Table& quantization, Value& expanded);

}  // namespace rp::tflite
