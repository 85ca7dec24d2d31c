// The native methods of Native.java, which describes them, and of the Java classes that need the engine.
#include "c/interpreter.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <utility>

#include "jni/support.h"
#include "redpoll/tflite.h"
#include "tensorflow/lite/c/c_api_experimental.h"

using namespace compat::jni;

namespace {

thread_local std::string errors;

void keep_error(void*, const char* format, va_list args) {
  errors.append(errors.empty() ? "" : "\n").append(compat::text_of(format, args));
}

bool succeeded(redpoll_status status) {
  if (status != REDPOLL_OK) errors = redpoll_last_error();
  return status == REDPOLL_OK;
}

// Drivers built on LLVM take over signals when they are loaded, but the virtual machine needs those to run at all.
class KeepSignalHandlers {
 public:
  KeepSignalHandlers() {
    for (int number = 1; number < kCount; ++number) sigaction(number, nullptr, &handlers_[number]);
  }
  ~KeepSignalHandlers() {
    for (int number = 1; number < kCount; ++number) {
      struct sigaction now {};
      sigaction(number, nullptr, &now);
      if (now.sa_handler != handlers_[number].sa_handler) sigaction(number, &handlers_[number], nullptr);
    }
  }

 private:
  static constexpr int kCount = 32;
  struct sigaction handlers_[kCount] {};
};

struct Session {
  std::unique_ptr<TfLiteInterpreter> interpreter;
  std::vector<std::unique_ptr<TfLiteSignatureRunner>> graphs;
  std::atomic<bool> cancelled = false;
};

TfLiteInterpreter* interpreter_of(jlong session) { return pointer<Session>(session)->interpreter.get(); }
redpoll_runner* runner_of(jlong session) { return interpreter_of(session)->main().runner(); }
TfLiteTensor* tensor_of(jlong tensor) { return pointer<TfLiteTensor>(tensor); }

}  // namespace

JAVA(jbyteArray, Native_takeErrors)(JNIEnv* env, jclass) { return to_java(env, std::exchange(errors, {})); }

JAVA(jbyteArray, Native_version)(JNIEnv* env, jclass) { return to_java(env, TfLiteVersion()); }

// ---- Sessions ----

JAVA(jlong, Native_open)
(JNIEnv* env, jclass, jbyteArray path, jobject content, jobjectArray settings, jboolean nnapi, jboolean cancellable) {
  const KeepSignalHandlers handlers;
  TfLiteInterpreterOptions options{.reporter = {&keep_error}, .cancellable = true, .use_nnapi = nnapi != 0};
  for (jsize i = 0; i < env->GetArrayLength(settings); i += 2) {
    const Bytes name(env, env->GetObjectArrayElement(settings, i));
    const Bytes value(env, env->GetObjectArrayElement(settings, i + 1));
    if (redpoll_tflite_options_set(&options, name.get(), value.get()) != kTfLiteOk) return 0;
  }
  const std::unique_ptr<TfLiteModel> model(
      content == nullptr ? redpoll_tflite_load(Bytes(env, path).get(), nullptr, 0, &options)
                         : redpoll_tflite_load(nullptr, env->GetDirectBufferAddress(content),
                                               static_cast<size_t>(env->GetDirectBufferCapacity(content)), &options));
  TfLiteInterpreter* interpreter = model ? TfLiteInterpreterCreate(model.get(), &options) : nullptr;
  if (interpreter == nullptr) return 0;
  auto* session = new Session{std::unique_ptr<TfLiteInterpreter>(interpreter)};
  if (cancellable) {
    interpreter->cancel_check = {[](void* self) { return static_cast<Session*>(self)->cancelled.load(); }, session};
  }
  return handle(session);
}

JAVA(void, Native_close)(JNIEnv*, jclass, jlong session) { delete pointer<Session>(session); }

JAVA(jboolean, Native_applyDelegate)(JNIEnv*, jclass, jlong session, jlong delegate) {
  const KeepSignalHandlers handlers;
  return interpreter_of(session)->apply(pointer<TfLiteDelegate>(delegate)) == kTfLiteOk;
}

