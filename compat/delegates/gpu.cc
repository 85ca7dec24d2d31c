// The three generations of the GPU delegate, which are one type here.
#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "delegates/delegate.h"
#include "delegates/reporter.h"
#include "redpoll/tflite.h"
#include "tensorflow/lite/delegates/gpu/gl_delegate.h"

namespace compat {
namespace {

constexpr int kAuto = TFLITE_GPU_INFERENCE_PRIORITY_AUTO;
constexpr int kPrecision = TFLITE_GPU_INFERENCE_PRIORITY_MAX_PRECISION;
constexpr int kLatency = TFLITE_GPU_INFERENCE_PRIORITY_MIN_LATENCY;
constexpr int kMemory = TFLITE_GPU_INFERENCE_PRIORITY_MIN_MEMORY_USAGE;
using Priorities = std::array<int, 3>;

const char* find_fault(const Priorities& order, int preference) {
  if (preference < 0 || preference > TFLITE_GPU_INFERENCE_PREFERENCE_BALANCED) return "the preference is unknown";
  if (std::ranges::any_of(order, [](int p) { return p < kAuto || p > kMemory; })) return "a priority is unknown";
  if (order[0] == kAuto) return "the first priority can't be AUTO";
  if (order[1] == kAuto) return order[2] == kAuto ? nullptr : "a priority can't follow AUTO";
  return order[0] == order[1] || order[0] == order[2] || order[1] == order[2] ? "a priority is repeated" : nullptr;
}

// AUTO is filled in as TensorFlow Lite does it.
std::string spell(Priorities order) {
  constexpr const char* kNames[] = {"", "max_precision", "min_latency", "min_memory_usage"};
  if (order[1] == kAuto) order[1] = order[0] % 3 + 1;
  order[2] = kPrecision + kLatency + kMemory - order[0] - order[1];
  return text("%s,%s,%s", kNames[order[0]], kNames[order[1]], kNames[order[2]]);
}

Priorities priorities_of(const TfLiteGpuDelegateOptionsV2& options) {
  if (options.is_precision_loss_allowed != -1) return {options.is_precision_loss_allowed == 0 ? kPrecision : kLatency};
  return {options.inference_priority1, options.inference_priority2, options.inference_priority3};
}

// By reference, since older callers' structs end before the two pointers.
TfLiteDelegate* create(const TfLiteGpuDelegateOptionsV2& options) {
  const Priorities order = priorities_of(options);
  if (const char* fault = find_fault(order, options.inference_preference)) {
    return make_delegate(Request::Kind::kGpu, {},
                         text("InferenceOptions are invalid: %s (preference %d, priorities %d, %d, %d)", fault,
                              options.inference_preference, order[0], order[1], order[2]));
  }
  const auto flag = [&](int bit) { return (options.experimental_flags & bit) != 0; };
  const bool sustained = options.inference_preference == TFLITE_GPU_INFERENCE_PREFERENCE_SUSTAINED_SPEED;
  const bool cached = flag(TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION) && options.serialization_dir != nullptr;
  const char* backend = flag(TFLITE_GPU_EXPERIMENTAL_FLAGS_CL_ONLY)   ? "opencl"
                        : flag(TFLITE_GPU_EXPERIMENTAL_FLAGS_GL_ONLY) ? "gles"
                                                                      : "gpu";
  return make_delegate(Request::Kind::kGpu, {{"backend", backend},
                                             {"priorities", spell(order)},
                                             {"usage", sustained ? "sustained_speed" : "fast_single_answer"},
                                             {"cache_dir", cached ? options.serialization_dir : ""}});
}

TfLiteStatus bind(const char* function, TfLiteDelegate* delegate, const GlBinding& binding) {
  if (!given(function, delegate)) return kTfLiteError;
  const std::string fault = add_binding(delegate, binding);
  return fault.empty() ? kTfLiteOk : Reporter().fail(function + (": " + fault));
}

template <class T>
bool parse_number(std::string_view value, T& number) {
  const auto [end, failure] = std::from_chars(value.begin(), value.end(), number);
  return failure == std::errc() && end == value.end();
}

bool set_field(TfLiteGpuDelegateOptionsV2& options, std::string_view key, const char* value) {
  if (key == "is_precision_loss_allowed") return parse_number(value, options.is_precision_loss_allowed);
  if (key == "inference_preference") return parse_number(value, options.inference_preference);
  if (key == "inference_priority1") return parse_number(value, options.inference_priority1);
  if (key == "inference_priority2") return parse_number(value, options.inference_priority2);
  if (key == "inference_priority3") return parse_number(value, options.inference_priority3);
  if (key == "experimental_flags") return parse_number(value, options.experimental_flags);
  if (key == "max_delegated_partitions") return parse_number(value, options.max_delegated_partitions);
  if (key == "serialization_dir") options.serialization_dir = value;
  return key == "serialization_dir" || key == "model_token";
}

}  // namespace
}  // namespace compat

using By = compat::GlBinding::By;

TfLiteGpuDelegateOptionsV2 TfLiteGpuDelegateOptionsV2Default() {
  return {.is_precision_loss_allowed = -1,
          .inference_priority1 = compat::kPrecision,
          .experimental_flags = TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_QUANT,
          .max_delegated_partitions = 1};
}

