// The helpers that custom operators are usually written with.
#pragma once

#include <cstdint>

#include "tensorflow/lite/c/common.h"

namespace tflite {
namespace detail {

inline TfLiteTensor* operand(const TfLiteContext* context, const TfLiteIntArray* indices, int position) {
  return position >= 0 && position < indices->size ? context->GetTensor(context, indices->data[position]) : nullptr;
}

template <class Tensor>
TfLiteStatus operand(const TfLiteContext* context, const TfLiteIntArray* indices, int position, Tensor** tensor) {
  *tensor = operand(context, indices, position);
  TF_LITE_ENSURE_MSG(const_cast<TfLiteContext*>(context), *tensor != nullptr,
                     "the node lacks an operand that it needs");
  return kTfLiteOk;
}

}  // namespace detail

inline int NumInputs(const TfLiteNode* node) { return node->inputs->size; }
inline int NumOutputs(const TfLiteNode* node) { return node->outputs->size; }

// Null for an operand that is omitted or out of range. The forms that end in Safe fail instead.
inline const TfLiteTensor* GetInput(const TfLiteContext* context, const TfLiteNode* node, int position) {
  return detail::operand(context, node->inputs, position);
}
inline const TfLiteTensor* GetOptionalInputTensor(const TfLiteContext* context, const TfLiteNode* node, int position) {
  return GetInput(context, node, position);
}
inline TfLiteTensor* GetOutput(TfLiteContext* context, const TfLiteNode* node, int position) {
  return detail::operand(context, node->outputs, position);
}
inline TfLiteTensor* GetTemporary(TfLiteContext* context, const TfLiteNode* node, int position) {
  return detail::operand(context, node->temporaries, position);
}
inline TfLiteStatus GetInputSafe(const TfLiteContext* context, const TfLiteNode* node, int position,
                                 const TfLiteTensor** tensor) {
  return detail::operand(context, node->inputs, position, tensor);
}
inline TfLiteStatus GetOutputSafe(const TfLiteContext* context, const TfLiteNode* node, int position,
                                  TfLiteTensor** tensor) {
  return detail::operand(context, node->outputs, position, tensor);
}
inline TfLiteStatus GetTemporarySafe(const TfLiteContext* context, const TfLiteNode* node, int position,
                                     TfLiteTensor** tensor) {
  return detail::operand(context, node->temporaries, position, tensor);
}

inline int NumDimensions(const TfLiteTensor* tensor) { return tensor->dims->size; }
inline int SizeOfDimension(const TfLiteTensor* tensor, int axis) { return tensor->dims->data[axis]; }
inline bool HaveSameShapes(const TfLiteTensor* a, const TfLiteTensor* b) {
  return TfLiteIntArrayEqual(a->dims, b->dims) != 0;
}

inline int64_t NumElements(const TfLiteIntArray* dims) {
  int64_t count = 1;
  for (int axis = 0; axis < dims->size; ++axis) count *= dims->data[axis];
  return count;
}
inline int64_t NumElements(const TfLiteTensor* tensor) { return NumElements(tensor->dims); }

inline bool IsConstantTensor(const TfLiteTensor* tensor) { return tensor->allocation_type == kTfLiteMmapRo; }
inline bool IsDynamicTensor(const TfLiteTensor* tensor) { return tensor->allocation_type == kTfLiteDynamic; }

inline void SetTensorToDynamic(TfLiteTensor* tensor) {
  if (IsDynamicTensor(tensor)) return;
  TfLiteTensorDataFree(tensor);
  tensor->allocation_type = kTfLiteDynamic;
}

template <class T>
T* GetTensorData(TfLiteTensor* tensor) {
  return tensor != nullptr ? static_cast<T*>(tensor->data.data) : nullptr;
}
template <class T>
const T* GetTensorData(const TfLiteTensor* tensor) {
  return tensor != nullptr ? static_cast<const T*>(tensor->data.data) : nullptr;
}

}  // namespace tflite
