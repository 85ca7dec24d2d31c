#include "import/tensorflow/units.h"

#include <numeric>

#include "import/tensorflow/post_order.h"

namespace rp::tensorflow {
namespace {

// Several conditionals may test one value, and one may follow from another, so sharing a region doesn't make nodes one
// unit. Passing values to each other within that region does, and so does sharing a loop.
class Grouper {
 public:
  Grouper(const FlowGraph& flow, std::span<const int> nodes, int region)
      : flow_(flow), nodes_(nodes), region_(region), leaders_(nodes.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (int position = 0; const int node : nodes) positions_[node] = position++;
  }

  Status group(std::vector<Unit>& units) {
    for (int position = 0; position < std::ssize(nodes_); ++position) join_neighbours(position);
    std::vector<Unit> by_leader(nodes_.size());
    std::vector<int> leaders;
    for (int position = 0; const int node : nodes_) {
      Unit& unit = by_leader[static_cast<size_t>(leaders.emplace_back(leader(position++)))];
      unit.construct = construct_of(flow_.node(node).home);
      unit.nodes.push_back(node);
    }
    bool outside_its_unit = false;
    const auto list = [&](int unit, std::vector<int>& dependencies) {
      for (const int node : by_leader[static_cast<size_t>(unit)].nodes) {
        for (const int other : dependencies_of(node)) {
          if (leader(other) != unit) dependencies.push_back(leader(other));
          outside_its_unit |= leader(other) == unit && node_at(other).region == region_;
        }
      }
    };
    std::vector<int> order;
    const int cyclic = post_order(nodes_.size(), leaders, list, order);
    if (cyclic >= 0 || outside_its_unit) {
      return unsupported("a loop or a conditional depends on its own result; export the graph without optimising it");
    }
    for (const int unit : order) units.push_back(std::move(by_leader[static_cast<size_t>(unit)]));
    return {};
  }

 private:
  const FlowNode& node_at(int position) const { return flow_.node(nodes_[static_cast<size_t>(position)]); }

  int leader(int position) {
    const auto up = [&](int from) -> int& { return leaders_[static_cast<size_t>(from)]; };
    while (up(position) != position) position = up(position) = up(up(position));
    return position;
  }
  void join(int a, int b) { leaders_[static_cast<size_t>(leader(a))] = leader(b); }

  // The construct directly within the region that holds `inner`; 0 for the region itself.
  int construct_of(int inner) const {
    int construct = 0;
    for (; inner > region_; inner = flow_.region(inner).parent) construct = flow_.region(inner).construct;
    return construct;
  }

  // As positions: what the node reads, and what steers the constructs around it.
  std::vector<int> dependencies_of(int node) const {
    std::vector<int> found;
    const auto add = [&](Endpoint source) {
      if (const auto listed = positions_.find(source.node); listed != positions_.end()) found.push_back(listed->second);
    };
    for (const Endpoint source : flow_.node(node).sources) add(source);
    for (int inner = flow_.node(node).home; inner > region_; inner = flow_.region(inner).parent) {
      add(flow_.region(inner).selector);
    }
    return found;
  }

  void join_neighbours(int position) {
    const int construct = construct_of(node_at(position).home);
    if (construct == 0) return;
    for (int inner = node_at(position).home; inner > region_; inner = flow_.region(inner).parent) {
      if (flow_.region(inner).sides == 0) join(position, loops_.emplace(inner, position).first->second);
    }
    for (const int other : dependencies_of(nodes_[static_cast<size_t>(position)])) {
      if (construct_of(node_at(other).region) == construct) join(position, other);
    }
  }

  const FlowGraph& flow_;
  std::span<const int> nodes_;
  int region_;  // Those within it have higher numbers.
  std::vector<int> leaders_;
  std::unordered_map<int, int> positions_;
  std::unordered_map<int, int> loops_;  // The first position in each.
};

}  // namespace

Status find_units(const FlowGraph& flow, std::span<const int> nodes, int region, std::vector<Unit>& units) {
  return Grouper(flow, nodes, region).group(units);
}

}  // namespace rp::tensorflow
