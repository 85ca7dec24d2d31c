// c_api_opaque.h: the structs of common.h behind getters.
#include <algorithm>
#include <utility>

#include "c/kernel_context.h"
#include "tensorflow/lite/c/c_api_opaque.h"

using compat::given;
using compat::KernelContext;

struct TfLiteOpaqueTensorBuilder {
  TfLiteTensor tensor{.buffer_handle = kTfLiteNullBufferHandle};
};

namespace {

TfLiteTensor* open(const TfLiteOpaqueTensor* tensor) {
  return reinterpret_cast<TfLiteTensor*>(const_cast<TfLiteOpaqueTensor*>(tensor));
}
TfLiteOpaqueTensor* hide(TfLiteTensor* tensor) { return reinterpret_cast<TfLiteOpaqueTensor*>(tensor); }

// The runtime gives a kernel these two, so they are never null.
TfLiteNode& open(const TfLiteOpaqueNode* node) {
  return *reinterpret_cast<TfLiteNode*>(const_cast<TfLiteOpaqueNode*>(node));
}
KernelContext& open(const TfLiteOpaqueContext* context) {
  return KernelContext::of(reinterpret_cast<const TfLiteContext*>(context));
}

int index_at(const TfLiteIntArray* indices, int position) {
  return position >= 0 && position < indices->size ? indices->data[position] : -1;
}

TfLiteStatus list(std::span<const int> values, const int** data, int* count) {
  if (!given("a getter of tensor indices", data, count)) return kTfLiteError;
  *data = values.data();
  *count = static_cast<int>(values.size());
  return kTfLiteOk;
}

template <class T>
TfLiteOpaqueTensorBuilder* set(TfLiteOpaqueTensorBuilder* builder, T TfLiteTensor::*field, T value) {
  if (given("a setter of TfLiteOpaqueTensorBuilder", builder)) builder->tensor.*field = value;
  return builder;
}

// One of the int32 values with which a list of strings starts; -1 beyond the tensor.
int32_t string_word(const TfLiteTensor* tensor, int64_t index) {
  if (tensor == nullptr || tensor->type != kTfLiteString || tensor->data.raw == nullptr) return -1;
  return index >= 0 && static_cast<uint64_t>(index) < tensor->bytes / sizeof(int32_t) ? tensor->data.i32[index] : -1;
}

}  // namespace

// ---- Tensors ----

TfLiteType TfLiteOpaqueTensorType(const TfLiteOpaqueTensor* tensor) { return TfLiteTensorType(open(tensor)); }

int32_t TfLiteOpaqueTensorNumDims(const TfLiteOpaqueTensor* tensor) { return TfLiteTensorNumDims(open(tensor)); }

size_t TfLiteOpaqueTensorByteSize(const TfLiteOpaqueTensor* tensor) { return TfLiteTensorByteSize(open(tensor)); }

const char* TfLiteOpaqueTensorName(const TfLiteOpaqueTensor* tensor) { return TfLiteTensorName(open(tensor)); }

TfLiteAllocationStrategy TfLiteOpaqueTensorGetAllocationStrategy(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetAllocationStrategy(open(tensor));
}

TfLiteRunStability TfLiteOpaqueTensorGetBufferAddressStability(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetBufferAddressStability(open(tensor));
}

TfLiteRunStability TfLiteOpaqueTensorGetDataStability(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetDataStability(open(tensor));
}

TfLiteRunStep TfLiteOpaqueTensorGetDataKnownStep(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetDataKnownStep(open(tensor));
}

TfLiteRunStep TfLiteOpaqueTensorGetShapeKnownStep(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorGetShapeKnownStep(open(tensor));
}

TfLiteQuantizationParams TfLiteOpaqueTensorGetQuantizationParams(const TfLiteOpaqueTensor* tensor) {
  return TfLiteTensorQuantizationParams(open(tensor));
}

int32_t TfLiteOpaqueTensorDim(const TfLiteOpaqueTensor* tensor, int32_t axis) {
  return TfLiteTensorDim(open(tensor), axis);
}

void* TfLiteOpaqueTensorData(const TfLiteOpaqueTensor* tensor) {
  return tensor != nullptr ? open(tensor)->data.data : nullptr;
}

int TfLiteOpaqueTensorIsVariable(const TfLiteOpaqueTensor* tensor) {
  return given(__func__, tensor) && open(tensor)->is_variable;
}

TfLiteAllocationType TfLiteOpaqueTensorGetAllocationType(const TfLiteOpaqueTensor* tensor) {
  return given(__func__, tensor) ? open(tensor)->allocation_type : kTfLiteMemNone;
}

