// Devices that fail or are too small give an error, and never a wrong result.
#include <atomic>

#include "gpu/harness.h"
#include "primitives/matmul.h"

namespace rp::testing {
namespace {

using gpu::call_failed, gpu::CommandList, gpu::Device, gpu::DeviceBuffer, gpu::DeviceInfo, gpu::Dispatch,
    gpu::HostBuffer, gpu::OpenDevice, gpu::Pipeline, gpu::Settings, gpu::Specialization;

// A real device, of which one call fails.
class Unreliable final : public Device {
 public:
  Unreliable(std::shared_ptr<Device> real, int good_calls) : real_(std::move(real)), good_calls_(good_calls) {}

  bool has_failed() const { return good_calls_ < 0; }

  Status enter() override { return real_->enter(); }
  void leave() override { real_->leave(); }
  bool compiles_in_parallel() const override { return real_->compiles_in_parallel(); }
  bool may_run_ahead() const override { return real_->may_run_ahead(); }

#define RP_MAY_FAIL(name, parameters, arguments) \
  Status name parameters override { return good_calls_-- == 0 ? call_failed(#name, -2, true) : real_->name arguments; }
  RP_MAY_FAIL(make_buffer, (size_t bytes, std::unique_ptr<DeviceBuffer>& made), (bytes, made))
  RP_MAY_FAIL(make_host_buffer, (size_t bytes, std::unique_ptr<HostBuffer>& made), (bytes, made))
  RP_MAY_FAIL(name_buffer, (uint64_t name, std::unique_ptr<DeviceBuffer>& made, uint64_t& bytes), (name, made, bytes))
  RP_MAY_FAIL(make_pipeline, (const Specialization& wanted, std::string_view binary, std::unique_ptr<Pipeline>& made),
              (wanted, binary, made))
  RP_MAY_FAIL(record, (std::span<const Dispatch> steps, std::unique_ptr<CommandList>& made), (steps, made))
  RP_MAY_FAIL(upload, (HostBuffer & from, size_t offset, gpu::Binding to), (from, offset, to))
  RP_MAY_FAIL(download, (gpu::Binding from, HostBuffer& to, size_t offset), (from, to, offset))
  RP_MAY_FAIL(copy, (gpu::Binding from, gpu::Binding to), (from, to))
  RP_MAY_FAIL(dispatch, (const Dispatch& step), (step))
  RP_MAY_FAIL(enqueue, (const CommandList& list), (list))
  RP_MAY_FAIL(submit, (), ())
  RP_MAY_FAIL(measure, (std::span<const Dispatch> steps, std::span<double> seconds), (steps, seconds))
#undef RP_MAY_FAIL

  Status finish() override {
    RP_TRY(real_->finish());
    return good_calls_-- == 0 ? call_failed("finish", -4, false) : Status();
  }

 private:
  std::shared_ptr<Device> real_;
  std::atomic<int> good_calls_;
};

Operand* dense_layer(Sketch& s) {
  using enum DataType;
  return matmul(s, {}, s.variable(kFloat32, {1, 8}), s.fixed(kFloat32, {8, 512}), nullptr, kFloat32);
}

class Failures : public OnEachApi {
 protected:
  void SetUp() override {
    OnEachApi::SetUp();
    if (IsSkipped()) return;
    ASSERT_TRUE(open_device(GetParam(), {}, device).ok());
  }

  OpenDevice device;
  Slot result;
};

TEST_P(Failures, EachCallMayFail) {
  for (int good_calls = 0;; ++good_calls) {
    SCOPED_TRACE(format("after {} calls", good_calls));
    OpenDevice wrapped = device;
    const auto unreliable = std::make_shared<Unreliable>(device.device, good_calls);
    wrapped.device = unreliable;
    const auto accelerator = make_accelerator(wrapped, {});
    Status status = run_on(*accelerator, dense_layer, 0, result);
    const bool has_failed = unreliable->has_failed();
    if (!status.ok()) {
      ASSERT_TRUE(has_failed) << status.message();
      status = run_on(*accelerator, dense_layer, 0, result);
    }
    ASSERT_TRUE(status.ok()) << status.message();
    expect_result_of_reference(result, 0, dense_layer, {});
    if (has_failed) continue;
    EXPECT_GT(good_calls, 10);
    break;
  }
}

TEST_P(Failures, LimitsAreNamed) {
  for (const auto limit : {&DeviceInfo::max_binding_bytes, &DeviceInfo::max_buffer_bytes}) {
    OpenDevice small = device;
    small.info.*limit = 8192;
    const Status status = run_on(*make_accelerator(small, {}), dense_layer, 0, result);
    EXPECT_EQ(status.code(), Code::kUnsupported);
    EXPECT_TRUE(status.message().ends_with("the device allows 8192")) << status.message();
  }
}

TEST_P(Failures, TuningSurvivesTheRefusalOfEveryTiling) {
  device.info.kind = gpu::DeviceKind::kDiscrete;
  device.info.max_binding_bytes = 8192;
  Settings settings;
  settings.bake_sizes = true;
  EXPECT_EQ(run_on(*make_accelerator(device, settings), dense_layer, 0, result).code(), Code::kUnsupported);
}

// By timing, as on hardware.
TEST_P(Failures, TuningSurvivesARefusedTiling) {
  device.info.kind = gpu::DeviceKind::kDiscrete;
  device.device = std::make_shared<Unreliable>(device.device, 4);
  Settings settings;
  settings.bake_sizes = true;
  const auto build = [](Sketch& s) {
    return matmul(s, {}, s.variable(DataType::kFloat32, {1, 128}), s.fixed(DataType::kFloat32, {128, 4}), nullptr,
                  DataType::kFloat32);
  };
  const Status status = run_on(*make_accelerator(device, settings), build, 0, result);
  ASSERT_TRUE(status.ok()) << status.message();
  expect_result_of_reference(result, 0, build, {});
}

INSTANTIATE_TEST_SUITE_P(Apis, Failures, ::testing::ValuesIn(gpu::kApis), api_of_test);

}  // namespace
}  // namespace rp::testing
