#pragma once

#include <array>
#include <cstdint>

namespace rp {

// Random bits as a function of a key and a counter (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3").

// Philox 4x32 with 10 rounds. `position` and `tag` are the low and high halves of the counter.
std::array<uint32_t, 4> philox(uint64_t key, uint64_t position, uint64_t tag);

// Threefry 2x32 with 20 rounds.
std::array<uint32_t, 2> threefry(uint64_t key, uint64_t position);

}  // namespace rp
