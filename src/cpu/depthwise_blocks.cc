#include "cpu/depthwise_blocks.h"

namespace rp::cpu {

DepthwiseBlocks::DepthwiseBlocks(const Target& target, const Instruction& instruction, const Window& window,
                                 const DepthwiseWeights& weights, bool tuned, int64_t cost)
    : x_interleaves(tuned ? window.x.dilation : 1), y_interleaves(window.y.stride == 1 ? window.y.dilation : 1) {
  const bool bytes = !is_float32(instruction.inputs[0]->type);
  // Floats are only read, and the prefetchers follow them better in long runs.
  const int64_t cached_bytes = (bytes ? 32 : 96) << 10;
  constexpr int64_t kLeastStretch = 32;
  constexpr int64_t kLeastBlock = 64;  // A cache line of bytes.
  const Shape& out = instruction.outputs[0]->shape;
  const int64_t lanes = target.tier.lanes;
  const int64_t tasks =
      target.tasks_for(out.product(0, 3) * ceil_div(out[3], lanes) * (weights.groups() * window.x.size + 4 + cost));

  const int64_t tile = static_cast<int64_t>(DepthwiseKernels::kSpareColumns) * x_interleaves;
  const int64_t column_bytes = 4 * weights.groups() * window.x.stride;  // For each channel.
  const int64_t channel_bytes =
      column_bytes * std::min(out[2] + 2, kLeastStretch) + static_cast<int64_t>(weights.record_bytes()) / lanes;
  blocks = std::max<int64_t>((out[3] * channel_bytes + cached_bytes / 2) / cached_bytes, 1);
  block_channels = std::min(round_up(ceil_div(out[3], blocks), kLeastBlock), out[3]);
  blocks = std::max<int64_t>(ceil_div(out[3] / lanes * lanes, block_channels), 1);

  stretch = std::max(cached_bytes / (column_bytes * block_channels), kLeastStretch);
  stretch = round_up(ceil_div(out[2], std::max<int64_t>((out[2] + stretch / 2) / stretch, 1)), tile);
  stretches = ceil_div(out[2], stretch);
  interleave_bands = ceil_div(ceil_div(out[1], y_interleaves), weights.phases());
  bands = out[0] * std::min(y_interleaves, out[1]) * interleave_bands;

  const int64_t strips = blocks * stretches;
  // What the prefetchers bring for one strip should still be in the L2 cache for the next.
  const auto passes = strips > 1 ? static_cast<int64_t>(4 * instruction.inputs[0]->bytes() / target.l2_bytes) : 1;
  band_parts = std::min(bands, std::max(tasks, tasks > 1 ? passes / target.threads * target.threads : passes));
  strip_parts = std::min(strips, std::max<int64_t>(tasks / band_parts, 1));
}

}  // namespace rp::cpu
