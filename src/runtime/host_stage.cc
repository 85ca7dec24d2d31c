#include "graph/op.h"
#include "runtime/executor.h"
#include "runtime/stage.h"

namespace rp {
namespace {

class HostStage final : public Stage, private HostCall {
 public:
  explicit HostStage(Setup setup)
      : context_(setup.context),
        graph_(setup.graph),
        node_(setup.graph.nodes[setup.spec.first_node]),
        op_(static_cast<const HostOp&>(*node_.op)),
        passes_slots_(op_.traits().passes_slots),
        callees_(op_.callees().size()) {
    for (size_t i = 0; i < setup.inputs.size(); ++i) {
      inputs_.push_back(setup.inputs[i]);
      expiring_.push_back(setup.spec.ports.expiring_inputs[i] ? setup.inputs[i] : nullptr);
    }
    outputs_ = std::move(setup.outputs);
    wanted_ = setup.spec.wanted_outputs;
  }

  Status prepare(bool& done) override {
    planning_ = op_.traits().runs_in_planning;
    Status status = planning_ ? run() : Status();
    done = std::exchange(planning_, false);
    return status;
  }

  Status run() override {
    context_.scratch.clear();
    if (!passes_slots_) {
      RP_TRY(Slot::fetch(inputs_));
    } else if (Accelerator* accelerator = context_.placer.accelerator(); accelerator != nullptr && callees_.empty()) {
      RP_TRY(accelerator->check_faults());  // It stores them.
    }
    Status status = op_.run(*this);
    // It may have stopped short, so nothing may look at its results.
    if (Watch& watch = context_.workspace.watch; status.ok() && watch.poll()) status = watch.failure();
    // What an output borrows may change before the user reads it.
    for (size_t i = 0; context_.preserve_tensors && status.ok() && i < outputs_.size(); ++i) {
      if (wanted(i) && outputs_[i]->data != nullptr) status = outputs_[i]->own();
    }
    if (context_.workspace.observer != nullptr) [[unlikely]] {
      context_.workspace.observer->on_host_node(graph_, node_);
    }
    return status.ok() ? Status() : std::move(status).within(graph_.describe_source(node_.source));
  }

  void drop_plans() override {
    for (const std::unique_ptr<Executor>& callee : callees_) {
      if (callee) callee->drop_plans();
    }
  }

  void release_memory() override {
    for (const std::unique_ptr<Executor>& callee : callees_) {
      if (!callee) continue;
      callee->release_memory();
      for (const std::span<Slot* const> ports : {callee->inputs(), callee->outputs()}) {
        for (Slot* port : ports) port->release();
      }
    }
  }

 private:
  TensorType output_type(size_t index, const TensorType& fallback) const override {
    const TensorType& declared = graph_.value(node_.outputs[index]).type;
    return declared.known() ? declared : fallback;
  }
  Resources& resources() override { return context_.resources; }
  BumpHeap& heap() override { return context_.heap; }
  RunObjects& objects() override { return context_.objects; }
  BumpHeap& scratch() override { return context_.scratch; }
  Callee& callee(size_t position) override {
    std::unique_ptr<Executor>& callee = callees_[position];
    if (!callee) callee = std::make_unique<Executor>(context_, static_cast<size_t>(op_.callees()[position]), false);
    return *callee;
  }

  Context& context_;
  const Graph& graph_;
  const Node& node_;
  const HostOp& op_;
  bool passes_slots_;
  std::vector<std::unique_ptr<Executor>> callees_;
};

}  // namespace

std::unique_ptr<Stage> make_host_stage(Stage::Setup setup) { return std::make_unique<HostStage>(std::move(setup)); }

}  // namespace rp
