#pragma once

#include <mutex>

#include "graph/builder.h"
#include "primitives/clamp.h"

namespace rp {

// Rows of floats by four-bit weights that have a scale for each block of depth, as language models are stored. Each row
// is quantised as for DynamicQuantization::kAsymmetric.
struct BlockMatMul : PrimitiveOf<PrimitiveKind::kBlockMatMul> {
  enum Input {
    kX,        // float32 [rows, depth]
    kWeights,  // A constant, uint8 [columns, depth / 2]: two signed weights a byte, the first in the low half.
    kScales,   // A constant, float16 [columns, blocks]
    kBias,     // Null, or float32 [columns]
  };
  // A block is a whole number of these.
  static constexpr int64_t kGroup = 32;

  // The weights as floats, once a back end that has no kernel for blocks has asked for them. All plans share it.
  struct Expansion {
    std::mutex mutex;
    Buffer floats;
  };

  Clamp activation;
  std::shared_ptr<Expansion> expansion;

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

// The real values of one column's weights.
void read_block_column(const Instruction& instruction, int64_t column, float* weights);

}  // namespace rp
