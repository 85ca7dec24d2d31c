#include "gpu/schedule.h"

#include <algorithm>

namespace rp::gpu {

void interleave_branches(Program& program) {
  std::vector<size_t> distances(program.operands.size());
  const auto distance = [&](const Operand* operand) -> size_t& {
    return distances[static_cast<size_t>(operand->root()->id)];
  };
  std::vector<std::vector<Instruction>> rounds;
  for (Instruction& step : std::exchange(program.instructions, {})) {
    size_t round = 0;
    for (const Operand* input : step.inputs) round = input != nullptr ? std::max(round, distance(input)) : round;
    for (const Operand* output : step.outputs) distance(output) = round + 1;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(std::move(step));
  }
  for (std::vector<Instruction>& round : rounds) std::ranges::move(round, std::back_inserter(program.instructions));
}

}  // namespace rp::gpu
