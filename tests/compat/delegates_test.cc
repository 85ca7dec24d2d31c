#include <algorithm>
#include <cstring>
#include <utility>

#include "support.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"
#include "tensorflow/lite/delegates/gpu/cl/gpu_api_delegate.h"
#include "tensorflow/lite/delegates/gpu/gl_delegate.h"
#include "tensorflow/lite/delegates/nnapi/nnapi_delegate_c_api.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

namespace {

using Delegate = std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)>;

Delegate gpu_delegate(int first = 1, int second = 0, int third = 0, int lossy = -1) {
  TfLiteGpuDelegateOptionsV2 options = TfLiteGpuDelegateOptionsV2Default();
  options.is_precision_loss_allowed = lossy;
  options.inference_priority1 = first;
  options.inference_priority2 = second;
  options.inference_priority3 = third;
  return {TfLiteGpuDelegateV2Create(&options), &TfLiteGpuDelegateV2Delete};
}

}  // namespace

TEST(Delegates, ApplyInAnyOrderAtAnyTime) {
  const Delegate gpu = gpu_delegate();
  TfLiteXNNPackDelegateOptions two_threads = TfLiteXNNPackDelegateOptionsDefault();
  two_threads.num_threads = 2;
  const Delegate xnnpack(TfLiteXNNPackDelegateCreate(&two_threads), &TfLiteXNNPackDelegateDelete);
  for (const bool gpu_first : {false, true}) {
    Session s("affine.tflite");
    TfLiteInterpreterOptionsAddDelegate(s.options, (gpu_first ? gpu : xnnpack).get());
    ASSERT_TRUE(s.create()) << s.errors;
    ASSERT_EQ(s.run({0, 1, 2, 3}), (Floats{2, 4, 6, 8})) << "a delegate leaves the tensors allocated";
    float* input = s.input()->data.f;
    float* output = s.output()->data.f;
    for (TfLiteDelegate* delegate : {xnnpack.get(), gpu.get(), gpu.get(), xnnpack.get()}) {
      ASSERT_EQ(s.apply(delegate), kTfLiteOk) << s.errors;
      ASSERT_EQ(s.input()->data.f, input);
      output[3] = 0;
      ASSERT_EQ(s.invoke(), kTfLiteOk);
      ASSERT_EQ(s.output()->data.f, output);
      EXPECT_EQ(output[3], 8);
    }
    EXPECT_EQ(s.option("backend"), "gles");
    EXPECT_EQ(s.option("threads"), "2");
    ASSERT_EQ(s.resize({2, 4}), kTfLiteOk);
    ASSERT_EQ(s.allocate(), kTfLiteOk);
    EXPECT_EQ(s.run(Floats(8, 1)), Floats(8, 4));
  }
}

TEST(Delegates, ResolvePrioritiesAsTensorFlowLiteDoes) {
  constexpr struct {
    int first, second, third, lossy;
    const char* order;
  } kCases[] = {
      {1, 0, 0, -1, "max_precision,min_latency,min_memory_usage"},
      {2, 0, 0, -1, "min_latency,min_memory_usage,max_precision"},
      {3, 0, 0, -1, "min_memory_usage,max_precision,min_latency"},
      {2, 1, 0, -1, "min_latency,max_precision,min_memory_usage"},
      {3, 2, 1, 0, "max_precision,min_latency,min_memory_usage"},
      {1, 1, 1, 1, "min_latency,min_memory_usage,max_precision"},
  };
  Session s("affine.tflite");
  ASSERT_TRUE(s.create());
  for (const auto& c : kCases) {
    ASSERT_EQ(s.apply(gpu_delegate(c.first, c.second, c.third, c.lossy).get()), kTfLiteOk);
    EXPECT_EQ(s.option("priorities"), c.order);
    EXPECT_EQ(s.option("precision"), std::string(c.order).starts_with("max_precision") ? "fp32" : "fp16");
  }
}

TEST(Delegates, ThatFailLeaveTheInterpreterWorking) {
  Session s("affine.tflite");
  ASSERT_TRUE(s.start());
  TfLiteDelegate foreign = TfLiteDelegateCreate();
  const Delegate repeated = gpu_delegate(2, 2), gap = gpu_delegate(2, 0, 1), beyond = gpu_delegate();
  const Delegate no_context = gpu_delegate();
  ASSERT_EQ(TfLiteGpuDelegateV2BindInputBuffer(beyond.get(), 1, 7), kTfLiteOk);
  ASSERT_EQ(TfLiteGpuDelegateV2BindInputBuffer(no_context.get(), 0, 7), kTfLiteOk);
  const std::pair<TfLiteDelegate*, const char*> cases[] = {
      {nullptr, "Null delegate"},
      {&foreign, "Edge TPU"},
      {repeated.get(), "InferenceOptions are invalid: a priority is repeated"},
      {gap.get(), "can't follow AUTO"},
      {beyond.get(), "input 1, which is out of range"},
      {no_context.get(), "context"},
  };
  for (const auto& [delegate, phrase] : cases) {
    EXPECT_EQ(s.apply(delegate), kTfLiteDelegateError) << phrase;
    EXPECT_TRUE(s.said(phrase));
    EXPECT_EQ(s.run({0, 1, 2, 3}), (Floats{2, 4, 6, 8}));
  }
  Session refused("affine.tflite");
  TfLiteInterpreterOptionsAddDelegate(refused.options, &foreign);
  EXPECT_FALSE(refused.create());
}

