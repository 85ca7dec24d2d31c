#include "base/counter_hash.h"

#include <bit>

namespace rp {
namespace {

uint32_t low(uint64_t x) { return static_cast<uint32_t>(x); }
uint32_t high(uint64_t x) { return static_cast<uint32_t>(x >> 32); }

}  // namespace

std::array<uint32_t, 4> philox(uint64_t key, uint64_t position, uint64_t tag) {
  std::array<uint32_t, 4> block{low(position), high(position), low(tag), high(tag)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t a = uint64_t{0xD2511F53} * block[0];
    const uint64_t b = uint64_t{0xCD9E8D57} * block[2];
    block = {high(b) ^ block[1] ^ (low(key) + round * 0x9E3779B9), low(b),
             high(a) ^ block[3] ^ (high(key) + round * 0xBB67AE85), low(a)};
  }
  return block;
}

std::array<uint32_t, 2> threefry(uint64_t key, uint64_t position) {
  constexpr int kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  const uint32_t keys[] = {low(key), high(key), low(key) ^ high(key) ^ 0x1BD11BDA};
  uint32_t a = low(position) + keys[0];
  uint32_t b = high(position) + keys[1];
  for (uint32_t round = 1; round <= 20; ++round) {
    a += b;
    b = std::rotl(b, kRotations[(round - 1) % 8]) ^ a;
    if (round % 4 != 0) continue;
    a += keys[round / 4 % 3];
    b += keys[(round / 4 + 1) % 3] + round / 4;
  }
  return {a, b};
}

}  // namespace rp
