#include "cpu/formula.h"

#include <algorithm>

#include "base/elements.h"

namespace rp::cpu {

Clamp stored_range(const TensorType& type, Clamp activation) {
  return {static_cast<float>(quantize(type, activation.min)), static_cast<float>(quantize(type, activation.max))};
}

bool Formula::is_dense(const Rows* inputs, size_t output_stride, size_t length) const {
  for (const Place& input : inputs_) {
    if (input.varies_by_row != input.varies_by_column) return false;
    if (input.varies_by_row && inputs[input.index].stride != length * input.element_size) return false;
  }
  return output_stride == length * steps_.back().target.element_size;
}

void Formula::run(const Rows* inputs, std::byte* output, size_t output_stride, size_t rows, size_t length,
                  std::byte* scratch) const {
  if (rows > 1 && is_dense(inputs, output_stride, length)) length *= std::exchange(rows, 1);
  if (registers_ == 0 || rows * length <= kChunk)
    return run_chunk(inputs, output, output_stride, 0, rows, 0, length, scratch);
  const size_t rows_at_once = std::max<size_t>(kChunk / length, 1);
  for (size_t row = 0; row < rows; row += rows_at_once) {
    for (size_t column = 0; column < length; column += kChunk) {
      run_chunk(inputs, output, output_stride, row, std::min(rows_at_once, rows - row), column,
                std::min(kChunk, length - column), scratch);
    }
  }
}

void Formula::run_chunk(const Rows* inputs, std::byte* output, size_t output_stride, size_t row, size_t rows,
                        size_t column, size_t length, std::byte* scratch) const {
  const auto locate = [&](const Place& place) -> Plane {
    const bool repeats = !place.varies_by_column;
    if (place.kind == Place::Kind::kConstant) return {reinterpret_cast<const std::byte*>(&place.constant), 0, true};
    if (place.kind == Place::Kind::kRegister) {
      return {scratch + place.index * kChunk * sizeof(float),
              place.varies_by_row ? (repeats ? 1 : length) * sizeof(float) : 0, repeats};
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
