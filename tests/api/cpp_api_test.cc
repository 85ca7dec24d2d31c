#include <gtest/gtest.h>

#include "api/demo_model.h"
#include "redpoll/redpoll.hpp"

namespace {

using redpoll::Model;
using redpoll::Runner;
using redpoll::Tensor;

static_assert(!std::is_copy_constructible_v<Runner> && std::is_nothrow_move_assignable_v<Runner>);
static_assert(!std::is_copy_constructible_v<Model> && std::is_nothrow_move_assignable_v<Model>);
static_assert(std::is_trivially_copyable_v<Tensor>);

Runner demo_runner(const redpoll::Options& options = {}) {
  return Runner::create(Model::load_file(demo::kPath).value(), options).value();
}

std::string message_of(const auto& result) { return result ? "no error" : result.error().what(); }

TEST(CppApi, ClassifiesThroughASignature) {
  const std::string bytes = demo::content();
  const Model model = Model::load_memory(bytes.data(), bytes.size()).value();
  ASSERT_EQ(model.signature_count(), 1u);
  Runner runner = Runner::create(model).value().signature(std::string(model.signature_key(0))).value();
  EXPECT_EQ(runner.input_name(0), "picture");
  EXPECT_EQ(runner.input_name(1), "");
  runner.input(0)->write(demo::picture_of(demo::kSquare)).value();
  runner.run().value();
  EXPECT_EQ(demo::best_class(runner.output(0)->values<int8_t>().value()), demo::kSquare);
}

TEST(CppApi, FillsAResizedInputInPlace) {
  Runner runner = demo_runner(redpoll::Options().set("backend", "reference"));
  const Tensor input = runner.input(0).value();
  input.resize({2, 32, 32, 3}).value();
  EXPECT_EQ(input.dims()[0], 2);
  EXPECT_EQ(input.declared_dims()[0], -1);
  runner.prepare().value();
  const auto middle = std::ranges::copy(demo::picture_of(demo::kSquare), input.mutable_values<int8_t>()->begin()).out;
  std::ranges::copy(demo::picture_of(demo::kCircle), middle);
  runner.run().value();

  const std::span<const int8_t> scores = runner.output(0)->values<int8_t>().value();
  ASSERT_EQ(scores.size(), 2 * demo::kClasses);
  EXPECT_EQ(demo::best_class(scores.first(demo::kClasses)), demo::kSquare);
  EXPECT_EQ(demo::best_class(scores.last(demo::kClasses)), demo::kCircle);
  EXPECT_EQ(runner.output(0)->bytes().size(), scores.size());
}

TEST(CppApi, AFailureCanBeTestedOrThrown) {
  const auto model = Model::load_file("absent.tflite");
  ASSERT_FALSE(model);
  EXPECT_EQ(model.error().status(), REDPOLL_IO_ERROR);
  EXPECT_THROW(model.value(), redpoll::Error);
  EXPECT_THROW(demo_runner({{"threads", "2"}, {"speed", "11"}}), redpoll::Error);
  EXPECT_FALSE(demo_runner().output(1));
  EXPECT_NE(message_of(model).find("absent.tflite"), std::string::npos) << "later failures keep their own messages";
}

TEST(CppApi, TypesAndCountsAreChecked) {
  Runner runner = demo_runner();
  const Tensor input = runner.input(0).value(), output = runner.output(0).value();
  const int8_t too_few[5] = {};
  EXPECT_NE(message_of(input.write(too_few)).find("[5]"), std::string::npos);
  EXPECT_NE(message_of(input.write(std::vector<uint8_t>(input.element_count()))).find("uint8"), std::string::npos);
  EXPECT_EQ(message_of(output.values<float>()), "tensor \"scores\" holds int8, not float32");
  EXPECT_EQ(message_of(output.values<int8_t>()),
            "tensor \"scores\" has no memory yet; prepare or run its runner first");
  EXPECT_TRUE(output.bytes().empty());
}

}  // namespace
