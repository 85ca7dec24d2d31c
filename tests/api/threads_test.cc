// What callers do with threads and with the processor's modes. ThreadSanitizer runs these too.
#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <cstring>
#include <thread>

#include "api/demo_model.h"
#include "redpoll/redpoll.hpp"

namespace {

// The scores of a batch of circles.
std::vector<int8_t> score_circles(redpoll::Runner& runner, int64_t batch) {
  const redpoll::Tensor input = runner.input(0).value();
  const std::vector<int8_t> circle = demo::picture_of(demo::kCircle);
  std::vector<int8_t> pictures;
  for (int64_t i = 0; i < batch; ++i) pictures.insert(pictures.end(), circle.begin(), circle.end());
  input.resize({batch, 32, 32, 3}).value();
  input.write(pictures).value();
  runner.run().value();
  const std::span<const int8_t> scores = runner.output(0).value().values<int8_t>().value();
  return {scores.begin(), scores.end()};
}

std::vector<int8_t> score_circles_alone(int64_t batch) {
  auto runner = redpoll::Runner::create(redpoll::Model::load_file(demo::kPath).value()).value();
  return score_circles(runner, batch);
}

TEST(Threads, RunnersOfOneModelPlanAndRunAtOnce) {
  const std::vector<int8_t> expected[] = {score_circles_alone(1), score_circles_alone(2)};
  const auto model = redpoll::Model::load_file(demo::kPath).value();
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      auto runner = redpoll::Runner::create(model, {{"threads", "2"}}).value();
      for (const int batch : {1, 2, 1}) EXPECT_EQ(score_circles(runner, batch), expected[batch - 1]);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

// A stand-in for the model's last operator, which keeps a run going until it is let go.
struct Gate {
  std::atomic<bool> entered{false};
  std::atomic<bool> open{false};

  static redpoll_status shape(void* /*gate*/, redpoll_call* call) {
    const redpoll_tensor* input = redpoll_call_input(call, 0);
    return redpoll_call_set_output(call, 0, REDPOLL_INT8, redpoll_tensor_dims(input), redpoll_tensor_rank(input));
  }
  static redpoll_status run(void* gate, redpoll_call* call) {
    static_cast<Gate*>(gate)->entered = true;
    while (!static_cast<Gate*>(gate)->open) std::this_thread::yield();
    std::memcpy(redpoll_tensor_data(redpoll_call_output(call, 0)), redpoll_tensor_data(redpoll_call_input(call, 0)),
                demo::kClasses);
    return REDPOLL_OK;
  }
};

TEST(Threads, ASecondCallerIsRefusedButMayCancel) {
  Gate gate;
  const auto options = redpoll::Options().add_operator("SOFTMAX", &Gate::shape, &Gate::run, &gate);
  auto runner = redpoll::Runner::create(redpoll::Model::load_file(demo::kPath, options).value()).value();
  const redpoll::Tensor input = runner.input(0).value();
  std::thread first([&] { EXPECT_EQ(redpoll_runner_run(runner.handle()), REDPOLL_CANCELLED); });
  while (!gate.entered) std::this_thread::yield();

  const auto is_refused = [](const auto& result) {
    return !result && std::strstr(result.error().what(), "another call");
  };
  EXPECT_TRUE(is_refused(runner.run()));
  EXPECT_TRUE(is_refused(runner.prepare()));
  EXPECT_TRUE(is_refused(runner.reset_state()));
  EXPECT_TRUE(is_refused(runner.set_options({{"threads", "2"}})));
  EXPECT_TRUE(is_refused(runner.signature()));
  EXPECT_TRUE(is_refused(runner.option("threads")));
  EXPECT_TRUE(is_refused(runner.placement()));
  EXPECT_TRUE(is_refused(runner.profile()));
  EXPECT_TRUE(is_refused(input.resize({2, 32, 32, 3})));
  EXPECT_TRUE(is_refused(input.write(demo::picture_of(demo::kSquare))));
  redpoll_tensor* tensor = nullptr;
  EXPECT_EQ(redpoll_runner_tensor(runner.handle(), 0, 1, &tensor), REDPOLL_INVALID_ARGUMENT);

  runner.cancel();
  gate.open = true;
  first.join();
  EXPECT_EQ(demo::best_class(score_circles(runner, 1)), demo::kCircle);
}

TEST(Threads, ACancellationAtAnyMomentLeavesTheRunnerRight) {
  const std::vector<int8_t> expected = score_circles_alone(2);
  for (int delay = 0; delay < 12; ++delay) {
    auto runner = redpoll::Runner::create(redpoll::Model::load_file(demo::kPath).value(), {{"threads", "2"}}).value();
    runner.input(0).value().resize({2, 32, 32, 3}).value();
    std::atomic<bool> ended{false};
    std::thread canceller([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(20 << delay));
      for (; !ended; std::this_thread::yield()) runner.cancel();
    });
    redpoll_status status = REDPOLL_OK;
    while (status == REDPOLL_OK) status = redpoll_runner_run(runner.handle());
    ended = true;
    canceller.join();
    EXPECT_EQ(status, REDPOLL_CANCELLED);
    EXPECT_EQ(score_circles(runner, 2), expected);
  }
}

TEST(FloatModes, TheCallersChangeNothingAndComeBack) {
  const std::vector<int8_t> expected = score_circles_alone(1);
  volatile float smallest_normal = 0x1p-126F;
  volatile float tiny = 0x1p-40F;
  EXPECT_NE(smallest_normal / 2, 0) << "subnormals are still flushed";

  std::fenv_t usual;
  std::fegetenv(&usual);
  std::fesetround(FE_UPWARD);
#ifdef __GLIBC__
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
#endif
  const std::vector<int8_t> scores = score_circles_alone(1);
#ifdef __GLIBC__
  fedisableexcept(FE_ALL_EXCEPT);
#endif
  volatile float sum = 1 + tiny;
  std::fesetenv(&usual);
  EXPECT_GT(sum, 1);
  EXPECT_EQ(scores, expected);
}

}  // namespace
