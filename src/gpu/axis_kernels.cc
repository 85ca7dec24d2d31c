// What works along one axis: reductions, softmax, scans, sorts and Fourier transforms.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "gpu/kernels.h"
#include "primitives/fft.h"
#include "primitives/reduce.h"
#include "primitives/scan.h"
#include "primitives/softmax.h"

namespace rp::gpu {
namespace {

// Shares each line among as many threads of a group as fill the device, and returns that number.
int64_t share_lines(Launch& launch, const Target& target, int64_t lines, int64_t length) {
  constexpr int64_t kLongestShare = 1024;  // Also bounds the rounding error of a sum.
  const int64_t wanted = std::max(std::min(target.wanted_threads() / lines, length / 2), length / kLongestShare);
  const auto slices =
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::clamp<int64_t>(wanted, 1, launch.threads()))));
  launch.set_threads(launch.threads(), launch.threads());
  launch.cover(lines * slices);
  launch.loop_rounds = length / slices;
  return slices;
}

Operand as_floats(Operand operand) {
  operand.shape = {static_cast<int64_t>(operand.bytes() / sizeof(float))};
  operand.type = DataType::kFloat32;
  return operand;
}

}  // namespace

void lower_reduce(const Site& site) {
  const Reduce& reduce = *site.instruction.as<Reduce>();
  const int64_t results = reduce.outer * reduce.inner;
  Launch& launch = site.launch("reduce");
  launch.read(1, &site.in(0));
  launch.set_variants({static_cast<int64_t>(reduce.mode), share_lines(launch, site.target, results, reduce.length)});
  launch.set_sizes({results, reduce.length, reduce.inner});
}

void lower_softmax(const Site& site) {
  const Softmax& softmax = *site.instruction.as<Softmax>();
  const int64_t length = site.in(0).shape.last();
  const int64_t rows = site.in(0).elements() / length;
  Launch& launch = site.launch("softmax");
  launch.read(1, &site.in(0));
  launch.set_variants({softmax.logarithm, share_lines(launch, site.target, rows, length)});
  launch.set_sizes({rows, length, bits_of(softmax.beta)});
  launch.loop_rounds *= 3;
}

void lower_scan(const Site& site) {
  const Scan& scan = *site.instruction.as<Scan>();
  Launch& launch = site.launch("scan");
  launch.read(1, &site.in(0));
  launch.set_sizes({scan.outer * scan.inner, scan.length, scan.inner, scan.exclusive, scan.reverse});
  launch.cover(scan.outer * scan.inner);
  launch.loop_rounds = scan.length;
}

void lower_sort(const Site& site) {
  const int64_t length = site.in(0).shape.last();
  Launch& launch = site.launch("sort");
  launch.read(1, &site.in(0));
  launch.set_sizes({site.in(0).elements() / length, length, site.out().shape.last()});
  launch.cover(site.in(0).elements());
  launch.loop_rounds = length;
}

void lower_fft(const Site& site) {
  const Fft& fft = *site.instruction.as<Fft>();
  const int64_t results = site.out().elements();
  std::vector<int32_t> roots;
  for (int64_t i = 0; i < fft.length; ++i) {
    const double angle = -2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(fft.length);
    for (const double part : {std::cos(angle), std::sin(angle)}) roots.push_back(bits_of(static_cast<float>(part)));
  }
  Launch& launch = site.launch("fourier");
  const Operand x = as_floats(site.in(0));
  launch.write(as_floats(site.out()));
  launch.read(1, &x);
  launch.read_table(2, std::move(roots), DataType::kFloat32);
  launch.set_variants({site.in(0).type.data == DataType::kFloat32});
  launch.set_sizes({results, fft.length, fft.inner, results / (fft.outer * fft.inner)});
  launch.cover(results);
  launch.loop_rounds = fft.length;
}

}  // namespace rp::gpu
