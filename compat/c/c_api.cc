// c_api.h, c_api_experimental.h and redpoll/tflite.h, but for signatures and operators: the checks of their arguments.
#include <algorithm>
#include <cstring>

#include "c/interpreter.h"
#include "redpoll/tflite.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/version.h"

using compat::given;
using compat::Graph;
using compat::Port;
using compat::text;
using ReportFunction = decltype(compat::Reporter::function);

namespace {

// The file's index of the tensor at `position` of a list, or -1.
int index_at(const TfLiteInterpreter& interpreter, const std::vector<int>& indices, const char* kind,
             int32_t position) {
  if (static_cast<size_t>(position) < indices.size()) return indices[static_cast<size_t>(position)];
  interpreter.reporter().fail(text("%s %d is out of range; the model has %zu", kind, position, indices.size()));
  return -1;
}

TfLiteTensor* tensor_at(const char* function, const TfLiteInterpreter* interpreter, int index) {
  if (!given(function, interpreter)) return nullptr;
  TfLiteTensor* tensor = interpreter->main().tensor(index);
  if (tensor == nullptr) {
    interpreter->reporter().fail(
        text("tensor %d is out of range; the model has %zu", index, interpreter->main().tensor_count()));
  }
  return tensor;
}

// The copying calls get no interpreter, so it is looked up.
TfLiteStatus check_copy(const TfLiteTensor& tensor, const void* buffer, size_t size) {
  if (size == tensor.bytes && (size == 0 || (buffer != nullptr && tensor.data.data != nullptr))) return kTfLiteOk;
  const Graph* owner = Graph::owner_of(&tensor);
  const std::string cause =
      size != tensor.bytes ? text("it is %s %s, %zu bytes, but the buffer has %zu", TfLiteTypeGetName(tensor.type),
                                  compat::spell(compat::span_of(tensor.dims)).c_str(), tensor.bytes, size)
      : buffer == nullptr  ? "the buffer is a null pointer"
                           : "it has no data; allocate the tensors first, and use only inputs and outputs";
  return (owner != nullptr ? owner->reporter() : compat::Reporter())
      .fail(text("tensor \"%s\" can't be copied: %s", compat::name_of(tensor), cause.c_str()));
}

}  // namespace

const char* TfLiteVersion() { return TFLITE_VERSION_STRING; }

const char* TfLiteExtensionApisVersion() { return TfLiteVersion(); }

int TfLiteSchemaVersion() { return TFLITE_SCHEMA_VERSION; }

// ---- Models ----

TfLiteModel* TfLiteModelCreate(const void* data, size_t size) {
  return TfLiteModelCreateWithErrorReporter(data, size, nullptr, nullptr);
}

TfLiteModel* TfLiteModelCreateWithErrorReporter(const void* data, size_t size, ReportFunction reporter,
                                                void* user_data) {
  const TfLiteInterpreterOptions options{.reporter = {reporter, user_data}};
  return redpoll_tflite_load(nullptr, data, size, &options);
}

TfLiteModel* TfLiteModelCreateFromFile(const char* path) {
  return TfLiteModelCreateFromFileWithErrorReporter(path, nullptr, nullptr);
}

TfLiteModel* TfLiteModelCreateFromFileWithErrorReporter(const char* path, ReportFunction reporter, void* user_data) {
  const TfLiteInterpreterOptions options{.reporter = {reporter, user_data}};
  return given("TfLiteModelCreateFromFile", path) ? redpoll_tflite_load(path, nullptr, 0, &options) : nullptr;
}

void TfLiteModelDelete(TfLiteModel* model) { delete model; }

// ---- Options ----

TfLiteInterpreterOptions* TfLiteInterpreterOptionsCreate() { return new TfLiteInterpreterOptions; }

TfLiteInterpreterOptions* TfLiteInterpreterOptionsCopy(const TfLiteInterpreterOptions* options) {
  return given(__func__, options) ? new TfLiteInterpreterOptions(*options) : nullptr;
}

void TfLiteInterpreterOptionsDelete(TfLiteInterpreterOptions* options) { delete options; }

void TfLiteInterpreterOptionsSetNumThreads(TfLiteInterpreterOptions* options, int32_t count) {
  if (!given(__func__, options)) return;
  if (count >= -1) {
    options->settings["threads"] = std::to_string(std::clamp(count, 1, compat::kMostThreads));
  } else {
    options->reporter.fail(text("the number of threads can't be %d; give a count, or -1 for the default", count));
  }
}

