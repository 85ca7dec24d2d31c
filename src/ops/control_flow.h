// Operators that run other graphs of the module, and the one that stops a run.
#pragma once

#include <array>
#include <vector>

#include "graph/op.h"

namespace rp::ops {

inline constexpr OpTraits kCallTraits{.min_inputs = 0,
                                      .max_inputs = OpTraits::kMany,
                                      .min_outputs = 0,
                                      .max_outputs = OpTraits::kMany,
                                      .has_effects = true,
                                      .passes_slots = true};

// Runs the body on the loop variables for as long as the condition holds. The body takes and gives all of the node's
// inputs. The condition takes the first of them, and the node gives the first of them: the rest are invariants.
struct While : HostOpOf<While> {
  static constexpr OpTraits kTraits = kCallTraits;

  // The loop ends when this variable reaches that one. Both are positions among the inputs.
  struct Bound {
    size_t counter;
    size_t limit;
  };

  std::array<int, 2> graphs;
  // If there are any, they are the whole condition, and the loop itself adds 1 to each counter after the body has
  // passed it through. The number of iterations is then known at the start.
  std::vector<Bound> bounds;

  While(int condition_graph, int body_graph) : graphs{condition_graph, body_graph} {}
  size_t condition() const { return static_cast<size_t>(graphs[0]); }
  size_t body() const { return static_cast<size_t>(graphs[1]); }

  Status run(HostCall& call) const override;
  std::span<const int> callees() const override { return graphs; }
};

// Input 0 chooses the graph that gets the other inputs.
struct Branch : HostOpOf<Branch> {
  static constexpr OpTraits kTraits{.max_inputs = OpTraits::kMany,
                                    .min_outputs = 0,
                                    .max_outputs = OpTraits::kMany,
                                    .has_effects = true,
                                    .passes_slots = true};
  enum class Selector : uint8_t {
    kTruth,  // Graph 0 if false, graph 1 if true.
    kIndex,  // The last graph for any index out of range.
  };

  Selector selector;
  std::vector<int> graphs;

  Branch(Selector by, std::vector<int> choices) : selector(by), graphs(std::move(choices)) {}

  Status run(HostCall& call) const override;
  std::span<const int> callees() const override { return graphs; }
};

struct Call : HostOpOf<Call> {
  static constexpr OpTraits kTraits = kCallTraits;
  int graph;

  explicit Call(int callee) : graph(callee) {}

  Status run(HostCall& call) const override;
  std::span<const int> callees() const override { return {&graph, 1}; }
};

// Runs a graph without inputs or outputs, until that has succeeded once in this runner, from whichever node.
struct CallOnce : HostOpOf<CallOnce> {
  static constexpr OpTraits kTraits{
      .min_inputs = 0, .max_inputs = 0, .min_outputs = 0, .max_outputs = 0, .has_effects = true};
  int graph;

  explicit CallOnce(int callee) : graph(callee) {}

  Status run(HostCall& call) const override;
  std::span<const int> callees() const override { return {&graph, 1}; }
};

// Fails the run if input 0 is false, and shows the other inputs.
struct Assert : HostOpOf<Assert> {
  static constexpr OpTraits kTraits{
      .max_inputs = OpTraits::kMany, .min_outputs = 0, .max_outputs = 0, .has_effects = true};
  int64_t shown_elements = 3;

  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
