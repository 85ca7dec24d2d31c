// What convolution, transposed convolution and matmul have in common. Their inputs are x, weights and an optional bias.
//
//   x            weights                   bias                                      output
//   float        any float, or quantised   float                                     float
//   quantised    quantised                 integer, in steps of x's times weights'   quantised or plain
//   integer      integer                   integer                                   integer
//
// Weights may be quantised per output channel.
#pragma once

#include "graph/program.h"
#include "primitives/clamp.h"

namespace rp {

// With float x and 8-bit weights, x may be quantised on each run so that the products are integer: by image for a
// convolution and by row for a matmul. A back end without fast integer products may ignore it.
enum class DynamicQuantization : uint8_t { kNone, kSymmetric, kAsymmetric };

inline DynamicQuantization effective_mode(DynamicQuantization mode, const Operand& x, const Operand& weights) {
  return x.type.data == DataType::kFloat32 && weights.type.quantized() ? mode : DynamicQuantization::kNone;
}

// To int8, for values within [min, max].
struct DynamicRange {
  float scale = 1;
  int32_t zero_point = 0;

  DynamicRange() = default;
  DynamicRange(DynamicQuantization mode, float min, float max);
};

// Replaces the values by their steps from the zero point, and returns the scale.
double quantize_centered(DynamicQuantization mode, double* values, int64_t count);

Status check_linear_operands(const Operand& x, const Operand& weights, const Operand* bias, const TensorType& output,
                             int channel_axis, int64_t channels);
Status check_bias(const Operand& bias, int64_t channels);

// The operands of a reference kernel, widened to double and without zero points, so that integer sums are exact.
class WideOperands {
 public:
  static size_t scratch_bytes(const Instruction& instruction);

  // x consists of `groups` equal parts, each quantised alone if `mode` asks for it.
  WideOperands(const Instruction& instruction, DynamicQuantization mode, int64_t groups, void* scratch);

  const double* x() const { return x_; }
  const double* weights() const { return weights_; }
  // Scales a sum of products, adds the bias, clamps, and stores it.
  void finish(int64_t index, double sum, int64_t group, int64_t channel, Clamp activation) const;

 private:
  const Instruction& instruction_;
  double* x_;
  double* weights_;
  double* group_scales_;
};

double dot(const double* a, const double* b, int64_t count, int64_t b_stride = 1);

}  // namespace rp
