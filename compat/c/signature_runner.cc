#include <cstring>

#include "c/interpreter.h"
#include "redpoll/tflite.h"
#include "tensorflow/lite/c/c_api_experimental.h"

using compat::given;

namespace {

// The inputs of a runner, or its outputs.
struct Side {
  const char* kind;
  size_t (*count)(const redpoll_runner*);
  const char* (*name)(const redpoll_runner*, size_t);
  redpoll_status (*tensor)(redpoll_runner*, size_t, redpoll_tensor**);
};
constexpr Side kInputs{"input", &redpoll_runner_input_count, &redpoll_runner_input_name, &redpoll_runner_input};
constexpr Side kOutputs{"output", &redpoll_runner_output_count, &redpoll_runner_output_name, &redpoll_runner_output};

// A model without signatures goes by its tensors' names.
redpoll_runner* names_of(const char* function, const TfLiteSignatureRunner* runner) {
  if (!given(function, runner)) return nullptr;
  return runner->names ? runner->names.get() : runner->graph->runner();
}

TfLiteTensor* find_tensor(const char* function, const TfLiteSignatureRunner* runner, const Side& side,
                          const char* name) {
  if (!given(function, runner, name)) return nullptr;
  redpoll_runner* names = names_of(function, runner);
  std::string others;
  for (size_t position = 0; position < side.count(names); ++position) {
    redpoll_tensor* handle = nullptr;
    if (std::strcmp(side.name(names, position), name) != 0) continue;
    side.tensor(names, position, &handle);
    return runner->graph->tensor(static_cast<int>(redpoll_tensor_index(handle)));
  }
  for (size_t position = 0; position < side.count(names); ++position) {
    others += compat::text(position == 0 ? "\"%s\"" : ", \"%s\"", side.name(names, position));
  }
  runner->graph->reporter().fail(
      compat::text("the signature has no %s \"%s\"; it has %s", side.kind, name, others.c_str()));
  return nullptr;
}

}  // namespace

int32_t TfLiteInterpreterGetSignatureCount(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? static_cast<int32_t>(redpoll_model_signature_count(interpreter->model())) : 0;
}

const char* TfLiteInterpreterGetSignatureKey(const TfLiteInterpreter* interpreter, int32_t index) {
  return given(__func__, interpreter) ? redpoll_model_signature_key(interpreter->model(), static_cast<size_t>(index))
                                      : nullptr;
}

TfLiteSignatureRunner* TfLiteInterpreterGetSignatureRunner(const TfLiteInterpreter* interpreter, const char* key) {
  return given(__func__, interpreter) ? const_cast<TfLiteInterpreter*>(interpreter)->signature(key) : nullptr;
}

void TfLiteSignatureRunnerDelete(TfLiteSignatureRunner* runner) { delete runner; }

size_t TfLiteSignatureRunnerGetInputCount(const TfLiteSignatureRunner* runner) {
  return kInputs.count(names_of(__func__, runner));
}

size_t TfLiteSignatureRunnerGetOutputCount(const TfLiteSignatureRunner* runner) {
  return kOutputs.count(names_of(__func__, runner));
}

const char* TfLiteSignatureRunnerGetInputName(const TfLiteSignatureRunner* runner, int32_t position) {
  return kInputs.name(names_of(__func__, runner), static_cast<size_t>(position));
}

const char* TfLiteSignatureRunnerGetOutputName(const TfLiteSignatureRunner* runner, int32_t position) {
  return kOutputs.name(names_of(__func__, runner), static_cast<size_t>(position));
}

TfLiteTensor* TfLiteSignatureRunnerGetInputTensor(TfLiteSignatureRunner* runner, const char* name) {
  return find_tensor(__func__, runner, kInputs, name);
}

const TfLiteTensor* TfLiteSignatureRunnerGetOutputTensor(const TfLiteSignatureRunner* runner, const char* name) {
  return find_tensor(__func__, runner, kOutputs, name);
}

TfLiteStatus TfLiteSignatureRunnerResizeInputTensor(TfLiteSignatureRunner* runner, const char* name, const int* dims,
                                                    int32_t rank) {
  TfLiteTensor* input = find_tensor(__func__, runner, kInputs, name);
  return input != nullptr ? redpoll_tflite_resize(runner->interpreter, input, dims, rank, true) : kTfLiteError;
}

TfLiteStatus TfLiteSignatureRunnerAllocateTensors(TfLiteSignatureRunner* runner) {
  return given(__func__, runner) ? runner->graph->allocate() : kTfLiteError;
}

TfLiteStatus TfLiteSignatureRunnerInvoke(TfLiteSignatureRunner* runner) {
  return given(__func__, runner) ? runner->interpreter->invoke(*runner->graph) : kTfLiteError;
}

TfLiteStatus TfLiteSignatureRunnerCancel(TfLiteSignatureRunner* runner) {
  return given(__func__, runner) ? runner->interpreter->cancel() : kTfLiteError;
}
