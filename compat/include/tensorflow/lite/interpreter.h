// TensorFlow Lite's C++ interpreter, for running a model that InterpreterBuilder has loaded.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "redpoll/tflite.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/error_reporter.h"
#include "tensorflow/lite/signature_runner.h"
#include "tensorflow/lite/type_to_tflitetype.h"

namespace tflite {

// An `index` is the file's index of a tensor, and a `position` its place among the inputs or the outputs. Whatever
// returns a pointer gives null for one that is out of range.
class Interpreter {
 public:
  using TfLiteDelegatePtr = std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)>;

  // For redpoll/tflite.h.
  TfLiteInterpreter* c_interpreter() const { return handle_.get(); }
  ErrorReporter* error_reporter() const { return reporter_; }

  // ---- Tensors ----

  const std::vector<int>& inputs() const { return inputs_; }
  const std::vector<int>& outputs() const { return outputs_; }
  size_t tensors_size() const { return redpoll_tflite_tensor_count(c_interpreter()); }
  size_t nodes_size() const { return redpoll_tflite_operator_count(c_interpreter()); }
  const char* GetInputName(int position) const { return TfLiteTensorName(input_tensor(position)); }
  const char* GetOutputName(int position) const { return TfLiteTensorName(output_tensor(position)); }

  TfLiteTensor* tensor(int index) const { return TfLiteInterpreterGetTensor(c_interpreter(), index); }
  TfLiteTensor* input_tensor(size_t position) const {
    return TfLiteInterpreterGetInputTensor(c_interpreter(), static_cast<int32_t>(position));
  }
  TfLiteTensor* output_tensor(size_t position) const {
    return tensor(TfLiteInterpreterGetOutputTensorIndex(c_interpreter(), static_cast<int32_t>(position)));
  }

  // Also null where T is not the tensor's type.
  template <class T>
  T* typed_tensor(int index) const {
    return data_of<T>(tensor(index));
  }
  template <class T>
  T* typed_input_tensor(int position) const {
    return data_of<T>(input_tensor(position));
  }
  template <class T>
  T* typed_output_tensor(int position) const {
    return data_of<T>(output_tensor(position));
  }

  TfLiteStatus ResizeInputTensor(int index, const std::vector<int>& dims) { return resize(index, dims, false); }
  TfLiteStatus ResizeInputTensorStrict(int index, const std::vector<int>& dims) { return resize(index, dims, true); }
  TfLiteStatus SetCustomAllocationForTensor(int index, const TfLiteCustomAllocation& allocation, int64_t flags = 0) {
    return TfLiteInterpreterSetCustomAllocationForTensor(c_interpreter(), index, &allocation, flags);
  }

  // ---- Running ----

  TfLiteStatus AllocateTensors() { return TfLiteInterpreterAllocateTensors(c_interpreter()); }
  TfLiteStatus Invoke() { return TfLiteInterpreterInvoke(c_interpreter()); }
  TfLiteStatus ResetVariableTensors() { return TfLiteInterpreterResetVariableTensors(c_interpreter()); }

  TfLiteStatus SetNumThreads(int count) {
    const std::string value = std::to_string(count == 0 || count == -1 ? 1 : count);
    return redpoll_tflite_set_option(c_interpreter(), "threads", value.c_str());
  }

  // This only permits halves, and the CPU has no use for them. On the GPU the delegate's priorities decide.
  void SetAllowFp16PrecisionForFp32(bool allow) { allow_fp16_ = allow; }
  bool GetAllowFp16PrecisionForFp32() const { return allow_fp16_; }

  // Cancellation costs nothing, so it is always on.
  TfLiteStatus EnableCancellation() { return kTfLiteOk; }
  TfLiteStatus Cancel() { return TfLiteInterpreterCancel(c_interpreter()); }
  void SetCancellationFunction(void* context, bool (*check)(void*)) {
    redpoll_tflite_set_cancel_check(c_interpreter(), check, context);
  }

  // ---- Delegates ----

  TfLiteStatus ModifyGraphWithDelegate(TfLiteDelegate* delegate) {
    return TfLiteInterpreterModifyGraphWithDelegate(c_interpreter(), delegate);
  }
  template <class Deleter>
  TfLiteStatus ModifyGraphWithDelegate(std::unique_ptr<TfLiteDelegate, Deleter> delegate) {
    delegates_.emplace_back(std::move(delegate));
    return ModifyGraphWithDelegate(delegates_.back().get());
  }
  void SetAllowBufferHandleOutput(bool allow) { TfLiteSetAllowBufferHandleOutput(c_interpreter(), allow); }
  TfLiteStatus EnsureTensorDataIsReadable(int index) {
    return TfLiteInterpreterEnsureTensorDataIsReadable(c_interpreter(), index);
  }

