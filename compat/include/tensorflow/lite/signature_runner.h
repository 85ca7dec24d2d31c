// One of a model's signatures. It belongs to the interpreter that gave it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "redpoll/tflite.h"
#include "tensorflow/lite/c/c_api_experimental.h"

namespace tflite {

class SignatureRunner {
 public:
  const std::string& signature_key() const { return key_; }
  size_t input_size() const { return input_names_.size(); }
  size_t output_size() const { return output_names_.size(); }
  const std::vector<const char*>& input_names() const { return input_names_; }
  const std::vector<const char*>& output_names() const { return output_names_; }

  // Null for an unknown name.
  TfLiteTensor* input_tensor(const char* name) { return TfLiteSignatureRunnerGetInputTensor(runner_.get(), name); }
  const TfLiteTensor* output_tensor(const char* name) const {
    return TfLiteSignatureRunnerGetOutputTensor(runner_.get(), name);
  }

  TfLiteStatus ResizeInputTensor(const char* name, const std::vector<int>& dims) { return resize(name, dims, false); }
  TfLiteStatus ResizeInputTensorStrict(const char* name, const std::vector<int>& dims) {
    return resize(name, dims, true);
  }
  TfLiteStatus AllocateTensors() { return TfLiteSignatureRunnerAllocateTensors(runner_.get()); }
  TfLiteStatus Invoke() { return TfLiteSignatureRunnerInvoke(runner_.get()); }
  TfLiteStatus Cancel() { return TfLiteSignatureRunnerCancel(runner_.get()); }

 private:
  friend class Interpreter;

  SignatureRunner(TfLiteInterpreter* interpreter, TfLiteSignatureRunner* runner, std::string key)
      : interpreter_(interpreter), runner_(runner, &TfLiteSignatureRunnerDelete), key_(std::move(key)) {
    for (size_t i = 0; i < TfLiteSignatureRunnerGetInputCount(runner); ++i)
      input_names_.push_back(TfLiteSignatureRunnerGetInputName(runner, static_cast<int32_t>(i)));
    for (size_t i = 0; i < TfLiteSignatureRunnerGetOutputCount(runner); ++i)
      output_names_.push_back(TfLiteSignatureRunnerGetOutputName(runner, static_cast<int32_t>(i)));
  }

  TfLiteStatus resize(const char* name, const std::vector<int>& dims, bool strict) {
    TfLiteTensor* input = input_tensor(name);
    if (input == nullptr) return kTfLiteError;
    return redpoll_tflite_resize(interpreter_, input, dims.data(), static_cast<int32_t>(dims.size()), strict);
  }

  TfLiteInterpreter* interpreter_;
  std::unique_ptr<TfLiteSignatureRunner, void (*)(TfLiteSignatureRunner*)> runner_;
  std::string key_;
  std::vector<const char*> input_names_;
  std::vector<const char*> output_names_;
};

}  // namespace tflite
