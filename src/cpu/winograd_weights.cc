#include "cpu/winograd_weights.h"

#include <cstring>

#include "cpu/requantization.h"
#include "cpu/winograd_points.h"

namespace rp::cpu {
namespace {

// Row i holds the powers of point i, over the product of its distances from the other finite points.
std::vector<float> filter_matrix(const WinogradAxis& axis) {
  const auto taps = static_cast<size_t>(axis.tile - axis.outputs) + 1;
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

Status pack_float_points(const Target& target, const Operand& weights, const GemmGeometry& g, WinogradTiling tiling,
                         const std::vector<Panel>& panels, WeightStore::Packed& packed) {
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
      target.tier.lanes, kFloatPoints,   g.columns,       g.depth,         panels[0].width,
      tiling.y->tile,    tiling.x->tile, g.window.y.size, g.window.x.size, g.first_matrix.depth_stride};
  const size_t bytes =
      byte_size(DataType::kFloat32, tiling.points() * g.depth * round_up(g.columns, target.tier.lanes));
  return target.weights.get(weights, layout, bytes, pack, packed);
}

Status pack_byte_points(const Target& target, const Operand& weights, const GemmGeometry& g, WinogradTiling tiling,
                        const std::vector<Panel>& panels, WeightStore::Packed& packed) {
  const Tier& tier = target.tier;
  const auto depth = static_cast<size_t>(g.depth);
  const auto rows = static_cast<size_t>(g.window.y.size);
  const auto columns = static_cast<size_t>(g.window.x.size);
  const auto width = static_cast<size_t>(tiling.x->tile);
  const auto lanes = static_cast<size_t>(tier.lanes);
  const size_t point_bytes = 2 * round_up<size_t>(depth, 2);
  const size_t filter_bytes = static_cast<size_t>(tiling.points()) * point_bytes;
  Buffer scratch;
  RP_TRY(scratch.reserve((lanes + 2) * filter_bytes));
  std::byte* taps = scratch.data() + lanes * filter_bytes;
  std::byte* half_done = taps + filter_bytes;
  std::memset(scratch.data(), 0, lanes * filter_bytes);  // An odd depth ends in a zero.

  WinogradTask along{
      .items = rows, .input_step = 2 * columns * depth, .output_step = width * point_bytes, .length = depth};
  WinogradTask down{.items = width, .input_step = point_bytes, .output_step = point_bytes, .length = depth};
  for (size_t i = 0; i < columns; ++i) along.inputs[i] = taps + 2 * i * depth;
  for (size_t i = 0; i < width; ++i) along.outputs[i] = half_done + i * point_bytes;
  for (size_t i = 0; i < rows; ++i) down.inputs[i] = half_done + i * width * point_bytes;
  const auto transform = [&](int64_t column, std::byte* points) {
    tier.byte_winograd->center(weights.as<std::byte>() + column * g.first_matrix.column_stride, rows * columns * depth,
                               flip_to_unsigned(weights.type),
                               static_cast<uint16_t>(signed_zero_point(weights.type) + 128), taps);
    tiling.x->filter_to_points(along);
    for (size_t i = 0; i < static_cast<size_t>(tiling.y->tile); ++i) down.outputs[i] = points + i * width * point_bytes;
    tiling.y->filter_to_points(down);
  };

  // Columns past the last repeat others, and their results are dropped.
  const auto pack = [&](std::byte* memory) {
    for (const Panel& panel : panels) {
      std::byte* start = memory + static_cast<size_t>(panel.first_column) * filter_bytes;
      for (int64_t first = 0; first < panel.width; first += tier.lanes) {
        for (int64_t i = 0; i < std::min<int64_t>(tier.lanes, panel.columns - first); ++i) {
          transform(panel.first_column + first + i, scratch.data() + static_cast<size_t>(i) * filter_bytes);
        }
        tier.copy.transpose_words(scratch.data(), filter_bytes, start + 4 * first, static_cast<size_t>(4 * panel.width),
                                  lanes, filter_bytes / 4);
      }
      if (tier.byte_winograd->arrange_weights != nullptr) {
        tier.byte_winograd->arrange_weights(start, static_cast<size_t>(panel.width) * filter_bytes);
      }
    }
  };
  const WeightStore::Layout layout{reinterpret_cast<intptr_t>(tier.byte_winograd),
                                   kBytePoints,
                                   g.columns,
                                   g.depth,
                                   panels[0].width,
                                   tiling.y->tile,
                                   tiling.x->tile};
  return target.weights.get(weights, layout, filter_bytes * static_cast<size_t>(round_up(g.columns, tier.lanes)), pack,
                            packed);
}

}  // namespace rp::cpu
