#pragma once

#include "c/model_file.h"
#include "tensorflow/lite/c/builtin_op_data.h"

namespace compat {

// The parameter struct of a builtin operator, for a kernel that replaces it.
union BuiltinData {
  uint64_t zeros[32];  // Larger than any of TensorFlow Lite's, for an operator whose options are all left out.
  TfLiteAddParams add;
  TfLiteConvParams conv;
  TfLiteDepthwiseConvParams depthwise;
  TfLitePoolParams pool;
  TfLiteFullyConnectedParams fully_connected;
  TfLiteConcatenationParams concatenation;
  TfLiteSoftmaxParams softmax;
  TfLiteLeakyReluParams leaky_relu;
  TfLiteReducerParams reducer;
};

// False for an operator that has options and whose struct is not among those.
bool read_builtin_data(const FileOperator& op, BuiltinData& data);

}  // namespace compat
