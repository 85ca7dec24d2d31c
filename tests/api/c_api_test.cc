#include <gtest/gtest.h>

#include <cstring>
#include <thread>

#include "api/demo_model.h"
#include "redpoll/redpoll.h"

namespace {

// Whether a call failed with this status and with these words in its message.
testing::AssertionResult refused(redpoll_status got, redpoll_status expected,
                                 std::initializer_list<const char*> words) {
  const char* message = redpoll_last_error();
  if (got == expected && std::ranges::all_of(words, [&](const char* word) { return std::strstr(message, word); })) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << got << ": " << message;
}

// Runs one picture; kClasses where any call fails.
size_t classify(redpoll_runner* runner, size_t shape) {
  redpoll_tensor *input = nullptr, *output = nullptr;
  int8_t scores[demo::kClasses];
  const bool failed =
      redpoll_runner_input(runner, 0, &input) || redpoll_runner_output(runner, 0, &output) ||
      redpoll_tensor_write(input, REDPOLL_INT8, demo::kInputDims.data(), 4, demo::picture_of(shape).data()) ||
      redpoll_runner_run(runner) || redpoll_tensor_read(output, REDPOLL_INT8, scores, sizeof scores);
  return failed ? demo::kClasses : demo::best_class(scores);
}

class CApi : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(redpoll_model_load_file(demo::kPath, nullptr, &model), REDPOLL_OK) << redpoll_last_error();
    ASSERT_EQ(redpoll_runner_create(model, nullptr, &runner), REDPOLL_OK) << redpoll_last_error();
    ASSERT_EQ(redpoll_runner_input(runner, 0, &input), REDPOLL_OK);
    ASSERT_EQ(redpoll_runner_output(runner, 0, &output), REDPOLL_OK);
  }
  void TearDown() override {
    redpoll_runner_free(runner);
    redpoll_model_free(model);
  }

  redpoll_model* model = nullptr;
  redpoll_runner* runner = nullptr;
  redpoll_tensor* input = nullptr;
  redpoll_tensor* output = nullptr;
};

TEST_F(CApi, DescribesTheModel) {
  EXPECT_EQ(redpoll_model_check_operators(model), REDPOLL_OK);
  EXPECT_EQ(redpoll_model_graph_count(model), 1u);
  EXPECT_STREQ(redpoll_model_signature_key(model, 0), "serving_default");
  EXPECT_STREQ(redpoll_runner_output_name(runner, 0), "scores");
  EXPECT_STREQ(redpoll_tensor_name(input), "picture");
  EXPECT_STREQ(redpoll_type_name(redpoll_tensor_type(input)), "int8");
  EXPECT_EQ(redpoll_tensor_byte_size(input), 32u * 32 * 3);

  size_t rank = 0;
  EXPECT_EQ(redpoll_tensor_declared_dims(input, &rank)[0], -1);
  EXPECT_EQ(rank, 4u);

  const redpoll_quantization quantization = redpoll_tensor_quantization(output);
  ASSERT_EQ(quantization.count, 1u);
  EXPECT_EQ(quantization.scales[0], 1.0f / 256);
  EXPECT_EQ(quantization.zero_points[0], -128);

  redpoll_operator last{};
  ASSERT_EQ(redpoll_model_operator(model, 0, redpoll_model_operator_count(model, 0) - 1, &last), REDPOLL_OK);
  EXPECT_STREQ(last.name, "SOFTMAX");
  EXPECT_EQ(static_cast<size_t>(last.outputs[0]), redpoll_tensor_index(output));
}

TEST_F(CApi, ReadsMetadata) {
  float mean[3] = {}, stddev[3] = {};
  int found = 0;
  ASSERT_EQ(redpoll_model_input_normalization(model, 0, 3, mean, stddev, &found), REDPOLL_OK);
  EXPECT_EQ(found, 1);
  EXPECT_EQ(mean[2], 127.5f);
  EXPECT_EQ(stddev[2], 127.5f);

  redpoll_string labels{};
  ASSERT_EQ(redpoll_model_output_labels(model, 0, &labels), REDPOLL_OK);
  EXPECT_EQ(std::string(labels.data, labels.size), "circle\ntriangle\nsquare\nstar\nheart\ncrescent\ncross\narrow\n");
}

