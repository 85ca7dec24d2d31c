#include "primitives/softmax.h"

#include "cpu/operators.h"

namespace rp::cpu {
namespace {

class SoftmaxOperator final : public Kernel {
 public:
  SoftmaxOperator(const Target& target, const Instruction& instruction)
      : Kernel("softmax"),
        tier_(target.tier),
        instruction_(instruction),
        length_(instruction.inputs[0]->shape.last()),
        rows_(instruction.inputs[0]->elements() / length_),
        tasks_(std::min(rows_, target.tasks_for(rows_ * (20 * ceil_div(length_, tier_.lanes) + 60)))) {}

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    const Softmax& softmax = *instruction_.as<Softmax>();
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(rows_, tasks_, task);
      tier_.reduce.softmax(instruction_.inputs[0]->as<float>() + share.first * length_,
                           static_cast<size_t>(share.size()), static_cast<size_t>(length_), softmax.beta,
                           softmax.logarithm, instruction_.outputs[0]->as<float>() + share.first * length_);
    });
    return {};
  }

 private:
  const Tier& tier_;
  const Instruction& instruction_;
  int64_t length_;
  int64_t rows_;
  int64_t tasks_;
};

}  // namespace

bool softmax_fits(const Instruction& instruction) {
  return is_float32(instruction.inputs[0]->type) && is_float32(instruction.outputs[0]->type);
}

KernelPtr make_softmax(const Target& target, const Instruction& instruction) {
  return std::make_unique<SoftmaxOperator>(target, instruction);
}

}  // namespace rp::cpu
