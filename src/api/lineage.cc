#include "api/lineage.h"

#include <algorithm>

#include "cpu/chain.h"

namespace rp {
namespace {

// A part that is written in place was a root when the program was lowered.
size_t root_of(const Operand* operand) {
  return static_cast<size_t>(operand->row_stride != 0 ? operand->id : operand->root()->id);
}

bool is_formula(const Instruction& step) { return step.primitive->kind() == PrimitiveKind::kElementwise; }

}  // namespace

Lineage::Lineage(const Program& lowered) : origins_(lowered.operands.size()) {
  for (const Instruction& instruction : lowered.instructions) {
    Origin origin{instruction.source};
    for (const Operand* input : instruction.inputs) {
      if (input != nullptr) origin.inputs.push_back(root_of(input));
    }
    origin.is_formula = is_formula(instruction);
    for (const Operand* output : instruction.outputs) origins_[root_of(output)] = origin;
    const size_t result = results_[instruction.source] = root_of(instruction.outputs[0]);
    for (const size_t input : origin.inputs) origins_[input].readers.push_back(result);
  }
}

std::optional<size_t> Lineage::replaced_root(const Instruction& step, const std::set<int>& with_steps,
                                             const std::vector<bool>& computed) const {
  const auto result = results_.find(step.source);
  if (result == results_.end() || (is_formula(step) && !origins_[result->second].is_formula)) return {};
  std::set<size_t> fused{result->second};
  const auto is_ready = [&](size_t root) {
    return origins_[root].source < 0 || computed[root] || fused.contains(root);
  };
  const auto joins = [&](size_t root) {
    const Origin& origin = origins_[root];
    return origin.is_formula && !fused.contains(root) && !with_steps.contains(origin.source) &&
           std::ranges::all_of(origin.inputs, is_ready);
  };
  for (size_t root = result->second;; fused.insert(root)) {
    const auto next = std::ranges::find_if(origins_[root].readers, joins);
    if (next == origins_[root].readers.end()) return root;
    root = *next;
  }
}

// A step has done the work of whatever led to its outputs and is no longer written by an earlier step.
std::vector<std::vector<int32_t>> Lineage::trace(const Program& rewritten) const {
  std::vector<std::vector<int32_t>> traced;
  std::vector<bool> claimed(origins_.size());
  std::set<int> with_steps;
  for (const Instruction& instruction : rewritten.instructions) {
    with_steps.insert(instruction.source);
    if (const cpu::Chain* chain = instruction.as<cpu::Chain>()) {
      for (const cpu::Layer& layer : chain->layers) with_steps.insert(layer.instruction.source);
    }
  }
  for (const Instruction& instruction : rewritten.instructions) {
    std::vector<int32_t>& sources = traced.emplace_back();
    std::vector<size_t> pending;
    const auto start_from = [&](const Instruction& part) {
      const size_t result = root_of(part.outputs[0]);
      const bool is_new = result >= origins_.size();
      sources.push_back(part.source < 0 && !is_new ? origins_[result].source : part.source);
      if (const auto root = is_new ? replaced_root(part, with_steps, claimed) : std::nullopt) pending.push_back(*root);
      for (const Operand* output : part.outputs) pending.push_back(root_of(output));
    };
    start_from(instruction);
    if (const cpu::Chain* chain = instruction.as<cpu::Chain>()) {
      for (const cpu::Layer& layer : chain->layers) start_from(layer.instruction);
    }
    while (!pending.empty()) {
      const size_t root = pending.back();
      pending.pop_back();
      if (root >= origins_.size() || claimed[root]) continue;
      claimed[root] = true;
      sources.push_back(origins_[root].source);
      pending.insert(pending.end(), origins_[root].inputs.begin(), origins_[root].inputs.end());
    }
    std::erase(sources, -1);
    std::sort(sources.begin(), sources.end());
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
  }
  return traced;
}

}  // namespace rp
