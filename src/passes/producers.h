#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"
#include "graph/op.h"
#include "primitives/expression.h"

namespace rp {

// Answers where a graph's values come from, for the passes that match patterns. It stays right while nodes keep their
// places and their outputs.
class Producers {
 public:
  explicit Producers(const Graph& graph);

  // Null for an input, a constant or a value that was added since.
  const Node* find(ValueId id) const;
  // Null too if another kind of operator makes it.
  template <class O>
  const Node* find(ValueId id) const {
    const Node* node = find(id);
    return node != nullptr && node->op->as<O>() != nullptr ? node : nullptr;
  }
  std::optional<size_t> input_position(ValueId id) const;

  // Whether it is a constant of integers that are all this one.
  bool is_all(ValueId id, int64_t number) const;
  // If it is the result of this arithmetic with no activation, sets its two operands in order.
  bool is_binary(ValueId id, Opcode opcode, ValueId& first, ValueId& second) const;
  // Whether `sum` is `x` plus the scalar 1.
  bool is_successor(ValueId sum, ValueId x) const;

 private:
  static constexpr int kNone = INT32_MIN;

  int origin(ValueId id) const {
    return static_cast<size_t>(id) < origins_.size() ? origins_[static_cast<size_t>(id)] : kNone;
  }

  const Graph& graph_;
  std::vector<int> origins_;  // The position of a node, or the complement of that of an input.
};

// How often nodes and the graph's outputs read each value.
std::vector<int> count_readers(const Graph& graph);

// The graphs that the node may call.
std::span<const int> callees_of(const Node& node);

}  // namespace rp
