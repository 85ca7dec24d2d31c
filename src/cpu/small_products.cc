// Products that take less time than packing their right side would: of small matrices, or of few rows.
#include <algorithm>

#include "cpu/formula.h"
#include "cpu/gemm_geometry.h"
#include "cpu/operators.h"
#include "cpu/requantization.h"
#include "cpu/unpacked_products.h"
#include "primitives/matmul.h"

namespace rp::cpu {
namespace {

constexpr int64_t kTinyProducts = 160;  // Of one pair of matrices.
constexpr int64_t kColumnStep = 64;     // Whole tiles on every tier.

// Summing across lanes that hold nothing would take most of the time.
const Tier& choose_tier(const Tier& tier, const Instruction& instruction) {
  const bool narrow =
      instruction.outputs[0]->shape.last() <= tier.lanes / 2 && instruction.inputs[0]->shape.last() <= 4 * tier.lanes;
  return narrow && tier.narrower != nullptr ? *tier.narrower : tier;
}

class SmallProductsOperator final : public Kernel {
 public:
  SmallProductsOperator(const Target& target, const Instruction& instruction)
      : Kernel("small_products"),
        tier_(choose_tier(target.tier, instruction)),
        x_(*instruction.inputs[0]),
        weights_(*instruction.inputs[1]),
        y_(*instruction.outputs[0]),
        g_(instruction),
        range_(is_float32(x_.type) ? g_.activation : stored_range(y_.type, g_.activation)) {
    read_output_scales(instruction, 0, 1, &scale_);
    const int64_t products = y_.elements() * g_.depth;
    const int64_t wanted =
        target.tasks_for(is_float32(x_.type) ? 4 * (products / tier_.lanes + 8 * g_.images) : 2 * products);
    part_columns_ = round_up(ceil_div(g_.columns, ceil_div(wanted, g_.images)), kColumnStep);
    image_parts_ = std::min(g_.images, wanted);
  }

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    pool.run(image_parts_ * ceil_div(g_.columns, part_columns_), [&](int64_t task, int /*thread*/) {
      const Share images(g_.images, image_parts_, task % image_parts_);
      const int64_t first = task / image_parts_ * part_columns_;
      const int64_t end = std::min(first + part_columns_, g_.columns);
      for (int64_t image = images.first; image < images.end; ++image) {
        if (is_float32(x_.type)) {
          multiply_floats(image, first, end);
        } else {
          multiply_bytes(image, first, end);
        }
      }
    });
    return {};
  }

 private:
  int64_t x_offset(int64_t image) const { return g_.input_image(image) * g_.width * g_.depth; }
  int64_t weight_offset(int64_t image) const { return g_.matrix_of(image, 0) * g_.depth * g_.columns; }
  int64_t y_offset(int64_t image) const { return image * g_.width * g_.columns; }

  void multiply_floats(int64_t image, int64_t first, int64_t end) const {
    const WeightMatrix& steps = g_.first_matrix;
    tier_.multiply_unpacked({.left = x_.as<float>() + x_offset(image),
                             .left_stride = g_.depth,
                             .right = weights_.as<float>() + weight_offset(image) + first * steps.column_stride,
                             .depth_stride = steps.depth_stride,
                             .column_stride = steps.column_stride,
                             .output = y_.as<float>() + y_offset(image) + first,
                             .output_stride = g_.columns,
                             .rows = g_.width,
                             .depth = g_.depth,
                             .columns = end - first,
                             .min = range_.min,
                             .max = range_.max});
  }

  void multiply_bytes(int64_t image, int64_t first, int64_t end) const {
    const int64_t rows = g_.width, depth = g_.depth, columns = g_.columns;
    const WeightMatrix steps = g_.first_matrix;
    const int32_t x_zero = x_.type.zero_point;
    const int32_t weight_zero = signed_zero_point(weights_.type) + 128;
    const uint8_t flip = flip_to_unsigned(weights_.type);
    const Clamp range = range_;
    const float scale = scale_;
    const auto y_zero = static_cast<float>(y_.type.zero_point);
    const uint8_t* x = x_.as<uint8_t>() + x_offset(image);
    const uint8_t* matrix = weights_.as<uint8_t>() + weight_offset(image);
    uint8_t* y = y_.as<uint8_t>() + y_offset(image);
    for (int64_t row = 0; row < rows; ++row, x += depth, y += columns) {
      for (int64_t column = first; column < end; ++column) {
        const uint8_t* weight = matrix + column * steps.column_stride;
        int32_t sum = 0;
        for (int64_t k = 0; k < depth; ++k, weight += steps.depth_stride)
          sum += (x[k] - x_zero) * ((*weight ^ flip) - weight_zero);
        constexpr float kRounder = 0x1p23F;
        const float result = std::clamp(static_cast<float>(sum) * scale + y_zero, range.min, range.max);
        y[column] = static_cast<uint8_t>(result + kRounder - kRounder);
      }
    }
  }

  const Tier& tier_;
  const Operand& x_;
  const Operand& weights_;
  const Operand& y_;
  GemmGeometry g_;
  Clamp range_;
  float scale_ = 1;
  int64_t image_parts_ = 1;
  int64_t part_columns_ = 1;
};

}  // namespace

bool has_small_products(const Instruction& instruction) {
  if (instruction.as<MatMul>() == nullptr || instruction.epilogue || instruction.inputs[2] != nullptr) return false;
  const Operand& x = *instruction.inputs[0];
  const Operand& weights = *instruction.inputs[1];
  if (weights.type.channels || is_float32(x.type) != is_float32(weights.type)) return false;
  const int64_t matrix = weights.shape.product(weights.rank() - 2, weights.rank());
  const bool batched = weights.elements() > matrix;
  const int64_t rows = batched ? x.shape[x.rank() - 2] : x.shape.product(0, x.rank() - 1);
  const bool by_columns = instruction.as<MatMul>()->transposed_weights || weights.shape.last() == 1;
  if (is_float32(x.type) && !weights.constant()) return is_faster_unpacked(rows, matrix, by_columns);
  return batched && matrix <= kTinyProducts / rows;
}

KernelPtr make_small_products(const Target& target, const Instruction& instruction) {
  return std::make_unique<SmallProductsOperator>(target, instruction);
}

}  // namespace rp::cpu
