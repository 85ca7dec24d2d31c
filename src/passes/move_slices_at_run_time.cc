#include "base/elements.h"
#include "ops/join.h"
#include "ops/slice.h"
#include "passes/graph_passes.h"

namespace rp {
namespace {

// What is known at load of a vector with an entry for each axis.
struct Entries {
  Shape values;          // 0 where it varies.
  uint32_t varying = 0;  // Bit i is for entry i.
};

class SliceMover {
 public:
  explicit SliceMover(Graph& graph) : graph_(graph), packs_(graph.values.size()) {}

  void run() {
    for (Node& node : graph_.nodes) {
      if (node.op->as<ops::Pack>() != nullptr) packs_[static_cast<size_t>(node.outputs[0])] = &node;
      if (node.op->as<ops::Slice>() != nullptr) rewrite_slice(node);
      if (const auto* op = node.op->as<ops::StridedSlice>()) rewrite_strided_slice(node, *op);
    }
  }

 private:
  bool is_known(ValueId id) const { return graph_.value(id).constant() && is_integer(graph_.value(id).type.data); }

  Entries entries_of(ValueId id, int count) const {
    const Node* pack = packs_[static_cast<size_t>(id)];
    Entries entries;
    for (int i = 0; i < count; ++i) {
      const bool packed = pack != nullptr && std::ssize(pack->inputs) == count;
      const ValueId holder = packed ? pack->inputs[static_cast<size_t>(i)] : id;
      const bool known = is_known(holder) && graph_.value(holder).elements() == (packed ? 1 : count);
      entries.values.push_back(known ? integer_at(graph_.value(holder), packed ? 0 : i) : 0);
      entries.varying |= known ? 0 : 1U << i;
    }
    return entries;
  }

  // The length of a constant vector that has an entry for each axis; else 0.
  int count_of(ValueId id) const {
    const Value& value = graph_.value(id);
    return is_known(id) && value.elements() <= kMaxRank ? static_cast<int>(value.elements()) : 0;
  }

  ValueId add_constant(const Shape& values) {
    Value value{{DataType::kInt64, {values.rank()}}};
    value.storage = std::make_shared<Buffer>();
    if (!value.storage->reserve(value.bytes()).ok()) return kNoValue;
    value.data = value.storage->data();
    write_elements(value, 0, 1, values.rank(), values.begin());
    return graph_.add_value(std::move(value));
  }

  void rewrite_slice(Node& node) {
    const int count = count_of(node.inputs[2]);
    const Entries begins = entries_of(node.inputs[1], count);
    const Entries sizes = entries_of(node.inputs[2], count);
    for (int i = 0; i < count; ++i) {
      if ((begins.varying >> i & 1U) != 0 && sizes.values[i] < 0) return;
    }
    const ValueId fixed = begins.varying != 0 ? add_constant(begins.values) : kNoValue;
    if (fixed == kNoValue) return;
    auto op = std::make_shared<ops::Slice>();
    op->moving = begins.varying;
    node.op = std::move(op);
    node.inputs = {node.inputs[0], fixed, node.inputs[2], node.inputs[1]};
  }

  void rewrite_strided_slice(Node& node, const ops::StridedSlice& original) {
    const int count = count_of(node.inputs[3]);
    const Entries begins = entries_of(node.inputs[1], count);
    const Entries ends = entries_of(node.inputs[2], count);
    const ops::SliceMasks& masks = original.masks;
    const uint32_t indexing = ~(masks.ellipsis | masks.new_axis);
    const uint32_t moving = begins.varying & ~masks.from_start & indexing;
    const uint32_t resizing = (moving | (ends.varying & ~masks.to_end & indexing)) & ~masks.single_index;
    if ((begins.varying | ends.varying) == 0 || resizing != 0) return;
    const ValueId fixed_begins = add_constant(begins.values);
    const ValueId fixed_ends = add_constant(ends.values);
    if (fixed_begins == kNoValue || fixed_ends == kNoValue) return;
    auto op = std::make_shared<ops::StridedSlice>(original);
    op->moving = moving;
    node.op = std::move(op);
    node.inputs = {node.inputs[0], fixed_begins, fixed_ends, node.inputs[3], moving != 0 ? node.inputs[1] : kNoValue};
  }

  Graph& graph_;
  std::vector<const Node*> packs_;  // For each value, the Pack that makes it, if one does.
};

}  // namespace

void move_slices_at_run_time(Graph& graph) { SliceMover(graph).run(); }

}  // namespace rp
