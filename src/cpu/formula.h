#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/tensor.h"
#include "cpu/tier.h"
#include "graph/program.h"
#include "primitives/expression.h"

namespace rp::cpu {

// An Expression in float32 or in integers, as a few vector kernels that hand each other chunks through the L1 cache.
class Formula {
 public:
  struct Input {
    TensorType type;
    bool varies_by_row = true;
    bool varies_by_column = true;
  };

  Formula() = default;
  Formula(const Tier& tier, const Expression& expression, std::span<const Input> inputs, const TensorType& output);

  // Whether one kernel does it all, on stored bytes.
  static bool is_bilinear(const Expression& expression, std::span<const Input> inputs, const TensorType& output);

  static bool fits_integers(const Instruction& instruction, const Expression& expression);
  static Formula of_integers(const Tier& tier, const Expression& expression, std::span<const Input> inputs,
                             const TensorType& output);

  size_t scratch_bytes() const { return (registers_ + row_constants_) * kChunkBytes; }
  // Roughly, in vector operations for each vector of elements.
  int64_t cost() const { return cost_; }

  // Input i is at `inputs[i].data`, with rows `inputs[i].stride` apart.
  struct Rows {
    const std::byte* data;
    size_t stride;
  };
  void run(const Rows* inputs, std::byte* output, size_t output_stride, size_t rows, size_t length,
           std::byte* scratch) const;

 private:
  class Compiler;
  class FloatCompiler;
  class IntegerCompiler;
  static constexpr size_t kChunkBytes = 4096;

  struct Place {
    enum class Kind : uint8_t { kInput, kRegister, kConstant, kOutput } kind = Kind::kConstant;
    uint8_t index = 0;
    uint8_t element_size = sizeof(float);
    bool varies_by_row = false;
    bool varies_by_column = false;
    alignas(int64_t) std::array<std::byte, sizeof(int64_t)> constant{};
  };
  struct Step {
    MapKernels::Function function = nullptr;
    MapTask task{};
    size_t arity = 1;
    Place sources[3];
    Place target;
  };

  bool rows_adjoin(const Rows* inputs, size_t output_stride, size_t length) const;
  size_t run_joined(const Rows* inputs, std::byte* output, size_t rows, size_t length, std::byte* scratch) const;
  void run_rows(const Rows* inputs, std::byte* output, size_t output_stride, size_t first_row, size_t end_row,
                size_t length, std::byte* scratch) const;
  void run_chunk(const Rows* inputs, std::byte* output, size_t output_stride, size_t row, size_t rows, size_t column,
                 size_t length, std::byte* scratch) const;

  std::vector<Place> inputs_;
  std::vector<Step> steps_;
  std::vector<uint8_t> table_;
  size_t chunk_ = kChunkBytes / sizeof(float);  // In elements.
  size_t registers_ = 0;
  size_t row_constants_ = 0;  // Inputs that are the same in each row.
  int64_t cost_ = 0;
};

// The stored values that a fused activation leaves in a type quantised per tensor.
Clamp stored_range(const TensorType& type, Clamp activation);

}  // namespace rp::cpu
