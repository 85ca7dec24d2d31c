// tests/python/compat/test_native.py writes the models, and runs these tests in their folder.
#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "redpoll/tflite.h"
#include "tensorflow/lite/c/c_api_experimental.h"

using Floats = std::vector<float>;

// An interpreter whose errors are collected. Set the options, then start().
struct Session {
  explicit Session(std::string file) : path(std::move(file)) {
    TfLiteInterpreterOptionsSetErrorReporter(options, &collect, &errors);
  }
  Session(const Session&) = delete;
  ~Session() {
    TfLiteInterpreterDelete(interpreter);
    TfLiteInterpreterOptionsDelete(options);
  }

  static void collect(void* errors, const char* format, va_list args) {
    char line[2000];
    std::vsnprintf(line, sizeof line, format, args);
    *static_cast<std::string*>(errors) += line;
  }

  bool create() {
    TfLiteModel* model = redpoll_tflite_load(path.c_str(), nullptr, 0, options);
    if (model != nullptr) interpreter = TfLiteInterpreterCreate(model, options);
    TfLiteModelDelete(model);
    return interpreter != nullptr;
  }
  bool start() { return create() && allocate() == kTfLiteOk; }
  TfLiteStatus allocate() const { return TfLiteInterpreterAllocateTensors(interpreter); }
  TfLiteStatus invoke() const { return TfLiteInterpreterInvoke(interpreter); }
  TfLiteStatus apply(TfLiteDelegate* delegate) const {
    return TfLiteInterpreterModifyGraphWithDelegate(interpreter, delegate);
  }
  TfLiteStatus resize(std::vector<int> dims, int position = 0) const {
    return TfLiteInterpreterResizeInputTensor(interpreter, position, dims.data(), static_cast<int>(dims.size()));
  }
  TfLiteTensor* input() const { return TfLiteInterpreterGetInputTensor(interpreter, 0); }
  const TfLiteTensor* output() const { return TfLiteInterpreterGetOutputTensor(interpreter, 0); }

  // Empty after a failure.
  Floats run(const Floats& values) const {
    if (TfLiteTensorCopyFromBuffer(input(), values.data(), values.size() * sizeof(float)) != kTfLiteOk) return {};
    if (invoke() != kTfLiteOk) return {};
    return {output()->data.f, output()->data.f + output()->bytes / sizeof(float)};
  }

  std::string option(const char* name) const {
    const char* value = "";
    redpoll_runner_option(redpoll_tflite_runner(interpreter), name, &value);
    return value;
  }

  // Whether the errors since the last such call include `phrase`.
  testing::AssertionResult said(const char* phrase) {
    const std::string text = std::move(errors);
    errors.clear();
    return testing::AssertionResult(text.find(phrase) != text.npos) << "the errors were: " << text;
  }

  std::string path;
  std::string errors;
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreter* interpreter = nullptr;
};

template <class Action>
std::string standard_error_of(Action action) {
  testing::internal::CaptureStderr();
  action();
  return testing::internal::GetCapturedStderr();
}
