// Partial loads and stores for instruction sets without masks.
#pragma once

#include <type_traits>

#include "cpu/simd/simd.h"

namespace rp::cpu::RP_TIER {

template <size_t kSize>
using Bits =
    std::conditional_t<kSize == 8, uint64_t,
                       std::conditional_t<kSize == 4, uint32_t, std::conditional_t<kSize == 2, uint16_t, uint8_t>>>;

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

// Halves the vector in its register: reading pieces of a copy in memory would wait for the copy.
template <class V>
RP_INLINE void store_pieces(std::byte* to, V value, size_t bytes) {
  if constexpr (sizeof(V) > 1) {
    constexpr size_t kHalf = sizeof(V) / 2;
    const auto half = [&](int index) RP_LAMBDA {
      if constexpr (kHalf == 16) {
        using Longs [[gnu::vector_size(32)]] = uint64_t;
        const auto longs = as<Longs>(value);
        return index == 0 ? __builtin_shufflevector(longs, longs, 0, 1) : __builtin_shufflevector(longs, longs, 2, 3);
      } else if constexpr (kHalf == 8) {
        using Longs [[gnu::vector_size(16)]] = uint64_t;
        return uint64_t{as<Longs>(value)[index]};
      } else {
        return static_cast<Bits<kHalf>>(as<Bits<2 * kHalf>>(value) >> 8 * kHalf * index);
      }
    };
    auto rest = half(0);
    if ((bytes & kHalf) != 0) {
      store(to, rest);
      to += kHalf;
      rest = half(1);
    }
    store_pieces(to, rest, bytes);
  }
}

template <class V>
RP_INLINE void store(void* address, V value, size_t bytes) {
  if (bytes == sizeof(V)) [[likely]] {
    store(address, value);
  } else {
    store_pieces(static_cast<std::byte*>(address), value, bytes);
  }
}

}  // namespace rp::cpu::RP_TIER
