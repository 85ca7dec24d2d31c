// The sanitizers' builds raise REDPOLL_MAX_RANK, so these run at two limits.
#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/reduce.h"

namespace rp::testing {
namespace {

TEST(Rank, TheHighestIsComputedWith) {
  const Shape twos = Shape::filled(std::min(kMaxRank, 12), 2).extended(kMaxRank);
  expect_matches_reference(1, [&](Sketch& s) {
    Shape reversed;
    Shape alternating;
    for (int axis = 0; axis < kMaxRank; ++axis) {
      reversed.insert(0, axis);
      alternating.insert(0, axis % 2 == 0 ? twos[axis] : 1);
    }
    Operand* turned = transpose(s, s.variable(DataType::kFloat32, twos), reversed);
    Operand* sum = binary(s, Opcode::kAdd, turned, s.variable(DataType::kFloat32, alternating));
    return reduce(s, Reduce::Mode::kMax, sum, 1U << (kMaxRank - 1) | 0b101U, DataType::kFloat32);
  });
}

TEST(Rank, OneMoreIsRefusedByName) {
  const Status status = Shape::filled(kMaxRank + 1, 1).validate();
  EXPECT_NE(status.message().find(format("more than {} dimensions", kMaxRank)), std::string_view::npos);
  EXPECT_NE(status.message().find("REDPOLL_MAX_RANK"), std::string_view::npos);
}

}  // namespace
}  // namespace rp::testing