TfLiteQuantization TfLiteOpaqueTensorGetQuantization(const TfLiteOpaqueTensor* tensor) {
  return given(__func__, tensor) ? open(tensor)->quantization : TfLiteQuantization{};
}

TfLiteStatus TfLiteOpaqueTensorGetNumDimsSignature(const TfLiteOpaqueTensor* tensor, int32_t* rank) {
  if (!given(__func__, tensor, rank)) return kTfLiteError;
  const TfLiteIntArray* dims = TfLiteTensorGetDimsSignature(open(tensor));
  *rank = dims != nullptr ? dims->size : -1;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorGetDimSignature(const TfLiteOpaqueTensor* tensor, int32_t axis, int32_t* size) {
  if (!given(__func__, tensor, size)) return kTfLiteError;
  const std::span<const int> dims = compat::span_of(TfLiteTensorGetDimsSignature(open(tensor)));
  if (static_cast<size_t>(axis) >= dims.size())
    return compat::Reporter().fail(compat::text("axis %d is out of range; the tensor has %zu", axis, dims.size()));
  *size = dims[static_cast<size_t>(axis)];
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueTensor* tensor, const void* data, size_t size) {
  return TfLiteTensorCopyFromBuffer(open(tensor), data, size);
}

TfLiteStatus TfLiteOpaqueTensorCopyToBuffer(const TfLiteOpaqueTensor* tensor, void* data, size_t size) {
  return TfLiteTensorCopyToBuffer(open(tensor), data, size);
}

void TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueTensor* tensor) {
  if (!given(__func__, tensor) || open(tensor)->allocation_type == kTfLiteDynamic) return;
  TfLiteTensorDataFree(open(tensor));
  open(tensor)->allocation_type = kTfLiteDynamic;
}

void TfLiteOpaqueTensorSetNonCpuAllocation(TfLiteOpaqueTensor* tensor) {
  if (given(__func__, tensor)) open(tensor)->allocation_type = kTfLiteNonCpu;
}

int TfLiteOpaqueTensorGetStringCount(const TfLiteOpaqueTensor* tensor) {
  return std::max(string_word(open(tensor), 0), 0);
}