JAVA(void, Native_keepOutputsOnGpu)(JNIEnv*, jclass, jlong session, jboolean keep) {
  TfLiteSetAllowBufferHandleOutput(interpreter_of(session), keep);
}

JAVA(jboolean, Native_setOption)(JNIEnv* env, jclass, jlong session, jbyteArray name, jbyteArray value) {
  const KeepSignalHandlers handlers;
  return redpoll_tflite_set_option(interpreter_of(session), Bytes(env, name).get(), Bytes(env, value).get()) ==
         kTfLiteOk;
}

JAVA(jbyteArray, Native_option)(JNIEnv* env, jclass, jlong session, jbyteArray name) {
  const char* value = nullptr;
  return succeeded(redpoll_runner_option(runner_of(session), Bytes(env, name).get(), &value)) ? to_java(env, value)
                                                                                              : nullptr;
}

JAVA(void, Native_setCancelled)(JNIEnv*, jclass, jlong session, jboolean cancelled) {
  pointer<Session>(session)->cancelled = cancelled;
  if (cancelled) interpreter_of(session)->cancel();
}

JAVA(jboolean, Native_resetVariables)(JNIEnv*, jclass, jlong session) {
  return TfLiteInterpreterResetVariableTensors(interpreter_of(session)) == kTfLiteOk;
}

JAVA(jobjectArray, Native_placement)(JNIEnv* env, jclass, jlong session) {
  const redpoll_placement* all = nullptr;
  size_t count = 0;
  if (!succeeded(redpoll_runner_placement(runner_of(session), 0, &all, &count))) return nullptr;
  return texts_to_java(env, 3 * count, [&](jsize i) {
    return i % 3 == 0 ? all[i / 3].op : i % 3 == 1 ? all[i / 3].backend : all[i / 3].reason;
  });
}

JAVA(jlongArray, Native_counters)(JNIEnv* env, jclass, jlong session) {
  redpoll_counters counters{};
  redpoll_runner_counters(runner_of(session), &counters);
  jlong values[sizeof counters / sizeof(jlong)];
  std::memcpy(values, &counters, sizeof values);
  return to_java(env, values);
}

JAVA(jbyteArray, Native_labels)(JNIEnv* env, jclass, jlong session, jint output) {
  redpoll_string labels{};
  const bool read = succeeded(redpoll_model_output_labels(interpreter_of(session)->model(), output, &labels));
  return read ? to_java(env, std::string_view(labels.data, labels.size)) : nullptr;
}

JAVA(jfloatArray, Native_normalization)(JNIEnv* env, jclass, jlong session, jint input, jint channels) {
  std::vector<float> both(2 * static_cast<size_t>(channels));
  int found = 0;
  if (!succeeded(redpoll_model_input_normalization(interpreter_of(session)->model(), input, channels, both.data(),
                                                   both.data() + channels, &found))) {
    return nullptr;
  }
  return to_java(env, std::span<const float>(both.data(), found ? both.size() : 0));
}

// ---- Graphs ----

JAVA(jobjectArray, Native_signatureKeys)(JNIEnv* env, jclass, jlong session) {
  const redpoll_model* model = interpreter_of(session)->model();
  return texts_to_java(env, redpoll_model_signature_count(model),
                       [&](jsize i) { return redpoll_model_signature_key(model, i); });
}

JAVA(jlong, Native_graph)(JNIEnv* env, jclass, jlong session, jbyteArray key) {
  TfLiteSignatureRunner* graph = interpreter_of(session)->signature(Bytes(env, key).get());
  if (graph != nullptr) pointer<Session>(session)->graphs.emplace_back(graph);
  return handle(graph);
}

JAVA(jobjectArray, Native_portNames)(JNIEnv* env, jclass, jlong graph, jboolean inputs) {
  const auto* runner = pointer<TfLiteSignatureRunner>(graph);
  const auto count = inputs ? &TfLiteSignatureRunnerGetInputCount : &TfLiteSignatureRunnerGetOutputCount;
  const auto name = inputs ? &TfLiteSignatureRunnerGetInputName : &TfLiteSignatureRunnerGetOutputName;
  return texts_to_java(env, count(runner), [&](jsize i) { return name(runner, i); });
}

