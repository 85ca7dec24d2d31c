#include <gtest/gtest.h>

#include "graph/lowering.h"
#include "primitives/elementwise.h"
#include "runtime/executor.h"

namespace rp {
namespace {

// Negates its input, and counts how often it is planned.
struct CountedNegation : TensorOpOf<CountedNegation> {
  static constexpr OpTraits kTraits{};
  mutable int lowerings = 0;

  Status lower(Lowering& b) const override {
    ++lowerings;
    return b.finish(unary(b, Opcode::kNeg, b.in(0)));
  }
};

TEST(Plans, AShapeSeenBeforeIsNotPlannedAgain) {
  const auto op = std::make_shared<CountedNegation>();
  Module module;
  Graph& graph = module.graphs.emplace_back();
  graph.inputs = {graph.add_value({})};
  graph.outputs = {graph.add_value({})};
  graph.nodes.push_back({op, graph.inputs, graph.outputs});
  Context context;
  context.module = &module;
  context.backend = std::make_unique<Backend>();
  Executor executor(context, 0, true);
  for (const int64_t length : {3, 500, 3, 7, 500, 3}) {
    Slot& input = *executor.inputs()[0];
    ASSERT_TRUE(input.allocate(DataType::kFloat32, {length}).ok());
    std::fill_n(input.as<float>(), length, static_cast<float>(length));
    ASSERT_TRUE(executor.run().ok());
    ASSERT_EQ(executor.outputs()[0]->shape, Shape{length});
    EXPECT_EQ(executor.outputs()[0]->as<float>()[length - 1], static_cast<float>(-length));
  }
  EXPECT_EQ(op->lowerings, 3);
}

TEST(MemoryLayout, StepsOverwriteOnlyWhatNoOneElseNeeds) {
  using Space = MemoryLayout::Space;
  Program program;
  Builder b(program);
  Operand* input = b.input(DataType::kFloat32, {64});
  Operand* kept = unary(b, Opcode::kAbs, input);
  Operand* first = unary(b, Opcode::kNeg, kept);
  Operand* second = unary(b, Opcode::kExp, first);
  program.outputs = {binary(b, Opcode::kAdd, second, kept)};
  const auto home = [](const MemoryLayout& layout, const Operand* operand) {
    return layout.homes[static_cast<size_t>(operand->id)].space;
  };

  const MemoryLayout held = lay_out_memory(program, {{false}, {false}});
  EXPECT_TRUE(held.overwrites.empty());
  EXPECT_EQ(home(held, kept), Space::kArena);
  EXPECT_EQ(home(held, first), Space::kOutput);
  EXPECT_EQ(held.arena_bytes, kept->bytes());

  const MemoryLayout expiring = lay_out_memory(program, {{true}, {false}});
  EXPECT_EQ(home(expiring, kept), Space::kInput);
  EXPECT_EQ(expiring.arena_bytes, 0U);
}

}  // namespace
}  // namespace rp
