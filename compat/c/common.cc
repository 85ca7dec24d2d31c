// The utilities of common.h. Applications free these blocks themselves, so they all come from malloc().
#include <algorithm>
#include <cstring>

#include "c/tensor.h"

namespace {

template <class Array>
size_t array_bytes(int size) {
  return sizeof(Array) + sizeof(Array::data[0]) * static_cast<size_t>(std::max(size, 0));
}

template <class Array>
Array* create_array(int size) {
  auto* array = size >= 0 ? static_cast<Array*>(std::malloc(array_bytes<Array>(size))) : nullptr;
  if (array != nullptr) array->size = size;
  return array;
}

template <class T>
T* duplicate(const T* source, size_t bytes = sizeof(T)) {
  void* copy = source != nullptr ? std::malloc(std::max<size_t>(bytes, 1)) : nullptr;
  return static_cast<T*>(copy != nullptr ? std::memcpy(copy, source, bytes) : nullptr);
}

TfLiteQuantization clone(const TfLiteQuantization& source) {
  if (source.params == nullptr) return {};
  if (source.type == kTfLiteBlockwiseQuantization) {
    return {source.type, duplicate(static_cast<const TfLiteBlockwiseQuantization*>(source.params))};
  }
  if (source.type != kTfLiteAffineQuantization) return {};
  auto* affine = duplicate(static_cast<const TfLiteAffineQuantization*>(source.params));
  affine->scale = TfLiteFloatArrayCopy(affine->scale);
  affine->zero_point = TfLiteIntArrayCopy(affine->zero_point);
  return {source.type, affine};
}

TfLiteSparsity* clone(const TfLiteSparsity* source) {
  if (source == nullptr) return nullptr;
  TfLiteSparsity* copy = duplicate(source);
  copy->traversal_order = TfLiteIntArrayCopy(source->traversal_order);
  copy->block_map = TfLiteIntArrayCopy(source->block_map);
  const size_t count = source->dim_metadata != nullptr ? static_cast<size_t>(source->dim_metadata_size) : 0;
  copy->dim_metadata = duplicate(source->dim_metadata, count * sizeof(TfLiteDimensionMetadata));
  for (TfLiteDimensionMetadata& axis : std::span(copy->dim_metadata, count)) {
    if (axis.format != kTfLiteDimSparseCSR) continue;
    axis.array_segments = TfLiteIntArrayCopy(axis.array_segments);
    axis.array_indices = TfLiteIntArrayCopy(axis.array_indices);
  }
  return copy;
}

// What each type of allocation promises.
struct Promises {
  TfLiteAllocationStrategy strategy;
  TfLiteRunStability address;
  TfLiteRunStability data;
  TfLiteRunStep data_known;
  TfLiteRunStep shape_known;
};

Promises promises_of(const TfLiteTensor* tensor) {
  constexpr auto kAlways = kTfLiteRunStabilityAcrossRuns;
  constexpr auto kOneRun = kTfLiteRunStabilitySingleRun;
  constexpr auto kUnstable = kTfLiteRunStabilityUnstable;
  constexpr auto kInit = kTfLiteRunStepInit;
  constexpr auto kPrepare = kTfLiteRunStepPrepare;
  constexpr auto kEval = kTfLiteRunStepEval;
  if (tensor == nullptr) return {};
  switch (tensor->allocation_type) {
    case kTfLiteMemNone: return {kTfLiteAllocationStrategyNone, kAlways, kAlways, kInit, kInit};
    case kTfLiteMmapRo: return {kTfLiteAllocationStrategyMMap, kAlways, kAlways, kInit, kInit};
    case kTfLiteArenaRw: return {kTfLiteAllocationStrategyArena, kUnstable, kOneRun, kEval, kPrepare};
    case kTfLiteArenaRwPersistent: return {kTfLiteAllocationStrategyArena, kUnstable, kAlways, kEval, kPrepare};
    case kTfLiteDynamic: return {kTfLiteAllocationStrategyMalloc, kOneRun, kOneRun, kEval, kEval};
    case kTfLitePersistentRo: return {kTfLiteAllocationStrategyUnknown, kOneRun, kOneRun, kPrepare, kPrepare};
    case kTfLiteVariantObject: return {kTfLiteAllocationStrategyNew, kAlways, kOneRun, kEval, kEval};
    default: return {};
  }
}

}  // namespace

