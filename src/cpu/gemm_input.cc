#include "cpu/gemm_input.h"

#include <algorithm>
#include <cstring>

namespace rp::cpu {
namespace {

int64_t reach(const WindowAxis& axis, int64_t outputs) { return (outputs - 1) * axis.stride + axis.span(); }

}  // namespace

GemmInput::GemmInput(const Tier& tier, const GemmGeometry& geometry, bool bytes)
    : tier_(tier),
      g_(geometry),
      bytes_(bytes),
      source_size_(bytes ? 1 : sizeof(float)),
      staged_size_(bytes && tier.bytes.widen_inputs != nullptr ? 2 : source_size_) {
  const bool undilated = g_.window.x.dilation == 1;
  contiguous_lines_ = undilated && g_.groups == 1;
  // A run that ends within a step would be read past the end of the tensor.
  staged_ = g_.reads_padding() || staged_size_ != source_size_ || (bytes && run_depth() % 4 != 0);
  contiguous_lines_ |= undilated && staged_;
}

int64_t GemmInput::bytes_per_pixel() const {
  const Window& window = g_.window;
  return g_.depth * static_cast<int64_t>(staged_size_) *
         (staged_ ? window.x.stride : std::min(window.x.stride, window.x.size)) *
         (g_.out_height == 1 ? window.y.size : std::min(window.y.stride, window.y.size));
}

void GemmInput::set_largest_block(int64_t lines, int64_t width) {
  pixel_bytes_ = static_cast<size_t>(staged_ ? g_.depth : g_.channels()) * staged_size_;
  line_bytes_ = static_cast<size_t>(staged_ ? reach(g_.window.x, width) : g_.width) * pixel_bytes_;
  if (staged_)
    scratch_bytes_ =
        static_cast<size_t>(reach(g_.window.y, lines)) * line_bytes_ + static_cast<size_t>(4 * tier_.lanes);
}

size_t GemmInput::run_offset(int64_t run) const {
  const int64_t per_line = contiguous_lines_ ? 1 : g_.window.x.size;
  return static_cast<size_t>(run / per_line * g_.window.y.dilation) * line_bytes_ +
         static_cast<size_t>(run % per_line * g_.window.x.dilation) * pixel_bytes_;
}

// Pixels [first, first + count) of a line, which is null above and below the image.
void GemmInput::stage_line(const std::byte* line, int64_t first, int64_t count, uint8_t padding,
                           std::byte* staged) const {
  const auto pad = [&](int64_t pixels) {
    const size_t bytes = static_cast<size_t>(pixels) * pixel_bytes_;
    if (bytes == 0) return;
    std::memset(staged, padding, bytes / (staged_size_ / source_size_));
    for (size_t i = 0; staged_size_ != source_size_ && i < bytes / 2; ++i)
      reinterpret_cast<uint16_t*>(staged)[i] = padding;
    staged += bytes;
  };
  const int64_t before = line == nullptr ? count : std::clamp<int64_t>(-first, 0, count);
  const int64_t inside = std::clamp<int64_t>(g_.width - first - before, 0, count - before);
  pad(before);
  const int64_t at_once = g_.groups == 1 ? inside : 1;
  for (int64_t pixel = 0; pixel < inside; pixel += at_once) {
    const std::byte* source = line + static_cast<size_t>((first + before + pixel) * g_.channels()) * source_size_;
    const auto elements = static_cast<size_t>(at_once * g_.depth);
    if (staged_size_ != source_size_) {
      tier_.bytes.widen_inputs(source, elements, staged);
    } else {
      std::memcpy(staged, source, elements * source_size_);
    }
    staged += elements * staged_size_;
  }
  pad(count - before - inside);
}

void GemmInput::prepare(const PixelBlock& block, const std::byte* image, uint8_t padding, const std::byte** rows,
                        std::byte* scratch) const {
  const Window& window = g_.window;
  const int64_t top = window.y.source(block.y, 0);
  const int64_t left = window.x.source(block.x, 0);
  const auto source_line = [&](int64_t y) {
    return image + static_cast<size_t>(y * g_.width * g_.channels() + block.group * g_.depth) * source_size_;
  };
  for (int64_t line = 0; staged_ && line < reach(window.y, block.lines); ++line) {
    if (line % window.y.stride >= window.y.span()) continue;
    const bool inside = top + line >= 0 && top + line < g_.height;
    stage_line(inside ? source_line(top + line) : nullptr, left, reach(window.x, block.width), padding,
               scratch + static_cast<size_t>(line) * line_bytes_);
  }
  const std::byte* corner = staged_ ? scratch : source_line(top) + static_cast<size_t>(left) * pixel_bytes_;
  const size_t step = static_cast<size_t>(window.x.stride) * pixel_bytes_;
  for (int64_t line = 0; line < block.lines; ++line) {
    const std::byte* row = corner + static_cast<size_t>(line * window.y.stride) * line_bytes_;
    for (int64_t x = 0, width = block.width; x < width; ++x, row += step) *rows++ = row;
  }
}

}  // namespace rp::cpu
