#include "cpu/cpu_backend.h"

#include "base/cpu_info.h"
#include "base/system.h"
#include "cpu/attention.h"
#include "cpu/chain.h"
#include "cpu/needed_parts.h"
#include "cpu/normalization.h"
#include "cpu/operators.h"
#include "cpu/tiers.h"
#include "passes/program_passes.h"
#include "selection/kept.h"
#include "selection/needs.h"
#include "selection/require.h"

namespace rp {
namespace cpu {
namespace {

constexpr bool kKeepsGemm = kKeepsAny<Part::kGemmF32, Part::kGemmU8, Part::kDynamicRange>;

bool fits_a_kernel(const Instruction& instruction) {
  switch (instruction.primitive->kind()) {
    case PrimitiveKind::kConv:
    case PrimitiveKind::kMatMul: return linear_fits(instruction);
    case PrimitiveKind::kBlockMatMul: return kKeeps<Part::kBlockProducts>;
    case PrimitiveKind::kElementwise: return elementwise_fits(instruction);
    case PrimitiveKind::kPool: return kKeeps<Part::kPool> && pool_fits(instruction);
    case PrimitiveKind::kReduce: return kKeepsAny<Part::kReduce, Part::kPlainFolds> && reduce_fits(instruction);
    case PrimitiveKind::kScan: return kKeeps<Part::kPlainFolds> && plain_fold_fits(instruction);
    case PrimitiveKind::kResize: return kKeeps<Part::kResize> && resize_fits(instruction);
    case PrimitiveKind::kSoftmax: return kKeeps<Part::kSoftmax> && softmax_fits(instruction);
    case PrimitiveKind::kRecurrent: return kKeeps<Part::kRecurrent> && recurrent_fits(instruction);
    case PrimitiveKind::kIntegerLstm: return kKeeps<Part::kIntegerLstm> && integer_lstm_fits(instruction);
    case PrimitiveKind::kGather: return kKeeps<Part::kGather> && gather_fits(instruction);
    case PrimitiveKind::kSort: return kKeeps<Part::kSort> && sort_fits(instruction);
    case PrimitiveKind::kAttention:
    case PrimitiveKind::kChain:
    case PrimitiveKind::kNormalization: return true;
    case PrimitiveKind::kCopy: return kKeeps<Part::kCopy>;
    default: return false;
  }
}

Status require_parts(const Instruction& instruction) {
  return kSelective || Needs::current() != nullptr ? require(needed_parts(instruction)) : Status();
}

bool has_kernel(const Instruction& instruction) {
  return require_parts(instruction).ok() && fits_a_kernel(instruction);
}

bool is_small(const Instruction& instruction) {
  return kKeeps<Part::kSmallProducts> && has_small_products(instruction);
}

bool has_result_writer(const Instruction& instruction) {
  const Chain* chain = instruction.as<Chain>();
  const Instruction& last = chain != nullptr ? chain->layers.back().instruction : instruction;
  const PrimitiveKind kind = last.primitive->kind();
  return (kind == PrimitiveKind::kConv || kind == PrimitiveKind::kMatMul) && has_kernel(last) && !is_small(last);
}

Status make_layer(const Target& target, const Instruction& instruction, KernelPtr& kernel);

Status make_kernel(const Target& target, const Instruction& instruction, bool is_band, KernelPtr& kernel) {
  using enum PrimitiveKind;
  const PrimitiveKind kind = instruction.primitive->kind();
  if (kind == kElementwise) kernel = make_elementwise(target, instruction);
  if (kKeeps<Part::kCopy> && kind == kCopy) kernel = make_copy(target, instruction);
  if (kKeeps<Part::kPool> && kind == kPool) kernel = make_pool(target, instruction);
  if (kKeeps<Part::kPlainFolds> && (kind == kScan || kind == kReduce) && plain_fold_fits(instruction))
    kernel = make_plain_fold(target, instruction);
  if (kKeeps<Part::kReduce> && kind == kReduce && !kernel) kernel = make_reduce(target, instruction);
  if (kKeeps<Part::kResize> && kind == kResize) kernel = make_resize(target, instruction);
  if (kKeeps<Part::kSoftmax> && kind == kSoftmax) kernel = make_softmax(target, instruction);
  if (kKeeps<Part::kGather> && kind == kGather) kernel = make_gather(target, instruction);
  if (kKeeps<Part::kSort> && kind == kSort) kernel = make_sort(target, instruction);
  if (kKeeps<Part::kAttention> && kind == kAttention) kernel = make_attention(target, instruction);
  if (kKeeps<Part::kNormalization> && kind == kNormalization) kernel = make_normalization(target, instruction);
  if (is_small(instruction)) kernel = make_small_products(target, instruction);
  if (kKeeps<Part::kBlockProducts> && kind == kBlockMatMul) return make_block_products(target, instruction, kernel);
  if (kKeeps<Part::kRecurrent> && kind == kRecurrent) return make_recurrent(target, instruction, kernel);
  if (kKeeps<Part::kIntegerLstm> && kind == kIntegerLstm) return make_integer_lstm(target, instruction, kernel);
  if (kKeeps<Part::kConv> && kind == kChain) return make_chain(target, instruction, &make_layer, kernel);
  if (kernel) return {};

  if (kKeepsAny<Part::kDepthwiseF32, Part::kDepthwiseU8> && is_depthwise(instruction))
    return make_depthwise(target, instruction, kernel);
  // A band must take the direct form, as the whole layer would have.
  if (kKeepsAny<Part::kWinograd, Part::kWinogradU8> && !is_band) RP_TRY(try_winograd(target, instruction, kernel));
  return kKeepsGemm && !kernel ? make_gemm(target, instruction, kernel) : Status();
}

Status make_layer(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  return make_kernel(target, instruction, true, kernel);
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Target& target) : target_(target) {}

