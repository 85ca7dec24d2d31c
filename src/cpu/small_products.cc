// Batches of matrices so small that packing one would take longer than multiplying it.
#include <algorithm>

#include "cpu/formula.h"
#include "cpu/gemm_geometry.h"
#include "cpu/operators.h"
#include "cpu/requantization.h"
#include "primitives/matmul.h"

namespace rp::cpu {
namespace {

constexpr int64_t kMostProducts = 160;  // Of one pair of matrices.

class SmallProductsOperator final : public Kernel {
 public:
  SmallProductsOperator(const Target& target, const Instruction& instruction)
      : Kernel("small_products"),
        x_(*instruction.inputs[0]),
        weights_(*instruction.inputs[1]),
        y_(*instruction.outputs[0]),
        g_(instruction),
        range_(is_float32(x_.type) ? g_.activation : stored_range(y_.type, g_.activation)),
        tasks_(std::min(g_.images, target.tasks_for(2 * y_.elements() * g_.depth))) {
    read_output_scales(instruction, 0, 1, &scale_);
  }

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share images(g_.images, tasks_, task);
      if (is_float32(x_.type)) return multiply<float, float>(images);
      multiply<uint8_t, int32_t>(images);
    });
    return {};
  }

 private:
  template <class Element, class Sum>
  void multiply(Share images) const {
    constexpr bool kBytes = std::is_integral_v<Sum>;
    const int64_t rows = g_.width, depth = g_.depth, columns = g_.columns;
    const WeightMatrix steps = g_.first_matrix;
    const auto x_zero = static_cast<Sum>(x_.type.zero_point);
    const auto weight_zero = static_cast<Sum>(kBytes ? signed_zero_point(weights_.type) + 128 : 0);
    const uint8_t flip = flip_to_unsigned(weights_.type);
    const Clamp range = range_;
    const float scale = scale_;
    const auto y_zero = static_cast<float>(y_.type.zero_point);
    Element* y = y_.as<Element>() + images.first * rows * columns;
    for (int64_t image = images.first; image < images.end; ++image) {
      const Element* x = x_.as<Element>() + g_.input_image(image) * rows * depth;
      const Element* matrix = weights_.as<Element>() + g_.matrix_of(image, 0) * depth * columns;
      for (int64_t row = 0; row < rows; ++row, x += depth) {
        for (int64_t column = 0; column < columns; ++column) {
          const Element* weight = matrix + column * steps.column_stride;
          Sum sum = 0;
          for (int64_t k = 0; k < depth; ++k, weight += steps.depth_stride) {
            if constexpr (kBytes) sum += (x[k] - x_zero) * ((*weight ^ flip) - weight_zero);
            if constexpr (!kBytes) sum += x[k] * *weight;
          }
          constexpr float kRounder = 0x1p23F;
          const float result = std::clamp(kBytes ? static_cast<float>(sum) * scale + y_zero : static_cast<float>(sum),
                                          range.min, range.max);
          *y++ = static_cast<Element>(kBytes ? result + kRounder - kRounder : result);
        }
      }
    }
  }

  const Operand& x_;
  const Operand& weights_;
  const Operand& y_;
  GemmGeometry g_;
  Clamp range_;
  float scale_ = 1;
  int64_t tasks_;
};

}  // namespace

bool has_small_products(const Instruction& instruction) {
  if (instruction.as<MatMul>() == nullptr || instruction.epilogue || instruction.inputs[2] != nullptr) return false;
  const Operand& x = *instruction.inputs[0];
  const Operand& weights = *instruction.inputs[1];
  const int64_t matrix = weights.shape.product(weights.rank() - 2, weights.rank());
  return weights.elements() > matrix && matrix <= kMostProducts / x.shape[x.rank() - 2] && !weights.type.channels &&
         is_float32(x.type) == is_float32(weights.type);
}

KernelPtr make_small_products(const Target& target, const Instruction& instruction) {
  return std::make_unique<SmallProductsOperator>(target, instruction);
}

}  // namespace rp::cpu
