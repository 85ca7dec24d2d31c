#include "ops/linear_algebra.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/watch.h"
#include "graph/host_call.h"

namespace rp::ops {
namespace {

// One matrix of input 0 at a time, with room for further columns to its right.
class Workbench {
 public:
  Status open(HostCall& call, int64_t further_columns) {
    input_ = call.in(0);
    const int rank = input_->rank();
    if (!is_float(input_->type.data) || rank < 2 || input_->shape[rank - 2] != input_->shape.last()) {
      return invalid_data("input 0 is {}, but must hold square matrices of floats; check the inputs", *input_);
    }
    size = input_->shape.last();
    batch = input_->shape.slice(0, rank - 2);
    width_ = size + further_columns;
    return call.scratch().allocate(size * width_, cells_);
  }

  double* operator[](int64_t row) const { return cells_.data() + row * width_; }

  Status load(int64_t index, bool transposed = false) {
    for (int64_t row = 0; row < size; ++row) {
      RP_TRY(pacer_.step(size));
      read_reals(*input_, index * size * size + row * (transposed ? 1 : size), transposed ? size : 1, size,
                 (*this)[row]);
    }
    return {};
  }
  void store(const Tensor& output, int64_t index, int64_t first_column) const {
    const int64_t columns = output.shape.last();
    for (int64_t row = 0; row < size; ++row) {
      write_reals(output, (index * size + row) * columns, 1, columns, (*this)[row] + first_column);
    }
  }

  // Makes the matrix diagonal by operations on whole rows, with partial pivoting. Returns the sign that exchanging rows
  // has put on the determinant, or 0 if the matrix is singular or the call is to end.
  int eliminate() {
    int sign = 1;
    for (int64_t step = 0; step < size; ++step) {
      double* pivot = (*this)[step];
      double* best = pivot;
      for (int64_t row = step; row < size; ++row) {
        if (std::abs((*this)[row][step]) > std::abs(best[step])) best = (*this)[row];
      }
      if (best[step] == 0) return 0;
      if (best != pivot) {
        std::swap_ranges(pivot, pivot + width_, best);
        sign = -sign;
      }
      for (int64_t row = 0; row < size; ++row) {
        if (!pacer_.step(width_ / 4).ok()) return 0;
        const double factor = (*this)[row][step] / pivot[step];
        for (int64_t i = step; i < width_ && row != step; ++i) (*this)[row][i] -= factor * pivot[i];
      }
    }
    return sign;
  }

  int64_t size = 0;
  Shape batch;

 private:
  const Tensor* input_ = nullptr;
  int64_t width_ = 0;
  std::span<double> cells_;
  Pacer pacer_;
};

}  // namespace

Status Solve::run(HostCall& call) const {
  const Tensor& a = *call.in(0);
  const Tensor* given = call.in(1);
  const Tensor& right = given != nullptr ? *given : a;
  const int64_t columns = right.shape.last();
  if (right.rank() != a.rank() || a.rank() == 0 || right.type.data != a.type.data ||
      right.shape != a.shape.with(a.rank() - 1, columns)) {
    return invalid_data("matrices {} don't fit right sides {}; check the inputs", a, right);
  }
  Workbench m;
  RP_TRY(m.open(call, columns));
  RP_TRY(call.out(0).allocate(a.type.data, right.shape));
  for (int64_t index = 0; m.size != 0 && index < m.batch.elements(); ++index) {
    RP_TRY(m.load(index, transposed));
    for (int64_t row = 0; row < m.size; ++row) {
      if (part != Part::kWhole) {
        const bool keeps_lower = (part == Part::kLower) != transposed;
        std::fill(m[row] + (keeps_lower ? row + 1 : 0), m[row] + (keeps_lower ? m.size : row), 0.0);
      }
      for (int64_t i = 0; i < columns; ++i) {
        m[row][m.size + i] = given != nullptr ? real_at(right, (index * m.size + row) * columns + i) : i == row ? 1 : 0;
      }
    }
    const int sign = m.eliminate();
    RP_TRY(check_interrupt());
    if (sign == 0) return invalid_data("matrix {} has no inverse; check the inputs", index);
    for (int64_t row = 0; row < m.size; ++row) {
      for (int64_t i = 0; i < columns; ++i) m[row][m.size + i] /= m[row][row];
    }
    m.store(call.out(0), index, m.size);
  }
  return {};
}

Status Determinant::run(HostCall& call) const {
  Workbench m;
  RP_TRY(m.open(call, 0));
  for (size_t i = 0; i < call.output_count(); ++i) RP_TRY(call.out(i).allocate(call.in(0)->type.data, m.batch));
  for (int64_t index = 0; index < m.batch.elements(); ++index) {
    RP_TRY(m.load(index));
    double sign = m.eliminate();
    RP_TRY(check_interrupt());
    double product = sign;
    double logarithm = sign == 0 ? -HUGE_VAL : 0;
    for (int64_t i = 0; i < m.size && sign != 0; ++i) {
      product *= m[i][i];
      logarithm += std::log(std::abs(m[i][i]));
      if (m[i][i] < 0) sign = -sign;
    }
    set_real(call.out(0), index, call.output_count() == 1 ? product : sign);
    if (call.output_count() == 2) set_real(call.out(1), index, logarithm);
  }
  return {};
}

Status Cholesky::run(HostCall& call) const {
  Workbench m;
  RP_TRY(m.open(call, 0));
  RP_TRY(call.out(0).allocate(call.in(0)->type.data, call.in(0)->shape));
  Pacer pacer;
  for (int64_t index = 0; m.size != 0 && index < m.batch.elements(); ++index) {
    RP_TRY(m.load(index));
    for (int64_t row = 0; row < m.size; ++row) {
      for (int64_t column = 0; column <= row; ++column) {
        RP_TRY(pacer.step(1 + column));
        double rest = m[row][column];
        for (int64_t i = 0; i < column; ++i) rest -= m[row][i] * m[column][i];
        if (column == row && rest <= 0)
          return invalid_data("matrix {} is not positive definite; check the inputs", index);
        m[row][column] = column == row ? std::sqrt(rest) : rest / m[column][column];
      }
      std::fill(m[row] + row + 1, m[row] + m.size, 0.0);
    }
    m.store(call.out(0), index, 0);
  }
  return {};
}

}  // namespace rp::ops
