#pragma once

#include <vector>

#include "graph/graph.h"

namespace rp {

// Which graphs of a validated module can run, and who runs them.
struct CallGraph {
  explicit CallGraph(const Module& module);

  std::vector<size_t> callees_first;
  std::vector<bool> is_entry;

  // Whether just one node runs it, which may then change it.
  bool is_private(size_t graph) const { return callers_[graph] == 1; }

 private:
  void visit(const Module& module, size_t graph);

  std::vector<int> callers_;  // The user counts as two.
};

}  // namespace rp
