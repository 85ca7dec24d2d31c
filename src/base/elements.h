// Reads and writes tensors of any real type as wide numbers, so that a reference kernel is written once for all types.
#pragma once

#include <cstdint>

#include "base/tensor.h"

namespace rp {

// Stored values, with quantisation ignored. T is double or int64_t. Element i is at `offset + i * stride`.
// As in a cast, a float becomes an integer by truncating and saturating, and an integer a narrower one by wrapping.
template <class T>
void read_elements(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, T* values);
template <class T>
void write_elements(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, const T* values);

// Real values, through the tensor's per-tensor quantisation if it has one. Writing rounds to nearest and saturates.
void read_reals(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, double* values);
void write_reals(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, const double* values);

int64_t integer_at(const Tensor& tensor, int64_t index);
double real_at(const Tensor& tensor, int64_t index);
void set_integer(const Tensor& tensor, int64_t index, int64_t value);
void set_real(const Tensor& tensor, int64_t index, double value);

// The stored value nearest to `real` in a type quantised per tensor. NaN gives the zero point.
int64_t quantize(const TensorType& type, double real);

}  // namespace rp
