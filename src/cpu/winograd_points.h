// Winograd's minimal filtering along one axis: a tile of n inputs is evaluated at n points, multiplied there by the
// filter, and taken back to n - taps + 1 outputs. The points are 0, pairs +p and -p, and infinity, in that order.
#pragma once

namespace rp::cpu {

inline constexpr int kLargestWinogradTile = 8;

// By tile size over 2. Pairs on both sides of 1 keep the rounding error several times lower than 1 and 2 do.
inline constexpr float kWinogradPairs[kLargestWinogradTile / 2 + 1][3] = {{}, {}, {1}, {0.625F, 1.5F}, {0.5F, 1, 2}};

}  // namespace rp::cpu
