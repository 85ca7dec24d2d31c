// Moves elements of any type between strided views: slice, concatenate, pad, tile, transpose, reverse and their kin.
#pragma once

#include <optional>
#include <span>

#include "graph/builder.h"

namespace rp {

// A strided view of a dense tensor, in elements. A stride may be negative, or 0 to repeat.
struct Layout {
  Shape extents;
  Shape strides;
  int64_t offset = 0;

  static Layout of(const Shape& shape) { return {shape, shape.strides(), 0}; }
  // A dense tensor of shape `from`, repeated to fill `to`.
  static Layout broadcast(const Shape& from, const Shape& to);

  // `count` indices along `axis`, from `first` in steps of `step`.
  Layout slice(int axis, int64_t first, int64_t count, int64_t step = 1) const;
  // Axis i of the result is axis `order[i]`.
  Layout permute(const Shape& order) const;
  // Splits `axis` in two: `count` windows that lie `stride` apart, and the `size` taps of each.
  Layout windows(int axis, int64_t count, int64_t stride, int64_t size, int64_t dilation) const;
};

// One block of a copy, with its axes ordered by the output's strides and merged where they can be. It has at least one.
struct Region {
  size_t input = 0;
  Shape extents;
  Shape from_strides;
  Shape to_strides;
  int64_t from_offset = 0;
  int64_t to_offset = 0;

  int64_t rows() const { return extents.product(0, extents.rank() - 1); }
  bool operator==(const Region&) const = default;
  // Between the starts of two tensors whose elements take `size` bytes.
  void copy(const std::byte* from, std::byte* to, int64_t size) const;
};

struct Copy : PrimitiveOf<PrimitiveKind::kCopy> {
  // Done in order. Together they write every element of the output.
  std::vector<Region> regions;
  // Set by pad(): the cells before input 0 along each axis, which hold input 1. A convolution can absorb them.
  std::optional<Shape> leading_padding;

  // Both views have the extents of `to`.
  void add(size_t input, const Layout& from, const Layout& to);

  Status run(const Instruction& instruction, void* scratch) const override;
};

// Checks that every region stays within its tensors. A copy of one contiguous run becomes a view.
Operand* copy(Builder& b, Copy regions, std::vector<Operand*> inputs, const TensorType& type, const Shape& shape);

// The elements that `view` picks from `x`, in its extents.
Operand* strided(Builder& b, Operand* x, const Layout& view);
Operand* slice(Builder& b, Operand* x, int axis, int64_t first, int64_t count, int64_t step = 1);
Operand* transpose(Builder& b, Operand* x, const Shape& order);
Operand* move_axis(Builder& b, Operand* x, int from, int to);
Operand* broadcast_to(Builder& b, Operand* x, const Shape& shape);
// All parts have the same data type. The result has the quantisation of the first.
Operand* concatenate(Builder& b, std::span<Operand* const> parts, int axis);
// `fill` has one element; null means a real zero.
Operand* pad(Builder& b, Operand* x, const Shape& before, const Shape& after, Operand* fill = nullptr);
// Like pad(), but sets the elements `steps` apart with `fill` between them, and crops where the padding is negative.
Operand* spread(Builder& b, Operand* x, const Shape& steps, const Shape& before, const Shape& after,
                Operand* fill = nullptr);
// Never a view: a computed operand with memory of its own.
Operand* duplicate(Program& program, Operand* x);

}  // namespace rp
