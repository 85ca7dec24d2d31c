#include "base/elements.h"
#include "import/tensorflow/readers.h"
#include "ops/conversion.h"
#include "ops/einsum.h"
#include "ops/elementwise.h"
#include "ops/functions.h"
#include "ops/gather.h"
#include "ops/matmul.h"
#include "ops/placement.h"
#include "ops/rearrange.h"
#include "ops/reduction.h"
#include "ops/scatter.h"
#include "ops/sequences.h"
#include "ops/shape.h"
#include "ops/slice.h"
#include "ops/string_edit.h"

namespace rp::tensorflow {
namespace {

using Kind = ops::ComplexFunction::Kind;

bool takes_complex(const NodeReader& r) { return is_complex(r.node.type("T")); }

ops::Reduction reduction(Reduce::Mode mode) {
  ops::Reduction op;
  op.mode = mode;
  return op;
}

ops::ComplexFunction complex_function(Kind kind) {
  ops::ComplexFunction op;
  op.kind = kind;
  return op;
}

ops::Seeds read_seeds(const NodeReader& r) { return {r.node.exact_integer("seed"), r.node.exact_integer("seed2")}; }

// As ops::FakeQuantize, for ranges by channel or that are computed.
Status fake_quantize_by_tensors(NodeReader& r) {
  using ops::Symbol;
  const int64_t bits = r.node.integer("num_bits", 8);
  if (bits < 2 || bits > 16) return invalid_model("it has {} bits; export the model again", bits);
  const float lowest = r.node.flag("narrow_range") ? 1 : 0;
  const ValueId steps = r.real(static_cast<float>((1 << bits) - 1) - lowest);
  const ValueId step =
      r.apply(ops::Formula([](const Symbol* x) { return (x[1] - x[0]) / x[2]; }), {r.in(1), r.in(2), steps});
  const auto nudge = [](const Symbol* x) {
    return -apply(Opcode::kFloor, smaller(larger(-x[0] / x[1], 0), x[2]) + 0.5) * x[1];
  };
  const auto round = [](const Symbol* x) {
    const Symbol level = apply(Opcode::kFloor, smaller(larger((x[0] - x[1]) * (1 / x[2]), 0), x[3]) + 0.5);
    return choose(x[2], level * x[2] + x[1], 0);
  };
  return r.finish(ops::Formula(round), {r.in(0), r.apply(ops::Formula(nudge), {r.in(1), step, steps}), step, steps});
}

}  // namespace

Status read_unary(NodeReader& r, Opcode opcode) {
  ops::Unary op;
  op.opcode = opcode;
  return r.finish(op);
}

Status read_real_or_complex(NodeReader& r, Opcode opcode, Kind kind) {
  return takes_complex(r) ? r.finish(complex_function(kind)) : read_unary(r, opcode);
}

Status read_binary(NodeReader& r, Opcode opcode) {
  ops::Binary op;
  op.opcode = opcode;
  return r.finish(op);
}

Status read_swapped(NodeReader& r, Opcode opcode) {
  if (r.inputs.size() == 2) std::swap(r.inputs[0], r.inputs[1]);
  return read_binary(r, opcode);
}

Status read_sum(NodeReader& r) {
  return r.node.type("T") == DataType::kString ? r.finish(ops::JoinStrings()) : read_binary(r, Opcode::kAdd);
}

// The 8-bit weights that the Graph Transform Tool makes. The inputs are the levels, the lowest value and the highest.
Status read_dequantization(NodeReader& r) {
  using ops::Symbol;
  const std::string_view mode = r.node.text("mode", "MIN_COMBINED");
  if (r.node.type("T") != DataType::kUint8 || mode == "SCALED" || r.node.integer("axis", -1) != -1) {
    return r.report_missing("other than of quint8 with one range, in a MIN mode");
  }
  ops::Formula::Function function = [](const Symbol* x) { return x[0] * ((x[2] - x[1]) / 255) + x[1]; };
  if (mode == "MIN_FIRST") {
    function = [](const Symbol* x) {
      const Symbol step = (x[2] - x[1]) / 255;
      const Symbol steps_to_lowest =
          apply(Opcode::kFloor, apply(Opcode::kAbs, x[1] / step) + 0.5) * apply(Opcode::kSign, x[1]);
      return choose(step, (x[0] + steps_to_lowest) * step, x[1]);
    };
  }
  return r.finish(ops::Formula(function, DataType::kFloat32));
}

Status read_division(NodeReader& r) {
  if (!takes_complex(r)) return read_binary(r, Opcode::kDiv);
  r.inputs = {r.in(0), r.apply(complex_function(Kind::kReciprocal), {r.in(1)})};
  return read_binary(r, Opcode::kMul);
}

Status read_formula(NodeReader& r, ops::Formula::Function function) { return r.finish(ops::Formula(function)); }

Status read_test(NodeReader& r, ops::Formula::Function function) {
  return r.finish(ops::Formula(function, DataType::kBool));
}

Status read_select(NodeReader& r) {
  ops::Select op;
  op.vector_picks_rows = true;
  return r.finish(op);
}

Status read_cast(NodeReader& r) {
  ops::Cast op;
  op.type = r.node.type("DstT");
  return op.type == DataType::kUnknown ? r.report_missing("to this type") : r.finish(op);
}

Status read_bitcast(NodeReader& r) {
  ops::Bitcast op;
  op.type = r.node.type("type");
  return op.type == DataType::kUnknown ? r.report_missing("to this type") : r.finish(op);
}

Status read_fake_quantization(NodeReader& r) {
  float range[] = {r.node.real("min", -6), r.node.real("max", 6)};
  for (size_t i = 0; i < 2 && r.inputs.size() > 1; ++i) {
    const Value* edge = r.input_value(1 + i);
    if (edge == nullptr || !edge->constant() || edge->elements() != 1 || !is_real(edge->type.data)) {
      return fake_quantize_by_tensors(r);
    }
    range[i] = static_cast<float>(real_at(*edge, 0));
  }
  ops::FakeQuantize op;
  op.min = range[0];
  op.max = range[1];
  op.bits = static_cast<int>(r.node.integer("num_bits", 8));
  op.narrow_range = r.node.flag("narrow_range");
  return r.finish(op, {r.in(0)});
}

Status read_reduction(NodeReader& r, Reduce::Mode mode) {
  ops::Reduction op = reduction(mode);
  op.keep_dims = r.node.flag("keep_dims");
  return r.finish(op);
}

Status read_arg_reduction(NodeReader& r, Reduce::Mode mode) {
  r.declare_output(0, r.node.type("output_type", DataType::kInt64));
  return r.finish(reduction(mode));
}

Status read_norm(NodeReader& r) {
  ops::Reduction sum = reduction(Reduce::Mode::kSum);
  sum.keep_dims = r.node.flag("keep_dims");
  r.inputs = {r.apply(sum, {r.apply(ops::Square(), {r.in(0)}), r.in(1)})};
  return read_unary(r, Opcode::kSqrt);
}

Status read_approximately_equal(NodeReader& r) {
  const auto test = [](const ops::Symbol* x) { return less(apply(Opcode::kAbs, x[0] - x[1]), x[2]); };
  return r.finish(ops::Formula(test, DataType::kBool), {r.in(0), r.in(1), r.real(r.node.real("tolerance", 1e-5F))});
}

Status read_sparse_matmul(NodeReader& r) {
  enum { kPositions, kValues, kShape, kDense };
  if (takes_complex(r)) return r.report_missing("of complex numbers");
  const int64_t row_axis = r.node.flag("adjoint_a") ? 1 : 0;
  const auto along = [&](int64_t axis) {
    return r.apply(ops::Gather(), {r.in(kPositions), r.integer(axis), r.integer(1)});
  };
  const ValueId dense =
      r.node.flag("adjoint_b") ? r.apply(ops::Transpose(), {r.in(kDense), r.integers({1, 0})}) : r.in(kDense);
  ops::Binary times;
  times.opcode = Opcode::kMul;
  const ValueId products = r.apply(times, {r.apply(ops::Gather(), {dense, along(1 - row_axis)}),
                                           r.apply(ops::ExpandDims(), {r.in(kValues), r.integer(1)})});
  return r.finish(ops::SegmentReduction(),
                  {products, along(row_axis), r.apply(ops::Gather(), {r.in(kShape), r.integer(row_axis)})});
}

Status read_l2_loss(NodeReader& r) {
  const ValueId flat = r.apply(ops::Reshape(), {r.in(0), r.integers({-1})});
  return r.finish(reduction(Reduce::Mode::kSum),
                  {r.apply(ops::Formula(ops::functions::half_square), {flat}), r.integer(0)});
}

Status read_cumsum(NodeReader& r) {
  ops::CumulativeSum op;
  op.exclusive = r.node.flag("exclusive");
  op.reverse = r.node.flag("reverse");
  return r.finish(op);
}

Status read_matmul(NodeReader& r) {
  ops::BatchMatMul op;
  op.transpose_left = r.node.flag("transpose_a") || r.node.flag("adj_x");
  op.transpose_right = r.node.flag("transpose_b") || r.node.flag("adj_y");
  for (size_t i = 0; i < 2 && takes_complex(r) && r.inputs.size() == 2; ++i) {
    if (r.node.flag(i == 0 ? "adj_x" : "adj_y")) r.inputs[i] = r.apply(complex_function(Kind::kConjugate), {r.in(i)});
  }
  return r.finish(op);
}

Status read_einsum(NodeReader& r) {
  ops::Einsum op;
  op.equation = r.node.text("equation");
  std::erase(op.equation, ' ');
  return r.finish(std::move(op));
}

Status read_solve(NodeReader& r, bool triangular) {
  ops::Solve op;
  if (triangular) op.part = r.node.flag("lower", true) ? ops::Solve::Part::kLower : ops::Solve::Part::kUpper;
  op.transposed = r.node.flag("adjoint");
  return r.finish(op);
}

Status read_complex_part(NodeReader& r, ops::ComplexPart::Part part) {
  ops::ComplexPart op;
  op.part = part;
  return r.finish(op);
}

Status read_complex_function(NodeReader& r, Kind kind) { return r.finish(complex_function(kind)); }

Status read_fourier(NodeReader& r, int axes, bool inverse) {
  ops::FourierTransform op;
  op.axes = axes;
  op.inverse = inverse;
  return r.finish(op);
}

Status read_random(NodeReader& r, ops::Random::Distribution distribution) {
  ops::Random op;
  op.distribution = distribution;
  op.spaces_runs = true;
  op.seeds = read_seeds(r);
  op.type = r.node.type("dtype", r.node.type("Tout"));
  return r.finish(op);
}

Status read_multinomial(NodeReader& r) {
  ops::Multinomial op;
  op.seeds = read_seeds(r);
  op.type = r.node.type("output_dtype", DataType::kInt64);
  return r.finish(op);
}

Status read_adjoint(NodeReader& r) {
  return r.finish(ops::Transpose(),
                  {takes_complex(r) ? r.apply(complex_function(Kind::kConjugate), {r.in(0)}) : r.in(0), r.in(1)});
}

Status read_cross_product(NodeReader& r) {
  std::vector<ValueId> turned;
  for (size_t i = 0; i < 4; ++i) {
    turned.push_back(r.apply(ops::Roll(), {r.in(i % 2), r.integer(i % 3 == 0 ? -1 : 1), r.integer(-1)}));
  }
  return r.finish(ops::Formula([](const ops::Symbol* x) { return x[0] * x[1] - x[2] * x[3]; }), std::move(turned));
}

}  // namespace rp::tensorflow
