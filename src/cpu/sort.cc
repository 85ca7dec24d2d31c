#include "primitives/sort.h"

#include <bit>
#include <cmath>
#include <functional>

#include "cpu/operators.h"

namespace rp::cpu {
namespace {

// Orders as the float does, with both zeros equal and NaN above all, and then by the earlier position.
uint64_t rank_of(float value, size_t position) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7fffffffU;
  const uint32_t key =
      magnitude > 0x7f800000U ? UINT32_MAX : 0x80000000U + (bits != magnitude ? 0 - magnitude : magnitude);
  return uint64_t{key} << 32 | ~static_cast<uint32_t>(position);
}

// Keeps the candidates that beat the weakest of the best so far, so most elements cost one comparison.
class SortOperator final : public Kernel {
 public:
  SortOperator(const Target& target, const Instruction& instruction)
      : Kernel("top_k"),
        x_(*instruction.inputs[0]),
        y_(*instruction.outputs[0]),
        length_(static_cast<size_t>(x_.shape.last())),
        count_(static_cast<size_t>(y_.shape.last())),
        rows_(y_.elements() / y_.shape.last()),
        tasks_(std::min(rows_, target.tasks_for(4 * x_.elements()))) {
    scratch_.add(3 * count_ * sizeof(uint64_t));
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    pool.run(tasks_, [&](int64_t task, int thread) {
      const Share share(rows_, tasks_, task);
      for (int64_t row = share.first; row < share.end; ++row) {
        sort_row(static_cast<size_t>(row), reinterpret_cast<uint64_t*>(scratch_.of(scratch, thread)));
      }
    });
    return {};
  }

 private:
  void sort_row(size_t row, uint64_t* best) const {
    const float* values = x_.as<float>() + row * length_;
    const auto position_of = [](uint64_t rank) { return ~static_cast<uint32_t>(rank); };
    float weakest = NAN;  // Nothing is at most that.
    size_t kept = 0;
    const auto trim = [&] {
      std::nth_element(best, best + count_ - 1, best + kept, std::greater());
      weakest = values[position_of(best[count_ - 1])];
      kept = count_;
    };
    for (size_t i = 0; i < length_; ++i) {
      if (values[i] <= weakest) continue;
      best[kept++] = rank_of(values[i], i);
      if (kept == 3 * count_) trim();
    }
    trim();
    std::sort(best, best + count_, std::greater());
    for (size_t i = 0; i < count_; ++i) y_.as<uint32_t>()[row * count_ + i] = position_of(best[i]);
  }

  const Operand& x_;
  const Operand& y_;
  size_t length_;
  size_t count_;
  int64_t rows_;
  int64_t tasks_;
  ThreadScratch scratch_;
};

}  // namespace

bool sort_fits(const Instruction& instruction) {
  constexpr int64_t kMostKept = 1 << 18;  // A row can't be cancelled midway, as the reference kernel's can.
  return instruction.outputs[0]->shape.last() <= kMostKept && is_float32(instruction.inputs[0]->type) &&
         instruction.outputs[0]->type.data == DataType::kInt32 && instruction.inputs[0]->shape.last() <= INT32_MAX;
}

KernelPtr make_sort(const Target& target, const Instruction& instruction) {
  return std::make_unique<SortOperator>(target, instruction);
}

}  // namespace rp::cpu
