#include <algorithm>

#include "delegates/delegate.h"
#include "delegates/reporter.h"
#define REDPOLL_TFLITE_DEFINES_XNNPACK_DEFAULTS
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

struct TfLiteXNNPackDelegateWeightsCache {};

// The caller sizes the storage for this result, so it is the smallest layout that is returned through memory.
struct SmallestXnnpackOptions {
  int32_t num_threads;
  uint32_t flags;
  TfLiteXNNPackDelegateWeightsCache* weights_cache;
  uintptr_t handle_variable_ops;
};

extern "C" TFL_CAPI_EXPORT SmallestXnnpackOptions TfLiteXNNPackDelegateOptionsDefault() { return {}; }

TfLiteDelegate* TfLiteXNNPackDelegateCreate(const TfLiteXNNPackDelegateOptions* options) {
  TfLiteDelegate* delegate = compat::make_delegate(compat::Request::Kind::kXnnpack);
  if (options == nullptr) return delegate;
  compat::Request& request = *compat::request_of(delegate);
  request.xnnpack_options[0] = options->num_threads;
  request.xnnpack_options[1] = static_cast<int32_t>(options->flags);
  if (options->num_threads > 0)
    request.settings["threads"] = std::to_string(std::min(options->num_threads, compat::kMostThreads));
  return delegate;
}

TfLiteDelegate* TfLiteXNNPackDelegateCreateWithThreadpool(const TfLiteXNNPackDelegateOptions* options, TfLiteContext*) {
  return TfLiteXNNPackDelegateCreate(options);
}

void TfLiteXNNPackDelegateDelete(TfLiteDelegate* delegate) { compat::delete_delegate(delegate); }

const TfLiteXNNPackDelegateOptions* TfLiteXNNPackDelegateGetOptions(TfLiteDelegate* delegate) {
  const auto request = compat::request_of(delegate);
  return request ? reinterpret_cast<const TfLiteXNNPackDelegateOptions*>(request->xnnpack_options) : nullptr;
}

int TfLiteXNNPackDelegateGetFlags(TfLiteDelegate* delegate) {
  const auto request = compat::request_of(delegate);
  return request ? request->xnnpack_options[1] : 0;
}

void* TfLiteXNNPackDelegateGetThreadPool(TfLiteDelegate*) { return nullptr; }

TfLiteXNNPackDelegateWeightsCache* TfLiteXNNPackDelegateWeightsCacheCreate() {
  return new TfLiteXNNPackDelegateWeightsCache;
}

TfLiteXNNPackDelegateWeightsCache* TfLiteXNNPackDelegateWeightsCacheCreateWithSize(size_t) {
  return TfLiteXNNPackDelegateWeightsCacheCreate();
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeSoft(TfLiteXNNPackDelegateWeightsCache* cache) {
  return compat::given(__func__, cache);
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeHard(TfLiteXNNPackDelegateWeightsCache* cache) {
  return compat::given(__func__, cache);
}

void TfLiteXNNPackDelegateWeightsCacheDelete(TfLiteXNNPackDelegateWeightsCache* cache) { delete cache; }

bool TfLiteXNNPackDelegateCanUseInMemoryWeightCacheProvider() { return true; }

const char* TfLiteXNNPackDelegateInMemoryFilePath() { return ":memory"; }
