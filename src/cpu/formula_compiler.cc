#include "cpu/formula_compiler.h"

#include <algorithm>

namespace rp::cpu {

Formula::Compiler::Compiler(Formula& formula, const Expression& expression, std::span<const Input> inputs,
                            const TensorType& output, uint8_t lane)
    : formula_(formula), terms_(expression.terms), inputs_(inputs), output_(output), lane_(lane) {
  formula.chunk_ = kChunkBytes / lane;
  for (size_t i = 0; i < inputs.size(); ++i) {
    formula.inputs_.push_back({Place::Kind::kInput, static_cast<uint8_t>(i), size_of(inputs[i].type),
                               inputs[i].varies_by_row, inputs[i].varies_by_column});
    if (inputs[i].varies_by_column && !inputs[i].varies_by_row) ++formula.row_constants_;
  }
}

Formula::Place Formula::Compiler::place_of(size_t index) {
  if (!done_[index]) places_[index] = compute(terms_[index]);
  done_[index] = true;
  return places_[index];
}

Formula::Step& Formula::Compiler::add_step(MapKernels::Function function, std::initializer_list<Place> sources,
                                           int64_t cost) {
  Step& step = formula_.steps_.emplace_back();
  step.function = function;
  step.task.min = Clamp{}.min;
  step.task.max = Clamp{}.max;
  step.arity = sources.size();
  std::copy(sources.begin(), sources.end(), step.sources);
  step.target = {Place::Kind::kRegister, static_cast<uint8_t>(formula_.steps_.size() - 1), lane_};
  for (const Place& source : sources) {
    step.target.varies_by_row |= source.varies_by_row;
    step.target.varies_by_column |= source.varies_by_column;
  }
  formula_.cost_ += cost;
  return step;
}

// A result never shares a register with its own sources, whose rows may be laid out differently.
void Formula::Compiler::assign_registers() {
  std::vector<Step>& steps = formula_.steps_;
  std::vector<size_t> last_use(steps.size());
  for (size_t s = 0; s < steps.size(); ++s) {
    for (const Place& source : steps[s].sources) {
      if (source.kind == Place::Kind::kRegister) last_use[source.index] = s;
    }
  }
  std::vector<size_t> busy_until;
  for (size_t s = 0; s < steps.size(); ++s) {
    for (Place& source : steps[s].sources) {
      if (source.kind == Place::Kind::kRegister) source.index = steps[source.index].target.index;
    }
    if (steps[s].target.kind != Place::Kind::kRegister) continue;
    auto free = std::find_if(busy_until.begin(), busy_until.end(), [s](size_t step) { return step < s; });
    if (free == busy_until.end()) free = busy_until.insert(free, 0);
    *free = last_use[s];
    steps[s].target.index = static_cast<uint8_t>(free - busy_until.begin());
  }
  formula_.registers_ = busy_until.size();
}

}  // namespace rp::cpu
