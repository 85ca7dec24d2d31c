// Hooks for profiles and statistics.
#pragma once

#include "graph/graph.h"
#include "graph/program.h"

namespace rp {

struct StageSpec;

// Hears of each new plan.
class PlanObserver {
 public:
  // Before the back end rewrites the program. It may come twice, where a GPU turns the first one down.
  virtual void on_lowered(const Graph& graph, const StageSpec& stage, const Program& program) = 0;
  // From here on the instructions keep their addresses.
  virtual void on_planned(const Graph& graph, const Program& program) = 0;

 protected:
  ~PlanObserver() = default;
};

// Hears of each step as it ends. A step has all the time since the one before, so that the steps add up to the run.
// `kernel` must last as long as the process.
class StepObserver {
 public:
  virtual void on_step(const Instruction& instruction, const char* kernel) = 0;
  virtual void on_host_node(const Graph& graph, const Node& node) = 0;

  // After a submission: first each step, with the time that the device measured, where it can.
  virtual void on_device_step(const Instruction& instruction, const char* kernel, double seconds) = 0;
  // Then this, which gets the rest of the time: copying, submitting and waiting.
  virtual void on_submission(const Program& program) = 0;

 protected:
  ~StepObserver() = default;
};

}  // namespace rp