JAVA(jlong, Native_portByName)(JNIEnv* env, jclass, jlong graph, jboolean input, jbyteArray name) {
  auto* runner = pointer<TfLiteSignatureRunner>(graph);
  const Bytes text(env, name);
  return handle(input ? TfLiteSignatureRunnerGetInputTensor(runner, text.get())
                      : TfLiteSignatureRunnerGetOutputTensor(runner, text.get()));
}

JAVA(jlongArray, Native_mainPorts)(JNIEnv* env, jclass, jlong session, jboolean inputs) {
  compat::Graph& graph = interpreter_of(session)->main();
  std::vector<jlong> tensors;
  for (const compat::Port& port : inputs ? graph.inputs() : graph.outputs()) tensors.push_back(handle(port.tensor));
  return to_java(env, tensors);
}

JAVA(jint, Native_allocate)(JNIEnv*, jclass, jlong graph) {
  return TfLiteSignatureRunnerAllocateTensors(pointer<TfLiteSignatureRunner>(graph));
}

JAVA(jboolean, Native_invoke)(JNIEnv*, jclass, jlong graph) {
  return TfLiteSignatureRunnerInvoke(pointer<TfLiteSignatureRunner>(graph)) == kTfLiteOk;
}

// ---- Tensors ----

JAVA(jint, Native_type)(JNIEnv*, jclass, jlong tensor) { return tensor_of(tensor)->type; }

JAVA(jint, Native_index)(JNIEnv*, jclass, jlong tensor) { return redpoll_tflite_tensor_index(tensor_of(tensor)); }

JAVA(jbyteArray, Native_name)(JNIEnv* env, jclass, jlong tensor) {
  return to_java(env, compat::name_of(*tensor_of(tensor)));
}

JAVA(jlong, Native_byteSize)(JNIEnv*, jclass, jlong tensor) { return static_cast<jlong>(tensor_of(tensor)->bytes); }

JAVA(jintArray, Native_shape)(JNIEnv* env, jclass, jlong tensor, jboolean declared) {
  return to_java(env,
                 compat::span_of(declared ? TfLiteTensorGetDimsSignature(tensor_of(tensor)) : tensor_of(tensor)->dims));
}

JAVA(jfloat, Native_scale)(JNIEnv*, jclass, jlong tensor) { return tensor_of(tensor)->params.scale; }

JAVA(jint, Native_zeroPoint)(JNIEnv*, jclass, jlong tensor) { return tensor_of(tensor)->params.zero_point; }

JAVA(jobject, Native_data)(JNIEnv* env, jclass, jlong session, jlong address) {
  TfLiteTensor& tensor = *tensor_of(address);
  compat::Graph& graph = *interpreter_of(session)->graph_of(&tensor);
  if (graph.allocate() != kTfLiteOk || graph.make_readable(tensor) != kTfLiteOk) return nullptr;
  return env->NewDirectByteBuffer(tensor.data.data, static_cast<jlong>(tensor.bytes));
}

JAVA(jboolean, Native_resize)(JNIEnv* env, jclass, jlong session, jlong tensor, jintArray shape, jboolean strict) {
  const jsize rank = env->GetArrayLength(shape);
  std::vector<jint> dims(static_cast<size_t>(rank) + 1);
  env->GetIntArrayRegion(shape, 0, rank, dims.data());
  return redpoll_tflite_resize(interpreter_of(session), tensor_of(tensor), dims.data(), rank, strict) == kTfLiteOk;
}

// A failure to take up new bindings counts as bound, so that the run tells its cause.
JAVA(jboolean, Native_isBound)(JNIEnv*, jclass, jlong session, jlong tensor) {
  const bool failed = interpreter_of(session)->catch_up() != kTfLiteOk;
  errors.clear();
  return failed || tensor_of(tensor)->delegate != nullptr;
}