  Status optimize(Program& program) const override {
    const auto tuned = [](const Instruction& instruction) { return has_kernel(instruction); };
    // A step's parts include the rewrites that it needs.
    for (const Instruction& instruction : program.instructions) {
      if (!kSelective) static_cast<void>(require_parts(instruction));
    }
    if (kKeeps<Part::kConvTranspose>) RP_TRY(split_transposed_convolutions(program));
    if (kKeeps<Part::kPadding> && kKeepsAny<Part::kConv, Part::kPool>) absorb_padding(program);
    if (kKeeps<Part::kGroupedConv> || kKeeps<Part::kPool, Part::kReduce>) RP_TRY(normalize_windows(program));
    if (kKeeps<Part::kStridedPixels>) RP_TRY(skip_unread_pixels(program));
    if (kKeeps<Part::kGemmF32> && kKeepsAny<Part::kResize, Part::kPool>) RP_TRY(move_pointwise_convolutions(program));
    if (kKeeps<Part::kInt8>) RP_TRY(make_activations_unsigned(program));
    if (kKeeps<Part::kFormulas>) RP_TRY(widen_to_float(program, tuned));
    if (kKeeps<Part::kNarrowConv>) RP_TRY(group_narrow_outputs(program, target_.tier.lanes));
    if (kKeeps<Part::kNormalization>) recognize_normalization(program);
    if (kKeeps<Part::kFormulas>) fuse_elementwise(program, tuned);
    if (kKeeps<Part::kSoftmax, Opcode::kMul> || kKeeps<Part::kSoftmax, Opcode::kDiv>) absorb_softmax_scale(program);
    if (kKeeps<Part::kAttention>) recognize_attention(program);
    remove_dead_instructions(program);
    RP_TRY(fuse_epilogues(program, [](const Instruction& step) { return has_kernel(step) && !is_small(step); }));
    if (kKeeps<Part::kConv>) form_chains(target_, program, tuned);
    if (kKeeps<Part::kCopy>) join_in_place(program, [](const Instruction& step) { return has_result_writer(step); });
    return {};
  }

  Status create_kernel(const Instruction& instruction, std::unique_ptr<Kernel>& kernel) const override {
    if (has_kernel(instruction)) return make_kernel(target_, instruction, false, kernel);
    // A selection comes from a few shapes, and another may need a further kernel. Slow is then better than nothing.
    if (Status lacking = require_parts(instruction); kSelective && !lacking.ok()) {
      if (instruction.epilogue || instruction.as<Attention>() != nullptr) return lacking;
      if (!std::exchange(warned_, true))
        warn(format("{}. Until then, slow reference kernels stand in", lacking.message()));
    }
    return Backend::create_kernel(instruction, kernel);
  }

 private:
  Target target_;
  mutable bool warned_ = false;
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
