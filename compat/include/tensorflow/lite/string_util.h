// Reads and writes tensors of strings.
#pragma once

#include <climits>
#include <string>
#include <vector>

#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/c/common.h"

namespace tflite {

using std::string;

struct StringRef {
  const char* str;
  size_t len;
};

inline int GetStringCount(const TfLiteTensor* tensor) {
  return TfLiteOpaqueTensorGetStringCount(reinterpret_cast<const TfLiteOpaqueTensor*>(tensor));
}

// Empty out of range.
inline StringRef GetString(const TfLiteTensor* tensor, int index) {
  const char* text = "";
  int length = 0;
  TfLiteOpaqueTensorGetString(reinterpret_cast<const TfLiteOpaqueTensor*>(tensor), index, &text, &length);
  return {text, static_cast<size_t>(length)};
}

// Collects strings for a tensor.
class DynamicBuffer {
 public:
  TfLiteStatus AddString(const StringRef& text) { return AddString(text.str, text.len); }
  TfLiteStatus AddString(const char* text, size_t length) {
    if (length > INT_MAX) return kTfLiteError;
    strings_.emplace_back(text, length);
    return kTfLiteOk;
  }

  void WriteToTensorAsVector(TfLiteTensor* tensor) const {
    std::vector<const char*> texts;
    std::vector<int> lengths;
    for (const std::string& text : strings_) {
      texts.push_back(text.data());
      lengths.push_back(static_cast<int>(text.size()));
    }
    TfLiteOpaqueTensorWriteStrings(reinterpret_cast<TfLiteOpaqueTensor*>(tensor), texts.data(),
                                   static_cast<int>(texts.size()), lengths.data());
  }

  // The tensor takes `shape` over; with null it keeps its own.
  void WriteToTensor(TfLiteTensor* tensor, TfLiteIntArray* shape) const {
    if (shape == nullptr || shape == tensor->dims) shape = TfLiteIntArrayCopy(tensor->dims);
    WriteToTensorAsVector(tensor);
    TfLiteIntArrayFree(tensor->dims);
    tensor->dims = shape;
  }

 private:
  std::vector<std::string> strings_;
};

}  // namespace tflite
