#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "graph/program.h"

namespace rp {

// Remembers a program as it was lowered, to tell which of the file's operators a back end has fused into each step.
class Lineage {
 public:
  Lineage() = default;
  explicit Lineage(const Program& lowered);

  // For each instruction of the same program, now rewritten: its sources, in order.
  std::vector<std::vector<int32_t>> trace(const Program& rewritten) const;

 private:
  struct Origin {
    int source = -1;
    std::vector<size_t> inputs;  // Roots, by id.
    bool is_formula = false;
    std::vector<size_t> readers;  // The roots that are computed from this one.
  };

  // The root that a step's output stands for where a pass has put a new operand in its place: the result of the step's
  // source, or of the last formula after that which has no step of its own and whose other inputs are computed.
  std::optional<size_t> replaced_root(const Instruction& step, const std::set<int>& with_steps,
                                      const std::vector<bool>& computed) const;

  std::vector<Origin> origins_;    // By root.
  std::map<int, size_t> results_;  // The last root of each source.
};

}  // namespace rp
