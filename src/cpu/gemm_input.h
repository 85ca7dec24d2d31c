#pragma once

#include <vector>

#include "cpu/gemm_geometry.h"

namespace rp::cpu {

// Some whole lines of an output image, or part of one line.
struct PixelBlock {
  int64_t image = 0;
  int64_t group = 0;
  int64_t y = 0;
  int64_t lines = 0;
  int64_t x = 0;
  int64_t width = 0;

  int64_t pixels() const { return lines * width; }
  bool operator==(const PixelBlock&) const = default;
};

// Gives a GEMM micro-kernel its rows: one address for each output pixel, and the same runs from each. Where windows
// reach into padding or bytes need widening, a block's part of the image is first copied to scratch memory, so there
// is neither an im2col matrix nor a table of pointers for each tap.
class GemmInput {
 public:
  GemmInput(const Tier& tier, const GemmGeometry& geometry, bool bytes);

  int64_t runs() const { return contiguous_lines_ ? g_.window.y.size : g_.window.taps(); }
  int64_t run_depth() const { return contiguous_lines_ ? g_.window.x.size * g_.depth : g_.depth; }
  // Of one step of depth, as the micro-kernel reads it.
  size_t step_bytes() const { return bytes_ ? 4 * staged_size_ : 4; }
  // About how much is read for each further output pixel.
  int64_t bytes_per_pixel() const;

  // Must come before the rest.
  void set_largest_block(int64_t lines, int64_t width);
  size_t scratch_bytes() const { return scratch_bytes_; }
  size_t run_offset(int64_t run) const;

  // `image` is the block's input image, and `padding` the byte that stands for zero. Fills `rows`.
  void prepare(const PixelBlock& block, const std::byte* image, uint8_t padding, const std::byte** rows,
               std::byte* scratch) const;

 private:
  void stage_line(const std::byte* line, int64_t first, int64_t count, uint8_t padding, std::byte* staged) const;

  const Tier& tier_;
  const GemmGeometry& g_;
  bool bytes_;
  bool staged_ = false;
  bool contiguous_lines_ = false;
  size_t source_size_;  // Of an element.
  size_t staged_size_;
  size_t pixel_bytes_ = 0;  // Where the micro-kernel reads.
  size_t line_bytes_ = 0;
  size_t scratch_bytes_ = 0;
};

}  // namespace rp::cpu
