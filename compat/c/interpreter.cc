#include "c/interpreter.h"

#include <algorithm>

#include "c/messages.h"
#include "redpoll/tflite.h"

using compat::GlBinding;
using compat::Graph;
using compat::Port;
using compat::Request;
using compat::Settings;

namespace {

struct FreeOptions {
  void operator()(redpoll_options* options) const { redpoll_options_free(options); }
};
using Options = std::unique_ptr<redpoll_options, FreeOptions>;

// Null, with the engine's last error set, for a bad setting.
Options make_options(const Settings& settings) {
  redpoll_options* made = nullptr;
  redpoll_options_create(&made);
  Options options(made);
  for (const auto& [name, value] : settings) {
    if (redpoll_options_set(made, name.c_str(), value.c_str()) != REDPOLL_OK) return nullptr;
  }
  return options;
}

bool binds(const GlBinding& binding, const Port& port, size_t position, int index) {
  if (binding.by == GlBinding::By::kTensorIndex) return binding.index == index && !port.repeats;
  return (binding.by == GlBinding::By::kInputPosition) == port.is_input &&
         static_cast<size_t>(binding.index) == position;
}

// TensorFlow Lite's GPU holds floats for a quantised tensor too. Plain integers, such as classes, stay what they are.
redpoll_buffer buffer_of(const GlBinding& binding, const TfLiteTensor& tensor) {
  const bool real = tensor.type == kTfLiteFloat32 || tensor.type == kTfLiteFloat16 || tensor.params.scale != 0;
  return {REDPOLL_MEMORY_GL, static_cast<redpoll_type>(real ? binding.type : tensor.type),
          static_cast<redpoll_layout>(binding.layout), binding.buffer};
}

}  // namespace

TfLiteStatus redpoll_tflite_options_set(TfLiteInterpreterOptions* options, const char* name, const char* value) {
  if (!compat::given(__func__, options, name, value)) return kTfLiteError;
  if (!make_options({{name, value}})) return options->reporter.fail(redpoll_last_error());
  options->settings[name] = value;
  return kTfLiteOk;
}

TfLiteModel* redpoll_tflite_load(const char* path, const void* data, size_t size,
                                 const TfLiteInterpreterOptions* options) {
  if (!compat::given(__func__, options)) return nullptr;
  redpoll_model* model = nullptr;
  if (const Options engine_options = make_options(options->settings)) {
    path != nullptr ? redpoll_model_load_file(path, engine_options.get(), &model)
                    : redpoll_model_load_memory(data, size, engine_options.get(), &model);
  }
  if (model != nullptr) return new TfLiteModel{compat::Model(model, &redpoll_model_free)};
  options->reporter.fail(compat::text("the model can't be loaded: %s", redpoll_last_error()));
  return nullptr;
}

TfLiteInterpreter* TfLiteInterpreter::create(const TfLiteModel& model, const TfLiteInterpreterOptions& options,
                                             bool selected_ops) {
  auto interpreter = std::make_unique<TfLiteInterpreter>();
  interpreter->model_ = interpreter->loaded_ = model.model;
  return interpreter->start(options, selected_ops) ? interpreter.release() : nullptr;
}

bool TfLiteInterpreter::start(const TfLiteInterpreterOptions& options, bool selected_ops) {
  reporter_ = options.reporter;
  settings_ = options.settings;
  cancellable_ = options.cancellable;
  delegate_fallback_ = options.delegate_fallback;
  const auto fail = [&](redpoll_status status) {
    reporter_.fail(compat::explain_failure(model(), status, "prepare"));
    return false;
  };
  const Options engine_options = make_options(settings_);
  if (!engine_options) return fail(REDPOLL_INVALID_ARGUMENT);

  // The engine takes operators when it loads a model, so an interpreter that brings some needs a model of its own.
  if (const compat::Resolver resolver = options.whole_resolver(); selected_ops || !resolver.empty()) {
    if (!nodes_.resolve(loaded_.get(), resolver, selected_ops, reporter_, engine_options.get())) return false;
  }
  if (!nodes_.empty()) {
    size_t size = 0;
    const void* bytes = redpoll_model_bytes(loaded_.get(), &size);
    redpoll_model* own = nullptr;
    if (const redpoll_status status = redpoll_model_load_memory(bytes, size, engine_options.get(), &own))
      return fail(status);
    model_ = compat::Model(own, &redpoll_model_free);
  }
  // TensorFlow Lite tells of missing custom operators only at allocation.
  if (redpoll_model_check_operators(model()) == REDPOLL_UNSUPPORTED) return fail(REDPOLL_UNSUPPORTED);

  redpoll_runner* runner = nullptr;
  if (const redpoll_status status = redpoll_runner_create(model(), engine_options.get(), &runner)) return fail(status);
  main_runner_ = runner;
  graphs_.push_back(std::make_unique<Graph>(model(), 0, compat::Runner(runner), reporter_));
  if (options.use_nnapi) warn_of_nnapi();
  return std::ranges::all_of(options.delegates, [&](TfLiteDelegate* delegate) { return apply(delegate) == kTfLiteOk; });
}

