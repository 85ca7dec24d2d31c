// Running sums, products, and reductions of integers and flags. They are rare and bound by memory, so the compiler's
// own vector code serves every tier.
#include "cpu/operators.h"
#include "primitives/reduce.h"
#include "primitives/scan.h"

namespace rp::cpu {
namespace {

using Mode = Reduce::Mode;

// Each of `outer` blocks has `length` rows of `inner` elements.
struct Blocks {
  int64_t outer;
  int64_t length;
  int64_t inner;
  bool exclusive = false;
  bool reverse = false;
};
using Function = void (*)(const Blocks& blocks, const void* input, void* output);

template <Mode kMode, class T>
T fold(T total, T value) {
  if constexpr (kMode == Mode::kMax || kMode == Mode::kMin) {
    return kMode == Mode::kMax ? std::max(total, value) : std::min(total, value);
  } else {
    return kMode == Mode::kSum ? total + value : total * value;
  }
}

template <Mode kMode, class T>
void reduce_blocks(const Blocks& blocks, const void* input, void* output) {
  const auto [outer, length, inner, exclusive, reverse] = blocks;
  const auto* __restrict x = static_cast<const T*>(input);
  auto* __restrict y = static_cast<T*>(output);
  for (int64_t block = 0; block < outer; ++block, x += length * inner, y += inner) {
    if (inner == 1) {
      T total = x[0];
      for (int64_t i = 1; i < length; ++i) total = fold<kMode>(total, x[i]);
      *y = total;
      continue;
    }
    std::copy_n(x, inner, y);
    for (int64_t row = 1; row < length; ++row) {
      for (int64_t i = 0; i < inner; ++i) y[i] = fold<kMode>(y[i], x[row * inner + i]);
    }
  }
}

template <class T>
void scan_blocks(const Blocks& blocks, const void* input, void* output) {
  const auto [outer, length, inner, exclusive, reverse] = blocks;
  const int64_t step = reverse ? -inner : inner;
  for (int64_t block = 0; block < outer; ++block) {
    const int64_t start = (block * length + (reverse ? length - 1 : 0)) * inner;
    const T* x = static_cast<const T*>(input) + start;
    T* y = static_cast<T*>(output) + start;
    for (int64_t i = 0; i < inner; ++i) y[i] = exclusive ? 0 : x[i];
    const int64_t lag = exclusive ? step : 0;
    if (inner == 1) {
      T total = *y;
      for (int64_t at = step; at != length * step; at += step) y[at] = total += x[at - lag];
      continue;
    }
    for (int64_t at = step; at != length * step; at += step) {
      for (int64_t i = at; i < at + inner; ++i) y[i] = y[i - step] + x[i - lag];
    }
  }
}

// Sums and products are unsigned, so that they wrap.
template <class T>
Function integer_reduction(Mode mode) {
  using Wrapping = std::make_unsigned_t<T>;
  switch (mode) {
    case Mode::kSum: return &reduce_blocks<Mode::kSum, Wrapping>;
    case Mode::kProduct: return &reduce_blocks<Mode::kProduct, Wrapping>;
    case Mode::kMax: return &reduce_blocks<Mode::kMax, T>;
    case Mode::kMin: return &reduce_blocks<Mode::kMin, T>;
    default: return nullptr;
  }
}

Function function_for(const Instruction& instruction) {
  const TensorType& type = instruction.inputs[0]->type;
  if (type != instruction.outputs[0]->type || type.quantized() || instruction.inputs[0]->elements() == 0)
    return nullptr;
  const Reduce* reduce = instruction.as<Reduce>();
  switch (type.data) {
    case DataType::kFloat32:
      if (reduce == nullptr) return &scan_blocks<float>;
      return reduce->mode == Mode::kProduct ? &reduce_blocks<Mode::kProduct, float> : nullptr;
    case DataType::kInt32: return reduce != nullptr ? integer_reduction<int32_t>(reduce->mode) : &scan_blocks<uint32_t>;
    case DataType::kInt64: return reduce != nullptr ? integer_reduction<int64_t>(reduce->mode) : &scan_blocks<uint64_t>;
    case DataType::kBool:
      if (reduce != nullptr && reduce->mode == Mode::kMax) return &reduce_blocks<Mode::kMax, uint8_t>;
      return reduce != nullptr && reduce->mode == Mode::kMin ? &reduce_blocks<Mode::kMin, uint8_t> : nullptr;
    default: return nullptr;
  }
}

Blocks blocks_of(const Instruction& instruction) {
  if (const Scan* scan = instruction.as<Scan>())
    return {scan->outer, scan->length, scan->inner, scan->exclusive, scan->reverse};
  const Reduce& reduce = *instruction.as<Reduce>();
  return {reduce.outer, reduce.length, reduce.inner};
}

class PlainFold final : public Kernel {
 public:
  PlainFold(const Target& target, const Instruction& instruction)
      : Kernel(instruction.as<Scan>() != nullptr ? "scan" : "reduce"),
        x_(*instruction.inputs[0]),
        y_(*instruction.outputs[0]),
        function_(function_for(instruction)),
        blocks_(blocks_of(instruction)),
        tasks_(std::min(blocks_.outer, target.tasks_for(x_.elements()))) {}

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(blocks_.outer, tasks_, task);
      const auto start = [&](const Operand& operand) {
        return operand.as<std::byte>() + byte_size(operand.type.data, operand.elements() / blocks_.outer * share.first);
      };
      Blocks own = blocks_;
      own.outer = share.size();
      function_(own, start(x_), start(y_));
    });
    return {};
  }

 private:
  const Operand& x_;
  const Operand& y_;
  Function function_;
  Blocks blocks_;
  int64_t tasks_;
};

}  // namespace

bool plain_fold_fits(const Instruction& instruction) { return function_for(instruction) != nullptr; }

KernelPtr make_plain_fold(const Target& target, const Instruction& instruction) {
  return std::make_unique<PlainFold>(target, instruction);
}

}  // namespace rp::cpu
