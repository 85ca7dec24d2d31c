// The estimates are in cycles of the busiest core. Their factors are a least-squares fit to some thousand timings of
// the layers of five image networks on an H200, where they are off by a fifth on average; the tuner does the rest.
#include "gpu/tiling_search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "base/integer.h"
#include "primitives/conv.h"

namespace rp::gpu {
namespace {

constexpr double kDispatchCycles = 8000;

double up(auto a, auto b) { return std::ceil(static_cast<double>(a) / static_cast<double>(b)); }

bool suits_matrix_units(const Instruction& step, const Product& product) {
  const Operand& x = *step.inputs[0];
  const Operand& weights = *step.inputs[1];
  return x.type.data == DataType::kFloat16 && !x.constant() && x.offset % 16 == 0 && weights.constant() &&
         (weights.type.data == DataType::kFloat16 || weights.type.data == DataType::kFloat32) &&
         product.starts.size() == 1 && product.geometry != Product::kTransposedWindow &&
         product.weights.depth % 16 == 0;
}

class Search {
 public:
  Search(const Instruction& step, const Fused* fused, const Target& target)
      : product_(Product::of(step)),
        head_(fused != nullptr && fused->head ? &fused->head->as<Conv>()->window : nullptr),
        tail_(fused != nullptr && fused->has_tail() ? fused : nullptr),
        target_(target),
        discrete_(target.device.kind == DeviceKind::kDiscrete),
        cores_(target.device.cores != 0 ? target.device.cores
               : discrete_              ? 32
                                        : 4),
        most_threads_(std::min<int64_t>(target.device.max_threads, discrete_ ? 512 : 256)),
        steps_(ceil_div<int64_t>(product_.weights.depth, 4)),
        x_bytes_(static_cast<double>(element_size(step.inputs[0]->type.data))),
        weight_bytes_(std::min(static_cast<double>(element_size(step.inputs[1]->type.data)), target.half ? 2.0 : 4.0)) {
    if (target.device.has_matrix_units && target.half && suits_matrix_units(step, product_)) try_matrix_units();
    for (const int32_t columns : {1, 2, 4, 8, 16}) {
      if (columns > 1 && 2 * columns >= product_.weights.columns) break;
      for (const int32_t rows : {1, 2, 4, 7}) {
        if (rows < 2 * product_.rows()) try_slices({rows, columns});
      }
    }
  }

  std::vector<Tiling> ranked() const {
    std::multimap<double, Tiling> by_cycles;
    for (const auto& [kind, entry] : best_) by_cycles.insert(entry);
    std::vector<Tiling> tilings;
    for (const auto& [cycles, tiling] : by_cycles) tilings.push_back(tiling);
    // The estimates say least about phones.
    tilings.insert(tilings.begin() + (discrete_ && !tilings.empty() ? 1 : 0), usual_tiling(product_, target_));
    return tilings;
  }

 private:
  void try_matrix_units() {
    for (const auto& [rows, columns] : {std::pair{1, 1}, {2, 1}, {1, 2}, {2, 2}, {1, 4}, {2, 4}}) {
      for (const int32_t depth_tiles : {1, 2, 4}) {
        for (const int32_t slices : {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16}) {
          if (steps_ % (int64_t{4} * depth_tiles) != 0 || slices > product_.weights.taps * steps_ / 4 / depth_tiles)
            break;
          const Tiling t{rows, columns, slices, 1, std::max(4 / slices, 1), 0, 0, depth_tiles};
          consider(t);
          if (tail_ != nullptr) try_patches(t);
        }
      }
    }
  }

  void try_slices(Tiling t) {
    for (t.depth_slices = 1; t.depth_slices <= std::min(steps_, most_threads_ / t.columns); ++t.depth_slices) {
      if (steps_ % t.depth_slices != 0 && !std::has_single_bit(static_cast<uint32_t>(t.depth_slices))) continue;
      for (const int64_t tap_slices : {int64_t{1}, product_.window.y.size, product_.window.taps()}) {
        if (tap_slices * t.depth_slices * t.columns > most_threads_) break;
        t.tap_slices = static_cast<int32_t>(tap_slices);
        try_rows(t);
        if (tail_ != nullptr) try_patches(t);
        if (product_.window.taps() == 1) break;
      }
    }
  }

