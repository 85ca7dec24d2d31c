#include "cpu/normalization.h"

namespace rp::cpu {
namespace {

class NormalizationOperator final : public Kernel {
 public:
  NormalizationOperator(const Target& target, const Instruction& instruction)
      : Kernel("normalization"),
        tier_(target.tier),
        instruction_(instruction),
        step_(*instruction.as<Normalization>()),
        rows_(instruction.inputs[0]->elements() / step_.length),
        tasks_(std::min(rows_, target.tasks_for(rows_ * (6 * ceil_div(step_.length, tier_.lanes) + 20)))) {}

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    const auto floats = [](const Operand* operand) { return operand != nullptr ? operand->as<float>() : nullptr; };
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(rows_, tasks_, task);
      tier_.reduce.normalize({.input = floats(instruction_.inputs[0]) + share.first * step_.length,
                              .output = floats(instruction_.outputs[0]) + share.first * step_.length,
                              .rows = static_cast<size_t>(share.size()),
                              .length = static_cast<size_t>(step_.length),
                              .factors = floats(instruction_.inputs[1]),
                              .offsets = floats(instruction_.inputs[2]),
                              .epsilon = step_.epsilon,
                              .centers = step_.centers});
    });
    return {};
  }

 private:
  const Tier& tier_;
  const Instruction& instruction_;
  const Normalization& step_;
  int64_t rows_;
  int64_t tasks_;
};

}  // namespace

KernelPtr make_normalization(const Target& target, const Instruction& instruction) {
  return std::make_unique<NormalizationOperator>(target, instruction);
}

}  // namespace rp::cpu
