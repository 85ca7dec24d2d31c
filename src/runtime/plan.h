#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/watch.h"
#include "graph/graph.h"
#include "graph/slot.h"
#include "runtime/accelerator.h"
#include "runtime/backend.h"
#include "runtime/memory_layout.h"
#include "runtime/observer.h"

namespace rp {

// What the plans of one runner share. A plan leaves nothing in the arena, and none runs inside another.
struct Workspace {
  Watch watch;
  ThreadPool pool;
  Buffer arena;
  PlanObserver* plan_observer = nullptr;
  StepObserver* observer = nullptr;  // Only during a profiled run.
};

// A Program with its kernels chosen and its memory laid out.
class Plan {
 public:
  // To be built by the caller before compile().
  Program& program() { return program_; }

  // `graph` names the sources of instructions in errors, and must outlive the plan.
  Status compile(const Graph& graph, const Backend& backend, const Ports& ports);
  // In place of compile(): an accelerator's plan of program().
  void adopt(std::unique_ptr<DevicePlan> plan) { device_plan_ = std::move(plan); }

  // Gives the outputs their types, shapes and memory, and the arena its size.
  Status allocate(std::span<Slot* const> outputs, Workspace& workspace) const;
  Status run(std::span<Slot* const> inputs, std::span<Slot* const> outputs, Workspace& workspace);

 private:
  struct Binding {
    Operand* operand;
    size_t place;   // MemoryLayout::Home's.
    size_t offset;  // Of a view.
  };

  void add_bindings();
  Status bind(std::span<Slot* const> inputs, std::span<Slot* const> outputs, Workspace& workspace);

  Program program_;
  std::unique_ptr<DevicePlan> device_plan_;
  const Graph* graph_ = nullptr;
  std::vector<std::unique_ptr<Kernel>> kernels_;  // One for each instruction.
  MemoryLayout layout_;
  size_t scratch_bytes_ = 0;
  std::vector<size_t> read_inputs_;  // Of the others, only the shapes matter.
  std::vector<Binding> arena_bindings_;
  std::vector<Binding> input_bindings_;
  std::vector<Binding> output_bindings_;
  const std::byte* bound_arena_ = nullptr;
};

}  // namespace rp