  // ---- Signatures ----

  std::vector<const std::string*> signature_keys() const {
    std::vector<const std::string*> keys;
    for (const std::string& key : keys_) keys.push_back(&key);
    return keys;
  }

  // A null key means the main graph.
  SignatureRunner* GetSignatureRunner(const char* key) const {
    const Signature* found = signature(key);
    return found != nullptr ? found->runner.get() : nullptr;
  }

  // The indices, in the signature's own graph, by name. Empty for an unknown key.
  const std::map<std::string, uint32_t>& signature_inputs(const char* key) const {
    const Signature* found = signature(key);
    return found != nullptr ? found->inputs : no_indices_;
  }
  const std::map<std::string, uint32_t>& signature_outputs(const char* key) const {
    const Signature* found = signature(key);
    return found != nullptr ? found->outputs : no_indices_;
  }

  TfLiteTensor* input_tensor_by_signature(const char* name, const char* key) {
    SignatureRunner* runner = GetSignatureRunner(key);
    return runner != nullptr ? runner->input_tensor(name) : nullptr;
  }
  const TfLiteTensor* output_tensor_by_signature(const char* name, const char* key) const {
    const SignatureRunner* runner = GetSignatureRunner(key);
    return runner != nullptr ? runner->output_tensor(name) : nullptr;
  }

 private:
  friend class InterpreterBuilder;

  struct Signature {
    std::unique_ptr<SignatureRunner> runner;
    std::map<std::string, uint32_t> inputs, outputs;
  };

  Interpreter(TfLiteInterpreter* handle, ErrorReporter* reporter)
      : handle_(handle, &TfLiteInterpreterDelete), reporter_(reporter) {
    inputs_.assign(TfLiteInterpreterInputTensorIndices(handle),
                   TfLiteInterpreterInputTensorIndices(handle) + TfLiteInterpreterGetInputTensorCount(handle));
    outputs_.assign(TfLiteInterpreterOutputTensorIndices(handle),
                    TfLiteInterpreterOutputTensorIndices(handle) + TfLiteInterpreterGetOutputTensorCount(handle));
    for (int32_t i = 0; i < TfLiteInterpreterGetSignatureCount(handle); ++i)
      keys_.emplace_back(TfLiteInterpreterGetSignatureKey(handle, i));
  }

  template <class T>
  static T* data_of(const TfLiteTensor* tensor) {
    return tensor != nullptr && tensor->type == typeToTfLiteType<T>() ? static_cast<T*>(tensor->data.data) : nullptr;
  }

  TfLiteStatus resize(int index, const std::vector<int>& dims, bool strict) {
    return redpoll_tflite_resize(c_interpreter(), tensor(index), dims.data(), static_cast<int32_t>(dims.size()),
                                 strict);
  }

  const Signature* signature(const char* key) const {
    const std::string name = key != nullptr ? key : "<placeholder signature>";
    const auto known = signatures_.find(name);
    if (known != signatures_.end()) return &known->second;
    TfLiteSignatureRunner* handle = TfLiteInterpreterGetSignatureRunner(c_interpreter(), key);
    if (handle == nullptr) return nullptr;
    Signature& added = signatures_[name];
    added.runner.reset(new SignatureRunner(c_interpreter(), handle, name));
    for (const char* input : added.runner->input_names())
      added.inputs[input] = redpoll_tflite_tensor_index(added.runner->input_tensor(input));
    for (const char* output : added.runner->output_names())
      added.outputs[output] = redpoll_tflite_tensor_index(added.runner->output_tensor(output));
    return &added;
  }

  std::vector<std::shared_ptr<TfLiteDelegate>> delegates_;
  std::unique_ptr<TfLiteInterpreter, void (*)(TfLiteInterpreter*)> handle_;
  ErrorReporter* reporter_;
  std::vector<int> inputs_;
  std::vector<int> outputs_;
  std::vector<std::string> keys_;
  mutable std::map<std::string, Signature> signatures_;  // Opened on demand.
  const std::map<std::string, uint32_t> no_indices_{};
  bool allow_fp16_ = false;
};

}  // namespace tflite
