// What a runner and the runners of its signatures share.
#pragma once

#include <memory>
#include <vector>

#include "api/model.h"
#include "api/options.h"
#include "api/tensor.h"
#include "runtime/executor.h"

namespace rp {

class Profiler;

// One graph as the user sees it: its tensors and, for the main graph and signatures, the means to run it.
class Entry {
 public:
  Entry(Context& context, size_t graph, bool runnable);

  const Graph& graph() const { return graph_; }
  const std::vector<redpoll_tensor*>& inputs() const { return inputs_; }
  const std::vector<redpoll_tensor*>& outputs() const { return outputs_; }
  // By the file's index, which must be in range.
  redpoll_tensor* tensor(size_t index);

  Status prepare();
  // Without `waits`, the outputs are ready after Context::await_run().
  Status run(bool waits = true);
  uint64_t layout_version() const;
  // As prepare(), but gives no memory to the inputs.
  Status plan();
  void drop_plans();
  void pin_inputs();

 private:
  enum class Side : uint8_t { kNone, kInput, kOutput };

  redpoll_tensor* handle(ValueId id);
  void release_spare_memory();
  Status ready_inputs();
  Status execute(Accelerator* accelerator);

  Context& context_;
  const Graph& graph_;
  std::unique_ptr<Executor> executor_;
  std::vector<std::unique_ptr<redpoll_tensor>> handles_;  // By value, made on demand.
  std::vector<Side> sides_;                               // By value.
  std::vector<redpoll_tensor*> inputs_;
  std::vector<redpoll_tensor*> outputs_;
  std::vector<redpoll_tensor*> results_;  // The outputs, and the preserved tensors that a run computes.
};

class Session {
 public:
  ~Session() { static_cast<void>(context_.await_run()); }

  Status start(std::shared_ptr<const Model> model, const redpoll_options& options);
  // A failure leaves all as it was.
  Status set_options(const redpoll_options& options);

  // With what was left open replaced by what was chosen.
  const redpoll_options& options() const { return *options_; }
  const Placer& placer() const { return context_.placer; }
  const Module& module() const { return model_->module; }
  // Comes before the first entry() for this graph.
  Status keep_headroom_for(size_t graph);
  Entry& entry(size_t graph);
  Watch& watch() { return context_.workspace.watch; }
  Workspace& workspace() { return context_.workspace; }
  void drop_plans();
  Status prepare(Entry& entry);
  Status wait();
  void reset_state() { context_.resources.reset(); }

  std::shared_ptr<Profiler> profiler;  // Shared only so that a build without profiles needs no destructor.

 private:
  // What options decide.
  struct Engine {
    std::unique_ptr<redpoll_options> options;  // A pointer takes far less code to swap.
    std::unique_ptr<Backend> backend;
    Placer placer;
  };

  Status make_engine(const redpoll_options& options, Engine& engine) const;
  Status exchange(Engine& engine);
  Status check_placement();

  std::shared_ptr<const Model> model_;
  std::unique_ptr<redpoll_options> options_;
  Context context_;
  bool has_prepared_ = false;
  std::vector<std::unique_ptr<Entry>> entries_;  // By graph, made on demand.
};

}  // namespace rp
