// An application's own kernels. Redpoll's are always there, whichever resolver is used.
#pragma once

#include <string>
#include <vector>

#include "tensorflow/lite/c/c_api_experimental.h"

namespace tflite {

class OpResolver {
 public:
  virtual ~OpResolver() = default;

  // Of the kernels that were added.
  const TfLiteRegistration* FindOp(const char* name, int version) const {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
      if (entry->name == name && version >= entry->min_version && version <= entry->max_version) return &entry->kernel;
    }
    return nullptr;
  }

 protected:
  friend class InterpreterBuilder;
  friend class MutableOpResolver;

  struct Entry {
    TfLiteBuiltinOperator code;
    std::string name;
    TfLiteRegistration kernel;
    int min_version;
    int max_version;
  };
  std::vector<Entry> entries_;
  const char* backend_ = "cpu";
};

// Registrations are copied, and a null one is ignored.
class MutableOpResolver : public OpResolver {
 public:
  void AddCustom(const char* name, const TfLiteRegistration* kernel, int version = 1) {
    AddCustom(name, kernel, version, version);
  }
  void AddCustom(const char* name, const TfLiteRegistration* kernel, int min_version, int max_version) {
    if (kernel != nullptr) entries_.push_back({kTfLiteBuiltinCustom, name, *kernel, min_version, max_version});
  }

  // `code` is a TfLiteBuiltinOperator.
  void AddBuiltin(int code, const TfLiteRegistration* kernel, int version = 1) {
    AddBuiltin(code, kernel, version, version);
  }
  void AddBuiltin(int code, const TfLiteRegistration* kernel, int min_version, int max_version) {
    if (kernel == nullptr) return;
    entries_.push_back({static_cast<TfLiteBuiltinOperator>(code), "", *kernel, min_version, max_version});
  }

  void AddAll(const MutableOpResolver& other) {
    if (&other != this) entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
  }
};

}  // namespace tflite
