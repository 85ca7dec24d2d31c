#include "api/session.h"

#include <algorithm>
#include <cstring>

#include "api/buffers.h"
#include "api/gpu.h"
#include "api/report.h"
#include "base/cpu_info.h"
#include "base/processors.h"
#include "cpu/cpu_backend.h"
#include "graph/validate.h"
#include "ops/variable_tensors.h"
#include "selection/kept.h"

namespace rp {
namespace {

// Makes a result that was not computed safe to read. The application's own memory is left alone.
void blank(Slot& slot) {
  if (slot.owns_data()) {
    std::memset(slot.data, 0, slot.bytes());
  } else if (slot.data != nullptr && !slot.lodges()) {
    slot.declare(slot.type, slot.shape);
  }
}

}  // namespace

Entry::Entry(Context& context, size_t graph, bool runnable)
    : context_(context),
      graph_(context.module->graphs[graph]),
      handles_(graph_.values.size()),
      sides_(handles_.size()) {
  for (const ValueId id : graph_.inputs) sides_[static_cast<size_t>(id)] = Side::kInput;
  for (const ValueId id : graph_.outputs) sides_[static_cast<size_t>(id)] = Side::kOutput;
  if (!runnable) return;
  executor_ = std::make_unique<Executor>(context, graph, true);
  for (const ValueId id : graph_.inputs) inputs_.emplace_back(handle(id))->is_input = true;
  for (const ValueId id : graph_.outputs) outputs_.emplace_back(handle(id))->is_output = true;
  results_ = outputs_;
  for (ValueId id = 0; context.preserve_tensors && static_cast<size_t>(id) < sides_.size(); ++id) {
    const Slot* slot = executor_->find_slot(id);
    if (slot == nullptr || graph_.value(id).constant() || sides_[static_cast<size_t>(id)] != Side::kNone) continue;
    if (handle(id)->slot == slot) results_.push_back(handle(id));
  }
}

redpoll_tensor* Entry::handle(ValueId id) {
  std::unique_ptr<redpoll_tensor>& tensor = handles_[static_cast<size_t>(id)];
  if (!tensor) {
    tensor = std::make_unique<redpoll_tensor>();
    tensor->value = &graph_.value(id);
    tensor->watch = &context_.workspace.watch;
    tensor->module = context_.module;
    const Side side = sides_[static_cast<size_t>(id)];
    if (executor_ && (context_.preserve_tensors || side != Side::kNone)) tensor->slot = executor_->find_slot(id);
    if (kKeeps<Part::kVariables> && side != Side::kOutput) {
      if (Slot* state = ops::find_variable(graph_, id, context_.resources)) tensor->slot = state;
    }
  }
  return tensor.get();
}

redpoll_tensor* Entry::tensor(size_t index) {
  // An output may be a copy of the file's tensor.
  for (const auto* ports : {&inputs_, &outputs_}) {
    for (redpoll_tensor* port : *ports) {
      if (redpoll_tensor_index(port) == index) return port;
    }
  }
  return handle(static_cast<ValueId>(index));
}

void Entry::pin_inputs() {
  Accelerator* accelerator = context_.placer.accelerator();
  for (size_t i = 0; accelerator != nullptr && i < inputs_.size(); ++i) pin_input(*inputs_[i], *accelerator);
}

// Memory is kept from run to run, unless a larger run's would count against this one.
void Entry::release_spare_memory() {
  bool has_shrunk = false;
  for (redpoll_tensor* input : inputs_) has_shrunk |= std::exchange(input->has_shrunk, false);
  if (!std::exchange(context_.workspace.watch.budget()->refused, false) && !has_shrunk) return;
  // The application may hold the outputs' addresses for as long as it resizes nothing.
  for (redpoll_tensor* result : results_) {
    if (has_shrunk || !result->is_output) result->release();
  }
  executor_->release_memory();
  context_.workspace.arena.release();
  context_.heap.release();
  context_.scratch.release();
}

Status Entry::ready_inputs() {
  if (graph_.incomplete) return check_operators(*context_.module);
  RP_TRY(context_.await_run());
  release_spare_memory();
  pin_inputs();
  for (redpoll_tensor* input : inputs_) RP_TRY(input->ensure_data());
  return {};
}

Status Entry::prepare() {
  RP_TRY(ready_inputs());
  Status status = plan();
  for (redpoll_tensor* output : outputs_) {
    if (status.ok()) status = output->ensure_data();
  }
  return status;
}

void Entry::drop_plans() {
  if (executor_) executor_->drop_plans();
}

Status Entry::plan() {
  if (graph_.incomplete) return check_operators(*context_.module);
  std::vector<uint64_t> versions;
  for (const redpoll_tensor* result : results_) versions.push_back(result->slot->version());
  Status status = executor_->prepare();
  for (size_t i = 0; i < results_.size(); ++i) {
    Slot& slot = *results_[i]->slot;
    if (slot.version() != versions[i]) blank(slot);
  }
  return status;
}

Status Entry::execute(Accelerator* accelerator) {
  Status status;
  for (const auto* ports : {&inputs_, &outputs_}) {
    for (const redpoll_tensor* port : *ports) {
      if (port->buffer) RP_TRY(check_buffer(*port, accelerator));
    }
  }
  for (redpoll_tensor* input : inputs_) {
    if (input->buffer && status.ok()) status = attach_input(*input, accelerator);
  }
  if (status.ok()) status = executor_->run();
  for (redpoll_tensor* output : outputs_) {
    if (status.ok()) status = deliver_output(*output, accelerator);
  }
  for (const auto* ports : {&inputs_, &outputs_}) {
    for (redpoll_tensor* port : *ports) port->slot->leave_device();
  }
  return status;
}

Status Entry::run(bool waits) {
  RP_TRY(ready_inputs());
  RP_TRY(context_.workspace.pool.recover_from_fork());
  const FlushSubnormals flush;
  context_.start_run();
  Accelerator* accelerator = context_.placer.accelerator();
  Status status =
      accelerator != nullptr ? accelerator->run(waits, [&] { return execute(accelerator); }) : execute(nullptr);
  context_.run_in_flight = accelerator != nullptr && !waits && status.ok();
  for (redpoll_tensor* result : results_) {
    Slot& slot = *result->slot;
    const bool strings = slot.type.data == DataType::kString;
    if (strings && status.ok()) status = result->keep_text();
    // Half-written strings could point anywhere, and what is still borrowed may soon be freed.
    if (!status.ok() && (strings || !slot.owns_data())) blank(slot);
  }
  return status;
}

uint64_t Entry::layout_version() const {
  uint64_t version = 0;
  for (const redpoll_tensor* input : inputs_) version += input->slot->version();
  for (const redpoll_tensor* output : outputs_) version += output->slot->version();
  return version;
}

Status Session::start(std::shared_ptr<const Model> model, const redpoll_options& options) {
  model_ = std::move(model);
  entries_.resize(module().graphs.size());
  context_.module = &module();
  context_.preserve_tensors = options.preserve_tensors;
  watch().set_limits(options.deadline_ms, options.memory_limit_mb);
  return watched(watch(), [&] {
    RP_TRY(keep_headroom_for(0));
    RP_TRY(set_options(options));
    entry(0);
    return Status();
  });
}

Status Session::keep_headroom_for(size_t graph) {
  return watch().keep_headroom(module().graphs[graph].nodes.size() + module().graphs[graph].values.size());
}

Status Session::make_engine(const redpoll_options& options, Engine& engine) const {
  engine.options = std::make_unique<redpoll_options>(options);
  RP_TRY(make_placer(module(), *engine.options, engine.placer));
  int& threads = engine.options->threads;
  if (options.backend == redpoll_options::Backend::kReference) {
    engine.backend = std::make_unique<Backend>();
    threads = 1;
    return {};
  }
  // A thread without a processor of its own would only hold the others up.
  if (threads != 1) threads = threads == 0 ? fast_processors() : std::min(threads, available_processors());
  return make_cpu_backend(model_->weights, threads, engine.backend);
}

void Session::drop_plans() {
  for (const std::unique_ptr<Entry>& made : entries_) {
    if (made) made->drop_plans();
  }
}

Status Session::exchange(Engine& engine) {
  drop_plans();
  std::swap(options_, engine.options);
  std::swap(context_.backend, engine.backend);
  std::swap(context_.placer, engine.placer);
  watch().set_limits(options_->deadline_ms, options_->memory_limit_mb);
  return context_.workspace.pool.start(options_->threads);
}

// Plans now, so that what can't run on the GPU is told now. Other faults may be those of shapes that the caller is yet
// to change, and come again when they matter.
Status Session::check_placement() {
  if (context_.placer.accelerator() == nullptr) return {};
  Status status = entry(0).plan();
  return context_.placer.refused() ? std::move(status) : Status();
}

Status Session::set_options(const redpoll_options& options) {
  if (options.preserve_tensors != context_.preserve_tensors) {
    return invalid_argument("option preserve_tensors can't change on a live runner; create another");
  }
  RP_TRY(context_.await_run());
  Engine other;
  RP_TRY(make_engine(options, other));
  Status status = exchange(other);
  if (status.ok()) status = check_placement();
  if (!status.ok() && other.options) RP_TRY(exchange(other));  // A new session has none to go back to.
  if (status.ok() && context_.placer.accelerator() != nullptr) entry(0).pin_inputs();
  return status;
}

Status Session::prepare(Entry& entry) {
  Status status = entry.prepare();
  if (!std::exchange(has_prepared_, true)) model_->weights.evict_packed_file();
  return status;
}

Status Session::wait() {
  context_.run_in_flight = context_.placer.accelerator() != nullptr;  // Under GL and OpenCL, any run may be.
  return context_.await_run();
}

Entry& Session::entry(size_t graph) {
  if (!entries_[graph]) {
    const std::vector<Signature>& signatures = module().signatures;
    const auto runs_it = [graph](const Signature& signature) { return signature.graph == graph; };
    const bool runnable = graph == 0 || std::ranges::any_of(signatures, runs_it);
    entries_[graph] = std::make_unique<Entry>(context_, graph, runnable);
  }
  return *entries_[graph];
}

}  // namespace rp
