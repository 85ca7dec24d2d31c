#include "cpu/formula.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/elements.h"

namespace rp::cpu {

Clamp stored_range(const TensorType& type, Clamp activation) {
  return {static_cast<float>(quantize(type, activation.min)), static_cast<float>(quantize(type, activation.max))};
}

bool Formula::rows_adjoin(const Rows* inputs, size_t output_stride, size_t length) const {
  for (const Place& input : inputs_) {
    if (input.varies_by_row && (!input.varies_by_column || inputs[input.index].stride != length * input.element_size))
      return false;
  }
  return output_stride == length * steps_.back().target.element_size;
}

// Runs several short rows as one, with the inputs that are the same in each repeated to match. Returns how many it did.
size_t Formula::run_joined(const Rows* inputs, std::byte* output, size_t rows, size_t length,
                           std::byte* scratch) const {
  constexpr size_t kWidestVector = 64;
  constexpr size_t kLongEnough = 256;
  size_t group = kWidestVector / std::gcd(length, kWidestVector);
  while (group * length < kLongEnough) group *= 2;
  if (group * length > chunk_) group = chunk_ / length;
  if (length >= kLongEnough || rows < 2 * group) return 0;

  Rows joined[Expression::kMaxInputs];
  std::byte* repeated = scratch + registers_ * kChunkBytes;
  for (const Place& input : inputs_) {
    joined[input.index] = {inputs[input.index].data, inputs[input.index].stride * group};
    if (input.varies_by_row || !input.varies_by_column) continue;
    const size_t bytes = length * input.element_size;
    if (group * bytes > kChunkBytes) return 0;
    for (size_t row = 0; row < group; ++row) std::memcpy(repeated + row * bytes, inputs[input.index].data, bytes);
    joined[input.index].data = std::exchange(repeated, repeated + kChunkBytes);
  }
  run_rows(joined, output, group * length * steps_.back().target.element_size, 0, rows / group, group * length,
           scratch);
  return rows / group * group;
}

void Formula::run(const Rows* inputs, std::byte* output, size_t output_stride, size_t rows, size_t length,
                  std::byte* scratch) const {
  size_t done = 0;
  if (rows > 1 && rows_adjoin(inputs, output_stride, length)) {
    if (row_constants_ == 0) return run_rows(inputs, output, output_stride, 0, 1, rows * length, scratch);
    done = run_joined(inputs, output, rows, length, scratch);
  }
  if (done < rows) run_rows(inputs, output, output_stride, done, rows, length, scratch);
}

void Formula::run_rows(const Rows* inputs, std::byte* output, size_t output_stride, size_t first_row, size_t end_row,
                       size_t length, std::byte* scratch) const {
  if (registers_ == 0 || (end_row - first_row) * length <= chunk_) {
    return run_chunk(inputs, output, output_stride, first_row, end_row - first_row, 0, length, scratch);
  }
  const size_t rows_at_once = std::max<size_t>(chunk_ / length, 1);
  for (size_t row = first_row; row < end_row; row += rows_at_once) {
    for (size_t column = 0; column < length; column += chunk_) {
      run_chunk(inputs, output, output_stride, row, std::min(rows_at_once, end_row - row), column,
                std::min(chunk_, length - column), scratch);
    }
  }
}

void Formula::run_chunk(const Rows* inputs, std::byte* output, size_t output_stride, size_t row, size_t rows,
                        size_t column, size_t length, std::byte* scratch) const {
  const auto locate = [&](const Place& place) -> Plane {
    const bool repeats = !place.varies_by_column;
    if (place.kind == Place::Kind::kConstant) return {place.constant.data(), 0, true};
    if (place.kind == Place::Kind::kRegister) {
      return {scratch + place.index * kChunkBytes,
              place.varies_by_row ? (repeats ? 1 : length) * place.element_size : 0, repeats};
    }
    const Rows whole = place.kind == Place::Kind::kInput ? inputs[place.index] : Rows{output, output_stride};
    const size_t stride = place.varies_by_row ? whole.stride : 0;
    return {whole.data + row * stride + (repeats ? 0 : column * place.element_size), stride, repeats};
  };
  for (const Step& step : steps_) {
    MapTask task = step.task;
    for (size_t i = 0; i < step.arity; ++i) task.inputs[i] = locate(step.sources[i]);
    const Plane target = locate(step.target);
    task.output = const_cast<std::byte*>(target.data);
    task.output_stride = target.stride;
    task.rows = step.target.varies_by_row ? rows : 1;
    task.length = step.target.varies_by_column ? length : 1;
    task.table = table_.data();
    step.function(task);
  }
}

}  // namespace rp::cpu
