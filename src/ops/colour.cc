#include "ops/colour.h"

#include <array>

#include "graph/lowering.h"
#include "ops/formula.h"
#include "primitives/copy.h"
#include "primitives/reduce.h"

namespace rp::ops {
namespace {

using ColourPlanes = std::array<Operand*, 3>;

Symbol fraction(Symbol x) { return x - apply(Opcode::kFloor, x); }

// Gives the hue, the range of the channels, and the largest. Unlike the saturation, these suit negative values too.
ColourPlanes analyse(Builder& b, ColourPlanes rgb) {
  Operand* value =
      compute(b, {rgb.begin(), rgb.end()}, [](const Symbol* x) { return larger(larger(x[0], x[1]), x[2]); });
  Operand* range = compute(b, {rgb[0], rgb[1], rgb[2], value},
                           [](const Symbol* x) { return x[3] - smaller(smaller(x[0], x[1]), x[2]); });
  Operand* hue = compute(b, {rgb[0], rgb[1], rgb[2], value, range}, [](const Symbol* x) {
    const Symbol green_or_blue = choose(equal(x[1], x[3]), (x[2] - x[0]) / x[4] + 2, (x[0] - x[1]) / x[4] + 4);
    return choose(x[4], fraction(choose(equal(x[0], x[3]), (x[1] - x[2]) / x[4], green_or_blue) / 6), 0);
  });
  return {hue, range, value};
}

ColourPlanes compose(Builder& b, Operand* hue, Operand* range, Operand* value) {
  const auto channel = [&](double centre, bool is_trough) {
    return compute(b, {hue, range, value}, [&](const Symbol* x) {
      const Symbol distance = apply(Opcode::kAbs, x[0] * 6 - centre);
      return x[2] - x[1] * smaller(larger(is_trough ? 2 - distance : distance - 1, 0), 1);
    });
  };
  return {channel(3, true), channel(2, false), channel(4, false)};
}

}  // namespace

Status ChangeColour::lower(Lowering& b) const {
  Operand* picture = b.in(0);
  if (picture->shape.last() != 3 || !is_float(picture->type.data)) {
    return invalid_data("it needs floats in 3 channels, not {} {}; check the model's inputs", picture->type.data,
                        picture->shape);
  }
  if (kind >= Kind::kShiftHue && (b.in(1) == nullptr || b.in(1)->rank() != 0)) {
    return invalid_data("its amount must be a scalar; check the model's inputs");
  }
  const int last = picture->rank() - 1;
  ColourPlanes channels{slice(b, picture, last, 0, 1), slice(b, picture, last, 1, 1), slice(b, picture, last, 2, 1)};
  auto [hue, range, value] = kind == Kind::kToRgb ? channels : analyse(b, channels);
  switch (kind) {
    case Kind::kToHsv:
      channels = {hue,
                  compute(b, {range, value}, [](const Symbol* x) { return choose(less(0, x[1]), x[0] / x[1], 0); }),
                  value};
      return b.finish(concatenate(b, channels, last));
    case Kind::kToRgb: range = compute(b, {range, value}, [](const Symbol* x) { return x[0] * x[1]; }); break;
    case Kind::kShiftHue:
      hue = compute(b, {hue, b.in(1)}, [](const Symbol* x) { return fraction(x[0] + x[1]); });
      break;
    case Kind::kScaleSaturation:
      range =
          compute(b, {range, value, b.in(1)}, [](const Symbol* x) { return larger(smaller(x[0] * x[2], x[1]), 0); });
      break;
  }
  channels = compose(b, hue, range, value);
  return b.finish(concatenate(b, channels, last));
}

Status ScaleContrast::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 3, kMaxRank));
  RP_TRY(b.expect_rank(1, 0));
  Operand* picture = b.in(0);
  Operand* mean = reduce(b, Reduce::Mode::kMean, picture, 0b11U << (picture->rank() - 3), picture->type);
  return b.finish(compute(b, {picture, mean, b.in(1)}, [](const Symbol* x) { return (x[0] - x[1]) * x[2] + x[1]; }));
}

}  // namespace rp::ops