Graph* TfLiteInterpreter::graph_of(const TfLiteTensor* tensor) const {
  const auto found = std::ranges::find_if(graphs_, [&](const auto& graph) { return graph->port(tensor) != nullptr; });
  return found != graphs_.end() ? found->get() : nullptr;
}

// A tensor has one handle, whichever runner is asked for it.
size_t TfLiteInterpreter::graph_index_of(redpoll_runner* signature) const {
  redpoll_tensor* port = nullptr;
  if (redpoll_runner_output(signature, 0, &port) != REDPOLL_OK) redpoll_runner_input(signature, 0, &port);
  for (size_t graph = 0; port != nullptr && graph < redpoll_model_graph_count(model()); ++graph) {
    redpoll_tensor* same = nullptr;
    if (redpoll_runner_tensor(signature, graph, redpoll_tensor_index(port), &same) == REDPOLL_OK && same == port)
      return graph;
  }
  return SIZE_MAX;
}

TfLiteSignatureRunner* TfLiteInterpreter::signature(const char* key) {
  const auto open = [&](const char* name) {
    redpoll_runner* runner = nullptr;
    redpoll_runner_signature(main().runner(), name, &runner);
    return compat::Runner(runner);
  };
  if (key == nullptr) {
    for (size_t i = 0; i < redpoll_model_signature_count(model()); ++i) {
      compat::Runner names = open(redpoll_model_signature_key(model(), i));
      if (graph_index_of(names.get()) == 0) return new TfLiteSignatureRunner{this, &main(), std::move(names)};
    }
    return new TfLiteSignatureRunner{this, &main()};
  }
  compat::Runner names = open(key);
  if (!names) {
    reporter_.fail(redpoll_last_error());
    return nullptr;
  }
  const size_t index = graph_index_of(names.get());
  auto found =
      std::ranges::find_if(graphs_, [&](const auto& graph) { return index != SIZE_MAX && graph->index() == index; });
  if (found == graphs_.end())
    found = graphs_.insert(found, std::make_unique<Graph>(model(), index, open(key), reporter_));
  return new TfLiteSignatureRunner{this, found->get(), std::move(names)};
}

void TfLiteInterpreter::warn_of_nnapi() {
  if (std::exchange(warned_of_nnapi_, true)) return;
  compat::warn("NNAPI was asked for, but Redpoll doesn't use it; the model runs on Redpoll's own back end");
}

bool TfLiteInterpreter::configure(const Settings& settings, bool in_gl_context) {
  const Options options = make_options(settings);
  if (!options || (in_gl_context && redpoll_options_use_gl_context(options.get()) != REDPOLL_OK) ||
      redpoll_runner_set_options(main().runner(), options.get()) != REDPOLL_OK) {
    reporter_.fail(redpoll_last_error());
    return false;
  }
  settings_ = settings;
  in_gl_context_ = in_gl_context;
  postponed_.reset();
  return true;
}

TfLiteStatus TfLiteInterpreter::set_option(const char* name, const char* value) {
  Settings settings = postponed_.value_or(settings_);
  settings[name] = value;
  if (!make_options(settings)) return reporter_.fail(redpoll_last_error());
  if (!in_gl_context_) return settings == settings_ || configure(settings, false) ? kTfLiteOk : kTfLiteError;
  postponed_ = std::move(settings);
  return kTfLiteOk;
}

// Makes the engine and the main graph's ports match a GPU delegate's bindings, which may change between any two runs.
bool TfLiteInterpreter::follow_bindings(Gpu gpu, const Settings& settings, bool adopt_context) {
  Graph& graph = main();
  std::vector<GlBinding> bindings;
  if (gpu.request) {
    const std::lock_guard lock(gpu.request->mutex);
    bindings = gpu.request->bindings;
    gpu.bindings_version = gpu.request->bindings_version;
  }
  for (const GlBinding& binding : bindings) {
    if (const std::string cause = check_binding(binding, graph.indices()); !cause.empty()) {
      reporter_.fail(cause);
      return false;
    }
  }
  const bool gl = !bindings.empty();
  if ((settings != settings_ || gl != in_gl_context_ || (gl && adopt_context)) && !configure(settings, gl))
    return false;
  postponed_.reset();
  const auto bind_all = [&](std::vector<Port>& ports, const std::vector<int>& indices) {
    for (size_t position = 0; position < ports.size(); ++position) {
      Port& port = ports[position];
      redpoll_buffer buffer{};
      for (const GlBinding& binding : bindings) {
        if (binds(binding, port, position, indices[position])) buffer = buffer_of(binding, *port.tensor);
      }
      if (graph.bind(port, buffer, gpu.delegate) != kTfLiteOk) return false;
    }
    return true;
  };
  if (!bind_all(graph.inputs(), graph.indices().inputs) || !bind_all(graph.outputs(), graph.indices().outputs))
    return false;
  gpu_ = std::move(gpu);
  return true;
}

