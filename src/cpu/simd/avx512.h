// AVX-512 F, BW, DQ and VL with VNNI. simd.h says what each function does.
#pragma once

#include "cpu/simd/simd.h"
#include "cpu/simd/x86_intrinsics.h"

namespace rp::cpu::RP_TIER {

inline constexpr int kRegisters = 32;

RP_INLINE __m512i raw(auto vector) { return as<__m512i>(vector); }
RP_INLINE uint64_t first_bits(size_t count) { return _bzhi_u64(~uint64_t{0}, static_cast<unsigned>(count)); }

template <class V>
RP_INLINE V load(const void* address, size_t bytes) {
  if (__builtin_constant_p(bytes) && bytes == sizeof(V)) return load<V>(address);
  if constexpr (sizeof(V) == 64) {
    return as<V>(_mm512_maskz_loadu_epi8(first_bits(bytes), address));
  } else if constexpr (sizeof(V) == 32) {
    return as<V>(_mm256_maskz_loadu_epi8(static_cast<__mmask32>(first_bits(bytes)), address));
  } else {
    return as<V>(_mm_maskz_loadu_epi8(static_cast<__mmask16>(first_bits(bytes)), address));
  }
}

template <class V>
RP_INLINE void store(void* address, V value, size_t bytes) {
  if (__builtin_constant_p(bytes) && bytes == sizeof(V)) return store(address, value);
  if constexpr (sizeof(V) == 64) {
    _mm512_mask_storeu_epi8(address, first_bits(bytes), raw(value));
  } else if constexpr (sizeof(V) == 32) {
    _mm256_mask_storeu_epi8(address, static_cast<__mmask32>(first_bits(bytes)), as<__m256i>(value));
  } else {
    _mm_mask_storeu_epi8(address, static_cast<__mmask16>(first_bits(bytes)), as<__m128i>(value));
  }
}

RP_INLINE F32 fma(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a, b, c); }
RP_INLINE F32 min(F32 a, F32 b) { return _mm512_min_ps(a, b); }
RP_INLINE F32 max(F32 a, F32 b) { return _mm512_max_ps(a, b); }
RP_INLINE F32 sqrt(F32 a) { return _mm512_sqrt_ps(a); }
RP_INLINE F32 round(F32 a) { return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
RP_INLINE F32 floor(F32 a) { return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
RP_INLINE F32 times_power_of_two(F32 a, F32 exponent) { return _mm512_scalef_ps(a, exponent); }
RP_INLINE F32 fraction_of(F32 a) { return _mm512_reduce_ps(a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
RP_INLINE I32 to_int(F32 a) { return as<I32>(_mm512_cvtps_epi32(a)); }
RP_INLINE float sum_of(F32 a) { return _mm512_reduce_add_ps(a); }
RP_INLINE int32_t sum_of(I32 a) { return _mm512_reduce_add_epi32(raw(a)); }
RP_INLINE bool all_of(I32 mask) { return _mm512_movepi32_mask(raw(mask)) == 0xffff; }
RP_INLINE float max_of(F32 a) { return _mm512_reduce_max_ps(a); }

RP_INLINE I32 widen(NarrowU8 a) { return as<I32>(_mm512_cvtepu8_epi32(as<__m128i>(a))); }
RP_INLINE I32 widen(NarrowI8 a) { return as<I32>(_mm512_cvtepi8_epi32(as<__m128i>(a))); }
RP_INLINE I32 widen(NarrowI16 a) { return as<I32>(_mm512_cvtepi16_epi32(as<__m256i>(a))); }
RP_INLINE F32 widen_halves(NarrowI16 a) { return _mm512_cvtph_ps(as<__m256i>(a)); }

// Packing and unpacking work within 128-bit quarters; this permutation undoes that, and is its own inverse.
RP_INLINE __m512i across_quarters(__m512i a) {
  return _mm512_permutexvar_epi32(raw(I32{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}), a);
}

RP_INLINE void unpack_bytes(U8 bytes, I32 (&lanes)[4]) {
  const auto zero = _mm512_setzero_si512();
  const auto low = _mm512_unpacklo_epi8(raw(bytes), zero);
  const auto high = _mm512_unpackhi_epi8(raw(bytes), zero);
  lanes[0] = as<I32>(_mm512_unpacklo_epi16(low, zero));
  lanes[1] = as<I32>(_mm512_unpackhi_epi16(low, zero));
  lanes[2] = as<I32>(_mm512_unpacklo_epi16(high, zero));
  lanes[3] = as<I32>(_mm512_unpackhi_epi16(high, zero));
}
RP_INLINE U8 repack_bytes(const I32 (&lanes)[4]) {
  return as<U8>(_mm512_packus_epi16(_mm512_packs_epi32(raw(lanes[0]), raw(lanes[1])),
                                    _mm512_packs_epi32(raw(lanes[2]), raw(lanes[3]))));
}
RP_INLINE U8 pack_bytes(I32 a, I32 b, I32 c, I32 d) { return as<U8>(across_quarters(raw(repack_bytes({a, b, c, d})))); }
RP_INLINE NarrowI16 pack_shorts(I32 a) { return as<NarrowI16>(_mm512_cvtsepi32_epi16(raw(a))); }

RP_INLINE void zip(F32 a, F32 b, F32& low, F32& high) {
  const I32 order{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
  low = _mm512_permutex2var_ps(a, raw(order), b);
  high = _mm512_permutex2var_ps(a, raw(order + 8), b);
}

inline constexpr int kPackedRows = 4;

// In assembly because GCC copies the sum to another register and back around the intrinsic.
RP_INLINE I32 add_products(I32 sum, I32 inputs, I32 weights) {
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(inputs), "v"(weights));
  return sum;
}

RP_INLINE I32 add_short_products(I32 sum, I32 inputs, I32 weights) {
  __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(inputs), "v"(weights));
  return sum;
}

RP_INLINE void pack_rows(const U8 (&rows)[kPackedRows], I32 (&packed)[4]) {
  const __m512i a = across_quarters(raw(rows[0]));
  const __m512i b = across_quarters(raw(rows[1]));
  const __m512i c = across_quarters(raw(rows[2]));
  const __m512i d = across_quarters(raw(rows[3]));
  const __m512i ab[] = {_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)};
  const __m512i cd[] = {_mm512_unpacklo_epi8(c, d), _mm512_unpackhi_epi8(c, d)};
  packed[0] = as<I32>(_mm512_unpacklo_epi16(ab[0], cd[0]));
  packed[1] = as<I32>(_mm512_unpackhi_epi16(ab[0], cd[0]));
  packed[2] = as<I32>(_mm512_unpacklo_epi16(ab[1], cd[1]));
  packed[3] = as<I32>(_mm512_unpackhi_epi16(ab[1], cd[1]));
}

RP_INLINE I32 add_bytes(I32 sum, U8 bytes) {
  return sum + as<I32>(_mm512_sad_epu8(raw(bytes), _mm512_setzero_si512()));
}

// As 128 pairs of entries: each byte picks a pair, and then one of the two.
class ByteTable {
 public:
  RP_INLINE explicit ByteTable(const uint8_t* entries) { std::memcpy(parts_, entries, sizeof parts_); }

  RP_INLINE U8 operator()(U8 bytes) const {
    const auto words = as<U16>(bytes);
    const U16 even = pairs(words >> 1) >> (words << 3 & 8);
    const U16 odd = pairs(words >> 9) << (~words >> 5 & 8);
    return as<U8>(_mm512_mask_blend_epi8(0xaaaaaaaaaaaaaaaaU, raw(even), raw(odd)));
  }

  // The same in three instructions, for processors that also have VBMI.
  RP_INLINE U8 with_vbmi(U8 bytes) const {
    U8 low = bytes;
    U8 high = bytes;
    __asm__("vpermi2b %2, %1, %0" : "+v"(low) : "v"(parts_[0]), "v"(parts_[1]));
    __asm__("vpermi2b %2, %1, %0" : "+v"(high) : "v"(parts_[2]), "v"(parts_[3]));
    return as<U8>(_mm512_mask_blend_epi8(_mm512_movepi8_mask(raw(bytes)), raw(low), raw(high)));
  }

 private:
  RP_INLINE U16 pairs(U16 index) const {
    const __m512i low = _mm512_permutex2var_epi16(parts_[0], raw(index), parts_[1]);
    const __m512i high = _mm512_permutex2var_epi16(parts_[2], raw(index), parts_[3]);
    return as<U16>(_mm512_mask_blend_epi16(_mm512_test_epi16_mask(raw(index), _mm512_set1_epi16(64)), low, high));
  }

  __m512i parts_[4];
};

}  // namespace rp::cpu::RP_TIER
