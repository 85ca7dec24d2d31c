// How a tensor is described to a shader, as in shaders/tensor.glsl.
#pragma once

#include <array>

#include "base/tensor.h"

namespace rp::gpu {

// Its first element, its format, the bits of its scale, and its zero point.
using Descriptor = std::array<int32_t, 4>;

enum FormatFlag : int32_t { kInConstants = 128, kInTarget = 256, kQuantized = 512, kAligned = 1024 };

// `offset` is in bytes from the start of the binding that `flags` names, which by default is the source.
Descriptor descriptor_of(const TensorType& type, size_t offset, int32_t flags);

// The type as which elements of this size are moved, larger ones as several words. With fewer types there are fewer
// pipelines.
DataType bits_type(size_t element_size);

// A float as a size.
int32_t bits_of(float value);

}  // namespace rp::gpu
