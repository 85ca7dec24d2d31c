#include "base/fingerprint.h"

#include <bit>
#include <cstring>
#include <utility>

namespace rp {
namespace {

constexpr uint64_t kPrime0 = 0xc3a5c85c97cb3127;
constexpr uint64_t kPrime1 = 0xb492b66fbe98f273;
constexpr uint64_t kPrime2 = 0x9ae16a3b2f90404f;
constexpr size_t kBlock = 64;

using std::rotr;

template <class T = uint64_t>
uint64_t load(const char* bytes) {
  T word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

uint64_t fold(uint64_t x) { return x ^ x >> 47; }

uint64_t combine(uint64_t u, uint64_t v, uint64_t factor) {
  return fold((v ^ fold((u ^ v) * factor)) * factor) * factor;
}

uint64_t up_to_16(const char* bytes, size_t size, uint64_t factor) {
  const char* end = bytes + size;
  if (size >= 8) {
    const uint64_t first = load(bytes) + kPrime2;
    const uint64_t last = load(end - 8);
    return combine(rotr(last, 37) * factor + first, (rotr(first, 25) + last) * factor, factor);
  }
  if (size >= 4) return combine(size + (load<uint32_t>(bytes) << 3), load<uint32_t>(end - 4), factor);
  if (size == 0) return kPrime2;
  const uint64_t low = load<uint8_t>(bytes) + (load<uint8_t>(bytes + size / 2) << 8);
  const uint64_t high = size + (load<uint8_t>(end - 1) << 2);
  return fold(low * kPrime2 ^ high * kPrime0) * kPrime2;
}

uint64_t up_to_64(const char* bytes, size_t size, uint64_t factor) {
  const char* end = bytes + size;
  const uint64_t a = load(bytes) * (size <= 32 ? kPrime1 : kPrime2);
  const uint64_t b = load(bytes + 8);
  const uint64_t c = load(end - 8) * factor;
  const uint64_t mixed = rotr(a + b, 43) + rotr(c, 30) + load(end - 16) * kPrime2;
  const uint64_t outer = combine(mixed, a + rotr(b + kPrime2, 18) + c, factor);
  if (size <= 32) return outer;
  const uint64_t e = load(bytes + 16) * factor;
  const uint64_t f = load(bytes + 24);
  const uint64_t g = (mixed + load(end - 32)) * factor;
  const uint64_t h = (outer + load(end - 24)) * factor;
  return combine(rotr(e + f, 43) + rotr(g, 30) + h, e + rotr(f + a, 18) + g, factor);
}

// The state for longer strings, which absorbs a block at a time.
struct Sponge {
  struct Lane {
    uint64_t low = 0;
    uint64_t high = 0;

    static Lane of(const char* half_block, uint64_t seed0, uint64_t seed1) {
      const uint64_t head = seed0 + load(half_block);
      const uint64_t body = head + load(half_block + 8) + load(half_block + 16);
      const uint64_t tail = load(half_block + 24);
      return {body + tail, rotr(seed1 + head + tail, 21) + rotr(body, 44) + head};
    }
  };

  uint64_t x;
  uint64_t y;
  uint64_t z;
  Lane v;
  Lane w;

  void absorb(const char* block, uint64_t factor, uint64_t weight) {
    x = rotr(x + y + v.low + load(block + 8), 37) * factor ^ w.high * weight;
    y = rotr(y + v.high + load(block + 48), 42) * factor + v.low * weight + load(block + 40);
    z = rotr(z + w.low, 33) * factor;
    v = Lane::of(block, v.high * factor, x + w.low);
    w = Lane::of(block + 32, z + w.high, y + load(block + 16));
    std::swap(x, z);
  }
};

uint64_t longer(const char* bytes, size_t size) {
  constexpr uint64_t kSeed = 81;
  constexpr uint64_t kStart = kSeed * kPrime1 + 113;
  Sponge s{kSeed * kPrime2 + load(bytes), kStart, fold(kStart * kPrime2 + 113) * kPrime2};
  for (size_t done = 0; done + kBlock < size; done += kBlock) s.absorb(bytes + done, kPrime1, 1);
  const uint64_t factor = kPrime1 + ((s.z & 0xff) << 1);
  s.w.low += (size - 1) % kBlock;
  s.v.low += s.w.low;
  s.w.low += s.v.low;
  s.absorb(bytes + size - kBlock, factor, 9);
  return combine(combine(s.v.low, s.w.low, factor) + fold(s.y) * kPrime0 + s.z,
                 combine(s.v.high, s.w.high, factor) + s.x, factor);
}

}  // namespace

uint64_t fingerprint64(std::string_view bytes) {
  const size_t size = bytes.size();
  const uint64_t factor = kPrime2 + 2 * uint64_t{size};
  if (size <= 16) return up_to_16(bytes.data(), size, factor);
  return size <= kBlock ? up_to_64(bytes.data(), size, factor) : longer(bytes.data(), size);
}

}  // namespace rp
