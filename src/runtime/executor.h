#pragma once

#include <memory>
#include <vector>

#include "runtime/stage.h"

namespace rp {

// Runs one graph: its stages in order, over the slots that join them.
class Executor final : public Callee {
 public:
  Executor(Context& context, size_t graph, bool is_entry);

  std::span<Slot* const> inputs() const override { return inputs_; }
  std::span<Slot* const> outputs() const override { return outputs_; }
  // Null for a value that stays within one stage.
  Slot* find_slot(ValueId id) const { return slots_[static_cast<size_t>(id)].get(); }

  // Plans and allocates the stages that follow from the inputs' shapes alone.
  Status prepare();
  Status run() override;
  // Also those of the graphs that it calls.
  void drop_plans();
  // Of all values but its inputs and outputs, and in the graphs that it calls.
  void release_memory();

 private:
  std::vector<Slot*> slots_of(const std::vector<ValueId>& ids);

  const Graph& graph_;
  Watch& watch_;
  Schedule schedule_;
  std::vector<std::unique_ptr<Slot>> slots_;  // By value.
  std::vector<Slot*> inputs_;
  std::vector<Slot*> outputs_;
  std::vector<std::unique_ptr<Stage>> stages_;
};

}  // namespace rp
