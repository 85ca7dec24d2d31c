// The tuned operators. Each `*_fits` says whether there is a kernel for an instruction's types as they are; the
// matching `make_*` may be called only then.
#pragma once

#include <memory>

#include "cpu/target.h"

namespace rp::cpu {

using KernelPtr = std::unique_ptr<Kernel>;

// Conv and MatMul.
bool linear_fits(const Instruction& instruction);
bool is_depthwise(const Instruction& instruction);
Status make_gemm(const Target& target, const Instruction& instruction, KernelPtr& kernel);
// Leaves `kernel` empty where the direct form is as good.
Status try_winograd(const Target& target, const Instruction& instruction, KernelPtr& kernel);
Status make_depthwise(const Target& target, const Instruction& instruction, KernelPtr& kernel);
bool has_small_products(const Instruction& instruction);
KernelPtr make_small_products(const Target& target, const Instruction& instruction);

Status make_block_products(const Target& target, const Instruction& instruction, KernelPtr& kernel);

bool pool_fits(const Instruction& instruction);
KernelPtr make_pool(const Target& target, const Instruction& instruction);

bool reduce_fits(const Instruction& instruction);
KernelPtr make_reduce(const Target& target, const Instruction& instruction);

// Scans, and the reductions that have no micro-kernel.
bool plain_fold_fits(const Instruction& instruction);
KernelPtr make_plain_fold(const Target& target, const Instruction& instruction);

bool resize_fits(const Instruction& instruction);
KernelPtr make_resize(const Target& target, const Instruction& instruction);

bool softmax_fits(const Instruction& instruction);
KernelPtr make_softmax(const Target& target, const Instruction& instruction);

bool elementwise_fits(const Instruction& instruction);
KernelPtr make_elementwise(const Target& target, const Instruction& instruction);

bool recurrent_fits(const Instruction& instruction);
Status make_recurrent(const Target& target, const Instruction& instruction, KernelPtr& kernel);

bool integer_lstm_fits(const Instruction& instruction);
Status make_integer_lstm(const Target& target, const Instruction& instruction, KernelPtr& kernel);

bool gather_fits(const Instruction& instruction);
KernelPtr make_gather(const Target& target, const Instruction& instruction);

bool sort_fits(const Instruction& instruction);
KernelPtr make_sort(const Target& target, const Instruction& instruction);

KernelPtr make_copy(const Target& target, const Instruction& instruction);

}  // namespace rp::cpu