TfLiteStatus TfLiteOpaqueTensorGetString(const TfLiteOpaqueTensor* tensor, int index, const char** text, int* length) {
  if (!given(__func__, tensor, text, length)) return kTfLiteError;
  const int count = TfLiteOpaqueTensorGetStringCount(tensor);
  const int32_t start = string_word(open(tensor), int64_t{index} + 1);
  const int32_t end = string_word(open(tensor), int64_t{index} + 2);
  if (index < 0 || index >= count || start < 0 || end < start || static_cast<size_t>(end) > open(tensor)->bytes) {
    return compat::Reporter().fail(compat::text("string %d is out of range; the tensor has %d", index, count));
  }
  *text = open(tensor)->data.raw + start;
  *length = end - start;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueTensor* tensor, const char* const* texts, int count,
                                            const int* lengths) {
  if (!given(__func__, tensor) || (count > 0 && !given(__func__, texts, lengths))) return kTfLiteError;
  std::vector<redpoll_string> strings;
  for (int i = 0; i < count && lengths[i] >= 0; ++i) strings.push_back({texts[i], static_cast<size_t>(lengths[i])});
  if (open(tensor)->type != kTfLiteString || strings.size() != static_cast<size_t>(count) ||
      !compat::write_strings(strings, *open(tensor))) {
    return compat::Reporter().fail("strings need a string tensor, and lengths from 0 that total less than 2 GiB");
  }
  TfLiteIntArrayFree(open(tensor)->dims);
  open(tensor)->dims = compat::make_array({&count, 1});
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorWriteString(TfLiteOpaqueTensor* tensor, const char* text, int length) {
  return TfLiteOpaqueTensorWriteStrings(tensor, &text, 1, &length);
}

// ---- Temporary tensors ----

TfLiteOpaqueTensorBuilder* TfLiteOpaqueTensorBuilderCreate() { return new TfLiteOpaqueTensorBuilder; }

void TfLiteOpaqueTensorBuilderDelete(TfLiteOpaqueTensorBuilder* builder) { delete builder; }

TfLiteOpaqueTensorBuilder* TfLiteOpaqueTensorBuilderSetType(TfLiteOpaqueTensorBuilder* builder, TfLiteType type) {
  return set(builder, &TfLiteTensor::type, type);
}

TfLiteOpaqueTensorBuilder* TfLiteOpaqueTensorBuilderSetData(TfLiteOpaqueTensorBuilder* builder, void* data) {
  return set(builder, &TfLiteTensor::data, {.data = data});
}

TfLiteOpaqueTensorBuilder* TfLiteOpaqueTensorBuilderSetAllocationType(TfLiteOpaqueTensorBuilder* builder,
                                                                      TfLiteAllocationType type) {
  return set(builder, &TfLiteTensor::allocation_type, type);
}

TfLiteOpaqueTensorBuilder* TfLiteOpaqueTensorBuilderSetQuantizationParams(TfLiteOpaqueTensorBuilder* builder,
                                                                          TfLiteQuantizationParams params) {
  return set(builder, &TfLiteTensor::params, params);
}

TfLiteOpaqueTensorBuilder* TfLiteOpaqueTensorBuilderSetQuantization(TfLiteOpaqueTensorBuilder* builder,
                                                                    TfLiteQuantization quantization) {
  return set(builder, &TfLiteTensor::quantization, quantization);
}

TfLiteStatus TfLiteOpaqueContextAddTensor(TfLiteOpaqueContext* context, TfLiteOpaqueTensorBuilder* builder,
                                          int* index) {
  if (!given(__func__, context, builder)) return kTfLiteError;
  const TfLiteTensor& tensor = builder->tensor;
  const bool in_arena = tensor.allocation_type == kTfLiteArenaRw || tensor.allocation_type == kTfLiteArenaRwPersistent;
  if (in_arena ? tensor.data.data != nullptr : tensor.allocation_type != kTfLiteDynamic) {
    return open(context).reporter.fail(
        "a new tensor is kTfLiteDynamic, or else kTfLiteArenaRw or kTfLiteArenaRwPersistent without data");
  }
  TfLiteContext* classic = open(context).get();
  int added = 0;
  if (classic->AddTensors(classic, 1, &added) != kTfLiteOk) return kTfLiteError;
  classic->tensors[added] = tensor;
  if (index != nullptr) *index = added;
  return kTfLiteOk;
}

// ---- Nodes ----

const TfLiteOpaqueTensor* TfLiteOpaqueNodeGetInput(const TfLiteOpaqueContext* context, const TfLiteOpaqueNode* node,
                                                   int position) {
  return hide(open(context).tensor(index_at(open(node).inputs, position)));
}

TfLiteOpaqueTensor* TfLiteOpaqueNodeGetOutput(TfLiteOpaqueContext* context, const TfLiteOpaqueNode* node,
                                              int position) {
  return hide(open(context).tensor(index_at(open(node).outputs, position)));
}

int TfLiteOpaqueNodeNumberOfInputs(const TfLiteOpaqueNode* node) { return open(node).inputs->size; }

int TfLiteOpaqueNodeNumberOfOutputs(const TfLiteOpaqueNode* node) { return open(node).outputs->size; }

int TfLiteOpaqueNodeGetInputTensorIndex(const TfLiteOpaqueNode* node, int position) {
  return index_at(open(node).inputs, position);
}

int TfLiteOpaqueNodeGetOutputTensorIndex(const TfLiteOpaqueNode* node, int position) {
  return index_at(open(node).outputs, position);
}

void* TfLiteOpaqueNodeGetUserData(const TfLiteOpaqueNode* node) { return open(node).user_data; }

void* TfLiteOpaqueNodeGetBuiltinData(const TfLiteOpaqueNode* node) { return open(node).builtin_data; }

TfLiteStatus TfLiteOpaqueNodeGetCustomInitialData(const TfLiteOpaqueNode* node, const void** data, int* size) {
  if (!given(__func__, node, data, size)) return kTfLiteError;
  *data = open(node).custom_initial_data;
  *size = open(node).custom_initial_data_size;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueNodeInputs(const TfLiteOpaqueNode* node, const int** indices, int* count) {
  return list(compat::span_of(open(node).inputs), indices, count);
}

TfLiteStatus TfLiteOpaqueNodeOutputs(const TfLiteOpaqueNode* node, const int** indices, int* count) {
  return list(compat::span_of(open(node).outputs), indices, count);
}

TfLiteStatus TfLiteOpaqueNodeTemporaries(const TfLiteOpaqueNode* node, const int** indices, int* count) {
  return list(compat::span_of(open(node).temporaries), indices, count);
}

TfLiteStatus TfLiteOpaqueNodeSetTemporaries(TfLiteOpaqueNode* node, const int* indices, int count) {
  if (count < 0 || (count > 0 && !given(__func__, indices))) return kTfLiteError;
  TfLiteIntArrayFree(std::exchange(open(node).temporaries, compat::make_array({indices, static_cast<size_t>(count)})));
  return kTfLiteOk;
}

// ---- Contexts ----

TfLiteOpaqueTensor* TfLiteOpaqueContextGetOpaqueTensor(const TfLiteOpaqueContext* context, int index) {
  return hide(open(context).tensor(index));
}

size_t TfLiteOpaqueContextGetNumTensors(const TfLiteOpaqueContext* context) {
  return open(context).get()->tensors_size;
}

size_t TfLiteOpaqueContextGetNumNodes(const TfLiteOpaqueContext* context) {
  return redpoll_model_operator_count(open(context).model, open(context).graph);
}

const char* TfLiteOpaqueContextGetName(const TfLiteOpaqueContext* context) { return open(context).name.c_str(); }

TfLiteStatus TfLiteOpaqueContextGetInputs(const TfLiteOpaqueContext* context, const int** indices, int* count) {
  return list(open(context).ports.inputs, indices, count);
}

TfLiteStatus TfLiteOpaqueContextGetOutputs(const TfLiteOpaqueContext* context, const int** indices, int* count) {
  return list(open(context).ports.outputs, indices, count);
}

TfLiteStatus TfLiteOpaqueContextGetVariables(const TfLiteOpaqueContext* context, const int** indices, int* count) {
  return list(open(context).variables, indices, count);
}

TfLiteStatus TfLiteOpaqueContextResizeTensor(TfLiteOpaqueContext* context, TfLiteOpaqueTensor* tensor,
                                             TfLiteIntArray* dims) {
  return open(context).get()->ResizeTensor(open(context).get(), open(tensor), dims);
}

TfLiteStatus TfLiteOpaqueContextGetSizeOfType(TfLiteOpaqueContext*, TfLiteType type, size_t* bytes) {
  if (!given(__func__, bytes)) return kTfLiteError;
  *bytes = (compat::bits_of(type) + 7) / 8;
  return *bytes != 0 ? kTfLiteOk
                     : compat::Reporter().fail(compat::text("%s has no fixed size", TfLiteTypeGetName(type)));
}

TfLiteStatus TfLiteOpaqueContextGetMetadata(TfLiteOpaqueContext* context, const char* name, const char** data,
                                            size_t* bytes) {
  return open(context).get()->GetModelMetadata(open(context).get(), name, data, bytes);
}

TfLiteStatus TfLiteOpaqueContextGetExternalContext(TfLiteOpaqueContext* context, void** external,
                                                   TfLiteExternalContextType type) {
  if (!given(__func__, context, external)) return kTfLiteError;
  *external = open(context).get()->GetExternalContext(open(context).get(), type);
  return kTfLiteOk;
}

void TfLiteOpaqueContextReportErrorVa(TfLiteOpaqueContext* context, const char* format, va_list args) {
  if (given(__func__, context, format)) open(context).reporter.fail(compat::text_of(format, args));
}

void TfLiteOpaqueContextReportError(TfLiteOpaqueContext* context, const char* format, ...) {
  va_list args;
  va_start(args, format);
  TfLiteOpaqueContextReportErrorVa(context, format, args);
  va_end(args);
}

TfLiteStatus TfLiteOpaqueContextGetExecutionPlan(TfLiteOpaqueContext* context, TfLiteIntArray**) {
  return open(context).refuse(__func__);
}

TfLiteStatus TfLiteOpaqueContextGetNodeAndRegistration(TfLiteOpaqueContext* context, int, TfLiteOpaqueNode**,
                                                       TfLiteOperator**) {
  return open(context).refuse(__func__);
}

TfLiteStatus TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(TfLiteOpaqueContext* context, TfLiteOperator*,
                                                                      const TfLiteIntArray*, TfLiteOpaqueDelegate*) {
  return open(context).refuse(__func__);
}

TfLiteStatus TfLiteOpaqueContextAcquireSubgraphContext(TfLiteOpaqueContext* context, int, TfLiteOpaqueContext**) {
  return open(context).refuse(__func__);
}

TfLiteStatus TfLiteOpaqueContextReleaseSubgraphContext(TfLiteOpaqueContext* context, int) {
  return open(context).refuse(__func__);
}

TfLiteStatus TfLiteOpaqueContextMarkSubgraphAsDelegationSkippable(TfLiteOpaqueContext* context, int) {
  return open(context).refuse(__func__);
}

TfLiteStatus TfLiteOpaqueContextGetNodeInitDataMmapInfo(const TfLiteOpaqueContext* context, const TfLiteOpaqueNode*,
                                                        int*, int64_t*, int64_t*) {
  return open(context).refuse(__func__);
}
