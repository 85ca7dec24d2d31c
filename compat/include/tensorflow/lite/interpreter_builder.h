// Makes an Interpreter: `InterpreterBuilder(*model, resolver)(&interpreter)`.
#pragma once

#include <memory>
#include <vector>

#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/model_builder.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite {

// Neither the model nor the resolver need outlive it.
class InterpreterBuilder {
 public:
  InterpreterBuilder(const FlatBufferModel& model, const OpResolver& resolver)
      : model_(model.model_),
        reporter_(model.error_reporter()),
        options_(TfLiteInterpreterOptionsCreate(), &TfLiteInterpreterOptionsDelete) {
    TfLiteInterpreterOptions* options = options_.get();
    TfLiteInterpreterOptionsSetErrorReporter(options, &detail::report_to, reporter_);
    TfLiteInterpreterOptionsEnableCancellation(options, true);
    redpoll_tflite_options_set(options, "backend", resolver.backend_);
    for (const OpResolver::Entry& op : resolver.entries_) {
      if (op.code == kTfLiteBuiltinCustom) {
        TfLiteInterpreterOptionsAddCustomOp(options, op.name.c_str(), &op.kernel, op.min_version, op.max_version);
      } else {
        TfLiteInterpreterOptionsAddBuiltinOp(options, op.code, &op.kernel, op.min_version, op.max_version);
      }
    }
  }

  TfLiteStatus SetNumThreads(int count) {
    TfLiteInterpreterOptionsSetNumThreads(options_.get(), count);
    return count >= -1 ? kTfLiteOk : kTfLiteError;
  }

  void AddDelegate(TfLiteDelegate* delegate) { TfLiteInterpreterOptionsAddDelegate(options_.get(), delegate); }

  // A failure leaves `*interpreter` null.
  TfLiteStatus operator()(std::unique_ptr<Interpreter>* interpreter) {
    if (interpreter == nullptr) {
      reporter_->Report("InterpreterBuilder was given a null pointer for its result");
      return kTfLiteError;
    }
    TfLiteInterpreter* handle = TfLiteInterpreterCreate(model_.get(), options_.get());
    interpreter->reset(handle != nullptr ? new Interpreter(handle, reporter_) : nullptr);
    return handle != nullptr ? kTfLiteOk : kTfLiteError;
  }

  TfLiteStatus operator()(std::unique_ptr<Interpreter>* interpreter, int threads) {
    if (SetNumThreads(threads) == kTfLiteOk) return (*this)(interpreter);
    if (interpreter != nullptr) interpreter->reset();
    return kTfLiteError;
  }

 private:
  std::shared_ptr<TfLiteModel> model_;
  ErrorReporter* reporter_;
  std::unique_ptr<TfLiteInterpreterOptions, void (*)(TfLiteInterpreterOptions*)> options_;
};

}  // namespace tflite
