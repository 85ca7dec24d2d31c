#include "cpu/winograd_tiling.h"

#include <algorithm>
#include <bit>

#include "base/integer.h"
#include "cpu/requantization.h"

namespace rp::cpu {
namespace {

int64_t taps_of(const WinogradAxis& axis) { return axis.tile - axis.outputs + 1; }

// In cycles of a core that starts two vector multiplications of floats in each, or gets 8 bytes from memory.
struct WinogradCosts {
  const Tier& tier;
  const GemmGeometry& g;
  bool bytes;

  bool has_dot_product() const { return bytes && tier.bytes.packed_rows == 4; }
  double weights(int64_t taps) const { return static_cast<double>(taps * g.depth * round_up(g.columns, tier.lanes)); }

  // A dot product takes four bytes or two shorts a lane; without one, widened pairs take a product and a sum.
  double product(int64_t rows, int64_t taps, double weight_size) const {
    const double speed = has_dot_product() ? 8 / weight_size : bytes ? 3 : 2;
    const double arithmetic = weights(taps) * static_cast<double>(rows + 1) / (speed * tier.lanes);
    const double memory = weights(taps) * weight_size / 8;
    return std::max(arithmetic, memory) + std::min(arithmetic, memory) / 2;
  }

  double direct() const { return product(g.images * g.pixels(), g.window.taps(), bytes ? 1 : 4); }

  double tiled(WinogradTiling tiling) const {
    // For each vector of a point, on the way in and again on the way out.
    const double point_cycles = has_dot_product() ? 6 : 3.5;
    // Models are quantised to be small, and their weights can grow eightfold here. So that has a price.
    const double byte_cycles = has_dot_product() ? 0.05 : 0.25;
    const int64_t tiles =
        g.images * ceil_div(g.out_height, tiling.y->outputs) * ceil_div(g.out_width, tiling.x->outputs);
    const int64_t vectors = ceil_div(g.depth, (bytes ? 2 : 1) * tier.lanes) + ceil_div(g.columns, tier.lanes);
    return product(tiles, tiling.points(), bytes ? 2 : 4) +
           point_cycles * static_cast<double>(tiles * tiling.points() * vectors) +
           (bytes ? byte_cycles * weights(2 * tiling.points() - g.window.taps()) : 0);
  }
};

// Whether no input can make a sum of byte products that the gain shifts out of 32 bits.
bool leaves_room_for_sums(const Tier& tier, const Instruction& instruction, const GemmGeometry& g,
                          WinogradTiling tiling) {
  const int64_t limit = int64_t{INT32_MAX} >> std::countr_zero(tiling.gain());
  const Operand& weights = *instruction.inputs[1];
  const int64_t depth = g.window.taps() * g.depth;
  const int64_t down = instruction.inputs[0]->type.zero_point;
  const int64_t up = UINT8_MAX - down;
  const int32_t zero_point = signed_zero_point(weights.type) + 128;
  if (depth * std::max(up, down) * std::max(zero_point, UINT8_MAX - zero_point) <= limit) return true;
  for (int64_t column = 0; column < g.columns; ++column) {
    int32_t sums[2];
    tier.byte_winograd->sum_by_sign(weights.as<std::byte>() + column * depth, static_cast<size_t>(depth),
                                    flip_to_unsigned(weights.type), static_cast<uint8_t>(zero_point), sums);
    if (std::max(sums[0] * up + sums[1] * down, sums[0] * down + sums[1] * up) > limit) return false;
  }
  return true;
}

}  // namespace

std::optional<WinogradTiling> choose_winograd_tiling(const Tier& tier, const Instruction& instruction,
                                                     const GemmGeometry& g) {
  // The error of a tiling of floats grows with the product of its axes' errors.
  constexpr int64_t kMostPoints = 36;
  std::optional<WinogradTiling> best;
  const Window& window = g.window;
  const Arithmetic arithmetic = arithmetic_of(instruction);
  const bool bytes =
      arithmetic == Arithmetic::kBytes && tier.byte_winograd != nullptr && g.first_matrix.depth_stride == 1;
  if ((arithmetic != Arithmetic::kFloat && !bytes) || g.groups != 1 || window.taps() == 1 ||
      window.y.stride * window.x.stride * window.y.dilation * window.x.dilation != 1) {
    return best;
  }
  const WinogradCosts costs{tier, g, bytes};
  const std::span axes = bytes ? tier.byte_winograd->axes : tier.winograd.axes;
  const double worth_the_memory = costs.has_dot_product() ? 0.85 : 0.8;
  double least = worth_the_memory * costs.direct();
  // The largest first, since they mostly win and the check of the sums reads all weights.
  for (auto y = axes.rbegin(); y != axes.rend(); ++y) {
    for (auto x = axes.rbegin(); x != axes.rend(); ++x) {
      const WinogradTiling tiling{&*y, &*x};
      if (taps_of(*y) != window.y.size || taps_of(*x) != window.x.size || tiling.points() > kMostPoints) continue;
      const double cost = costs.tiled(tiling);
      if (cost < least && (!bytes || leaves_room_for_sums(tier, instruction, g, tiling))) {
        least = cost;
        best = tiling;
      }
    }
  }
  return best;
}

}  // namespace rp::cpu