TEST_F(CApi, HandlesMayBeFreedInAnyOrder) {
  redpoll_runner* signature = nullptr;
  ASSERT_EQ(redpoll_runner_signature(runner, nullptr, &signature), REDPOLL_OK);
  redpoll_model_free(std::exchange(model, nullptr));
  EXPECT_EQ(classify(runner, demo::kCircle), demo::kCircle);
  redpoll_runner_free(std::exchange(runner, signature));
  EXPECT_EQ(classify(signature, demo::kSquare), demo::kSquare);
}

TEST_F(CApi, LoadsFromMemoryAtAnyAlignment) {
  for (size_t offset = 0; offset < 4; ++offset) {
    const std::string bytes = std::string(offset, ' ') + demo::content();
    TearDown();
    ASSERT_EQ(redpoll_model_load_memory(&bytes[offset], bytes.size() - offset, nullptr, &model), REDPOLL_OK);
    ASSERT_EQ(redpoll_runner_create(model, nullptr, &runner), REDPOLL_OK);
    EXPECT_EQ(classify(runner, demo::kSquare), demo::kSquare) << offset;
  }
}

TEST_F(CApi, LayoutVersionFollowsShapesAndAddresses) {
  ASSERT_EQ(classify(runner, demo::kCircle), demo::kCircle);
  const uint64_t version = redpoll_runner_layout_version(runner);
  const void* address = redpoll_tensor_data(output);
  ASSERT_EQ(classify(runner, demo::kSquare), demo::kSquare);
  EXPECT_EQ(redpoll_runner_layout_version(runner), version);
  EXPECT_EQ(redpoll_tensor_data(output), address);

  constexpr int64_t kBatchOfFive[] = {5, 32, 32, 3};
  ASSERT_EQ(redpoll_tensor_resize(input, kBatchOfFive, 4), REDPOLL_OK);
  EXPECT_NE(redpoll_runner_layout_version(runner), version);
  ASSERT_EQ(redpoll_runner_prepare(runner), REDPOLL_OK);
  EXPECT_EQ(redpoll_tensor_dims(output)[0], 5);
}

TEST_F(CApi, RunLeavesTheInputAsItWas) {
  ASSERT_EQ(classify(runner, demo::kCircle), demo::kCircle);
  const std::vector<int8_t> picture = demo::picture_of(demo::kCircle);
  EXPECT_EQ(std::memcmp(redpoll_tensor_data(input), picture.data(), picture.size()), 0);
}

TEST_F(CApi, RecoversFromAShapeThatCannotRun) {
  constexpr int64_t kFiveChannels[] = {1, 32, 32, 5};
  ASSERT_EQ(redpoll_tensor_resize(input, kFiveChannels, 4), REDPOLL_OK);
  EXPECT_TRUE(refused(redpoll_runner_run(runner), REDPOLL_INVALID_DATA, {"CONV_2D", "5"}));
  ASSERT_EQ(redpoll_tensor_resize(input, demo::kInputDims.data(), 4), REDPOLL_OK);
  EXPECT_EQ(classify(runner, demo::kCircle), demo::kCircle);
}

TEST_F(CApi, MismatchesNameTheTensorAndBothSides) {
  std::vector<float> data(32 * 32 * 3);
  constexpr int64_t kSmall[] = {1, 8, 8, 3};
  EXPECT_TRUE(refused(redpoll_tensor_write(input, REDPOLL_FLOAT32, demo::kInputDims.data(), 4, data.data()),
                      REDPOLL_INVALID_ARGUMENT, {"picture", "int8", "float32"}));
  EXPECT_TRUE(refused(redpoll_tensor_write(input, REDPOLL_INT8, kSmall, 4, data.data()), REDPOLL_INVALID_ARGUMENT,
                      {"picture", "[1, 32, 32, 3]", "[1, 8, 8, 3]"}));
  ASSERT_EQ(classify(runner, demo::kCircle), demo::kCircle);
  EXPECT_TRUE(
      refused(redpoll_tensor_read(output, REDPOLL_INT8, data.data(), 7), REDPOLL_INVALID_ARGUMENT, {"scores", "7"}));
  EXPECT_TRUE(refused(redpoll_tensor_resize(output, kSmall, 4), REDPOLL_INVALID_ARGUMENT, {"scores", "input"}));
}