void TfLiteInterpreterOptionsAddDelegate(TfLiteInterpreterOptions* options, TfLiteOpaqueDelegate* delegate) {
  if (given(__func__, options)) options->delegates.push_back(delegate);
}

void TfLiteInterpreterOptionsSetErrorReporter(TfLiteInterpreterOptions* options, ReportFunction reporter,
                                              void* user_data) {
  if (given(__func__, options)) options->reporter = {reporter, user_data};
}

TfLiteStatus TfLiteInterpreterOptionsEnableCancellation(TfLiteInterpreterOptions* options, bool enable) {
  if (!given(__func__, options)) return kTfLiteError;
  options->cancellable = enable;
  return kTfLiteOk;
}

void TfLiteInterpreterOptionsSetUseNNAPI(TfLiteInterpreterOptions* options, bool enable) {
  if (given(__func__, options)) options->use_nnapi = enable;
}

void TfLiteInterpreterOptionsSetEnableDelegateFallback(TfLiteInterpreterOptions* options, bool enable) {
  if (given(__func__, options)) options->delegate_fallback = enable;
}

void TfLiteInterpreterOptionsSetTelemetryProfiler(TfLiteInterpreterOptions*, TfLiteTelemetryProfilerStruct* profiler) {
  if (profiler != nullptr) compat::warn("Redpoll sends no events to a telemetry profiler");
}

// ---- Interpreters ----

TfLiteInterpreter* TfLiteInterpreterCreate(const TfLiteModel* model, const TfLiteInterpreterOptions* options) {
  if (!given(__func__, model)) return nullptr;
  return TfLiteInterpreter::create(*model, options != nullptr ? *options : TfLiteInterpreterOptions(), false);
}

TfLiteInterpreter* TfLiteInterpreterCreateWithSelectedOps(const TfLiteModel* model,
                                                          const TfLiteInterpreterOptions* options) {
  if (!given(__func__, model)) return nullptr;
  return TfLiteInterpreter::create(*model, options != nullptr ? *options : TfLiteInterpreterOptions(), true);
}

void TfLiteInterpreterDelete(TfLiteInterpreter* interpreter) { delete interpreter; }

int32_t TfLiteInterpreterGetInputTensorCount(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? static_cast<int32_t>(interpreter->main().inputs().size()) : 0;
}

int32_t TfLiteInterpreterGetOutputTensorCount(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? static_cast<int32_t>(interpreter->main().outputs().size()) : 0;
}

int32_t TfLiteInterpreterGetVariableTensorCount(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? static_cast<int32_t>(interpreter->main().variables().size()) : 0;
}

const int* TfLiteInterpreterInputTensorIndices(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->main().indices().inputs.data() : nullptr;
}

const int* TfLiteInterpreterOutputTensorIndices(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->main().indices().outputs.data() : nullptr;
}

int32_t TfLiteInterpreterGetInputTensorIndex(const TfLiteInterpreter* interpreter, int32_t position) {
  return given(__func__, interpreter) ? index_at(*interpreter, interpreter->main().indices().inputs, "input", position)
                                      : -1;
}

int32_t TfLiteInterpreterGetOutputTensorIndex(const TfLiteInterpreter* interpreter, int32_t position) {
  return given(__func__, interpreter)
             ? index_at(*interpreter, interpreter->main().indices().outputs, "output", position)
             : -1;
}

TfLiteTensor* TfLiteInterpreterGetInputTensor(const TfLiteInterpreter* interpreter, int32_t position) {
  if (!given(__func__, interpreter)) return nullptr;
  return interpreter->main().tensor(TfLiteInterpreterGetInputTensorIndex(interpreter, position));
}

const TfLiteTensor* TfLiteInterpreterGetOutputTensor(const TfLiteInterpreter* interpreter, int32_t position) {
  if (!given(__func__, interpreter)) return nullptr;
  return interpreter->main().tensor(TfLiteInterpreterGetOutputTensorIndex(interpreter, position));
}

TfLiteTensor* TfLiteInterpreterGetVariableTensor(const TfLiteInterpreter* interpreter, int32_t position) {
  if (!given(__func__, interpreter)) return nullptr;
  return interpreter->main().tensor(index_at(*interpreter, interpreter->main().variables(), "variable", position));
}

// Without a message, since programs count the tensors with it.
TfLiteTensor* TfLiteInterpreterGetTensor(const TfLiteInterpreter* interpreter, int index) {
  return given(__func__, interpreter) ? interpreter->main().tensor(index) : nullptr;
}

