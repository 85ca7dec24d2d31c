#include "cpu/winograd_weights.h"

#include <cmath>

#include "cpu/winograd_points.h"

namespace rp::cpu {
namespace {

using Axis = WinogradKernels::Axis;

int64_t taps_of(const Axis& axis) { return axis.tile - axis.outputs + 1; }

// In cycles of a core that starts two vector multiplications in each, and gets a float from memory in half of one.
double product_cost(const Tier& tier, const GemmGeometry& g, int64_t rows, int64_t taps) {
  const auto weights = static_cast<double>(taps * g.depth * round_up(g.columns, tier.lanes));
  const double arithmetic = weights * static_cast<double>(rows + 1) / (2 * tier.lanes);
  const double memory = weights / 2;
  return std::max(arithmetic, memory) + std::min(arithmetic, memory) / 2;
}

double tiling_cost(const Tier& tier, const GemmGeometry& g, WinogradTiling tiling) {
  constexpr double kCyclesPerPoint = 3.5;  // For each vector of it, on the way in and again on the way out.
  const int64_t tiles = g.images * ceil_div(g.out_height, tiling.y->outputs) * ceil_div(g.out_width, tiling.x->outputs);
  const int64_t vectors = ceil_div(g.depth, tier.lanes) + ceil_div(g.columns, tier.lanes);
  return product_cost(tier, g, tiles, tiling.points()) +
         kCyclesPerPoint * static_cast<double>(tiles * tiling.points() * vectors);
}

// Row i holds the powers of point i, over the product of its distances from the other finite points.
std::vector<float> filter_matrix(const Axis& axis) {
  const auto taps = static_cast<size_t>(taps_of(axis));
  std::vector<double> points{0};
  for (int pair = 0; pair < axis.tile / 2 - 1; ++pair) {
    points.insert(points.end(), {kWinogradPairs[axis.tile / 2][pair], -kWinogradPairs[axis.tile / 2][pair]});
  }
  std::vector<float> matrix(static_cast<size_t>(axis.tile) * taps);
  for (size_t i = 0; i < points.size(); ++i) {
    double factor = 1;
    for (const double other : points) factor /= other == points[i] ? 1 : points[i] - other;
    for (size_t tap = 0; tap < taps; ++tap, factor *= points[i]) matrix[i * taps + tap] = static_cast<float>(factor);
  }
  matrix.back() = 1;
  return matrix;
}

}  // namespace

std::optional<WinogradTiling> choose_winograd_tiling(const Tier& tier, const GemmGeometry& g) {
  constexpr double kWorthTheMemory = 0.8;
  // The error of a tiling grows with the product of its axes' errors.
  constexpr int64_t kMostPoints = 36;
  std::optional<WinogradTiling> best;
  const Window& window = g.window;
  if (g.groups != 1 || window.taps() == 1 ||
      window.y.stride * window.x.stride * window.y.dilation * window.x.dilation != 1)
    return best;
  double least = kWorthTheMemory * product_cost(tier, g, g.images * g.pixels(), window.taps());
  for (const Axis& y : tier.winograd.axes) {
    for (const Axis& x : tier.winograd.axes) {
      const WinogradTiling tiling{&y, &x};
      if (taps_of(y) != window.y.size || taps_of(x) != window.x.size || tiling.points() > kMostPoints) continue;
      if (const double cost = tiling_cost(tier, g, tiling); cost < least) {
        least = cost;
        best = tiling;
      }
    }
  }
  return best;
}

Status pack_winograd_weights(const Target& target, const Operand& weights, const GemmGeometry& g, WinogradTiling tiling,
                             const std::vector<Panel>& panels, WeightStore::Packed& packed) {
  constexpr int64_t kTag = 2;
  constexpr size_t kChunk = 256;  // Floats of each tap that go through both axes together.
  const auto rows = static_cast<size_t>(g.window.y.size);
  const auto columns = static_cast<size_t>(g.window.x.size);
  const PanelPacker packer(target.tier, false, 1, g.window.taps() * g.depth);
  Buffer scratch;
  RP_TRY(scratch.reserve(packer.bytes_for(panels[0].width) + packer.scratch_bytes() + rows * kChunk * sizeof(float)));
  auto* taps = scratch.as<float>();
  auto* half_done = reinterpret_cast<float*>(scratch.data() + packer.bytes_for(panels[0].width));

  const auto pack = [&](std::byte* memory) {
    const std::vector<float> along_y = filter_matrix(*tiling.y);
    const std::vector<float> along_x = filter_matrix(*tiling.x);
    const auto mix = target.tier.winograd.mix;
    for (const Panel& panel : panels) {
      packer.pack(g.matrix(0), panel, scratch.data(), nullptr, reinterpret_cast<std::byte*>(half_done + rows * kChunk));
      const auto size = static_cast<size_t>(g.depth * panel.width);
      float* points = reinterpret_cast<float*>(memory) + tiling.points() * g.depth * panel.first_column;
      for (size_t first = 0; first < size; first += kChunk) {
        const size_t length = std::min(kChunk, size - first);
        for (size_t x = 0, width = static_cast<size_t>(tiling.x->tile); x < width; ++x) {
          for (size_t row = 0; row < rows; ++row) {
            mix(taps + row * columns * size + first, size, &along_x[x * columns], columns, length,
                half_done + row * kChunk);
          }
          for (size_t y = 0; y < static_cast<size_t>(tiling.y->tile); ++y) {
            mix(half_done, kChunk, &along_y[y * rows], rows, length, points + (y * width + x) * size + first);
          }
        }
      }
    }
  };
  const WeightStore::Layout layout{
      target.tier.lanes, kTag,           g.columns,       g.depth,         panels[0].width,
      tiling.y->tile,    tiling.x->tile, g.window.y.size, g.window.x.size, g.first_matrix.depth_stride};
  const size_t bytes =
      byte_size(DataType::kFloat32, tiling.points() * g.depth * round_up(g.columns, target.tier.lanes));
  return target.weights.get(weights, layout, bytes, pack, packed);
}

}  // namespace rp::cpu
