// The resolvers that programs start from.
#pragma once

#include "tensorflow/lite/interpreter_builder.h"
#include "tensorflow/lite/mutable_op_resolver.h"

namespace tflite {
namespace ops {
namespace builtin {

class BuiltinOpResolver : public MutableOpResolver {};
class BuiltinOpResolverWithXNNPACK : public BuiltinOpResolver {};
class BuiltinOpResolverWithoutDefaultDelegates : public BuiltinOpResolver {};

// Selects the plain kernels, to compare against.
class BuiltinRefOpResolver : public MutableOpResolver {
 public:
  BuiltinRefOpResolver() { backend_ = "reference"; }
};

}  // namespace builtin
}  // namespace ops
}  // namespace tflite
