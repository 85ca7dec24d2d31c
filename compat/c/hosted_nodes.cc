#include "c/hosted_nodes.h"

#include <algorithm>
#include <set>

#include "c/builtin_data.h"
#include "c/kernel_context.h"
#include "c/messages.h"

namespace compat {

// The engine wants the outputs' shapes first and their data after. A kernel with a dynamic output tells both at once,
// so it is invoked in the first step, into memory of its own, which the second step copies.
class HostedNodes::Node {
 public:
  Node(const redpoll_model* model, const FileOperator& op, Kernel kernel, const BuiltinData& data, Reporter reporter)
      : context_(model, op.graph, reporter), kernel_(std::move(kernel)), builtin_data_(data) {
    redpoll_operator info{};
    redpoll_model_operator(model, op.graph, op.index, &info);
    node_ = {.inputs = make_array({info.inputs, info.input_count}),
             .outputs = make_array({info.outputs, info.output_count}),
             .intermediates = make_array({}),
             .temporaries = make_array({}),
             .builtin_data = op.code != kTfLiteBuiltinCustom ? &builtin_data_ : nullptr};
    blocks_.resize(info.output_count);
  }

  ~Node() {
    if (started_ && kernel_.free && node_.user_data != TfLiteKernelInitFailed())
      kernel_.free(context_.get(), node_.user_data);
    for (TfLiteIntArray* array : {node_.inputs, node_.outputs, node_.intermediates, node_.temporaries})
      TfLiteIntArrayFree(array);
  }

  redpoll_status plan(redpoll_call* call) {
    if (const redpoll_status status = prepare(call, true)) return status;
    return dynamic() ? REDPOLL_OK : set_outputs(call);
  }

  redpoll_status shape(redpoll_call* call) {
    if (const redpoll_status status = prepare(call, false)) return status;
    invoked_early_ = dynamic();
    if (!invoked_early_) return set_outputs(call);
    for (size_t i = 0; i < blocks_.size(); ++i) {
      TfLiteTensor& tensor = output(i);
      if (!owns_data(tensor) && (tensor.data.data = blocks_[i].reserve(tensor.bytes)) == nullptr)
        return no_memory(call);
    }
    if (const redpoll_status status = invoke(call)) return status;
    return set_outputs(call);
  }

  redpoll_status run(redpoll_call* call) {
    for (size_t i = 0; i < blocks_.size(); ++i) {
      const redpoll_tensor* target = redpoll_call_output(call, i);
      if (!invoked_early_) {
        output(i).data.data = redpoll_tensor_data(target);
      } else if (!hand_over(output(i), target)) {
        return redpoll_call_fail(call, text("its kernel didn't fill output %zu to the size of its shape", i).c_str());
      }
    }
    return invoked_early_ ? REDPOLL_OK : invoke(call);
  }

 private:
  TfLiteTensor& output(size_t position) { return *context_.tensor(node_.outputs->data[position]); }

  bool dynamic() {
    return std::ranges::any_of(span_of(node_.outputs), [&](int index) { return owns_data(*context_.tensor(index)); });
  }

  static redpoll_status no_memory(redpoll_call* call) {
    return redpoll_call_fail(call, "there is no memory for its tensors");
  }

  // In planning only constants have data, which is how they are known.
  bool load_inputs(redpoll_call* call, bool planning) {
    for (size_t i = 0; i < span_of(node_.inputs).size(); ++i) {
      const redpoll_tensor* source = redpoll_call_input(call, i);
      const int index = node_.inputs->data[i];
      if (source == nullptr) continue;
      TfLiteTensor& tensor = *context_.tensor(index);
      if (tensor.dims == nullptr) describe(source, tensor);
      prepared_ = prepared_ && same_shape(source, tensor);
      follow_shape(source, tensor);
      tensor.is_variable = std::ranges::count(context_.variables, index) != 0;
      if (tensor.type == kTfLiteString) {
        if (!write_strings(source, tensor)) return false;
        continue;
      }
      tensor.data.data = redpoll_tensor_data(source);
      if (planning && tensor.data.data != nullptr) tensor.allocation_type = kTfLiteMmapRo;
    }
    return true;
  }

  void start(redpoll_call* call) {
    started_ = true;
    for (size_t i = 0; i < blocks_.size(); ++i) describe(redpoll_call_output(call, i), output(i));
    size_t size = 0;
    const void* options = node_.builtin_data != nullptr ? node_.builtin_data : redpoll_call_options(call, &size);
    node_.custom_initial_data = size != 0 ? options : nullptr;
    node_.custom_initial_data_size = static_cast<int>(size);
    if (kernel_.init) node_.user_data = kernel_.init(context_.get(), static_cast<const char*>(options), size);
  }

