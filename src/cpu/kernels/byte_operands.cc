// Prepares inputs and weights for this tier's byte products.
#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {
namespace {

// A widened element's high byte is zero, so it sums as two bytes.
void sum_rows(const GemmTask& t, size_t depth, int32_t factor, int32_t* sums) {
  const size_t rest = depth * kBytePasses % kVectorBytes;
  const size_t whole = depth * kBytePasses - rest;
  for (size_t first = 0; first < t.row_count; first += kLanes) {
    const size_t rows = min<size_t>(t.row_count - first, kLanes);
    I32 totals[kLanes] = {};
    for (const DepthRun* run = t.runs; run != t.runs + t.run_count; ++run) {
      const auto add = [&](size_t offset, auto take) RP_LAMBDA {
        for (size_t r = 0; r < rows; ++r) totals[r] = add_bytes(totals[r], take(t.rows[first + r] + offset));
      };
      for (size_t i = 0; i < whole; i += kVectorBytes)
        add(run->offset + i, [](const std::byte* bytes) RP_LAMBDA { return load<U8>(bytes); });
      if (rest == 0) continue;
      add(run->offset + whole, [&](const std::byte* bytes) RP_LAMBDA {
        return kBytePasses == 1 ? load<U8>(bytes, rest) : load<U8>(bytes) & first_bytes(rest);
      });
    }
    store(sums + first, sum_each(totals) * factor, 4 * rows);
  }
}

void widen_inputs(const std::byte* from, size_t count, std::byte* to) {
  for_each_vector<2 * kLanes>(count, [&](size_t i, size_t n) RP_LAMBDA {
    store(to + 2 * i, widen_to_shorts(load<HalfU8>(from + i, n)), 2 * n);
  });
}

int32_t sum_weights(const std::byte* weights, size_t count) {
  I32 sum{};
  int32_t excess = 0;
  for_each_vector<kVectorBytes>(count, [&](size_t i, size_t n) RP_LAMBDA {
    sum = add_bytes(sum, load<U8>(weights + i, n) ^ 0x80);
    excess += 128 * kVectorBytes;
  });
  return sum_of(sum) - excess;
}

#if defined(RP_TIER_i8mm)

// Two steps together hold eight weights of one column, then eight of the next. An odd step at the end stays as it is.
void arrange_weights(std::byte* run, size_t steps, size_t vectors) {
  const size_t step_bytes = vectors * kVectorBytes;
  for (size_t step = 0; step + 2 <= steps; step += 2, run += 2 * step_bytes) {
    F32 pairs[2 * GemmKernels::kMostVectors];
    for (size_t v = 0; v < vectors; ++v) {
      zip(load<F32>(run + v * kVectorBytes), load<F32>(run + step_bytes + v * kVectorBytes), pairs[2 * v],
          pairs[2 * v + 1]);
    }
    std::memcpy(run, pairs, 2 * step_bytes);
  }
}

#else

// For operands of 16 bits.
[[maybe_unused]] void arrange_weights(std::byte* run, size_t steps, size_t vectors) {
  for (std::byte* vector = run; vector != run + steps * vectors * kVectorBytes; vector += kVectorBytes) {
#if defined(RP_NEON)
    // The first weight of each of four columns, then the second, and so on.
    const U8 bytes = load<U8>(vector);
    store(vector, __builtin_shufflevector(bytes, bytes, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
#elif defined(RP_TIER_avx2)
    // The first two weights of each column, and then the other two.
    const U16 pairs = load<U16>(vector);
    store(vector, __builtin_shufflevector(pairs, pairs, 0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15));
#else
    // A column's weights in the order 0, 2, 1, 3, so that shifts part them into pairs.
    const U32 words = load<U32>(vector);
    store(vector, (words & 0xff0000ffU) | (words >> 8 & 0xff00U) | (words << 8 & 0xff0000U));
#endif
  }
}

#endif

constexpr bool kKeepsByteGemm = kKeepsAny<Part::kGemmU8, Part::kDynamicRange>;

}  // namespace

constinit const ByteKernels kByteKernels{
    .packed_rows = kPackedRows,
    .input_offset = kInputOffset,
    .sum_rows = only_if(kKeeps<Part::kGemmU8>, &sum_rows),
    .widen_inputs = only_if(kKeepsByteGemm && kPackedRows == 2, &widen_inputs),
    .sum_weights = only_if(kKeepsByteGemm, &sum_weights),
    .arrange_weights = kPackedRows == 2 || kMultipliesMatrices ? &arrange_weights : nullptr,
};

}  // namespace rp::cpu::RP_TIER
