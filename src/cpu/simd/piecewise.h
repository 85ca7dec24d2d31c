// Partial loads and stores for instruction sets without masks.
#pragma once

#include "cpu/simd/simd.h"

namespace rp::cpu::RP_TIER {

// Fewer than `kSize` bytes, in pieces of constant size.
template <size_t kSize>
RP_INLINE void copy_pieces(std::byte* to, const std::byte* from, size_t bytes) {
  RP_UNROLL
  for (size_t piece = kSize / 2; piece > 0; piece /= 2) {
    if ((bytes & piece) == 0) continue;
    std::memcpy(to, from, piece);
    to += piece;
    from += piece;
  }
}

// Out of line, so that the rare tail doesn't swell every loop.
template <class V>
[[gnu::noinline]] V load_pieces(const void* address, size_t bytes) {
  V value{};
  copy_pieces<sizeof(V)>(reinterpret_cast<std::byte*>(&value), static_cast<const std::byte*>(address), bytes);
  return value;
}

template <class V>
RP_INLINE void store(void* address, V value, size_t bytes) {
  if (bytes == sizeof(V)) [[likely]] {
    store(address, value);
  } else {
    std::byte copy[sizeof(V)];
    store(copy, value);
    copy_pieces<sizeof(V)>(static_cast<std::byte*>(address), copy, bytes);
  }
}

}  // namespace rp::cpu::RP_TIER
