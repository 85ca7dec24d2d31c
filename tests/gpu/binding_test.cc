// An application that has a device of its own, and binds its buffers through the C API.
#include <gtest/gtest.h>

#include <cstring>
#include <numeric>
#include <thread>

#include "base/half.h"
#include "gpu/application.h"
#include "gpu/harness.h"

namespace rp::testing {
namespace {

#define ASSERT_OK(call) ASSERT_EQ(call, REDPOLL_OK) << redpoll_last_error()

std::string field(int number, std::string_view content) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(content.size())}.append(content);
}

// A GraphDef of y = -x, in float32 and in any shape.
std::string negation() {
  const auto is_float = [](const char* key) { return field(5, field(1, key) + field(2, "\x30\x01")); };
  return field(1, field(1, "x") + field(2, "Placeholder") + is_float("dtype")) +
         field(1, field(1, "y") + field(2, "Neg") + field(3, "x") + is_float("T"));
}

constexpr int64_t kDims[] = {2, 3, 5, 6};
constexpr size_t kPixels = 15, kChannels = 6, kElements = 2 * kPixels * kChannels, kBytes = 2048;

// first, first + step and so on as a buffer holds them, followed by zeros.
std::string contents(float first, float step, const redpoll_buffer& form) {
  std::string bytes(kBytes, '\0');
  for (size_t i = 0; i < kElements; ++i) {
    const size_t image = i / (kPixels * kChannels), pixel = i / kChannels % kPixels, channel = i % kChannels;
    const size_t at =
        form.layout == REDPOLL_LAYOUT_BHWC ? i : ((image * 2 + channel / 4) * kPixels + pixel) * 4 + channel % 4;
    const float value = first + step * static_cast<float>(i);
    const uint16_t half = float_to_half(value);
    if (form.type == REDPOLL_FLOAT16) std::memcpy(&bytes[form.offset + 2 * at], &half, 2);
    if (form.type == REDPOLL_FLOAT32) std::memcpy(&bytes[form.offset + 4 * at], &value, 4);
  }
  return bytes;
}

class Negation : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(redpoll_model_load_memory(file.data(), file.size(), nullptr, &model));
    ASSERT_OK(redpoll_runner_create(model, nullptr, &runner));
    ASSERT_OK(redpoll_options_create(&options));
    ASSERT_OK(redpoll_options_set(options, "fallback", "false"));
    ASSERT_OK(redpoll_runner_input(runner, 0, &x));
    ASSERT_OK(redpoll_runner_output(runner, 0, &y));
    ASSERT_OK(redpoll_tensor_resize(x, kDims, 4));
  }
  void TearDown() override {
    redpoll_runner_free(runner);
    redpoll_options_free(options);
    redpoll_model_free(model);
  }

  void expect_refusal(redpoll_status status, const char* words) {
    EXPECT_EQ(status, REDPOLL_INVALID_ARGUMENT);
    EXPECT_NE(std::strstr(redpoll_last_error(), words), nullptr) << redpoll_last_error();
  }

  std::string file = negation();
  redpoll_model* model = nullptr;
  redpoll_options* options = nullptr;
  redpoll_runner* runner = nullptr;
  redpoll_tensor *x = nullptr, *y = nullptr;
};

TEST_F(Negation, BindsHostMemory) {
  alignas(16) float in[kElements], out[kElements];
  std::iota(in, in + kElements, 1.0F);
  redpoll_buffer buffer{REDPOLL_MEMORY_HOST, REDPOLL_FLOAT32, {}, reinterpret_cast<uintptr_t>(in), 0, sizeof in};
  ASSERT_OK(redpoll_tensor_bind(x, &buffer));
  buffer.handle = reinterpret_cast<uintptr_t>(out);
  ASSERT_OK(redpoll_tensor_bind(y, &buffer));
  ASSERT_OK(redpoll_runner_run(runner));
  EXPECT_EQ(redpoll_tensor_data(y), out);
  for (size_t i = 0; i < kElements; ++i) ASSERT_EQ(out[i], -in[i]);

  buffer.size -= 4;
  ASSERT_OK(redpoll_tensor_bind(y, &buffer));
  expect_refusal(redpoll_runner_run(runner), "bind a larger one");
  buffer.handle += 4;
  expect_refusal(redpoll_tensor_bind(y, &buffer), "multiple of 16");
  buffer = {REDPOLL_MEMORY_GL, REDPOLL_FLOAT32, {}, 1};
  ASSERT_OK(redpoll_tensor_bind(y, &buffer));
  expect_refusal(redpoll_runner_run(runner), "redpoll_options_use_gl_context");
}

