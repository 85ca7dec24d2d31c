#include "support.h"
#include "tensorflow/lite/delegates/gpu/delegate.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"
#include "tensorflow/lite/optional_debug_tools.h"
#include "tflite/string_util.h"

namespace {

struct Collector : tflite::ErrorReporter {
  int Report(const char* format, va_list args) override { return Session::collect(&errors, format, args), 0; }
  std::string errors;
};

std::unique_ptr<tflite::Interpreter> build(
    const char* path, tflite::ErrorReporter* reporter = nullptr,
    const tflite::OpResolver& resolver = tflite::ops::builtin::BuiltinOpResolver()) {
  std::unique_ptr<tflite::Interpreter> interpreter;
  tflite::InterpreterBuilder(*tflite::FlatBufferModel::BuildFromFile(path, reporter), resolver)(&interpreter);
  return interpreter;
}

}  // namespace

TEST(Cpp, RunsWithTypedTensorsAndADelegate) {
  Collector log;
  EXPECT_EQ(tflite::FlatBufferModel::BuildFromBuffer("no model", 8, &log), nullptr);
  EXPECT_NE(log.errors.find("can't be loaded"), log.errors.npos);
  const auto interpreter = build("affine.tflite", &log);
  EXPECT_EQ(interpreter->outputs(), std::vector{4});
  EXPECT_STREQ(interpreter->GetOutputName(0), "y");
  EXPECT_EQ(interpreter->ResizeInputTensorStrict(0, {1, 5}), kTfLiteError);
  EXPECT_EQ(interpreter->ResizeInputTensor(4, {1, 5}), kTfLiteError);
  EXPECT_EQ(interpreter->SetNumThreads(-2), kTfLiteError);
  ASSERT_EQ(interpreter->SetNumThreads(2), kTfLiteOk);
  ASSERT_EQ(interpreter->ResizeInputTensor(interpreter->inputs()[0], {2, 4}), kTfLiteOk);
  ASSERT_EQ(interpreter->AllocateTensors(), kTfLiteOk);
  EXPECT_EQ(interpreter->typed_input_tensor<int>(0), nullptr);
  EXPECT_EQ(interpreter->typed_input_tensor<float>(1), nullptr);
  interpreter->typed_input_tensor<float>(0)[7] = 3;
  tflite::Interpreter::TfLiteDelegatePtr gpu(TfLiteGpuDelegateV2Create(nullptr), &TfLiteGpuDelegateV2Delete);
  ASSERT_EQ(interpreter->ModifyGraphWithDelegate(std::move(gpu)), kTfLiteOk);
  ASSERT_EQ(interpreter->Invoke(), kTfLiteOk);
  EXPECT_EQ(interpreter->typed_output_tensor<float>(0)[7], 8);
  testing::internal::CaptureStdout();
  tflite::PrintInterpreterState(interpreter.get());
  EXPECT_NE(testing::internal::GetCapturedStdout().find("[2,4] 32 bytes y"), std::string::npos);
}

TEST(Cpp, RunsSignatures) {
  const auto interpreter = build("signatures.tflite");
  EXPECT_EQ(*interpreter->signature_keys().at(1), "negate");
  EXPECT_EQ(interpreter->signature_inputs("arithmetic").at("a"), 1u);
  tflite::SignatureRunner* runner = interpreter->GetSignatureRunner("negate");
  ASSERT_EQ(runner->ResizeInputTensor("x", {3}), kTfLiteOk);
  ASSERT_EQ(runner->AllocateTensors(), kTfLiteOk);
  interpreter->input_tensor_by_signature("x", "negate")->data.f[2] = 4;
  ASSERT_EQ(runner->Invoke(), kTfLiteOk);
  EXPECT_EQ(runner->output_tensor(runner->output_names()[0])->data.f[2], -4);
}

TEST(Cpp, PassesStrings) {
  const auto interpreter = build("strings.tflite");
  ASSERT_EQ(interpreter->AllocateTensors(), kTfLiteOk);
  tflite::DynamicBuffer words;
  words.AddString("red", 3);
  words.AddString({"poll", 4});
  words.WriteToTensorAsVector(interpreter->input_tensor(0));
  ASSERT_EQ(interpreter->Invoke(), kTfLiteOk);
  ASSERT_EQ(tflite::GetStringCount(interpreter->output_tensor(0)), 2);
  const tflite::StringRef second = tflite::GetString(interpreter->output_tensor(0), 1);
  EXPECT_EQ(std::string(second.str, second.len), "poll");
}

TEST(Cpp, TakesKernelsFromTheResolver) {
  tflite::ops::builtin::BuiltinRefOpResolver resolver;
  const TfLiteRegistration five{.invoke = [](TfLiteContext* context, TfLiteNode* node) {
    context->tensors[node->outputs->data[0]].data.f[0] = 5;
    return kTfLiteOk;
  }};
  resolver.AddCustom("Scale", &five);
  const auto interpreter = build("scale.tflite", nullptr, resolver);
  ASSERT_EQ(interpreter->AllocateTensors(), kTfLiteOk);
  ASSERT_EQ(interpreter->Invoke(), kTfLiteOk);
  EXPECT_EQ(*interpreter->typed_output_tensor<float>(0), -5);
}

TEST(Cpp, AsksTheCancellationFunctionDuringARun) {
  Collector log;
  const auto interpreter = build("loop.tflite", &log);
  ASSERT_EQ(interpreter->AllocateTensors(), kTfLiteOk);
  int calls = 0;
  interpreter->SetCancellationFunction(&calls, [](void* count) { return ++*static_cast<int*>(count) > 1; });
  *interpreter->typed_input_tensor<int>(0) = 1;
  EXPECT_EQ(interpreter->Invoke(), kTfLiteCancelled);
}
