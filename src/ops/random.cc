#include "ops/random.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numbers>

#include "base/counter_hash.h"
#include "base/elements.h"
#include "base/integer.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "graph/input_checks.h"

namespace rp::ops {
namespace {

// Philox, keyed as TensorFlow keys it.
class Stream : public State {
 public:
  explicit Stream(Seeds seeds) : key_(static_cast<uint64_t>(seeds.first)), tag_(static_cast<uint64_t>(seeds.second)) {
    if (key_ != 0 || tag_ != 0) return;
    key_ = static_cast<uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
    tag_ = reinterpret_cast<uintptr_t>(this);
  }

  // A run starts with a new block. As in TensorFlow, it may reserve a stretch far longer than its draws need.
  void start_run(int64_t reserved_draws) {
    constexpr uint64_t kBlocksForEach = 256;
    position_ = std::max(position_, next_run_);
    next_run_ = position_ + kBlocksForEach * static_cast<uint64_t>(reserved_draws);
    used_ = block_.size();
    has_spare_ = false;
  }

  uint32_t bits() {
    if (used_ == block_.size()) {
      block_ = philox(key_, position_++, tag_);
      used_ = 0;
    }
    return block_[used_++];
  }
  uint64_t wide_bits() {
    const uint64_t high = bits();
    return high << 32 | bits();
  }

  // In [0, 1), with no more digits than `type` has, so that storing it can't round up to 1.
  double uniform(DataType type) {
    const int digits = type == DataType::kFloat64   ? 52
                       : type == DataType::kFloat32 ? 23
                       : type == DataType::kFloat16 ? 10
                                                    : 7;
    const uint64_t drawn = digits > 32 ? wide_bits() : bits();
    return std::ldexp(static_cast<double>(drawn & ((uint64_t{1} << digits) - 1)), -digits);
  }

  // Box and Muller's method, which gives two at a time.
  double normal() {
    if (std::exchange(has_spare_, !has_spare_)) return spare_;
    const double radius = std::sqrt(-2 * std::log(std::max(uniform(DataType::kFloat32), 1e-7)));
    const double angle = 2 * std::numbers::pi * uniform(DataType::kFloat32);
    spare_ = radius * std::cos(angle);
    return radius * std::sin(angle);
  }

 private:
  uint64_t key_;
  uint64_t tag_;
  uint64_t position_ = 0;
  uint64_t next_run_ = 0;
  std::array<uint32_t, 4> block_{};
  size_t used_ = 4;
  double spare_ = 0;
  bool has_spare_ = false;
};

Stream& stream_of(HostCall& call, Seeds seeds, int64_t reserved_draws) {
  if (!call.state()) call.state() = std::make_unique<Stream>(seeds);
  auto& stream = static_cast<Stream&>(*call.state());
  stream.start_run(reserved_draws);
  return stream;
}

Status draw_integers(const HostCall& call, Stream& stream, const Tensor& result) {
  int64_t least = 0;
  int64_t end = 0;
  RP_TRY(call.read_integer(1, least));
  RP_TRY(call.read_integer(2, end));
  if (end <= least && result.elements() != 0) {
    return invalid_data("there is no integer from {} to below {}; check the inputs", least, end);
  }
  const uint64_t range = static_cast<uint64_t>(end) - static_cast<uint64_t>(least);
  const bool wide = element_bits(result.type.data) > 32;
  Pacer pacer;
  for (int64_t i = 0, count = result.elements(); i < count; ++i) {
    RP_TRY(pacer.step());
    const uint64_t drawn = wide ? stream.wide_bits() : stream.bits();
    set_integer(result, i, static_cast<int64_t>(static_cast<uint64_t>(least) + drawn % range));
  }
  return {};
}

// Turns logits into running sums of their weights. A class whose logit isn't finite is never drawn.
double accumulate(std::span<double> row) {
  double largest = -HUGE_VAL;
  for (const double logit : row) {
    if (std::isfinite(logit)) largest = std::max(largest, logit);
  }
  double total = 0;
  for (double& value : row) value = total += std::isfinite(value) ? std::exp(value - largest) : 0;
  return total;
}

}  // namespace

Status Random::run(HostCall& call) const {
  Shape shape;
  RP_TRY(call.read_integers(0, shape));
  const DataType drawn = call.output_type(0, type).data;
  const bool integers = distribution == Distribution::kIntegers;
  if (!(integers ? is_integer(drawn) : is_float(drawn))) {
    return unsupported("it can't draw {} values; draw another type and cast it", drawn);
  }
  Slot& result = call.out(0);
  RP_TRY(result.allocate(drawn, shape));
  Stream& stream = stream_of(call, seeds, spaces_runs ? result.elements() : 0);
  if (integers) return draw_integers(call, stream, result);
  Pacer pacer;
  for (int64_t i = 0, count = result.elements(); i < count; ++i) {
    RP_TRY(pacer.step());
    double value = distribution == Distribution::kUniform ? stream.uniform(drawn) : stream.normal();
    while (distribution == Distribution::kTruncatedNormal && std::abs(value) >= 2) value = stream.normal();
    set_real(result, i, value);
  }
  return {};
}

Status Multinomial::run(HostCall& call) const {
  const Tensor& logits = *call.in(0);
  int64_t samples = 0;
  RP_TRY(check_rank(logits, 0, 2, 2));
  RP_TRY(call.read_integer(1, samples));
  const DataType drawn = call.output_type(0, type).data;
  if (!is_float(logits.type.data) || !is_integer(drawn)) {
    return invalid_model("it can't draw {} classes from {}; export the model again", drawn, logits);
  }
  Slot& result = call.out(0);
  RP_TRY(result.allocate(drawn, {logits.shape[0], samples}));
  const int64_t classes = logits.shape[1];
  std::span<double> sums;
  RP_TRY(call.scratch().allocate(classes, sums));
  Stream& stream = stream_of(call, seeds, 2 * logits.shape[0] * round_up(samples, 4));
  Pacer pacer;
  for (int64_t row = 0; row < logits.shape[0] && samples > 0; ++row) {
    RP_TRY(pacer.step(classes));
    read_reals(logits, row * classes, 1, classes, sums.data());
    const double total = accumulate(sums);
    if (total == 0) return invalid_data("row {} of its logits has no finite value; check the inputs", row);
    for (int64_t i = 0; i < samples; ++i) {
      RP_TRY(pacer.step());
      const double target = stream.uniform(DataType::kFloat64) * total;
      set_integer(result, row * samples + i, std::upper_bound(sums.begin(), sums.end() - 1, target) - sums.begin());
    }
  }
  return {};
}

}  // namespace rp::ops
