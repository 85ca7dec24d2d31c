// What moves elements of any type: copies, gathers and scatters.
#include <algorithm>
#include <map>

#include "base/integer.h"
#include "gpu/kernels.h"
#include "primitives/copy.h"
#include "primitives/gather.h"
#include "primitives/moving_copy.h"
#include "primitives/scatter.h"

namespace rp::gpu {
namespace {

// An element of more than four bytes moves as several words.
int64_t words_in_element(const Operand& operand) {
  return std::max<int64_t>(static_cast<int64_t>(element_size(operand.type.data)) / 4, 1);
}

Operand as_bits(Operand operand) {
  operand.shape = {operand.elements() * words_in_element(operand)};
  operand.type = bits_type(element_size(operand.type.data));
  return operand;
}

// Extent, source stride and target stride, innermost first.
std::vector<std::array<int64_t, 3>> axes_in_words(const Region& region, int64_t words) {
  std::vector<std::array<int64_t, 3>> axes;
  for (int axis = region.extents.rank() - 1; axis >= 0; --axis) {
    axes.push_back({region.extents[axis], region.from_strides[axis] * words, region.to_strides[axis] * words});
  }
  if (axes[0][1] == words && axes[0][2] == words) {
    axes[0] = {axes[0][0] * words, 1, 1};
  } else if (words > 1) {
    axes.insert(axes.begin(), {words, 1, 1});
  }
  return axes;
}

// The regions don't overlap. shaders/copy.comp describes the table.
Launch& launch_regions(const Site& site, std::span<const Region> regions) {
  constexpr size_t kRecordWords = size_t{4} * 13;
  const int64_t words = words_in_element(site.out());
  Launch& launch = site.launch("copy");
  launch.write(as_bits(site.out()));
  std::map<size_t, Descriptor> sources;
  std::vector<int32_t> table;
  const auto add = [&](int64_t a, int64_t b, int64_t c, int64_t d) {
    for (const int64_t value : {a, b, c, d}) table.push_back(static_cast<int32_t>(value));
  };
  for (const Region& region : regions) {
    if (!sources.contains(region.input)) sources[region.input] = launch.describe(as_bits(site.in(region.input)));
    const Descriptor& from = sources[region.input];
    const auto axes = axes_in_words(region, words);
    const int64_t rows = region.extents.elements() * words / axes[0][0];
    const size_t end = table.size() + kRecordWords;
    add(launch.groups, rows, std::ssize(axes) - 1, region.to_offset * words);
    add(from[0] + region.from_offset * words, from[1], 0, 0);
    for (const auto& [extent, from_stride, to_stride] : axes) add(extent, from_stride, to_stride, 0);
    table.resize(end);
    launch.groups += ceil_div<int64_t>(rows * ceil_div<int64_t>(axes[0][0], 4), launch.threads());
  }
  launch.read_table(1, std::move(table), DataType::kInt32);
  launch.set_sizes({std::ssize(regions)});
  return launch;
}

// For what updates input 0, unless the output has taken that one's place.
void copy_base(const Site& site) {
  const Operand& base = site.in(0);
  if (!base.constant() && site.arena.offset(base) == site.arena.offset(site.out())) return;
  const Region whole{.extents = {base.elements()}, .from_strides = {1}, .to_strides = {1}};
  launch_regions(site, {&whole, 1});
}

// All that shaders/indices.glsl reads.
void set_indices(Launch& launch, const Site& site, const Shape& indexed, int64_t picks, int64_t inner) {
  launch.read(2, &site.in(1));
  launch.set_sizes({picks, inner, indexed.rank()});
  for (int axis = 0; axis < indexed.rank(); ++axis) {
    launch.parameters.sizes[8 + static_cast<size_t>(axis)] = static_cast<int32_t>(indexed[axis]);
  }
  launch.can_fault = true;
}

}  // namespace

void lower_copy(const Site& site) {
  const std::vector<Region>& regions = site.instruction.as<Copy>()->regions;
  int64_t written = 0;
  for (const Region& region : regions) written += region.extents.elements();
  if (written == site.out().elements()) {
    launch_regions(site, regions);
  } else {
    for (const Region& region : regions) launch_regions(site, {&region, 1});
  }
}

void lower_moving_copy(const Site& site) {
  const MovingCopy& moving = *site.instruction.as<MovingCopy>();
  const bool overwrites = site.instruction.inputs[2] != nullptr;
  if (overwrites) copy_base(site);
  Region region = moving.region;
  region.input = overwrites ? 2 : 0;
  Launch& launch = launch_regions(site, {&region, 1});
  launch.read(2, &site.in(1));
  launch.set_variants({overwrites, static_cast<int64_t>(moving.outside)});
  launch.set_sizes({std::ssize(moving.axes)}, 1);
  for (size_t i = 0; i < moving.axes.size(); ++i) {
    const auto& [start, places, stride] = moving.axes[i];
    launch.set_sizes({start, places, stride * words_in_element(site.out())}, 2 + 3 * i);
  }
  launch.can_fault = true;
}

void lower_gather(const Site& site) {
  const Gather& gather = *site.instruction.as<Gather>();
  const int64_t inner = gather.inner * words_in_element(site.out());
  const int64_t rows = gather.batches * gather.outer * gather.count;
  const Operand x = as_bits(site.in(0));
  Launch& launch = site.launch("gather");
  launch.write(as_bits(site.out()), inner % 4 == 0);
  launch.read(1, &x, inner % 4 == 0);
  set_indices(launch, site, gather.indexed, gather.count, inner);
  launch.set_sizes({rows, gather.outer, gather.indexed.elements()}, 3);
  launch.cover(rows * ceil_div<int64_t>(inner, 4));
}

void lower_scatter(const Site& site) {
  const Scatter& scatter = *site.instruction.as<Scatter>();
  const bool replaces = scatter.combine == Scatter::Combine::kReplace;
  const int64_t inner = scatter.inner * (replaces ? words_in_element(site.out()) : 1);
  const int64_t owners = std::clamp<int64_t>(site.target.wanted_threads() / inner, 1, scatter.indexed.elements());
  const Operand updates = replaces ? as_bits(site.in(2)) : site.in(2);
  copy_base(site);
  Launch& launch = site.launch("scatter");
  if (replaces) launch.write(as_bits(site.out()));
  launch.read(1, &updates);
  set_indices(launch, site, scatter.indexed, scatter.count, inner);
  launch.set_variants({static_cast<int64_t>(scatter.outside), static_cast<int64_t>(scatter.combine)});
  launch.set_sizes({owners}, 3);
  launch.cover(owners * inner);
  launch.loop_rounds = scatter.count * (scatter.indexed.rank() + 2);
}

}  // namespace rp::gpu
