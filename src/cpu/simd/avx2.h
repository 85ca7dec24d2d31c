// AVX2 with FMA and F16C, and perhaps AVX-VNNI. simd.h says what each function does.
#pragma once

#include "cpu/simd/piecewise.h"
#include "cpu/simd/x86_intrinsics.h"

namespace rp::cpu::RP_TIER {

inline constexpr int kRegisters = 16;

RP_INLINE __m256i raw(auto vector) { return as<__m256i>(vector); }
RP_INLINE __m128i raw_low(auto narrow) { return _mm_cvtsi64_si128(as<int64_t>(narrow)); }

template <class V>
RP_INLINE V load(const void* address, size_t bytes) {
  if (bytes == sizeof(V)) [[likely]] {
    return load<V>(address);
  }
  if (sizeof(V{}[0]) != 4 && bytes % 4 != 0) return load_pieces<V>(address, bytes);
  const I32 wanted = I32{0, 4, 8, 12, 16, 20, 24, 28} < static_cast<int32_t>(bytes);
  const __m256 words = _mm256_maskload_ps(static_cast<const float*>(address), raw(wanted));
  return load<V>(&words);
}

RP_INLINE F32 fma(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }
RP_INLINE F32 min(F32 a, F32 b) { return _mm256_min_ps(a, b); }
RP_INLINE F32 max(F32 a, F32 b) { return _mm256_max_ps(a, b); }
RP_INLINE F32 sqrt(F32 a) { return _mm256_sqrt_ps(a); }
RP_INLINE F32 round(F32 a) { return _mm256_round_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
RP_INLINE F32 floor(F32 a) { return _mm256_floor_ps(a); }
RP_INLINE I32 to_int(F32 a) { return as<I32>(_mm256_cvtps_epi32(a)); }

// In two steps, because 2^128 is not a float.
RP_INLINE F32 times_power_of_two(F32 a, F32 exponent) {
  const I32 whole = to_int(exponent);
  const I32 half = whole >> 1;
  return a * as<F32>(as<U32>(half + 127) << 23) * as<F32>(as<U32>(whole - half + 127) << 23);
}

template <class V, class Combine>
RP_INLINE auto fold_lanes(V a, Combine combine) {
  a = combine(a, as<V>(_mm256_permute2x128_si256(raw(a), raw(a), 1)));
  a = combine(a, as<V>(_mm256_shuffle_epi32(raw(a), 0x4e)));
  return combine(a, as<V>(_mm256_shuffle_epi32(raw(a), 0xb1)))[0];
}
template <class V>
RP_INLINE auto sum_of(V a) {
  return fold_lanes(a, [](V x, V y) { return x + y; });
}
RP_INLINE bool all_of(I32 mask) { return _mm256_movemask_ps(as<F32>(mask)) == 0xff; }
RP_INLINE float max_of(F32 a) {
  return fold_lanes(a, [](F32 x, F32 y) { return max(x, y); });
}

RP_INLINE I32 widen(NarrowU8 a) { return as<I32>(_mm256_cvtepu8_epi32(raw_low(a))); }
RP_INLINE I32 widen(NarrowI8 a) { return as<I32>(_mm256_cvtepi8_epi32(raw_low(a))); }
RP_INLINE I32 widen(NarrowI16 a) { return as<I32>(_mm256_cvtepi16_epi32(as<__m128i>(a))); }
RP_INLINE F32 widen_halves(NarrowI16 a) { return _mm256_cvtph_ps(as<__m128i>(a)); }

RP_INLINE void unpack_bytes(U8 bytes, I32 (&lanes)[4]) {
  const auto zero = _mm256_setzero_si256();
  const auto low = _mm256_unpacklo_epi8(raw(bytes), zero);
  const auto high = _mm256_unpackhi_epi8(raw(bytes), zero);
  lanes[0] = as<I32>(_mm256_unpacklo_epi16(low, zero));
  lanes[1] = as<I32>(_mm256_unpackhi_epi16(low, zero));
  lanes[2] = as<I32>(_mm256_unpacklo_epi16(high, zero));
  lanes[3] = as<I32>(_mm256_unpackhi_epi16(high, zero));
}
RP_INLINE U8 repack_bytes(const I32 (&lanes)[4]) {
  return as<U8>(_mm256_packus_epi16(_mm256_packs_epi32(raw(lanes[0]), raw(lanes[1])),
                                    _mm256_packs_epi32(raw(lanes[2]), raw(lanes[3]))));
}
RP_INLINE U8 pack_bytes(I32 a, I32 b, I32 c, I32 d) {
  return as<U8>(_mm256_permutevar8x32_epi32(raw(repack_bytes({a, b, c, d})), raw(I32{0, 4, 1, 5, 2, 6, 3, 7})));
}
RP_INLINE NarrowI16 pack_shorts(I32 a) {
  return as<NarrowI16>(_mm_packs_epi32(_mm256_castsi256_si128(raw(a)), _mm256_extracti128_si256(raw(a), 1)));
}

RP_INLINE void zip(F32 a, F32 b, F32& low, F32& high) {
  const __m256 first = _mm256_unpacklo_ps(a, b);
  const __m256 second = _mm256_unpackhi_ps(a, b);
  low = _mm256_permute2f128_ps(first, second, 0x20);
  high = _mm256_permute2f128_ps(first, second, 0x31);
}

#if defined(RP_TIER_avxvnni)

inline constexpr int kPackedRows = 4;

// In assembly because GCC copies the sum to another register and back around the intrinsic.
RP_INLINE I32 add_products(I32 sum, I32 inputs, I32 weights) {
  __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(inputs), "x"(weights));
  return sum;
}

RP_INLINE I32 add_short_products(I32 sum, I32 inputs, I32 weights) {
  __asm__("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum) : "x"(inputs), "x"(weights));
  return sum;
}

RP_INLINE void pack_rows(const U8 (&rows)[kPackedRows], I32 (&packed)[4]) {
  const auto row = [&](int r) RP_LAMBDA {
    return _mm256_permutevar8x32_epi32(raw(rows[r]), raw(I32{0, 2, 4, 6, 1, 3, 5, 7}));
  };
  const __m256i ab[] = {_mm256_unpacklo_epi8(row(0), row(1)), _mm256_unpackhi_epi8(row(0), row(1))};
  const __m256i cd[] = {_mm256_unpacklo_epi8(row(2), row(3)), _mm256_unpackhi_epi8(row(2), row(3))};
  packed[0] = as<I32>(_mm256_unpacklo_epi16(ab[0], cd[0]));
  packed[1] = as<I32>(_mm256_unpackhi_epi16(ab[0], cd[0]));
  packed[2] = as<I32>(_mm256_unpacklo_epi16(ab[1], cd[1]));
  packed[3] = as<I32>(_mm256_unpackhi_epi16(ab[1], cd[1]));
}

#else

// The byte form of this product saturates, so the operands are 16 bits wide.
inline constexpr int kPackedRows = 2;

// The addition is in assembly so that the compiler doesn't regroup the sums, which takes more registers than there are.
RP_INLINE I32 add_products(I32 sum, I32 inputs, I32 weights) {
  I32 products;
  __asm__("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+x"(sum), "=&x"(products) : "x"(inputs), "x"(weights));
  return sum;
}

RP_INLINE void pack_rows(const U8 (&rows)[kPackedRows], I32 (&packed)[4]) {
  const __m256i order = raw(I32{0, 2, 4, 6, 1, 3, 5, 7});
  const __m256i a = _mm256_permutevar8x32_epi32(raw(rows[0]), order);
  const __m256i b = _mm256_permutevar8x32_epi32(raw(rows[1]), order);
  const __m256i ab[] = {_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)};
  const __m256i zero = _mm256_setzero_si256();
  packed[0] = as<I32>(_mm256_unpacklo_epi8(ab[0], zero));
  packed[1] = as<I32>(_mm256_unpackhi_epi8(ab[0], zero));
  packed[2] = as<I32>(_mm256_unpacklo_epi8(ab[1], zero));
  packed[3] = as<I32>(_mm256_unpackhi_epi8(ab[1], zero));
}

#endif

RP_INLINE I32 add_bytes(I32 sum, U8 bytes) {
  return sum + as<I32>(_mm256_sad_epu8(raw(bytes), _mm256_setzero_si256()));
}

// A shuffle looks up sixteen entries, and gives zero for an index that has gone negative. So each part of a half of the
// table holds its difference from the part before, and the parts up to the wanted one add up to it.
class ByteTable {
 public:
  RP_INLINE explicit ByteTable(const uint8_t* entries) {
    const auto part = [entries](int index) { return _mm256_broadcastsi128_si256(load<__m128i>(entries + 16 * index)); };
    for (int i = 0; i < 16; ++i) differences_[i] = i % 8 == 0 ? part(i) : part(i) ^ part(i - 1);
  }

  RP_INLINE U8 operator()(U8 bytes) const {
    U8 index = bytes & 0x7f;
    __m256i low = _mm256_setzero_si256();
    __m256i high = low;
    RP_UNROLL
    for (int i = 0; i < 8; ++i, index -= 16) {
      keep_running_vector(index);
      low ^= _mm256_shuffle_epi8(differences_[i], raw(index));
      high ^= _mm256_shuffle_epi8(differences_[8 + i], raw(index));
    }
    return as<U8>(_mm256_blendv_epi8(low, high, raw(bytes)));
  }

 private:
  RP_INLINE static void keep_running_vector(U8& index) { __asm__("" : "+x"(index)); }

  __m256i differences_[16];
};

}  // namespace rp::cpu::RP_TIER
