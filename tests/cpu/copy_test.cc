#include "primitives/copy.h"

#include <gtest/gtest.h>

#include "base/elements.h"
#include "cpu/harness.h"
#include "primitives/gather.h"

namespace rp::testing {
namespace {

using enum DataType;

Operand* random_tensor(Sketch& s) {
  Shape shape;
  for (int64_t axes = s.between(1, 4); axes > 0; --axes)
    shape.push_back(s.pick<int64_t>({1, 2, 3, 5, 9, 17, shape.rank() < 2 ? 70 : 4}));
  return s.variable(s.pick({kFloat32, kFloat32, kUint8, kInt16, kInt64}), shape);
}

const Expectation kExact{.tolerance = 0};

TEST(Copy, Transposes) {
  expect_matches_reference(
      80,
      [](Sketch& s) {
        Operand* x = random_tensor(s);
        Shape order;
        for (int axis = 0; axis < x->rank(); ++axis) order.insert(static_cast<int>(s.between(0, axis)), axis);
        return transpose(s, x, order);
      },
      kExact);
}

TEST(Copy, TransposesOfEachSizeAndWidth) {
  expect_matches_reference(
      80,
      [](Sketch& s) {
        const Shape shape{s.between(1, 2), s.pick<int64_t>({2, 2, 3, 3, 8, 16, 37, 270}),
                          s.pick<int64_t>({3, 3, 16, 21, 140}), s.pick<int64_t>({1, 1, 2})};
        return transpose(s, s.variable(s.pick({kFloat32, kUint8, kUint8, kInt16}), shape), {0, 2, 1, 3});
      },
      kExact);
}

TEST(Copy, SlicesInEitherDirection) {
  expect_matches_reference(
      60,
      [](Sketch& s) {
        Operand* x = random_tensor(s);
        Layout view = Layout::of(x->shape);
        for (int axis = 0; axis < x->rank(); ++axis) {
          const auto step = s.pick<int64_t>({1, 1, 2, -1, -3});
          const int64_t count = s.between(1, (x->shape[axis] - 1) / std::abs(step) + 1);
          view = view.slice(axis, step > 0 ? 0 : x->shape[axis] - 1, count, step);
        }
        return strided(s, x, view);
      },
      kExact);
}

TEST(Copy, PadsJoinsAndRepeats) {
  expect_matches_reference(
      60,
      [](Sketch& s) {
        Operand* x = random_tensor(s);
        Shape before;
        Shape after;
        for (int axis = 0; axis < x->rank(); ++axis) {
          before.push_back(s.between(0, 2));
          after.push_back(s.between(0, 2));
        }
        Operand* padded = pad(s, x, before, after, s.chance(0.5) ? s.variable(x->type, {}) : nullptr);
        const int axis = static_cast<int>(s.between(0, x->rank() - 1));
        Operand* repeated = broadcast_to(s, s.variable(x->type, padded->shape.with(axis, 1)), padded->shape);
        return concatenate(s, std::vector{padded, repeated}, static_cast<int>(s.between(0, x->rank() - 1)));
      },
      kExact);
}

TEST(Gather, AlongAnyAxis) {
  expect_matches_reference(
      40,
      [](Sketch& s) {
        Operand* x = random_tensor(s);
        const int axis = static_cast<int>(s.between(0, x->rank() - 1));
        const int batch_axes = static_cast<int>(s.between(0, axis));
        Shape picks = x->shape.slice(0, batch_axes);
        picks.push_back(s.between(1, 50));
        Operand* indices = s.constant(s.pick({kInt32, kInt64}), picks);
        for (int64_t i = 0; i < picks.elements(); ++i) set_integer(*indices, i, s.between(0, x->shape[axis] - 1));
        return gather_along(s, x, axis, s.variable_like(*indices), batch_axes);
      },
      kExact);
}

TEST(Gather, SlicesAtSeveralIndices) {
  expect_matches_reference(
      20,
      [](Sketch& s) {
        Operand* x = random_tensor(s);
        const int64_t depth = s.between(1, x->rank());
        Operand* indices = s.constant(s.pick({kInt32, kInt64}), {s.between(1, 50), depth});
        for (int64_t i = 0; i < indices->elements(); ++i)
          set_integer(*indices, i, s.between(0, x->shape[static_cast<int>(i % depth)] - 1));
        return gather_slices(s, x, s.variable_like(*indices));
      },
      kExact);
}

}  // namespace
}  // namespace rp::testing