size_t TfLiteIntArrayGetSizeInBytes(int size) { return array_bytes<TfLiteIntArray>(size); }

TfLiteIntArray* TfLiteIntArrayCreate(int size) { return create_array<TfLiteIntArray>(size); }

TfLiteIntArray* TfLiteIntArrayCopy(const TfLiteIntArray* source) {
  return source != nullptr ? duplicate(source, array_bytes<TfLiteIntArray>(source->size)) : nullptr;
}

int TfLiteIntArrayEqual(const TfLiteIntArray* a, const TfLiteIntArray* b) {
  return a == b || (a != nullptr && b != nullptr && TfLiteIntArrayEqualsArray(a, b->size, b->data));
}

int TfLiteIntArrayEqualsArray(const TfLiteIntArray* a, int b_size, const int* b) {
  return a == nullptr ? b_size == 0 : a->size == b_size && std::equal(b, b + b_size, a->data);
}

void TfLiteIntArrayFree(TfLiteIntArray* array) { std::free(array); }

int TfLiteFloatArrayGetSizeInBytes(int size) { return static_cast<int>(array_bytes<TfLiteFloatArray>(size)); }

TfLiteFloatArray* TfLiteFloatArrayCreate(int size) { return create_array<TfLiteFloatArray>(size); }

TfLiteFloatArray* TfLiteFloatArrayCopy(const TfLiteFloatArray* source) {
  return source != nullptr ? duplicate(source, array_bytes<TfLiteFloatArray>(source->size)) : nullptr;
}

void TfLiteFloatArrayFree(TfLiteFloatArray* array) { std::free(array); }

const char* TfLiteTypeGetName(TfLiteType type) {
  constexpr const char* kNames[] = {"NOTYPE",     "FLOAT32",  "INT32",     "UINT8",   "INT64",         "STRING",
                                    "BOOL",       "INT16",    "COMPLEX64", "INT8",    "FLOAT16",       "FLOAT64",
                                    "COMPLEX128", "UINT64",   "RESOURCE",  "VARIANT", "UINT32",        "UINT16",
                                    "INT4",       "BFLOAT16", "INT2",      "UINT4",   "FLOAT8_E4M3FN", "FLOAT8_E5M2"};
  return static_cast<size_t>(type) < std::size(kNames) ? kNames[type] : "Unknown type";
}

void TfLiteTensorDataFree(TfLiteTensor* tensor) {
  if (tensor == nullptr) return;
  if (compat::owns_data(*tensor)) std::free(tensor->data.data);
  tensor->data.data = nullptr;
}

void TfLiteQuantizationFree(TfLiteQuantization* quantization) {
  if (quantization == nullptr) return;
  if (quantization->type == kTfLiteAffineQuantization && quantization->params != nullptr) {
    std::free(static_cast<TfLiteAffineQuantization*>(quantization->params)->scale);
    std::free(static_cast<TfLiteAffineQuantization*>(quantization->params)->zero_point);
  }
  if (quantization->type != kTfLiteNoQuantization) std::free(quantization->params);
  *quantization = {};
}

void TfLiteSparsityFree(TfLiteSparsity* sparsity) {
  if (sparsity == nullptr) return;
  for (int i = 0; sparsity->dim_metadata != nullptr && i < sparsity->dim_metadata_size; ++i) {
    if (sparsity->dim_metadata[i].format != kTfLiteDimSparseCSR) continue;
    std::free(sparsity->dim_metadata[i].array_segments);
    std::free(sparsity->dim_metadata[i].array_indices);
  }
  std::free(sparsity->dim_metadata);
  std::free(sparsity->traversal_order);
  std::free(sparsity->block_map);
  std::free(sparsity);
}

