#pragma once

#include <map>
#include <span>

#include "graph/graph.h"

namespace rp {

// Some of the operators that a model's file has.
class OperatorSet {
 public:
  // A name is an operator's type, its own name or an output's; or its index or a range of them, as in "12" and "3-7",
  // with "2:" in front for graph 2. An operator that calls graphs stands for all of theirs too.
  Status select(const Module& module, std::span<const std::string> names);

  bool contains(const Graph& graph, int source) const;

 private:
  void add_graph(const Module& module, const Graph& graph);
  void add_callees(const Module& module, const Graph& graph);

  std::map<const Graph*, std::vector<bool>> members_;  // By source.
};

}  // namespace rp
