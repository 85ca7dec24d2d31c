#pragma once

#include "cpu/target.h"
#include "primitives/window.h"

namespace rp::cpu {

// A depthwise Conv's weights as its micro-kernels read them: a record for each vector of channels, with lines of taps.
//
// For bytes, one such line holds ByteKernels::packed_rows lines of the window, to match input lines that are packed
// likewise. Where the packed input has lines to spare it serves several output lines, each a phase with its weights
// shifted. Weights that don't fit in int8 once their zero point is taken off are split into parts that do.
class DepthwiseWeights {
 public:
  // With `overlaps`, the last record is of the last whole vector of channels.
  DepthwiseWeights(const Tier& tier, const Instruction& instruction, const Window& window, bool overlaps);

  int64_t groups() const { return groups_; }  // Of packed input lines; for floats, the window's lines.
  int64_t parts() const { return parts_; }
  int64_t phases() const { return phases_; }

  size_t line_offset(int64_t phase, int64_t part, int64_t group) const {
    return static_cast<size_t>(4 * tier_.lanes *
                               (head_ + ((phase * parts_ + part) * groups_ + group) * window_.x.size));
  }
  size_t record_bytes() const { return line_offset(phases_, 0, 0); }
  size_t lines_needed_offset() const { return static_cast<size_t>(records_) * record_bytes(); }
  size_t bytes() const { return lines_needed_offset() + static_cast<size_t>(records_) * sizeof(uint32_t); }

  void pack(std::byte* packed) const;
  Status pack_constants(WeightStore& store, WeightStore::Packed& packed) const;

 private:
  void pack_floats(int64_t first, int64_t count, std::byte* record) const;
  // Returns how many lines of a phase have weights.
  uint32_t pack_bytes(int64_t first, int64_t count, std::byte* record) const;

  const Tier& tier_;
  const Instruction& instruction_;
  const Window& window_;
  bool overlaps_;
  int64_t channels_;
  int64_t records_;
  int64_t groups_;
  int64_t head_ = 1;  // The vectors before a record's taps.
  int64_t parts_ = 1;
  int64_t phases_ = 1;
};

}  // namespace rp::cpu
