// The kernels that an application registers, and how an operator finds its own.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "c/model_file.h"
#include "tensorflow/lite/c/c_api.h"

struct TfLiteOperator {
  // One of a kernel's functions, which may want the operator's data first.
  template <class Result, class... Arguments>
  struct Callback {
    Result (*plain)(TfLiteOpaqueContext*, Arguments...) = nullptr;
    Result (*with_data)(void*, TfLiteOpaqueContext*, Arguments...) = nullptr;
  };

  TfLiteBuiltinOperator code;
  std::optional<std::string> custom_name;
  int version;
  void* user_data;
  Callback<void*, const char*, size_t> init;
  Callback<void, void*> free;
  Callback<TfLiteStatus, TfLiteOpaqueNode*> prepare;
  Callback<TfLiteStatus, TfLiteOpaqueNode*> invoke;
};

namespace compat {

// A TfLiteRegistration or a TfLiteOperator. What they leave out is empty.
struct Kernel {
  std::function<void*(TfLiteContext*, const char*, size_t)> init;
  std::function<void(TfLiteContext*, void*)> free;
  std::function<TfLiteStatus(TfLiteContext*, TfLiteNode*)> prepare;
  std::function<TfLiteStatus(TfLiteContext*, TfLiteNode*)> invoke;
};

struct Resolver {
  struct Entry {
    int code;
    std::string custom_name;
    int min_version;
    int max_version;
    Kernel kernel;
  };
  std::vector<Entry> entries;                                        // The last that matches counts.
  std::function<std::optional<Kernel>(const FileOperator&)> lookup;  // If set, it is asked instead.

  bool empty() const { return entries.empty() && !lookup; }
  std::optional<Kernel> find(const FileOperator& op) const;
};

}  // namespace compat
