#include "c/graph.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <mutex>
#include <string_view>

#include "c/gl_readback.h"
#include "c/messages.h"
#include "c/model_file.h"

namespace compat {
namespace {

struct LiveGraphs {
  std::mutex mutex;
  std::vector<Graph*> graphs;
};

// Never destroyed, since an application's own static interpreter may outlive it.
LiveGraphs& live() {
  static auto* const graphs = new LiveGraphs;
  return *graphs;
}

// Control flow and the like hand memory over instead of copying it, whereas applications keep the pointers.
bool has_host_operators(redpoll_runner* runner, size_t graph) {
  const redpoll_placement* placements = nullptr;
  size_t count = 0;
  if (redpoll_runner_placement(runner, graph, &placements, &count) != REDPOLL_OK) return true;
  return std::any_of(placements, placements + count, [](auto& op) { return std::string_view(op.backend) == "host"; });
}

redpoll_status write(const Port& input, const void* data) {
  return redpoll_tensor_write(input.handle, static_cast<redpoll_type>(input.tensor->type),
                              redpoll_tensor_dims(input.handle), redpoll_tensor_rank(input.handle), data);
}

bool fits_signature(std::span<const int> dims, std::span<const int> signature) {
  return std::ranges::equal(dims, signature, [](int size, int declared) { return declared == -1 || size == declared; });
}

}  // namespace

Graph::Graph(const redpoll_model* model, size_t index, Runner runner, Reporter reporter)
    : model_(model),
      index_(index),
      runner_(std::move(runner)),
      reporter_(reporter),
      tensors_(redpoll_model_tensor_count(model, index)),
      variables_(ModelFile(model).variables(index)),
      outputs_may_move_(has_host_operators(runner_.get(), index)) {
  redpoll_tensor* handle = nullptr;
  for (size_t i = 0; i < redpoll_runner_input_count(runner_.get()); ++i) {
    redpoll_runner_input(runner_.get(), i, &handle);
    inputs_.push_back(make_port(handle, true));
  }
  for (size_t i = 0; i < redpoll_runner_output_count(runner_.get()); ++i) {
    redpoll_runner_output(runner_.get(), i, &handle);
    outputs_.push_back(make_port(handle, false));
  }
  const std::lock_guard lock(live().mutex);
  live().graphs.push_back(this);
}

Graph::~Graph() {
  for (TfLiteTensor& tensor : tensors_) TfLiteTensorFree(&tensor);
  const std::lock_guard lock(live().mutex);
  std::erase(live().graphs, this);
}

Graph* Graph::owner_of(const TfLiteTensor* tensor) {
  const std::lock_guard lock(live().mutex);
  for (Graph* graph : live().graphs) {
    const TfLiteTensor* first = graph->tensors_.data();
    if (!std::less()(tensor, first) && std::less()(tensor, first + graph->tensors_.size())) return graph;
  }
  return nullptr;
}

Port Graph::make_port(redpoll_tensor* handle, bool is_input) {
  const size_t index = redpoll_tensor_index(handle);
  (is_input ? indices_.inputs : indices_.outputs).push_back(static_cast<int>(index));
  TfLiteTensor& tensor = tensors_[index];
  const bool repeats = tensor.dims != nullptr;
  if (!repeats) describe(handle, tensor);
  return {&tensor, handle, is_input, repeats};
}

TfLiteTensor* Graph::tensor(int index) {
  if (static_cast<size_t>(index) >= tensors_.size()) return nullptr;
  TfLiteTensor& tensor = tensors_[static_cast<size_t>(index)];
  redpoll_tensor* handle = nullptr;
  if (tensor.name != nullptr || port(&tensor) != nullptr) return &tensor;
  redpoll_runner_tensor(runner(), index_, static_cast<size_t>(index), &handle);
  describe(handle, tensor);
  tensor.is_variable = std::ranges::count(variables_, index) != 0;
  if (redpoll_tensor_data(handle) == nullptr) return &tensor;
  if (tensor.type == kTfLiteString) {
    write_strings(handle, tensor);
  } else {
    tensor.data.data = redpoll_tensor_data(handle);
    tensor.allocation_type = tensor.is_variable ? kTfLiteArenaRwPersistent : kTfLiteMmapRo;
  }
  return &tensor;
}

Port* Graph::port(const TfLiteTensor* tensor) {
  for (std::vector<Port>* ports : {&inputs_, &outputs_}) {
    const auto found = std::ranges::find(*ports, tensor, &Port::tensor);
    if (found != ports->end()) return &*found;
  }
  return nullptr;
}

TfLiteStatus Graph::fail(redpoll_status status, const char* stage) const {
  reporter_.fail(explain_failure(model_, status, stage));
  return status == REDPOLL_UNRESOLVED_OPS ? kTfLiteUnresolvedOps
         : status == REDPOLL_CANCELLED    ? kTfLiteCancelled
                                          : kTfLiteError;
}

TfLiteStatus Graph::resize(Port& input, std::span<const int> dims, bool strict) {
  TfLiteTensor& tensor = *input.tensor;
  const std::span<const int> signature = span_of(TfLiteTensorGetDimsSignature(&tensor));
  if (strict && !fits_signature(dims, signature)) {
    return reporter_.fail(
        text("input \"%s\" is declared as %s, which %s does not fit; ResizeInputTensorStrict only "
             "allows mutating unknown dimensions identified by -1",
             name_of(tensor), spell(signature).c_str(), spell(dims).c_str()));
  }
  if (tensor.dims != nullptr && std::ranges::equal(dims, span_of(tensor.dims))) return kTfLiteOk;
  const std::vector<int64_t> wide(dims.begin(), dims.end());
  if (const redpoll_status status = redpoll_tensor_resize(input.handle, wide.data(), wide.size())) {
    return fail(status, "prepare");
  }
  follow_shape(input.handle, tensor);
  if (input.lent.data == nullptr) TfLiteTensorDataFree(&tensor);
  if (tensor.type == kTfLiteString) tensor.bytes = 0;
  allocated_ = false;
  return kTfLiteOk;
}

TfLiteStatus Graph::check_room(const Port& port) const {
  if (port.lent.data == nullptr || port.lent.bytes >= port.tensor->bytes) return kTfLiteOk;
  return reporter_.fail(text("Custom allocation is too small for tensor \"%s\": it has %zu bytes, and needs %zu",
                             name_of(*port.tensor), port.lent.bytes, port.tensor->bytes));
}

// Points the struct at the memory that the application is to use.
void Graph::show(Port& port) {
  TfLiteTensor& tensor = *port.tensor;
  if (port.repeats) return;
  follow_shape(port.handle, tensor);
  if (tensor.type == kTfLiteString) return;
  if (owns_data(tensor)) TfLiteTensorDataFree(&tensor);
  void* engine = redpoll_tensor_data(port.handle);
  const bool copied = engine == nullptr || port.gl.handle != 0 || (!port.is_input && outputs_may_move_);
  port.shown = port.lent.data != nullptr ? port.lent.data : copied ? port.copy.reserve(tensor.bytes) : engine;
  tensor.data.data = port.shown;
  tensor.allocation_type = port.lent.data != nullptr ? kTfLiteCustom : kTfLiteArenaRw;
}

void Graph::show_variables() {
  for (const int index : variables_) {
    TfLiteTensor& tensor = tensors_[static_cast<size_t>(index)];
    redpoll_tensor* handle = nullptr;
    if (!tensor.is_variable) continue;  // Nobody has asked for it.
    redpoll_runner_tensor(runner(), index_, static_cast<size_t>(index), &handle);
    follow_shape(handle, tensor);
    tensor.data.data = redpoll_tensor_data(handle);
  }
}

TfLiteStatus Graph::allocate(bool quietly) {
  if (allocated_) return kTfLiteOk;
  for (Port& input : inputs_) {
    if (check_room(input) != kTfLiteOk) return kTfLiteError;
    if (same_shape(input.handle, *input.tensor)) continue;
    const std::vector<int64_t> dims = wide_dims(*input.tensor);  // Writers of strings set these themselves.
    if (const redpoll_status status = redpoll_tensor_resize(input.handle, dims.data(), dims.size()))
      return fail(status, "prepare");
  }
  if (!variables_.empty()) redpoll_runner_reset_state(runner());
  if (const redpoll_status status = redpoll_runner_prepare(runner()))
    return quietly ? kTfLiteError : fail(status, "prepare");
  for (std::vector<Port>* ports : {&inputs_, &outputs_}) {
    for (Port& port : *ports) {
      show(port);
      if (check_room(port) != kTfLiteOk) return kTfLiteError;
    }
  }
  show_variables();
  allocated_ = true;
  return kTfLiteOk;
}

bool Graph::works_in(const Port& port, TfLiteCustomAllocation memory) const {
  const auto start = reinterpret_cast<uintptr_t>(memory.data);
  if (start == 0 || start % 16 != 0 || port.gl.handle != 0 || port.tensor->type == kTfLiteString) return false;
  // An output that shared memory with another port would overwrite it in the midst of a run.
  const auto overlaps = [&](const Port& other) {
    const auto other_start = reinterpret_cast<uintptr_t>(other.lent.data);
    return &other != &port && start < other_start + other.lent.bytes && other_start < start + memory.bytes;
  };
  return port.is_input ||
         (!outputs_may_move_ && std::ranges::none_of(inputs_, overlaps) && std::ranges::none_of(outputs_, overlaps));
}

void Graph::lend(Port& port, TfLiteCustomAllocation memory) {
  if (memory.data == port.lent.data && memory.bytes == port.lent.bytes) return;
  port.lent = memory;
  // Where the engine can't work in this memory, feed() and collect() copy.
  const redpoll_buffer buffer{.memory = REDPOLL_MEMORY_HOST,
                              .type = static_cast<redpoll_type>(port.tensor->type),
                              .handle = reinterpret_cast<uintptr_t>(memory.data),
                              .size = memory.bytes};
  if (port.gl.handle == 0 && (!works_in(port, memory) || redpoll_tensor_bind(port.handle, &buffer) != REDPOLL_OK)) {
    redpoll_tensor_bind(port.handle, nullptr);
    if (allocated_ && redpoll_tensor_data(port.handle) == nullptr) redpoll_runner_prepare(runner());
  }
  if (allocated_ || memory.data != nullptr) return show(port);
  port.tensor->data.data = nullptr;
}

TfLiteStatus Graph::bind(Port& port, const redpoll_buffer& buffer, TfLiteDelegate* delegate) {
  if (buffer.handle == port.gl.handle && buffer.type == port.gl.type && buffer.layout == port.gl.layout)
    return kTfLiteOk;
  if (const redpoll_status status = redpoll_tensor_bind(port.handle, buffer.handle != 0 ? &buffer : nullptr)) {
    return fail(status, "prepare");
  }
  port.gl = buffer;
  port.tensor->delegate = buffer.handle != 0 ? delegate : nullptr;
  port.tensor->buffer_handle = buffer.handle != 0 ? static_cast<int>(buffer.handle) : kTfLiteNullBufferHandle;
  port.tensor->data_is_stale = false;
  return kTfLiteOk;
}

TfLiteStatus Graph::write_frame(Port& input, const redpoll_frame& frame, const redpoll_preprocessing* preprocessing,
                                redpoll_box* box) {
  TfLiteTensor& tensor = *input.tensor;
  if (!allocated_ || input.gl.handle != 0) {
    return reporter_.fail(text("input \"%s\" can't take a frame; %s", name_of(tensor),
                               allocated_ ? "unbind its GL buffer first" : "allocate the tensors first"));
  }
  if (check_room(input) != kTfLiteOk) return kTfLiteError;
  // Where the struct's data is not the engine's, the batch's other pictures have to make the trip too.
  const bool apart = tensor.type != kTfLiteString && tensor.data.data != redpoll_tensor_data(input.handle);
  redpoll_status status = apart ? write(input, tensor.data.data) : REDPOLL_OK;
  if (status == REDPOLL_OK) status = redpoll_tensor_write_frame(input.handle, &frame, preprocessing, box);
  if (status != REDPOLL_OK) return fail(status, "prepare");
  if (apart) std::memcpy(tensor.data.data, redpoll_tensor_data(input.handle), tensor.bytes);
  return kTfLiteOk;
}

TfLiteStatus Graph::make_readable(TfLiteTensor& tensor) {
  if (!tensor.data_is_stale) return kTfLiteOk;
  for (const Port& output : outputs_) {
    if (output.tensor != &tensor || output.gl.handle == 0) continue;
    if (const char* cause = read_gl_buffer(output.gl, tensor)) {
      return reporter_.fail(text("output \"%s\" can't be read from its GL buffer: %s", name_of(tensor), cause));
    }
  }
  tensor.data_is_stale = false;
  return kTfLiteOk;
}

TfLiteStatus Graph::feed_strings(Port& input) {
  const TfLiteTensor& tensor = *input.tensor;
  if (!read_strings(tensor, strings_)) {
    return reporter_.fail(text("the %zu bytes of input \"%s\" are no list of strings: a count, offsets, and the text",
                               tensor.bytes, name_of(tensor)));
  }
  const size_t count = redpoll_tensor_byte_size(input.handle) / sizeof(redpoll_string);
  if (tensor.bytes == 0) strings_.resize(count);
  if (strings_.size() == count) return kTfLiteOk;
  return reporter_.fail(text("input \"%s\" holds %zu strings but has the shape %s; resize it", name_of(tensor),
                             strings_.size(), spell(span_of(tensor.dims)).c_str()));
}

TfLiteStatus Graph::feed() {
  if (!allocated_) {
    return reporter_.fail(
        "Invoke called on model that is not ready. Allocate the tensors after loading and after each resize.");
  }
  // Applications write to the structs too, so those have the last word.
  for (Port& input : inputs_) {
    const TfLiteTensor& tensor = *input.tensor;
    const bool strings = tensor.type == kTfLiteString;
    if (input.gl.handle != 0) continue;
    if (!same_shape(input.handle, tensor)) {
      const std::vector<int64_t> dims = wide_dims(tensor);
      if (!strings) {
        return reporter_.fail(text("the dims of input \"%s\" were overwritten; resize it instead", name_of(tensor)));
      }
      if (const redpoll_status status = redpoll_tensor_resize(input.handle, dims.data(), dims.size()))
        return fail(status, "prepare");
    }
    if (!strings && tensor.data.data == redpoll_tensor_data(input.handle)) continue;
    if ((strings ? feed_strings(input) : check_room(input)) != kTfLiteOk) return kTfLiteError;
    if (const redpoll_status status = write(input, strings ? strings_.data() : tensor.data.data)) {
      return fail(status, "invoke");
    }
  }
  return kTfLiteOk;
}

TfLiteStatus Graph::collect() {
  for (Port& output : outputs_) {
    TfLiteTensor& tensor = *output.tensor;
    if (output.repeats) continue;
    const bool redirected = tensor.data.data != output.shown && tensor.data.data != nullptr && !owns_data(tensor);
    if (!redirected || !same_shape(output.handle, tensor)) show(output);
    if (check_room(output) != kTfLiteOk) return kTfLiteError;
    if (tensor.type == kTfLiteString ? !write_strings(output.handle, tensor) : tensor.data.data == nullptr) {
      return reporter_.fail(text("there is no memory for output \"%s\"", name_of(tensor)));
    }
    const void* result = redpoll_tensor_data(output.handle);
    tensor.data_is_stale = output.gl.handle != 0;
    if (tensor.type == kTfLiteString || tensor.data_is_stale || result == nullptr) continue;
    if (result != tensor.data.data) std::memcpy(tensor.data.data, result, tensor.bytes);
  }
  show_variables();
  return kTfLiteOk;
}

}  // namespace compat