TfLiteStatus TfLiteInterpreterResizeInputTensor(TfLiteInterpreter* interpreter, int32_t position, const int* dims,
                                                int32_t rank) {
  TfLiteTensor* input = given(__func__, interpreter) ? TfLiteInterpreterGetInputTensor(interpreter, position) : nullptr;
  return input != nullptr ? redpoll_tflite_resize(interpreter, input, dims, rank, false) : kTfLiteError;
}

TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->main().allocate() : kTfLiteError;
}

TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->invoke(interpreter->main()) : kTfLiteError;
}

TfLiteStatus TfLiteInterpreterCancel(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->cancel() : kTfLiteError;
}

TfLiteStatus TfLiteInterpreterResetVariableTensors(TfLiteInterpreter* interpreter) {
  if (!given(__func__, interpreter)) return kTfLiteError;
  const redpoll_status status = redpoll_runner_reset_state(interpreter->main().runner());
  return status == REDPOLL_OK ? kTfLiteOk : interpreter->main().fail(status, "prepare");
}

TfLiteStatus TfLiteInterpreterModifyGraphWithDelegate(const TfLiteInterpreter* interpreter, TfLiteDelegate* delegate) {
  return given(__func__, interpreter) ? const_cast<TfLiteInterpreter*>(interpreter)->apply(delegate) : kTfLiteError;
}

TfLiteStatus TfLiteInterpreterSetCustomAllocationForTensor(TfLiteInterpreter* interpreter, int index,
                                                           const TfLiteCustomAllocation* allocation, int64_t flags) {
  TfLiteTensor* tensor = tensor_at(__func__, interpreter, index);
  if (tensor == nullptr || !given(__func__, allocation) || !given(__func__, allocation->data)) return kTfLiteError;
  Port* port = interpreter->main().port(tensor);
  if (port == nullptr || tensor->type == kTfLiteString) {
    return interpreter->reporter().fail(
        text("tensor %d can't have a custom allocation; only inputs and outputs of numbers can", index));
  }
  if ((flags & kTfLiteCustomAllocationFlagsSkipAlignCheck) == 0 &&
      reinterpret_cast<uintptr_t>(allocation->data) % 64 != 0) {
    return interpreter->reporter().fail(text("the custom allocation of tensor %d is not aligned to 64 bytes", index));
  }
  interpreter->main().lend(*port, *allocation);
  return kTfLiteOk;
}

void TfLiteSetAllowBufferHandleOutput(const TfLiteInterpreter* interpreter, bool allow) {
  if (given(__func__, interpreter)) const_cast<TfLiteInterpreter*>(interpreter)->outputs_stay_on_gpu = allow;
}

TfLiteStatus TfLiteInterpreterEnsureTensorDataIsReadable(TfLiteInterpreter* interpreter, int index) {
  TfLiteTensor* tensor = tensor_at(__func__, interpreter, index);
  return tensor != nullptr ? interpreter->main().make_readable(*tensor) : kTfLiteError;
}

TfLiteStatus TfLiteInterpreterGetBufferHandle(TfLiteInterpreter* interpreter, int index, TfLiteBufferHandle* handle,
                                              TfLiteOpaqueDelegate** delegate) {
  const TfLiteTensor* tensor = tensor_at(__func__, interpreter, index);
  if (tensor == nullptr || !given(__func__, handle, delegate)) return kTfLiteError;
  *handle = tensor->buffer_handle;
  *delegate = tensor->delegate;
  return kTfLiteOk;
}

TfLiteStatus TfLiteInterpreterSetBufferHandle(TfLiteInterpreter* interpreter, TfLiteTensor*, TfLiteBufferHandle,
                                              TfLiteOpaqueDelegate*) {
  if (!given(__func__, interpreter)) return kTfLiteError;
  return interpreter->reporter().fail(
      "buffer handles are for foreign delegates, which Redpoll can't host; bind a GL buffer with "
      "TfLiteGpuDelegateV2BindInputBuffer() or its kin");
}

// ---- Tensors ----

TfLiteType TfLiteTensorType(const TfLiteTensor* tensor) {
  return given(__func__, tensor) ? tensor->type : kTfLiteNoType;
}

int32_t TfLiteTensorNumDims(const TfLiteTensor* tensor) {
  return given(__func__, tensor) && tensor->dims != nullptr ? tensor->dims->size : -1;
}

