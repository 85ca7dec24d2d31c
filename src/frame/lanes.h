// The compiler's own vectors of 128 bits: SSE2 or NEON. Without fused multiply-adds, they give the same bits on both.
#pragma once

#include <cstdint>
#include <cstring>

namespace rp::frame {

inline constexpr size_t kLanes = 4;
using F32 [[gnu::vector_size(16)]] = float;
using I32 [[gnu::vector_size(16)]] = int32_t;
using U32 [[gnu::vector_size(16)]] = uint32_t;

template <class V>
V load(const void* address) {
  V value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

inline void store(void* address, F32 value) { std::memcpy(address, &value, sizeof value); }

inline F32 clamp(F32 value, float low, float high) {
  value = value > low ? value : low;
  return value < high ? value : high;
}

// To nearest, ties to even, for magnitudes below 2^22.
inline I32 to_int(F32 value) { return __builtin_convertvector(value + 0x1.8p23F - 0x1.8p23F, I32); }

}  // namespace rp::frame