JAVA(jboolean, Native_lend)
(JNIEnv* env, jclass, jlong session, jlong tensor, jobject buffer, jlong offset, jlong size) {
  compat::Graph& graph = *interpreter_of(session)->graph_of(tensor_of(tensor));
  compat::Port& port = *graph.port(tensor_of(tensor));
  char* start = buffer != nullptr ? static_cast<char*>(env->GetDirectBufferAddress(buffer)) : nullptr;
  const TfLiteCustomAllocation memory{start + (start != nullptr ? offset : 0), static_cast<size_t>(size)};
  const bool usable = start != nullptr && memory.bytes >= port.tensor->bytes && graph.works_in(port, memory);
  graph.lend(port, usable ? memory : TfLiteCustomAllocation{});
  return usable;
}

JAVA(jboolean, Native_writeStrings)(JNIEnv* env, jclass, jlong tensor, jbyteArray content) {
  const auto size = static_cast<size_t>(env->GetArrayLength(content));
  return TfLiteTensorCopyFromBuffer(tensor_of(tensor), Bytes(env, content).get(), size) == kTfLiteOk;
}

JAVA(jfloatArray, Native_writeFrame)
(JNIEnv* env, jclass, jlong session, jlong tensor, jobjectArray planes, jintArray layouts, jintArray numbers,
 jfloat padding, jfloatArray mean, jfloatArray deviation) {
  jint n[8];
  env->GetIntArrayRegion(numbers, 0, std::size(n), n);
  redpoll_frame frame{static_cast<redpoll_pixel_format>(n[0]), n[1], n[2], n[3], n[4]};
  const jsize count = env->GetArrayLength(mean);
  redpoll_preprocessing steps{static_cast<redpoll_fit>(n[5]), n[6], padding, static_cast<size_t>(n[7]),
                              static_cast<size_t>(count)};
  env->GetFloatArrayRegion(mean, 0, count, steps.mean);
  env->GetFloatArrayRegion(deviation, 0, count, steps.stddev);
  std::optional<Bytes> arrays[std::size(frame.planes)];
  for (jsize i = 0; i < env->GetArrayLength(planes); ++i) {
    jobject plane = env->GetObjectArrayElement(planes, i);
    const char* start = env->IsInstanceOf(plane, env->FindClass("[B"))
                            ? arrays[i].emplace(env, plane).get()
                            : static_cast<const char*>(env->GetDirectBufferAddress(plane));
    env->GetIntArrayRegion(layouts, 4 * i, 4, n);
    frame.planes[i] = {start + n[0], static_cast<size_t>(n[1]), static_cast<size_t>(n[2]), static_cast<size_t>(n[3])};
  }
  redpoll_box box{};
  if (redpoll_tflite_write_frame(interpreter_of(session), tensor_of(tensor), &frame, &steps, &box)) return nullptr;
  const float sides[] = {box.left, box.top, box.right, box.bottom};
  return to_java(env, sides);
}

// ---- Delegates ----

JAVA(jlong, internal_CpuDelegate_create)(JNIEnv*, jclass, jboolean nnapi) {
  return handle(compat::make_delegate(nnapi ? compat::Request::Kind::kNnapi : compat::Request::Kind::kXnnpack));
}

JAVA(void, internal_CpuDelegate_delete)(JNIEnv*, jclass, jlong delegate) {
  compat::delete_delegate(pointer<TfLiteDelegate>(delegate));
}

// By the rule of the back end "gpu".
JAVA(jboolean, gpu_CompatibilityList_hasGpu)(JNIEnv*, jclass) {
  const KeepSignalHandlers handlers;
  const char* forced = std::getenv("REDPOLL_GPU");
  for (size_t i = 0; i < redpoll_device_count(); ++i) {
    redpoll_device device{};
    if (redpoll_device_info(i, &device) != REDPOLL_OK || (device.problem != nullptr && *device.problem != 0)) continue;
    if (forced != nullptr && *forced != 0 ? std::strcmp(forced, device.api) == 0
                                          : std::strcmp(device.kind, "software") != 0)
      return true;
  }
  return false;
}