TEST(Delegates, NnapiDrawsOneWarning) {
  const TfLiteNnapiDelegateOptions options = TfLiteNnapiDelegateOptionsDefault();
  const Delegate nnapi(TfLiteNnapiDelegateCreate(&options), &TfLiteNnapiDelegateDelete);
  Session s("affine.tflite");
  TfLiteInterpreterOptionsSetUseNNAPI(s.options, true);
  TfLiteInterpreterOptionsAddDelegate(s.options, nnapi.get());
  const std::string warnings = standard_error_of([&] { EXPECT_TRUE(s.start()); });
  EXPECT_NE(warnings.find("NNAPI"), warnings.npos);
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 1);
  EXPECT_EQ(s.run({0, 0, 0, 0}), Floats(4, 2));
}

TEST(Delegates, TheLoaderTakesOursAndRefusesOthers) {
  TfLiteExternalDelegateOptions options = TfLiteExternalDelegateOptionsDefault("libtensorflowlite_gpu_delegate.so");
  options.insert(&options, "inference_priority1", "3");
  const Delegate ours(TfLiteExternalDelegateCreate(&options), &TfLiteExternalDelegateDelete);
  ASSERT_NE(ours, nullptr);
  EXPECT_TRUE(std::string(redpoll_tflite_delegate_option(ours.get(), "priorities")).starts_with("min_memory_usage"));
  options.lib_path = "libm.so.6";
  const std::string error = standard_error_of([&] { EXPECT_EQ(TfLiteExternalDelegateCreate(&options), nullptr); });
  EXPECT_NE(error.find("foreign delegates"), error.npos);
}

// Flutter and older Unity packages give these calls smaller structs than today's.
TEST(Delegates, StayWithinOlderCallersStructs) {
  struct Padded {
    unsigned char bytes[64];
  };
  // A struct this large is returned through a pointer to the caller's storage, which the first argument takes on
  // x86-64.
#if defined(__x86_64__)
  Padded storage;
  std::memset(&storage, 0xAB, sizeof storage);
  reinterpret_cast<void (*)(Padded*)>(reinterpret_cast<void (*)()>(&TfLiteXNNPackDelegateOptionsDefault))(&storage);
  EXPECT_EQ(std::count(storage.bytes, storage.bytes + 24, 0), 24);
  EXPECT_EQ(std::count(storage.bytes + 24, storage.bytes + 64, 0xAB), 40);
#endif
  TfLiteGpuDelegateOptionsV2 options = TfLiteGpuDelegateOptionsV2Default();
  std::memset(&options.serialization_dir, 0xAB, sizeof options.serialization_dir);
  const Delegate gpu(TfLiteGpuDelegateV2Create(&options), &TfLiteGpuDelegateV2Delete);
  EXPECT_STREQ(redpoll_tflite_delegate_option(gpu.get(), "cache_dir"), "");
}

TEST(Delegates, HaveTensorFlowLitesDefaults) {
  const TfLiteGpuDelegateOptionsV2 gpu = TfLiteGpuDelegateOptionsV2Default();
  EXPECT_EQ(gpu.is_precision_loss_allowed, -1);
  EXPECT_EQ(gpu.inference_priority1, 1);
  EXPECT_EQ(gpu.experimental_flags, 1);
  EXPECT_EQ(gpu.max_delegated_partitions, 1);
  const Delegate old(TfLiteGpuDelegateCreate(nullptr), &TfLiteGpuDelegateDelete);
  const Delegate interop(TfLiteGpuDelegateCreate_New(nullptr), &TfLiteGpuDelegateDelete_New);
  for (const Delegate* delegate : {&old, &interop}) {
    EXPECT_STREQ(redpoll_tflite_delegate_option(delegate->get(), "backend"), "gpu");
    EXPECT_TRUE(
        std::string(redpoll_tflite_delegate_option(delegate->get(), "priorities")).starts_with("max_precision"));
  }
}

// A GPU may give a large input memory of its own, which must outlast the back end.
TEST(Delegates, LeaveALargeInputInPlace) {
  Session s("affine.tflite");
  ASSERT_EQ(redpoll_tflite_options_set(s.options, "backend", "vulkan"), kTfLiteOk);
  ASSERT_TRUE(s.create());
  ASSERT_EQ(s.resize({1 << 14, 4}), kTfLiteOk);
  ASSERT_EQ(s.allocate(), kTfLiteOk);
  float* input = s.input()->data.f;
  ASSERT_EQ(s.run(Floats(1 << 16, 1)), Floats(1 << 16, 4));
  ASSERT_EQ(s.apply(gpu_delegate().get()), kTfLiteOk);
  ASSERT_EQ(s.input()->data.f, input);
  input[0] = 2;
  ASSERT_EQ(s.invoke(), kTfLiteOk);
  EXPECT_EQ(Floats(s.output()->data.f, s.output()->data.f + 2), (Floats{6, 4}));
}

TEST(Delegates, FallBackToTheCpuIfAskedTo) {
  const TfLiteRegistration fails_once{.invoke = [](TfLiteContext* context, TfLiteNode* node) {
    context->tensors[node->outputs->data[0]].data.f[0] = 5;
    return std::exchange(node->user_data, node) == nullptr ? kTfLiteError : kTfLiteOk;
  }};
  Session s("scale.tflite");
  TfLiteInterpreterOptionsAddCustomOp(s.options, "Scale", &fails_once, 1, 1);
  TfLiteInterpreterOptionsSetEnableDelegateFallback(s.options, true);
  ASSERT_TRUE(s.create());
  ASSERT_EQ(s.apply(gpu_delegate().get()), kTfLiteOk);
  EXPECT_EQ(s.invoke(), kTfLiteDelegateError);
  EXPECT_EQ(s.output()->data.f[0], -5);
  EXPECT_EQ(s.option("backend"), "cpu");
  EXPECT_EQ(s.invoke(), kTfLiteOk);
}