TEST_F(CApi, NullsAndBadIndicesAreInvalidArguments) {
  redpoll_model* no_model = nullptr;
  redpoll_runner* no_runner = nullptr;
  redpoll_tensor* no_tensor = nullptr;
  redpoll_operator op{};
  redpoll_string labels{};
  float number = 0;
  int found = 0;
  const redpoll_status statuses[] = {
      redpoll_options_create(nullptr),
      redpoll_options_set(nullptr, "threads", "1"),
      redpoll_model_load_file(nullptr, nullptr, &no_model),
      redpoll_model_load_file(demo::kPath, nullptr, nullptr),
      redpoll_model_load_memory(nullptr, 100, nullptr, &no_model),
      redpoll_model_check_operators(nullptr),
      redpoll_model_operator(model, 1, 0, &op),
      redpoll_model_operator(model, 0, 1000, &op),
      redpoll_model_operator(model, 0, 0, nullptr),
      redpoll_model_input_normalization(nullptr, 0, 1, &number, &number, &found),
      redpoll_model_input_normalization(model, 1, 1, &number, &number, &found),
      redpoll_model_input_normalization(model, 0, 1, nullptr, nullptr, nullptr),
      redpoll_model_output_labels(model, 1, &labels),
      redpoll_model_output_labels(model, 0, nullptr),
      redpoll_runner_create(nullptr, nullptr, &no_runner),
      redpoll_runner_create(model, nullptr, nullptr),
      redpoll_runner_signature(runner, "absent", &no_runner),
      redpoll_runner_input(runner, 1, &no_tensor),
      redpoll_runner_output(runner, 0, nullptr),
      redpoll_runner_tensor(runner, 0, 1000, &no_tensor),
      redpoll_runner_tensor(runner, 1, 0, &no_tensor),
      redpoll_runner_prepare(nullptr),
      redpoll_runner_run(nullptr),
      redpoll_runner_reset_state(nullptr),
      redpoll_tensor_resize(input, nullptr, 4),
      redpoll_tensor_write(input, REDPOLL_INT8, demo::kInputDims.data(), 4, nullptr),
      redpoll_tensor_read(nullptr, REDPOLL_INT8, &number, 1),
  };
  for (size_t i = 0; i < std::size(statuses); ++i) EXPECT_EQ(statuses[i], REDPOLL_INVALID_ARGUMENT) << "call " << i;
}

TEST_F(CApi, GettersGiveZeroForNullsAndBadIndices) {
  EXPECT_EQ(redpoll_model_graph_count(nullptr), 0u);
  EXPECT_EQ(redpoll_model_tensor_count(model, 1), 0u);
  EXPECT_EQ(redpoll_model_signature_key(model, 1), nullptr);
  EXPECT_EQ(redpoll_runner_input_count(nullptr), 0u);
  EXPECT_EQ(redpoll_runner_input_name(runner, 1), nullptr);
  EXPECT_EQ(redpoll_runner_layout_version(nullptr), 0u);
  EXPECT_EQ(redpoll_tensor_name(nullptr), nullptr);
  EXPECT_EQ(redpoll_tensor_data(nullptr), nullptr);
  EXPECT_EQ(redpoll_tensor_quantization(nullptr).count, 0u);
}

TEST_F(CApi, BadOptionsAreNamed) {
  redpoll_options* options = nullptr;
  ASSERT_EQ(redpoll_options_create(&options), REDPOLL_OK);
  EXPECT_TRUE(refused(redpoll_options_set(options, "speed", "11"), REDPOLL_INVALID_ARGUMENT, {"speed", "threads"}));
  EXPECT_TRUE(refused(redpoll_options_set(options, "threads", "2x"), REDPOLL_INVALID_ARGUMENT, {"threads", "2x"}));
  EXPECT_TRUE(refused(redpoll_options_set(options, "backend", "tpu"), REDPOLL_INVALID_ARGUMENT, {"tpu", "cpu"}));
  redpoll_options_free(options);
}

TEST_F(CApi, ThreadsShareAModelButNotAnError) {
  redpoll_model* absent = nullptr;
  ASSERT_EQ(redpoll_model_load_file("absent.tflite", nullptr, &absent), REDPOLL_IO_ERROR);
  const auto work = [this](size_t shape) {
    redpoll_runner* own = nullptr;
    ASSERT_EQ(redpoll_runner_create(model, nullptr, &own), REDPOLL_OK);
    for (int i = 0; i < 10; ++i) EXPECT_EQ(classify(own, shape), shape);
    EXPECT_EQ(redpoll_runner_run(nullptr), REDPOLL_INVALID_ARGUMENT);
    redpoll_runner_free(own);
  };
  std::thread circles(work, demo::kCircle), squares(work, demo::kSquare);
  circles.join();
  squares.join();
  EXPECT_NE(std::strstr(redpoll_last_error(), "absent.tflite"), nullptr);
}

}  // namespace