int32_t TfLiteTensorDim(const TfLiteTensor* tensor, int32_t axis) {
  if (!given(__func__, tensor)) return -1;
  const std::span<const int> dims = compat::span_of(tensor->dims);
  if (static_cast<size_t>(axis) < dims.size()) return dims[static_cast<size_t>(axis)];
  compat::Reporter().fail(
      text("axis %d is out of range; tensor \"%s\" has %zu", axis, compat::name_of(*tensor), dims.size()));
  return -1;
}

size_t TfLiteTensorByteSize(const TfLiteTensor* tensor) { return given(__func__, tensor) ? tensor->bytes : 0; }

void* TfLiteTensorData(const TfLiteTensor* tensor) { return given(__func__, tensor) ? tensor->data.data : nullptr; }

const char* TfLiteTensorName(const TfLiteTensor* tensor) { return given(__func__, tensor) ? tensor->name : nullptr; }

TfLiteQuantizationParams TfLiteTensorQuantizationParams(const TfLiteTensor* tensor) {
  return given(__func__, tensor) ? tensor->params : TfLiteQuantizationParams{};
}

TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor* tensor, const void* data, size_t size) {
  if (!given(__func__, tensor)) return kTfLiteError;
  if (tensor->allocation_type == kTfLiteMmapRo) {
    return compat::Reporter().fail(
        text("tensor \"%s\" is a constant, which can't be written", compat::name_of(*tensor)));
  }
  if (tensor->type == kTfLiteString && data != nullptr) TfLiteTensorRealloc(size, tensor);
  if (check_copy(*tensor, data, size) != kTfLiteOk) return kTfLiteError;
  if (size != 0) std::memmove(tensor->data.data, data, size);
  return kTfLiteOk;
}

TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor* tensor, void* data, size_t size) {
  if (!given(__func__, tensor) || check_copy(*tensor, data, size) != kTfLiteOk) return kTfLiteError;
  if (Graph* owner = tensor->data_is_stale ? Graph::owner_of(tensor) : nullptr) {
    if (owner->make_readable(*const_cast<TfLiteTensor*>(tensor)) != kTfLiteOk) return kTfLiteError;
  }
  if (size != 0) std::memmove(data, tensor->data.data, size);
  return kTfLiteOk;
}

// ---- Redpoll's additions ----

redpoll_runner* redpoll_tflite_runner(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->main().runner() : nullptr;
}

const redpoll_model* redpoll_tflite_model(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->model() : nullptr;
}

TfLiteStatus redpoll_tflite_set_option(TfLiteInterpreter* interpreter, const char* name, const char* value) {
  return given(__func__, interpreter, name, value) ? interpreter->set_option(name, value) : kTfLiteError;
}

TfLiteStatus redpoll_tflite_resize(TfLiteInterpreter* interpreter, TfLiteTensor* input, const int* dims, int32_t rank,
                                   bool strict) {
  if (!given(__func__, interpreter)) return kTfLiteError;
  if (rank < 0 || (dims == nullptr && rank != 0)) {
    return interpreter->reporter().fail(
        text("an input can't be resized to %d dimensions at %p", rank, static_cast<const void*>(dims)));
  }
  Graph* graph = interpreter->graph_of(input);
  if (graph == nullptr || !graph->port(input)->is_input)
    return interpreter->reporter().fail("only an input can be resized");
  return graph->resize(*graph->port(input), {dims, static_cast<size_t>(rank)}, strict);
}

TfLiteStatus redpoll_tflite_write_frame(TfLiteInterpreter* interpreter, TfLiteTensor* input, const redpoll_frame* frame,
                                        const redpoll_preprocessing* preprocessing, redpoll_box* box) {
  if (!given(__func__, interpreter, frame)) return kTfLiteError;
  Graph* graph = interpreter->graph_of(input);
  if (graph == nullptr || !graph->port(input)->is_input)
    return interpreter->reporter().fail("only an input can take a frame");
  return graph->write_frame(*graph->port(input), *frame, preprocessing, box);
}

void redpoll_tflite_set_cancel_check(TfLiteInterpreter* interpreter, bool (*check)(void*), void* context) {
  if (given(__func__, interpreter)) interpreter->cancel_check = {check, context};
}

int redpoll_tflite_tensor_index(const TfLiteTensor* tensor) {
  const Graph* owner = Graph::owner_of(tensor);
  return owner != nullptr ? owner->index_of(*tensor) : -1;
}

size_t redpoll_tflite_tensor_count(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? interpreter->main().tensor_count() : 0;
}

size_t redpoll_tflite_operator_count(const TfLiteInterpreter* interpreter) {
  return given(__func__, interpreter) ? redpoll_model_operator_count(interpreter->model(), 0) : 0;
}
