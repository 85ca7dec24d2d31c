#include "ops/hadamard.h"

#include <bit>
#include <cmath>

#include "graph/lowering.h"
#include "primitives/matmul.h"

namespace rp::ops {
namespace {

Operand* hadamard_matrix(Builder& b, int64_t size) {
  Operand* matrix = b.constant(DataType::kFloat32, {size, size});
  const float magnitude = 1 / std::sqrt(static_cast<float>(size));
  for (int64_t i = 0; i < matrix->elements(); ++i) {
    matrix->as<float>()[i] =
        std::popcount(static_cast<uint64_t>(i / size & i % size)) % 2 == 0 ? magnitude : -magnitude;
  }
  return matrix;
}

}  // namespace

// The matrix is the Kronecker product of two far smaller ones, which act on the rows and columns of a folded run.
Status HadamardRotation::lower(Lowering& b) const {
  RP_TRY(b.expect_type(0, DataType::kFloat32));
  Operand* x = b.in(0);
  const auto length = static_cast<uint64_t>(size);
  if (size < 1 || !std::has_single_bit(length) || x->shape.last() % size != 0) {
    return invalid_data("its size {} must be a power of two that divides the last axis of {}", size, x->shape);
  }
  const int64_t rows = int64_t{1} << std::countr_zero(length) / 2;
  const int64_t columns = size / rows;
  Operand* y = b.reshape(x, {x->elements() / size, rows, columns});
  y = matmul(b, {}, y, hadamard_matrix(b, columns), nullptr, DataType::kFloat32);
  return b.finish(b.reshape(matmul(b, {}, hadamard_matrix(b, rows), y, nullptr, DataType::kFloat32), x->shape));
}

}  // namespace rp::ops
