#include "api/lineage.h"

#include <algorithm>

#include "cpu/chain.h"

namespace rp {
namespace {

size_t root_of(const Operand* operand) { return static_cast<size_t>(operand->root()->id); }

}  // namespace

Lineage::Lineage(const Program& lowered) : origins_(lowered.operands.size()) {
  for (const Instruction& instruction : lowered.instructions) {
    Origin origin{instruction.source};
    for (const Operand* input : instruction.inputs) {
      if (input != nullptr) origin.inputs.push_back(root_of(input));
    }
    for (const Operand* output : instruction.outputs) origins_[root_of(output)] = origin;
  }
}

// A step has done the work of whatever led to its outputs and is no longer written by an earlier step.
std::vector<std::vector<int32_t>> Lineage::trace(const Program& rewritten) const {
  std::vector<std::vector<int32_t>> traced;
  std::vector<bool> claimed(origins_.size());
  for (const Instruction& instruction : rewritten.instructions) {
    std::vector<int32_t>& sources = traced.emplace_back();
    std::vector<size_t> pending;
    const auto start_from = [&](const Instruction& part) {
      sources.push_back(part.source);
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
