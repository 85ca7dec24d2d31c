// A loaded model. Like all the C++ classes here, it is header-only, over the C interface.
#pragma once

#include <memory>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/error_reporter.h"

namespace tflite {

// The functions that build one return null after a failure. Every model is verified, so the two kinds are the same.
class FlatBufferModel {
 public:
  using Pointer = std::unique_ptr<FlatBufferModel>;

  static Pointer BuildFromFile(const char* path, ErrorReporter* reporter = nullptr) {
    reporter = detail::or_default(reporter);
    return adopt(TfLiteModelCreateFromFileWithErrorReporter(path, &detail::report_to, reporter), reporter);
  }

  // `data` must outlive the interpreters.
  static Pointer BuildFromBuffer(const char* data, size_t size, ErrorReporter* reporter = nullptr) {
    reporter = detail::or_default(reporter);
    return adopt(TfLiteModelCreateWithErrorReporter(data, size, &detail::report_to, reporter), reporter);
  }

  static Pointer VerifyAndBuildFromFile(const char* path, std::nullptr_t = nullptr, ErrorReporter* reporter = nullptr) {
    return BuildFromFile(path, reporter);
  }

  static Pointer VerifyAndBuildFromBuffer(const char* data, size_t size, std::nullptr_t = nullptr,
                                          ErrorReporter* reporter = nullptr) {
    return BuildFromBuffer(data, size, reporter);
  }

  bool initialized() const { return model_ != nullptr; }
  ErrorReporter* error_reporter() const { return reporter_; }

 private:
  friend class InterpreterBuilder;

  FlatBufferModel(TfLiteModel* model, ErrorReporter* reporter)
      : model_(model, &TfLiteModelDelete), reporter_(reporter) {}

  static Pointer adopt(TfLiteModel* model, ErrorReporter* reporter) {
    return Pointer(model != nullptr ? new FlatBufferModel(model, reporter) : nullptr);
  }

  std::shared_ptr<TfLiteModel> model_;
  ErrorReporter* reporter_;
};

}  // namespace tflite