void TfLiteTensorFree(TfLiteTensor* tensor) {
  if (tensor == nullptr) return;
  TfLiteTensorDataFree(tensor);
  TfLiteQuantizationFree(&tensor->quantization);
  TfLiteSparsityFree(tensor->sparsity);
  std::free(tensor->dims);
  std::free(const_cast<TfLiteIntArray*>(tensor->dims_signature));
  tensor->sparsity = nullptr;
  tensor->dims_signature = tensor->dims = nullptr;
}

void TfLiteTensorReset(TfLiteType type, const char* name, TfLiteIntArray* dims, TfLiteQuantizationParams quantization,
                       char* buffer, size_t size, TfLiteAllocationType allocation_type, const void* allocation,
                       bool is_variable, TfLiteTensor* tensor) {
  if (tensor == nullptr) return;
  TfLiteTensorFree(tensor);
  *tensor = {.type = type,
             .data = {.raw = buffer},
             .dims = dims,
             .params = quantization,
             .allocation_type = allocation_type,
             .bytes = size,
             .allocation = allocation,
             .name = name,
             .delegate = tensor->delegate,
             .buffer_handle = tensor->buffer_handle,
             .is_variable = is_variable};
}

TfLiteStatus TfLiteTensorCopy(const TfLiteTensor* source, TfLiteTensor* target) {
  if (source == nullptr || target == nullptr || source == target) return kTfLiteOk;
  if (source->bytes != target->bytes) return kTfLiteError;
  if (source->bytes != 0 && (source->data.data == nullptr || target->data.data == nullptr)) return kTfLiteError;
  std::copy_n(source->data.raw, source->bytes, target->data.raw);
  TfLiteIntArrayFree(target->dims);
  target->dims = TfLiteIntArrayCopy(source->dims);
  target->type = source->type;
  return kTfLiteOk;
}

TfLiteTensor TfLiteTensorClone(TfLiteTensor source) {
  TfLiteTensor copy = source;
  if (compat::owns_data(source)) copy.data.raw = duplicate(source.data.raw, source.bytes);
  copy.dims = TfLiteIntArrayCopy(source.dims);
  copy.dims_signature = TfLiteIntArrayCopy(source.dims_signature);
  copy.quantization = clone(source.quantization);
  copy.sparsity = clone(source.sparsity);
  return copy;
}

TfLiteStatus TfLiteTensorResizeMaybeCopy(size_t bytes, TfLiteTensor* tensor, bool) {
  if (tensor == nullptr) return kTfLiteError;
  if (!compat::owns_data(*tensor)) return kTfLiteOk;
  if (tensor->data.data == nullptr || bytes > tensor->bytes) {
    void* grown = std::realloc(tensor->data.data, std::max<size_t>(bytes, 1));
    if (grown == nullptr) return kTfLiteError;
    tensor->data.data = grown;
  }
  tensor->bytes = bytes;
  return kTfLiteOk;
}

TfLiteStatus TfLiteTensorRealloc(size_t bytes, TfLiteTensor* tensor) {
  return TfLiteTensorResizeMaybeCopy(bytes, tensor, true);
}

const TfLiteIntArray* TfLiteTensorGetDimsSignature(const TfLiteTensor* tensor) {
  if (tensor == nullptr) return nullptr;
  return compat::span_of(tensor->dims_signature).empty() ? tensor->dims : tensor->dims_signature;
}

TfLiteAllocationStrategy TfLiteTensorGetAllocationStrategy(const TfLiteTensor* tensor) {
  return promises_of(tensor).strategy;
}

TfLiteRunStability TfLiteTensorGetBufferAddressStability(const TfLiteTensor* tensor) {
  return promises_of(tensor).address;
}

TfLiteRunStability TfLiteTensorGetDataStability(const TfLiteTensor* tensor) { return promises_of(tensor).data; }

TfLiteRunStep TfLiteTensorGetDataKnownStep(const TfLiteTensor* tensor) { return promises_of(tensor).data_known; }

TfLiteRunStep TfLiteTensorGetShapeKnownStep(const TfLiteTensor* tensor) { return promises_of(tensor).shape_known; }

void* TfLiteKernelInitFailed() { return reinterpret_cast<void*>(intptr_t{-1}); }
