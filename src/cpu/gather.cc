#include "primitives/gather.h"

#include <atomic>
#include <cstring>

#include "cpu/operators.h"

namespace rp::cpu {
namespace {

class GatherOperator final : public Kernel {
 public:
  GatherOperator(const Target& target, const Instruction& instruction)
      : Kernel("gather"),
        instruction_(instruction),
        g_(*instruction.as<Gather>()),
        slice_bytes_(byte_size(instruction.inputs[0]->type.data, g_.inner)),
        tasks_(std::min(g_.count, target.tasks_for(g_.batches * g_.outer * g_.count *
                                                   static_cast<int64_t>(4 + slice_bytes_ / 16)))) {}

  Status run(ThreadPool& pool, std::byte* scratch) override {
    std::atomic<bool> in_range{true};
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share picks(g_.count, tasks_, task);
      const Operand& indices = *instruction_.inputs[1];
      if (!(indices.type.data == DataType::kInt32 ? copy(indices.as<int32_t>(), picks)
                                                  : copy(indices.as<int64_t>(), picks))) {
        in_range = false;
      }
    });
    // The reference kernel words the error.
    return in_range ? Status() : g_.run(instruction_, scratch);
  }

 private:
  template <class Index>
  bool copy(const Index* indices, Share picks) const {
    if (g_.indexed.rank() == 1) {
      if (slice_bytes_ == 4) return copy<true, 4>(indices, picks);
      if (slice_bytes_ >= 16 && slice_bytes_ <= 32) return copy<true, 16>(indices, picks);
      if (slice_bytes_ > 32 && slice_bytes_ <= 64) return copy<true, 32>(indices, picks);
    }
    return copy<false, 0>(indices, picks);
  }

  // A short slice costs less than a call of memcpy(), as two moves of `kPiece` bytes that may overlap.
  template <bool kOneAxis, size_t kPiece, class Index>
  bool copy(const Index* indices, Share picks) const {
    const size_t bytes = slice_bytes_;
    const auto slices = static_cast<size_t>(g_.indexed.elements());
    const int depth = kOneAxis ? 1 : g_.indexed.rank();
    const int64_t* sizes = g_.indexed.begin();
    for (int64_t block = 0; block < g_.batches * g_.outer; ++block) {
      const Index* own = indices + (g_.batches == 1 ? 0 : block / g_.outer * g_.count * depth);
      const std::byte* from = instruction_.inputs[0]->as<std::byte>() + static_cast<size_t>(block) * slices * bytes;
      std::byte* to =
          instruction_.outputs[0]->as<std::byte>() + static_cast<size_t>(block * g_.count + picks.first) * bytes;
      for (int64_t pick = picks.first; pick < picks.end; ++pick, to += bytes) {
        size_t position = 0;
        for (int axis = 0; axis < depth; ++axis) {
          const Index index = own[pick * depth + axis];
          const auto size = kOneAxis ? slices : static_cast<size_t>(sizes[axis]);
          if (static_cast<uint64_t>(index) >= size) return false;
          position = position * size + static_cast<size_t>(index);
        }
        const std::byte* slice = from + position * bytes;
        kPiece == 0 && bytes == 4 ? std::memcpy(to, slice, 4) : std::memcpy(to, slice, kPiece != 0 ? kPiece : bytes);
        if constexpr (kPiece > 4) std::memcpy(to + bytes - kPiece, slice + bytes - kPiece, kPiece);
      }
    }
    return true;
  }

  const Instruction& instruction_;
  const Gather& g_;
  size_t slice_bytes_;
  int64_t tasks_;
};

}  // namespace

bool gather_fits(const Instruction& instruction) {
  const DataType indices = instruction.inputs[1]->type.data;
  return indices == DataType::kInt32 || indices == DataType::kInt64;
}

KernelPtr make_gather(const Target& target, const Instruction& instruction) {
  return std::make_unique<GatherOperator>(target, instruction);
}

}  // namespace rp::cpu
