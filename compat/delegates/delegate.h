// A delegate here only carries options and bindings, from the library that made it to an interpreter in another.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tensorflow/lite/delegates/gpu/cl/gpu_api_delegate.h"

namespace compat {

// Options of redpoll.h, by name.
using Settings = std::map<std::string, std::string>;
inline constexpr int32_t kMostThreads = 1024;

struct GlBinding {
  enum class By : uint8_t { kInputPosition, kOutputPosition, kTensorIndex } by;
  int index;
  uint32_t buffer;
  TfLiteType type = kTfLiteFloat32;
  TfLiteGpuDataLayout layout = TFLITE_GPU_DATA_LAYOUT_BHWC;
};

// The file's indices of a graph's inputs and outputs.
struct PortIndices {
  std::vector<int> inputs;
  std::vector<int> outputs;
};

// Why `binding` names none of `ports`; empty if it does.
std::string check_binding(const GlBinding& binding, const PortIndices& ports);

// Interpreters share it with the delegate, which may therefore be deleted first.
struct Request {
  enum class Kind : uint8_t { kGpu, kXnnpack, kNnapi } kind;
  Settings settings;
  std::string problem;  // With its options. TensorFlow Lite tells that only when the delegate is applied.

  // One thread may bind while another runs.
  std::mutex mutex;
  std::vector<GlBinding> bindings;
  std::atomic<uint32_t> bindings_version = 0;
  std::unique_ptr<PortIndices> ports;  // Once it is applied.

  // What TfLiteXNNPackDelegateGetOptions() shows, in the largest layout that any caller knows.
  alignas(void*) int32_t xnnpack_options[16] = {};
};

TfLiteDelegate* make_delegate(Request::Kind kind, Settings settings = {}, std::string problem = {});
TfLiteDelegate* make_delegate(std::shared_ptr<Request> request);
void delete_delegate(TfLiteDelegate* delegate);

// Null for a null delegate and for one of another runtime.
std::shared_ptr<Request> request_of(const TfLiteDelegate* delegate);

// Replaces the like binding of a GPU delegate; buffer 0 only removes it. Returns the cause of a failure, or nothing.
std::string add_binding(const TfLiteDelegate* delegate, const GlBinding& binding);

std::string foreign_delegate_message(const std::string& delegate);

}  // namespace compat
