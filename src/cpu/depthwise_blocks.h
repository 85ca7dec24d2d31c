#pragma once

#include "cpu/depthwise_weights.h"

namespace rp::cpu {

// How a depthwise Conv is cut up. A strip is a block of channels by a stretch of columns, so narrow that its window of
// lines stays in the L1 cache while it moves down the image. It moves by bands: the lines that share packed input.
//
// With stride 1, a dilated window is an undilated one over every so many pixels. Those are its interleaves.
struct DepthwiseBlocks {
  // `cost` is that of the epilogue, for a vector.
  DepthwiseBlocks(const Target& target, const Instruction& instruction, const Window& window,
                  const DepthwiseWeights& weights, bool tuned, int64_t cost);

  int64_t x_interleaves;
  int64_t y_interleaves;
  int64_t block_channels;
  int64_t blocks;  // The last also takes what is left past the last whole vector.
  int64_t stretch;
  int64_t stretches;
  int64_t interleave_bands;  // In one interleave of one image.
  int64_t bands;             // In all.

  // A task takes one part of the strips and one of the bands.
  int64_t strip_parts;
  int64_t band_parts;
};

}  // namespace rp::cpu