  redpoll_status prepare(redpoll_call* call, bool planning) {
    if (!load_inputs(call, planning)) return no_memory(call);
    if (!started_) start(call);
    if (node_.user_data == TfLiteKernelInitFailed()) return redpoll_call_fail(call, "its kernel's `init` failed");
    if (prepared_) return REDPOLL_OK;
    for (size_t i = 0; i < blocks_.size(); ++i) {
      if (!owns_data(output(i))) output(i).data.data = nullptr;  // It was the engine's, for one run.
    }
    context_.make_headroom();
    if (kernel_.prepare && kernel_.prepare(context_.get(), &node_) != kTfLiteOk) {
      return redpoll_call_fail(call, "its kernel's `prepare` failed");
    }
    prepared_ = context_.allocate_temporaries();
    return prepared_ ? REDPOLL_OK : no_memory(call);
  }

  redpoll_status invoke(redpoll_call* call) {
    context_.invoking = true;
    const bool ok = kernel_.invoke && kernel_.invoke(context_.get(), &node_) == kTfLiteOk;
    context_.invoking = false;
    return ok ? REDPOLL_OK
              : redpoll_call_fail(call, kernel_.invoke ? "its kernel's `invoke` failed" : "its kernel has no `invoke`");
  }

  redpoll_status set_outputs(redpoll_call* call) {
    for (size_t i = 0; i < blocks_.size(); ++i) {
      const std::span<const int> dims = span_of(output(i).dims);
      dims_.assign(dims.begin(), dims.end());
      const auto type = static_cast<redpoll_type>(output(i).type);
      if (const redpoll_status status = redpoll_call_set_output(call, i, type, dims_.data(), dims_.size()))
        return status;
    }
    return REDPOLL_OK;
  }

  bool hand_over(const TfLiteTensor& tensor, const redpoll_tensor* target) {
    const void* data = tensor.data.data;
    size_t bytes = data != nullptr ? tensor.bytes : 0;
    if (tensor.type == kTfLiteString) {
      if (!read_strings(tensor, strings_)) return false;
      data = strings_.data();
      bytes = strings_.size() * sizeof(redpoll_string);
    }
    if (bytes != redpoll_tensor_byte_size(target)) return false;
    if (bytes != 0) std::memcpy(redpoll_tensor_data(target), data, bytes);
    return true;
  }

  KernelContext context_;
  Kernel kernel_;
  BuiltinData builtin_data_;
  TfLiteNode node_;
  std::vector<Block> blocks_;  // By output.
  std::vector<int64_t> dims_;
  std::vector<redpoll_string> strings_;
  bool started_ = false;
  bool prepared_ = false;
  bool invoked_early_ = false;
};

HostedNodes::HostedNodes() = default;
HostedNodes::~HostedNodes() = default;

template <redpoll_status (HostedNodes::Node::*kStep)(redpoll_call*)>
redpoll_status HostedNodes::dispatch(void* self, redpoll_call* call) {
  auto& nodes = static_cast<HostedNodes*>(self)->nodes_;
  const auto found = nodes.find({redpoll_call_graph(call), redpoll_call_index(call)});
  if (found != nodes.end()) return (*found->second.*kStep)(call);
  return redpoll_call_fail(call, "a kernel is registered for another version of it only; widen the range of versions");
}

bool HostedNodes::resolve(const redpoll_model* model, const Resolver& resolver, bool all, Reporter reporter,
                          redpoll_options* options) {
  std::set<std::string_view> added;
  for (const FileOperator& op : ModelFile(model).operators()) {
    const bool builtin = op.code != kTfLiteBuiltinCustom;
    std::optional<Kernel> kernel = resolver.find(op);
    if (!kernel && all && builtin) {
      reporter.fail(missing_builtin_phrase(op.name, op.version) + " Register it, or use TfLiteInterpreterCreate().");
      return false;
    }
    if (!kernel) continue;
    BuiltinData data{};
    if (builtin && !read_builtin_data(op, data)) {
      reporter.fail(
          text("%s can't be replaced, because Redpoll doesn't fill in its parameter struct; leave it to Redpoll's own "
               "kernel",
               op.name));
      return false;
    }
    nodes_[{op.graph, op.index}] = std::make_unique<Node>(model, op, std::move(*kernel), data, reporter);
    if (!added.insert(op.name).second) continue;
    redpoll_options_add_operator(options, op.name, &dispatch<&Node::shape>, &dispatch<&Node::run>, this);
    redpoll_options_plan_operator(options, op.name, &dispatch<&Node::plan>);
  }
  return true;
}

}  // namespace compat