  void try_rows(Tiling t) {
    for (const int32_t row_threads : {1, 2, 4, 7, 8, 14, 16, 32, 64}) {
      t.row_threads = row_threads;
      if (int64_t{t.rows} * row_threads >= 2 * product_.rows()) break;
      for (t.with_head = 0; t.with_head <= (head_ != nullptr ? 1 : 0); ++t.with_head) consider(t);
    }
  }

  void try_patches(Tiling t) {
    constexpr std::pair<int64_t, int64_t> kCuts[] = {{1, 1},  {2, 1},  {2, 2},   {4, 1},   {4, 2},
                                                     {4, 4},  {7, 1},  {7, 2},   {7, 4},   {8, 8},
                                                     {14, 4}, {14, 8}, {14, 14}, {28, 14}, {32, 32}};
    const Shape& out = tail_->last_convolution().outputs[0]->shape;
    // The patches' shares of a mean go where the product's result would.
    const int64_t most_patches = !tail_->mean ? INT64_MAX : tail_->depthwise ? product_.out.product(1, 3) / 2 : 1;
    for (const auto& [down, across] : kCuts) {
      if (down > out[1] || across > out[2]) continue;
      t.patch_height = static_cast<int32_t>(ceil_div(out[1], down));
      t.patch_width = static_cast<int32_t>(ceil_div(out[2], across));
      const Division division(product_, tail_, t);
      const int64_t row_threads =
          ceil_div(division.region_height * division.region_width, (t.uses_matrix_units() ? 16 : 1) * t.rows);
      if (row_threads > most_threads_ || division.patches > most_patches) continue;
      t.row_threads = static_cast<int32_t>(row_threads);
      if (t.threads() >= (tail_window(*tail_).taps() + 2) * t.group_vectors()) consider(t);
    }
  }

  // Keeps the best of each kind, since near neighbours would teach the tuner nothing.
  void consider(const Tiling& t) {
    constexpr int32_t kFewestThreads = 32;
    if (t.threads() > most_threads_ || t.threads() < kFewestThreads) return;
    const Division division(product_, t.patch_height != 0 ? tail_ : nullptr, t);
    if (16 * division.shared_vectors > target_.device.max_shared_bytes) return;
    const double groups = up(division.groups, cores_);
    double cycles = t.uses_matrix_units() ? cycles_on_matrix_units(t, groups) : cycles_of_product(t, groups);
    if (head_ != nullptr) cycles += cycles_of_head(t, groups);
    if (tail_ != nullptr) cycles += cycles_of_tail(t, groups, division) + cycles_of_excitation(division);
    const std::array<int32_t, 5> kind{t.rows, t.columns, t.patch_height != 0 || t.with_head != 0, t.uses_matrix_units(),
                                      t.threads() > 256};
    auto& best = best_.try_emplace(kind, HUGE_VAL, t).first->second;
    if (cycles < best.first) best = {cycles, t};
  }