TfLiteStatus TfLiteInterpreter::apply(TfLiteDelegate* delegate) {
  const auto fail = [&](const std::string& cause) {
    reporter_.fail(cause);
    return kTfLiteDelegateError;
  };
  if (delegate == nullptr) return fail("Null delegate. Check that the call that should have made it succeeded.");
  const std::shared_ptr<Request> request = compat::request_of(delegate);
  if (!request) return fail(compat::foreign_delegate_message("the delegate"));
  if (!request->problem.empty()) return fail(request->problem);
  if (request->kind == Request::Kind::kGpu) {
    Settings settings = postponed_.value_or(settings_);
    for (const auto& [name, value] : request->settings) settings[name] = value;
    if (!follow_bindings({delegate, request}, settings, true)) return kTfLiteDelegateError;
    const std::lock_guard lock(request->mutex);
    request->ports = std::make_unique<compat::PortIndices>(main().indices());
  } else {
    if (request->kind == Request::Kind::kNnapi) warn_of_nnapi();
    for (const auto& [name, value] : request->settings) {
      if (set_option(name.c_str(), value.c_str()) != kTfLiteOk) return kTfLiteDelegateError;
    }
  }
  // As in TensorFlow Lite, where some programs never allocate. Shapes that don't work yet may still be changed.
  main().allocate(true);
  return kTfLiteOk;
}

redpoll_status TfLiteInterpreter::run_watched(redpoll_runner* runner) {
  if (cancel_check.function == nullptr) return redpoll_runner_run(runner);
  const auto ask = [](void* state) -> int {
    const auto* check = static_cast<const compat::CancelCheck*>(state);
    return check->function(check->context);
  };
  redpoll_set_thread_cancel_check(ask, &cancel_check);
  const redpoll_status status = redpoll_runner_run(runner);
  redpoll_set_thread_cancel_check(nullptr, nullptr);
  return status;
}

TfLiteStatus TfLiteInterpreter::run(Graph& graph) {
  if (cancel_check.function != nullptr && cancel_check.function(cancel_check.context)) {
    reporter_.fail("Client requested cancel during Invoke(): the run was cancelled before it began");
    return kTfLiteCancelled;
  }
  if (const TfLiteStatus status = graph.feed()) return status;
  const redpoll_status status = run_watched(graph.runner());
  if (status == REDPOLL_OK) return graph.collect();
  const TfLiteStatus failure = graph.fail(status, "invoke");
  // Bound buffers can't be reached from the CPU.
  if (!delegate_fallback_ || !gpu_.request || in_gl_context_ || failure != kTfLiteError ||
      status == REDPOLL_DEADLINE_EXCEEDED)
    return failure;
  Settings on_cpu = settings_;
  on_cpu["backend"] = "cpu";
  if (!follow_bindings({}, on_cpu, false)) return failure;
  return run(graph) == kTfLiteOk ? kTfLiteDelegateError : failure;
}

TfLiteStatus TfLiteInterpreter::catch_up() {
  const bool behind = postponed_ || (gpu_.request && gpu_.request->bindings_version != gpu_.bindings_version);
  return !behind || follow_bindings(gpu_, postponed_.value_or(settings_), false) ? kTfLiteOk : kTfLiteError;
}

TfLiteStatus TfLiteInterpreter::invoke(Graph& graph) {
  if (catch_up() != kTfLiteOk) return kTfLiteError;
  const TfLiteStatus status = run(graph);
  if (status != kTfLiteOk || outputs_stay_on_gpu) return status;
  for (Port& output : graph.outputs()) {
    if (graph.make_readable(*output.tensor) != kTfLiteOk) return kTfLiteError;
  }
  return kTfLiteOk;
}

TfLiteStatus TfLiteInterpreter::cancel() const {
  if (!cancellable_)
    return reporter_.fail("cancellation is off; turn it on with TfLiteInterpreterOptionsEnableCancellation()");
  redpoll_runner_cancel(main_runner_);
  return kTfLiteOk;
}
