// The vector layer. Each file in kernels/ is compiled once for each tier, with that tier's flags and with RP_TIER
// naming its namespace, so that the linker never takes one tier's copy of an inline function for another's. For the
// same reason kernels call no inline function from outside that namespace.
//
// Vectors are the compiler's own types, with its operators. A tier's header adds what operators can't say.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#define RP_INLINE [[gnu::always_inline]] inline
#define RP_UNROLL _Pragma("GCC unroll 32")
// For a lambda that must melt into its caller's loop.
#define RP_LAMBDA __attribute__((always_inline))

#if defined(RP_TIER_neon) || defined(RP_TIER_dotprod) || defined(RP_TIER_i8mm)
#define RP_NEON
#endif

namespace rp::cpu::RP_TIER {

#if defined(RP_TIER_avx512)
inline constexpr int kLanes = 16;
#elif defined(RP_TIER_avx2) || defined(RP_TIER_avxvnni)
inline constexpr int kLanes = 8;
#else
inline constexpr int kLanes = 4;
#endif
inline constexpr int kVectorBytes = 4 * kLanes;

#if defined(RP_NEON)
inline constexpr bool kMayRunInOrder = true;
#else
inline constexpr bool kMayRunInOrder = false;
#endif

// See ByteKernels.
#if defined(RP_TIER_dotprod)
inline constexpr uint8_t kInputOffset = 128;
#else
inline constexpr uint8_t kInputOffset = 0;
#endif
#if defined(RP_TIER_i8mm)
inline constexpr bool kMultipliesMatrices = true;
#else
inline constexpr bool kMultipliesMatrices = false;
#endif

using F32 [[gnu::vector_size(kVectorBytes)]] = float;
using I32 [[gnu::vector_size(kVectorBytes)]] = int32_t;
using U32 [[gnu::vector_size(kVectorBytes)]] = uint32_t;
using I16 [[gnu::vector_size(kVectorBytes)]] = int16_t;
using U16 [[gnu::vector_size(kVectorBytes)]] = uint16_t;
using U8 [[gnu::vector_size(kVectorBytes)]] = uint8_t;
using HalfU8 [[gnu::vector_size(2 * kLanes)]] = uint8_t;
// kLanes narrow elements.
using NarrowI16 [[gnu::vector_size(2 * kLanes)]] = int16_t;
using NarrowU8 [[gnu::vector_size(kLanes)]] = uint8_t;
using NarrowI8 [[gnu::vector_size(kLanes)]] = int8_t;

template <class To, class From>
RP_INLINE To as(From value) {
  return __builtin_bit_cast(To, value);
}

template <class V>
RP_INLINE V load(const void* address) {
  V value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class V>
RP_INLINE void store(void* address, V value) {
  std::memcpy(address, &value, sizeof value);
}

RP_INLINE F32 splat(float value) { return value - F32{}; }
RP_INLINE I32 splat(int32_t value) { return value + I32{}; }
RP_INLINE U8 splat(uint8_t value) { return value + U8{}; }
RP_INLINE F32 to_float(I32 value) { return __builtin_convertvector(value, F32); }

// Where either is NaN, these give `b`.
template <class T>
RP_INLINE T min(T a, T b) {
  return a < b ? a : b;
}
template <class T>
RP_INLINE T max(T a, T b) {
  return a > b ? a : b;
}

}  // namespace rp::cpu::RP_TIER

// Each of these defines:
//   load<V>(address, bytes), store(address, v, bytes)   only the first `bytes` bytes; the rest loads as zero
//   fma, sqrt, round, floor, times_power_of_two, sum_of, max_of
//   all_of                                              whether a comparison held in every lane
//   to_int                                              to nearest; past 2^22, only some number that is past it too
//   widen, widen_halves                                 narrow elements to lanes
//   pack_bytes, pack_shorts                             lanes to narrow elements, in order, with saturation
//   unpack_bytes, repack_bytes                          a vector of bytes to lanes and back, in any order
//   zip                                                 interleaves the lanes of two vectors
//   kPackedRows, add_products, pack_rows                the integer dot product; see kernels/dot.h
//   add_bytes                                           sums unsigned bytes into some lanes
//   ByteTable                                           bytes through a table of 256
#if defined(RP_TIER_avx512)
#include "cpu/simd/avx512.h"
#elif defined(RP_TIER_avx2) || defined(RP_TIER_avxvnni)
#include "cpu/simd/avx2.h"
#elif defined(RP_NEON) && defined(__aarch64__)
#include "cpu/simd/aarch64.h"
#elif defined(RP_NEON)
#include "cpu/simd/armv7.h"
#else
#include "cpu/simd/portable.h"
#endif

namespace rp::cpu::RP_TIER {

// NaN passes through.
template <class V>
RP_INLINE V clamp(V value, V low, V high) {
  return min(high, max(low, value));
}

RP_INLINE F32 abs(F32 value) { return as<F32>(as<U32>(value) & 0x7fffffffU); }

// Stops the compiler from working out a row of offsets in advance, which takes more registers than there are.
RP_INLINE void keep_running(auto& offset) { __asm__("" : "+r"(offset)); }

// The same object, but the compiler no longer knows what it holds. What is read through it is read from here on, and
// isn't kept in a register that an inner loop needs.
template <class T>
RP_INLINE const T& afresh(const T& object) {
  const T* address = &object;
  __asm__ volatile("" : "+r"(address));
  return *address;
}

// Stops the compiler from loading a value again for each use.
template <class V>
RP_INLINE void keep_in_register([[maybe_unused]] V& value) {
#if defined(__x86_64__)
  __asm__ volatile("" : "+v"(value));
#elif defined(RP_NEON)
  __asm__ volatile("" : "+w"(value));
#endif
}

// One of the 1, 2 or 4 equal parts of a vector.
template <int kParts>
RP_INLINE auto part_of(U8 bytes, size_t index) {
#if defined(RP_TIER_avx512)
  if constexpr (kParts == 2) {  // GCC would take these halves through memory.
    const auto words = as<I32>(bytes);
    return as<HalfU8>(index == 0 ? __builtin_shufflevector(words, words, 0, 1, 2, 3, 4, 5, 6, 7)
                                 : __builtin_shufflevector(words, words, 8, 9, 10, 11, 12, 13, 14, 15));
  }
#endif
  const std::byte* part = reinterpret_cast<const std::byte*>(&bytes) + index * kVectorBytes / kParts;
  return load<std::conditional_t<kParts == 1, U8, std::conditional_t<kParts == 2, HalfU8, NarrowU8>>>(part);
}

// Lane i of the result folds all lanes of `vectors[i]`, in three operations a vector. It overwrites them.
template <class V, class Combine>
RP_INLINE V fold_each(V (&vectors)[kLanes], Combine combine) {
  RP_UNROLL
  for (int half = kLanes / 2; half > 0; half /= 2) {
    RP_UNROLL
    for (int i = 0; i < half; ++i) {
      F32 low;
      F32 high;
      zip(as<F32>(vectors[i]), as<F32>(vectors[i + half]), low, high);
      vectors[i] = combine(as<V>(low), as<V>(high));
    }
  }
  return vectors[0];
}

template <class V>
RP_INLINE V sum_each(V (&vectors)[kLanes]) {
  return fold_each(vectors, [](V a, V b) { return a + b; });
}

// Calls `visit(index, count)` for each run of `kStep` in [0, length). Inlining makes `count` a constant but for the
// last.
template <int kStep = kLanes, class Visitor>
RP_INLINE void for_each_vector(size_t length, Visitor visit) {
  size_t index = 0;
  for (; index + kStep <= length; index += kStep) visit(index, size_t{kStep});
  if (index < length) visit(index, length - index);
}

// Calls `visit.operator()<i>()` for each i below kCount, for instructions that need a constant.
template <int kCount, class Visitor>
RP_INLINE void unrolled(Visitor visit) {
  if constexpr (kCount > 0) {
    unrolled<kCount - 1>(visit);
    visit.template operator()<kCount - 1>();
  }
}

}  // namespace rp::cpu::RP_TIER
