#include "gpu/tiling.h"

#include <algorithm>
#include <bit>

#include "base/integer.h"
#include "primitives/conv.h"

namespace rp::gpu {
namespace {

int32_t power_of_two(int64_t at_least, int32_t most) {
  return static_cast<int32_t>(std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(at_least, 1, most))));
}

}  // namespace

Window tail_window(const Fused& fused) { return fused.depthwise ? fused.depthwise->as<Conv>()->window : Window{}; }

Division::Division(const Product& product, const Fused* fused, const Tiling& t) {
  const int64_t pitch = round_up(t.threads(), 8) + t.columns % 8;
  shared_vectors = t.slices() > 1 ? pitch * t.rows : 1;
  row_groups = ceil_div(product.rows(), int64_t{t.rows} * t.row_threads);
  if (t.uses_matrix_units()) {
    shared_vectors = int64_t{t.threads()} / 32 * t.subgroup_vectors();
    row_groups = ceil_div(row_groups, 16);
  }
  if (t.with_head != 0) {
    region_start = shared_vectors;
    shared_vectors += int64_t{t.rows} * t.row_threads * (product.weights.depth / 4 | 1);
  } else if (fused != nullptr) {
    const Window window = tail_window(*fused);
    const Shape& out = fused->last_convolution().outputs[0]->shape;
    patches = ceil_div(out[1], t.patch_height) * ceil_div(out[2], t.patch_width);
    row_groups = out[0] * patches;
    region_height = std::min((t.patch_height - 1) * window.y.stride + window.y.size, product.out[1]);
    region_width = std::min((t.patch_width - 1) * window.x.stride + window.x.size, product.out[2]);
    region_start = std::max<int64_t>(shared_vectors, fused->mean ? t.threads() : 0);
    shared_vectors = region_start + (region_height * region_width + window.taps() + 2) * t.group_vectors();
  }
  groups = ceil_div(product.weights.columns, 4 * int64_t{t.group_vectors()}) * row_groups * std::ssize(product.starts);
  if (fused == nullptr || !fused->excitation) return;
  constexpr int64_t kMostShares = 1024;
  const int64_t hidden = fused->excitation->hidden_vectors();
  squeezes = hidden * t.group_vectors() <= t.threads() && groups <= kMostShares &&
             4 * hidden * groups <= fused->excitation->shares->elements();
  if (squeezes) shared_vectors = std::max(shared_vectors, 2 * int64_t{t.threads()});
}

// Tall tiles load the least for each multiplication. Where they leave the device idle, the depth is split first, and
// only then are the tiles lowered.
Tiling usual_tiling(const Product& product, const Target& target) {
  constexpr int64_t kMostSlices = 32;
  const int64_t vectors = ceil_div<int64_t>(product.weights.columns, 4);
  const auto tiles = [&](int32_t height) {
    return ceil_div<int64_t>(product.rows(), height) * vectors * std::ssize(product.starts);
  };
  int32_t threads = target.threads(target.device.kind == DeviceKind::kDiscrete ? 256 : 128);
  Tiling t{.rows = power_of_two(product.rows(), 4)};
  t.columns = power_of_two(vectors, std::min(8, threads));  // Eight read a whole cache line of weights.
  const int64_t steps = ceil_div<int64_t>(product.weights.depth, 4);
  const int64_t useful = std::min({steps, std::max<int64_t>(steps * product.weights.taps / 2, 1), kMostSlices});
  const auto most = std::min(static_cast<int32_t>(std::bit_floor(static_cast<uint64_t>(useful))), threads / t.columns);
  t.depth_slices = power_of_two(target.wanted_threads() / tiles(t.rows), most);
  while (t.rows > 1 && 4 * tiles(t.rows) * t.slices() < target.wanted_threads()) t.rows /= 2;
  // Smaller groups spread over more of the device's cores.
  while (threads > std::max(64, t.threads()) && tiles(t.rows) * t.slices() < 2 * target.wanted_threads()) threads /= 2;
  t.row_threads = threads / t.threads();
  while (t.slices() > 1 && 16 * (threads + 8) * t.rows > target.device.max_shared_bytes) t.rows /= 2;
  return t;
}

}  // namespace rp::gpu