  double cycles_of_product(const Tiling& t, double groups) const {
    const double warps = groups * up(t.threads(), 32);
    const double taps = up(product_.weights.taps, t.tap_slices);
    const double steps = taps * up(steps_, t.depth_slices);
    const double waves = up(groups, std::clamp(65536 / ((40 + 8 * t.rows) * t.threads()), 1, 16));
    // The cache lines that a warp's load touches.
    const int32_t depth_lanes = std::min(t.depth_slices, 32 / t.columns);
    const double x_lines = std::max(up(32 / t.columns, depth_lanes) * up(depth_lanes * x_bytes_, 32), 4.0);
    const double weight_lines = std::max(std::min(t.slices(), 32 / t.columns) * up(t.columns * weight_bytes_, 32), 4.0);
    const double instructions = t.rows * (12.5 * steps + (product_.geometry != Product::kPlainRows ? 22 * taps : 0)) +
                                150 * up(t.rows, t.slices());
    const double accesses = 0.74 * steps * (t.rows * x_lines + 4 * weight_lines) + (t.slices() > 1 ? 24 * t.rows : 0);
    const double waiting = steps * (530 + 39 * t.rows) + 160 * up(t.rows, t.slices());
    // Longer code takes longer to fetch.
    return 4500 + 360 * t.rows + 62 * groups + std::max(warps / 4, 1.0) * instructions + warps * accesses +
           waves * waiting;
  }

  double cycles_on_matrix_units(const Tiling& t, double groups) const {
    const auto depth = static_cast<double>(product_.weights.taps * product_.weights.depth);
    const double rounds = up(depth / 16 / t.depth_tiles, t.depth_slices);
    const double loads = t.depth_tiles * (t.rows + t.columns);
    const double waiting = rounds * (610 + 56 * loads) + 1300 * up(2 * t.rows * t.columns, t.depth_slices);
    return 6200 + 59 * loads +
           groups * (0.59 * t.row_threads * (t.rows + t.columns) * depth + 3.3 * t.threads() * t.rows * t.columns) +
           up(groups * t.threads(), 1024) * waiting;
  }

  // Not fitted: these are the product's factors for the same loads.
  double cycles_of_head(const Tiling& t, double groups) const {
    const auto taps = static_cast<double>(head_->taps());
    if (t.with_head == 0) return kDispatchCycles + 0.05 * up(product_.in.elements(), cores_) * (taps + 4);
    const double rounds = up(int64_t{t.rows} * t.row_threads * steps_, t.threads());
    return rounds * (9 * groups * up(t.threads(), 32) * taps + 530 * up(groups * t.threads(), 1024));
  }

  double cycles_of_tail(const Tiling& t, double groups, const Division& division) const {
    const Window window = tail_window(*tail_);
    const auto taps = static_cast<double>(window.taps());
    if (t.patch_height == 0) {
      return kDispatchCycles * (tail_->depthwise && tail_->mean ? 2 : 1) +
             0.05 * up(product_.out.elements(), cores_) *
                 (taps / static_cast<double>(window.y.stride * window.x.stride) + 4);
    }
    const double rounds = up(int64_t{t.patch_height} * t.patch_width * t.group_vectors(), t.threads());
    return 23 * std::max(groups * up(t.threads(), 32) / 4, 1.0) * rounds * (taps + 8) +
           (tail_->mean && division.patches > 1 && !division.squeezes ? kDispatchCycles : 0);
  }

  // Not fitted: a core reads about four vectors in a cycle, and waits for some.
  double cycles_of_excitation(const Division& division) const {
    if (!tail_->excitation) return 0;
    return kDispatchCycles +
           (division.squeezes ? up(division.groups * tail_->excitation->hidden_vectors(), 3) : kDispatchCycles);
  }

  Product product_;
  const Window* head_;
  const Fused* tail_;
  const Target& target_;
  bool discrete_;
  int64_t cores_;
  int64_t most_threads_;
  int64_t steps_;
  double x_bytes_;
  double weight_bytes_;
  std::map<std::array<int32_t, 5>, std::pair<double, Tiling>> best_;
};

}  // namespace

std::vector<Tiling> promising_tilings(const Instruction& instruction, const Target& target) {
  using enum PrimitiveKind;
  if (const Fused* fused = instruction.as<Fused>()) return Search(fused->product, fused, target).ranked();
  const PrimitiveKind kind = instruction.primitive->kind();
  if ((kind != kConv && kind != kConvTranspose && kind != kMatMul) || is_plain_depthwise(instruction)) return {};
  return Search(instruction, nullptr, target).ranked();
}

}  // namespace rp::gpu
