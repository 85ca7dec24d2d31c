#pragma once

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
  };
  std::vector<Origin> origins_;  // By root.
};

}  // namespace rp
