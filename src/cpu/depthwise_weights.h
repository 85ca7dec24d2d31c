#pragma once

#include "cpu/target.h"
#include "primitives/window.h"

namespace rp::cpu {

// A depthwise Conv's weights as its micro-kernels read them: lines of taps, each a padded row of 32 bits a channel.
//
// For bytes, one such line holds ByteKernels::packed_rows lines of the window, to match input lines that are packed
// likewise. Where the packed input has lines to spare it serves several output lines, each a phase with its weights
// shifted. Weights that don't fit in int8 once their zero point is taken off are split into parts that do.
class DepthwiseWeights {
 public:
  DepthwiseWeights(const Tier& tier, const Instruction& instruction, const Window& window);

  int64_t groups() const { return groups_; }  // Of packed input lines; for floats, the window's lines.
  int64_t parts() const { return parts_; }
  int64_t phases() const { return phases_; }
  size_t tap_bytes() const { return static_cast<size_t>(4 * padded_channels_); }
  size_t bytes() const { return lines_needed_offset() + tap_bytes(); }

  size_t line_offset(int64_t phase, int64_t part, int64_t group) const {
    return static_cast<size_t>(((phase * parts_ + part) * groups_ + group) * window_.x.size) * tap_bytes();
  }
  size_t bias_offset() const { return line_offset(phases_, 0, 0); }
  size_t scales_offset() const { return bias_offset() + tap_bytes(); }
  size_t lines_needed_offset() const { return scales_offset() + tap_bytes(); }

  void pack(std::byte* packed) const;
  Status pack_constants(WeightStore& store, WeightStore::Packed& packed) const;

 private:
  void pack_floats(std::byte* packed) const;
  void pack_bytes(std::byte* packed) const;
  int32_t centered(int64_t index) const;

  const Tier& tier_;
  const Instruction& instruction_;
  const Window& window_;
  int64_t channels_;
  int64_t padded_channels_;
  int64_t groups_;
  int64_t parts_ = 1;
  int64_t phases_ = 1;
};

}  // namespace rp::cpu
