// What works along one axis: reductions, softmax, scans, sorts and Fourier transforms.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/integer.h"
#include "gpu/kernels.h"
#include "passes/dataflow.h"
#include "primitives/fft.h"
#include "primitives/reduce.h"
#include "primitives/scan.h"
#include "primitives/softmax.h"
#include "primitives/sort.h"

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

// Sorts and Fourier transforms take passes, each of which makes the finished pieces of an axis this much longer.
constexpr int64_t kGrowthInPass = 32;

// Passes write the scratch outputs in turn, and the last the result.
Operand* pass_result(const Site& site, int64_t pass, bool is_last) {
  return site.instruction.outputs[is_last ? 0 : static_cast<size_t>(1 + pass % 2)];
}

Launch& launch_pass(const Site& site, const char* shader, std::vector<Operand*> inputs, Operand* result) {
  return site.launches.emplace_back(shader, Instruction{nullptr, std::move(inputs), {result}}, site.arena, site.target);
}

}  // namespace

Status split_long_reductions(Program& program, const Target& target) {
  constexpr int64_t kShortestSplit = 2048, kShortestPart = 32, kFewestParts = 8, kMostParts = 1024;
  return rewrite_instructions(program, [&](Builder& b, Instruction& step) {
    const Reduce* whole = step.as<Reduce>();
    if (whole == nullptr || whole->mode >= Reduce::Mode::kArgMax || whole->length < kShortestSplit ||
        whole->outer * whole->inner * target.threads() >= target.wanted_threads() || find_obstacle(step) != nullptr) {
      return false;
    }
    Operand*& x = step.inputs[0];
    int64_t parts = std::min(whole->length / kShortestPart, kMostParts);
    while (whole->length % parts != 0) --parts;
    if (parts < kFewestParts || x->constant() || !(is_float(x->type.data) || x->type.quantized())) return false;
    Reduce first = *whole;
    first.outer *= parts;
    first.length /= parts;
    x = b.emit(first, {x}, DataType::kFloat32, {first.outer, first.inner});
    auto second = std::make_shared<Reduce>(*whole);
    second->length = parts;
    step.primitive = std::move(second);
    return false;
  });
}

void reserve_scratch(Program& program) {
  for (Instruction& step : program.instructions) {
    const Fft* fft = step.as<Fft>();
    if ((fft == nullptr && step.as<Sort>() == nullptr) || find_obstacle(step) != nullptr) continue;
    const Shape& in = step.inputs[0]->shape;
    const int64_t length = fft != nullptr ? fft->length : in.last();
    for (int64_t done = kGrowthInPass; done < length && step.outputs.size() < 3; done *= kGrowthInPass) {
      step.outputs.push_back(program.add_operand(fft != nullptr ? DataType::kComplex64 : DataType::kInt32, in));
    }
  }
}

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
  const int64_t kept = site.out().shape.last();
  Operand* runs = nullptr;
  for (int64_t run = 1, pass = 0; runs != &site.out(); run *= kGrowthInPass, ++pass) {
    const int64_t ways = std::min(kGrowthInPass, ceil_div(length, run));
    Operand* merged = pass_result(site, pass, run * ways >= length);
    Launch& launch = launch_pass(site, "sort", {site.instruction.inputs[0], runs}, merged);
    launch.read(1, &site.in(0));
    launch.read(2, std::exchange(runs, merged));
    launch.set_sizes({site.in(0).elements() / length, length, kept, run, ways, merged->shape.last()});
    launch.cover(site.in(0).elements());
  }
}

void lower_fft(const Site& site) {
  const Fft& fft = *site.instruction.as<Fft>();
  std::vector<int32_t> roots;
  for (int64_t i = 0; i < fft.length; ++i) {
    const double angle = -2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(fft.length);
    for (const double part : {std::cos(angle), std::sin(angle)}) roots.push_back(bits_of(static_cast<float>(part)));
  }
  Operand* from = site.instruction.inputs[0];
  for (int64_t done = 1, pass = 0; from != &site.out(); done *= kGrowthInPass, ++pass) {
    const int64_t radix = std::min(kGrowthInPass, fft.length / done);
    Operand* to = pass_result(site, pass, done * radix == fft.length);
    Launch& launch = launch_pass(site, "fourier", {from}, to);
    const Operand x = as_floats(*from);
    launch.write(as_floats(*to));
    launch.read(1, &x);
    launch.read_table(2, roots, DataType::kFloat32);
    launch.set_variants({std::exchange(from, to)->type.data == DataType::kFloat32});
    launch.set_sizes({to->elements(), fft.length, fft.inner, to->elements() / (fft.outer * fft.inner), done, radix});
    launch.cover(to->elements());
  }
}

}  // namespace rp::gpu
