#include "cpu/cpu_backend.h"

#include "base/cpu_info.h"
#include "cpu/attention.h"
#include "cpu/chain.h"
#include "cpu/operators.h"
#include "cpu/tiers.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"

namespace rp {
namespace cpu {
namespace {

bool has_kernel(const Instruction& instruction) {
  switch (instruction.primitive->kind()) {
    case PrimitiveKind::kConv:
    case PrimitiveKind::kMatMul: return linear_fits(instruction);
    case PrimitiveKind::kElementwise: return elementwise_fits(instruction);
    case PrimitiveKind::kPool: return pool_fits(instruction);
    case PrimitiveKind::kReduce: return reduce_fits(instruction);
    case PrimitiveKind::kScan: return plain_fold_fits(instruction);
    case PrimitiveKind::kResize: return resize_fits(instruction);
    case PrimitiveKind::kSoftmax: return softmax_fits(instruction);
    case PrimitiveKind::kRecurrent: return recurrent_fits(instruction);
    case PrimitiveKind::kGather: return gather_fits(instruction);
    case PrimitiveKind::kSort: return sort_fits(instruction);
    case PrimitiveKind::kAttention:
    case PrimitiveKind::kChain:
    case PrimitiveKind::kCopy: return true;
    default: return false;
  }
}

bool is_depthwise(const Instruction& instruction) {
  const Conv* conv = instruction.as<Conv>();
  return conv != nullptr && conv->depthwise && instruction.inputs[0]->shape[3] == instruction.outputs[0]->shape[3];
}

Status make_kernel(const Target& target, const Instruction& instruction, KernelPtr& kernel);

// A band must take the direct form, as the whole layer would have.
Status make_layer(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  const bool dense = instruction.as<Conv>() != nullptr && !is_depthwise(instruction);
  return dense ? make_gemm(target, instruction, kernel) : make_kernel(target, instruction, kernel);
}

Status make_kernel(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  switch (instruction.primitive->kind()) {
    case PrimitiveKind::kElementwise: kernel = make_elementwise(target, instruction); return {};
    case PrimitiveKind::kPool: kernel = make_pool(target, instruction); return {};
    case PrimitiveKind::kReduce: kernel = make_reduce(target, instruction); return {};
    case PrimitiveKind::kScan: kernel = make_plain_fold(target, instruction); return {};
    case PrimitiveKind::kResize: kernel = make_resize(target, instruction); return {};
    case PrimitiveKind::kSoftmax: kernel = make_softmax(target, instruction); return {};
    case PrimitiveKind::kCopy: kernel = make_copy(target, instruction); return {};
    case PrimitiveKind::kGather: kernel = make_gather(target, instruction); return {};
    case PrimitiveKind::kSort: kernel = make_sort(target, instruction); return {};
    case PrimitiveKind::kAttention: kernel = make_attention(target, instruction); return {};
    case PrimitiveKind::kRecurrent: return make_recurrent(target, instruction, kernel);
    case PrimitiveKind::kChain: return make_chain(target, instruction, &make_layer, kernel);
    default: break;
  }
  if (is_depthwise(instruction)) return make_depthwise(target, instruction, kernel);
  RP_TRY(try_winograd(target, instruction, kernel));
  return kernel ? Status() : make_gemm(target, instruction, kernel);
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Target& target) : target_(target) {}

  Status optimize(Program& program) const override {
    const auto tuned = [](const Instruction& instruction) { return has_kernel(instruction); };
    RP_TRY(split_transposed_convolutions(program));
    absorb_padding(program);
    RP_TRY(normalize_windows(program));
    RP_TRY(make_activations_unsigned(program));
    RP_TRY(widen_to_float(program, tuned));
    RP_TRY(group_narrow_outputs(program, target_.tier.lanes));
    fuse_elementwise(program, tuned);
    absorb_softmax_scale(program);
    recognize_attention(program);
    remove_dead_instructions(program);
    RP_TRY(fuse_epilogues(program, tuned));
    form_chains(target_, program, tuned);
    return {};
  }

  Status create_kernel(const Instruction& instruction, std::unique_ptr<Kernel>& kernel) const override {
    if (!has_kernel(instruction)) return Backend::create_kernel(instruction, kernel);
    return make_kernel(target_, instruction, kernel);
  }

 private:
  Target target_;
};

}  // namespace
}  // namespace cpu

const char* cpu_tier_name() {
  const cpu::Tier* tier = nullptr;
  static_cast<void>(cpu::choose_tier(tier));  // A wrong REDPOLL_ISA is reported when a runner is made.
  return tier != nullptr ? tier->name : "none";
}

std::unique_ptr<Backend> make_cpu_backend(const cpu::Target& target) {
  return std::make_unique<cpu::CpuBackend>(target);
}

Status make_cpu_backend(WeightStore& weights, int threads, std::unique_ptr<Backend>& backend) {
  const cpu::Tier* tier = nullptr;
  RP_TRY(cpu::choose_tier(tier));
  backend = make_cpu_backend({*tier, weights, threads, cpu_features().l2_bytes});
  return {};
}

}  // namespace rp
