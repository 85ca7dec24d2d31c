#include "c/builtin_data.h"

#include "tensorflow/lite/builtin_ops.h"

namespace compat {

bool read_builtin_data(const FileOperator& op, BuiltinData& data) {
  const Table& options = op.options;
  const auto number = [&](int field, int fallback = 0) { return options.get<int32_t>(field, fallback); };
  const auto flag = [&](int field, bool fallback = false) { return options.get<uint8_t>(field, fallback) != 0; };
  const auto activation = [&](int field) {
    return static_cast<TfLiteFusedActivation>(options.get<uint8_t>(field) & 7);
  };
  const TfLitePadding padding = flag(0) ? kTfLitePaddingValid : kTfLitePaddingSame;
  // The file numbers int32 and int64 as TfLiteType does.
  const auto bias_type = [&](int field) {
    const auto type = options.get<uint8_t>(field);
    return type == kTfLiteInt32 ? kTfLiteInt32 : type == kTfLiteInt64 ? kTfLiteInt64 : kTfLiteFloat32;
  };
  data = {};
  switch (op.code) {
    case kTfLiteBuiltinAdd:
    case kTfLiteBuiltinSub:
    case kTfLiteBuiltinMul:
    case kTfLiteBuiltinDiv: data.add = {activation(0), flag(1, true)}; break;
    case kTfLiteBuiltinConv2d:
      data.conv = {padding, number(1), number(2), activation(3), number(4, 1), number(5, 1), bias_type(6)};
      break;
    case kTfLiteBuiltinDepthwiseConv2d:
      data.depthwise = {padding, number(1), number(2), number(3), activation(4), number(5, 1), number(6, 1)};
      break;
    case kTfLiteBuiltinAveragePool2d:
    case kTfLiteBuiltinMaxPool2d:
    case kTfLiteBuiltinL2Pool2d:
      data.pool = {padding, number(1), number(2), number(3), number(4), activation(5)};
      break;
    case kTfLiteBuiltinFullyConnected:
      data.fully_connected = {activation(0), static_cast<TfLiteFullyConnectedWeightsFormat>(flag(1)), flag(2), flag(3),
                              bias_type(4)};
      break;
    case kTfLiteBuiltinConcatenation: data.concatenation = {number(0), activation(1)}; break;
    case kTfLiteBuiltinSoftmax: data.softmax = {options.get<float>(0)}; break;
    case kTfLiteBuiltinLeakyRelu: data.leaky_relu = {options.get<float>(0)}; break;
    case kTfLiteBuiltinMean:
    case kTfLiteBuiltinSum:
    case kTfLiteBuiltinReduceProd:
    case kTfLiteBuiltinReduceMax:
    case kTfLiteBuiltinReduceMin:
    case kTfLiteBuiltinReduceAny:
    case kTfLiteBuiltinReduceAll: data.reducer = {flag(0)}; break;
    default: return !options.has_fields();
  }
  return true;
}

}  // namespace compat
