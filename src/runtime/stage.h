#pragma once

#include <memory>
#include <vector>

#include "runtime/context.h"
#include "runtime/schedule.h"

namespace rp {

// A StageSpec in one executor, with the slots of its inputs and outputs.
class Stage {
 public:
  struct Setup {
    Context& context;
    const Graph& graph;
    const Schedule& schedule;
    const StageSpec& spec;
    std::vector<Slot*> inputs;  // Null for an omitted one.
    std::vector<Slot*> outputs;
    bool is_entry;
  };

  virtual ~Stage() = default;
  // Plans and allocates without reading data. Sets `done` to false if that can't be done before a run.
  virtual Status prepare(bool& done) = 0;
  virtual Status run() = 0;
  // Before the back end changes. State stays.
  virtual void drop_plans() = 0;
  // Frees what the next run would compute again.
  virtual void release_memory() {}
};

std::unique_ptr<Stage> make_planned_stage(Stage::Setup setup);
std::unique_ptr<Stage> make_host_stage(Stage::Setup setup);

}  // namespace rp