TfLiteDelegate* TfLiteGpuDelegateV2Create(const TfLiteGpuDelegateOptionsV2* options) {
  return options != nullptr ? compat::create(*options) : compat::create(TfLiteGpuDelegateOptionsV2Default());
}

TfLiteDelegate* TfLiteGpuDelegateV2CreateAsync(const TfLiteGpuDelegateOptionsV2* options) {
  return TfLiteGpuDelegateV2Create(options);
}

TfLiteGlCompileOptions TfLiteGlCompileOptionsDefault() { return {}; }

TfLiteGpuDelegateOptions TfLiteGpuDelegateOptionsDefault() { return {}; }

TfLiteDelegate* TfLiteGpuDelegateCreate(const TfLiteGpuDelegateOptions* options) {
  const TfLiteGlCompileOptions compile = options != nullptr ? options->compile_options : TfLiteGlCompileOptions{};
  return compat::create({.is_precision_loss_allowed = compile.precision_loss_allowed != 0,
                         .inference_preference = compile.inline_parameters != 0});
}

TfLiteDelegate* TfLiteGpuDelegateCreate_New(const TfLiteGpuDelegateOptions_New* options) {
  const auto [lossy, priority] = options != nullptr ? options->compile_options : TfLiteGpuCompileOptions_New{};
  const int first = lossy == 0 ? compat::kPrecision : priority == compat::kAuto ? compat::kLatency : priority;
  return compat::create({.is_precision_loss_allowed = -1, .inference_priority1 = first});
}

void TfLiteGpuDelegateV2Delete(TfLiteDelegate* delegate) { compat::delete_delegate(delegate); }

void TfLiteGpuDelegateDelete(TfLiteDelegate* delegate) { compat::delete_delegate(delegate); }

void TfLiteGpuDelegateDelete_New(TfLiteDelegate* delegate) { compat::delete_delegate(delegate); }

TfLiteStatus TfLiteGpuDelegateV2BindInputBuffer(TfLiteDelegate* delegate, int position, unsigned int buffer) {
  return compat::bind(__func__, delegate, {By::kInputPosition, position, buffer});
}

TfLiteStatus TfLiteGpuDelegateV2BindOutputBuffer(TfLiteDelegate* delegate, int position, unsigned int buffer) {
  return compat::bind(__func__, delegate, {By::kOutputPosition, position, buffer});
}

TfLiteStatus TfLiteGpuDelegateBindBufferToTensor(TfLiteDelegate* delegate, unsigned int buffer, int tensor_index) {
  return compat::bind(__func__, delegate, {By::kTensorIndex, tensor_index, buffer});
}

TfLiteStatus TfLiteGpuDelegateBindGlBufferToTensor(TfLiteDelegate* delegate, unsigned int buffer, int tensor_index,
                                                   TfLiteType type, TfLiteGpuDataLayout layout) {
  return compat::bind(__func__, delegate, {By::kTensorIndex, tensor_index, buffer, type, layout});
}

const uint8_t* TfLiteGpuDelegateGetModelMetadata(const void*) { return nullptr; }

bool TfLiteGpuDelegateGetSerializedBinaryCache(TfLiteDelegate*, size_t* size, const uint8_t** data) {
  if (size != nullptr) *size = 0;
  if (data != nullptr) *data = nullptr;
  return false;
}

TfLiteDelegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values, size_t count,
                                              void (*report_error)(const char*)) {
  const auto fail = [&](const std::string& message) {
    report_error != nullptr ? report_error(message.c_str()) : static_cast<void>(compat::Reporter().fail(message));
    return nullptr;
  };
  TfLiteGpuDelegateOptionsV2 options = TfLiteGpuDelegateOptionsV2Default();
  for (size_t i = 0; i < count; ++i) {
    if (keys == nullptr || values == nullptr || keys[i] == nullptr || values[i] == nullptr) {
      return fail(compat::text("option %zu of the GPU delegate is a null pointer", i));
    }
    if (compat::set_field(options, keys[i], values[i])) continue;
    return fail(
        compat::text("the GPU delegate can't take %s=%s; name a field of TfLiteGpuDelegateOptionsV2, and give "
                     "numbers in decimal",
                     keys[i], values[i]));
  }
  if (options.serialization_dir != nullptr)
    options.experimental_flags |= TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION;
  TfLiteDelegate* delegate = compat::create(options);
  const std::string problem = compat::request_of(delegate)->problem;
  if (problem.empty()) return delegate;
  compat::delete_delegate(delegate);
  return fail(problem);
}

void tflite_plugin_destroy_delegate(TfLiteDelegate* delegate) { compat::delete_delegate(delegate); }

const char* redpoll_tflite_delegate_option(const TfLiteDelegate* delegate, const char* name) {
  const std::shared_ptr<compat::Request> request = compat::request_of(delegate);
  if (!request || name == nullptr) return nullptr;
  const auto found = request->settings.find(name);
  return found != request->settings.end() ? found->second.c_str() : nullptr;
}