class Binding : public Negation, public ::testing::WithParamInterface<gpu::Api> {
 protected:
  void SetUp() override {
    Negation::SetUp();
    application = start_application(GetParam());
    if (!application) GTEST_SKIP() << "no device";
    ASSERT_OK(application->share_device(options));
    ASSERT_OK(redpoll_runner_set_options(runner, options));
  }

  redpoll_buffer buffer(redpoll_type type = REDPOLL_FLOAT32, redpoll_layout layout = {}, uint64_t offset = 0) {
    return {application->memory(), type, layout, application->make_buffer(std::string(kBytes, '\0')), offset,
            kBytes - offset};
  }

  void expect_negates(const redpoll_buffer& in, const redpoll_buffer& out, float first) {
    application->write(in.handle, contents(first, 1, in));
    ASSERT_OK(redpoll_tensor_bind(x, &in));
    ASSERT_OK(redpoll_tensor_bind(y, &out));
    ASSERT_OK(redpoll_runner_run(runner));
    EXPECT_EQ(application->read(out.handle, kBytes), contents(-first, -1, out));
  }

  std::unique_ptr<Application> application;
};

TEST_P(Binding, ConvertsLayoutsAndTypesWithoutTheHost) {
  const redpoll_buffer dense = buffer(), shifted = buffer(REDPOLL_FLOAT32, {}, 256);
  expect_negates(dense, shifted, 1);
  expect_negates(shifted, dense, 2);
  expect_negates(dense, dense, 3);
  expect_negates(buffer(REDPOLL_FLOAT16, REDPOLL_LAYOUT_DHWC4), buffer(REDPOLL_FLOAT16), 4);
  expect_negates(dense, buffer(REDPOLL_FLOAT32, REDPOLL_LAYOUT_DHWC4), 5);
  redpoll_counters counters;
  ASSERT_OK(redpoll_runner_counters(runner, &counters));
  EXPECT_EQ(counters.bytes_to_device + counters.bytes_to_host, 0);
  EXPECT_TRUE(application->finds_its_state_unchanged());
}

TEST_P(Binding, RefusesASmallBufferAndGoesBackToTheHost) {
  redpoll_buffer in = buffer();
  application->write(in.handle, contents(1, 1, in));
  in.size = 4 * kElements - 4;
  ASSERT_OK(redpoll_tensor_bind(x, &in));
  expect_refusal(redpoll_runner_run(runner), "bind a larger one");
  in.size += 4;
  ASSERT_OK(redpoll_tensor_bind(x, &in));
  ASSERT_OK(redpoll_runner_run(runner));
  EXPECT_EQ(std::memcmp(redpoll_tensor_data(y), contents(-1, -1, in).data(), in.size), 0);

  ASSERT_OK(redpoll_tensor_bind(x, nullptr));
  ASSERT_OK(redpoll_tensor_write(x, REDPOLL_FLOAT32, kDims, 4, contents(7, 1, in).data()));
  ASSERT_OK(redpoll_runner_run(runner));
  EXPECT_EQ(std::memcmp(redpoll_tensor_data(y), contents(-7, -1, in).data(), in.size), 0);
}

TEST_P(Binding, OnlyOpenGlNeedsItsThread) {
  const redpoll_buffer in = buffer(), out = buffer();
  expect_negates(in, out, 1);
  std::thread([&] {
    if (GetParam() != gpu::Api::kGles) return expect_negates(in, out, 2);
    expect_refusal(redpoll_runner_run(runner), "not current on this thread");
    expect_refusal(redpoll_runner_set_options(runner, options), "no current GL context");
  }).join();
  expect_negates(in, out, 3);
  std::thread([&] { redpoll_runner_free(std::exchange(runner, nullptr)); }).join();
}

INSTANTIATE_TEST_SUITE_P(Apis, Binding, ::testing::ValuesIn(gpu::kApis), api_of_test);

}  // namespace
}  // namespace rp::testing
