#include "ops/ctc.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/watch.h"
#include "graph/host_call.h"

namespace rp::ops {
namespace {

constexpr float kImpossible = -HUGE_VALF;

// The operands of either decoder.
class Decoding {
 public:
  explicit Decoding(HostCall& call) : call_(call), paths_((call.output_count() - 1) / 3) {}

  Status open() {
    RP_TRY(call_.expect(0, DataType::kFloat32, 3));
    RP_TRY(call_.expect(1, DataType::kInt32, 1));
    const Shape& shape = call_.in(0)->shape;
    const auto fits = [&](int32_t length) { return length >= 0 && length <= shape[0]; };
    lengths = call_.in(1)->span<int32_t>();
    classes = shape[2];
    if (classes == 0 || std::ssize(lengths) != shape[1] || !std::ranges::all_of(lengths, fits) ||
        call_.output_count() != 3 * paths_ + 1) {
      return invalid_data("its sequence lengths don't fit logits of shape {}; check the inputs", shape);
    }
    RP_TRY(call_.scratch().allocate(static_cast<int64_t>(paths_), results_));
    std::fill(results_.begin(), results_.end(), Labels{});
    return scores().allocate(DataType::kFloat32, {shape[1], static_cast<int64_t>(paths_)});
  }

  size_t paths() const { return paths_; }
  std::span<const float> logits(int64_t time, size_t batch) const {
    return {call_.in(0)->as<float>() + (time * std::ssize(lengths) + static_cast<int64_t>(batch)) * classes,
            static_cast<size_t>(classes)};
  }
  float& score(size_t batch, size_t path) const { return scores().as<float>()[batch * paths_ + path]; }

  Status append(size_t batch, size_t path, int64_t position, int64_t label) {
    Labels& labels = results_[path];
    const int64_t index[] = {static_cast<int64_t>(batch), position};
    labels.longest = std::max(labels.longest, position + 1);
    RP_TRY(labels.indices.append(call_.scratch(), index));
    return labels.values.push_back(call_.scratch(), label);
  }

  Status finish() const {
    for (size_t path = 0; path < paths_; ++path) {
      const Labels& labels = results_[path];
      const auto count = static_cast<int64_t>(labels.values.size());
      int64_t extents[] = {std::ssize(lengths), labels.longest};
      RP_TRY(call_.out(path).assign({DataType::kInt64, {count, 2}, labels.indices.begin()}));
      RP_TRY(call_.out(paths_ + path).assign({DataType::kInt64, {count}, labels.values.begin()}));
      RP_TRY(call_.out(2 * paths_ + path).assign({DataType::kInt64, {2}, extents}));
    }
    return {};
  }

  std::span<const int32_t> lengths;
  int64_t classes = 0;

 private:
  struct Labels {
    HeapVector<int64_t> indices;
    HeapVector<int64_t> values;
    int64_t longest = 0;
  };

  Slot& scores() const { return call_.out(3 * paths_); }

  HostCall& call_;
  size_t paths_;
  std::span<Labels> results_;
};

float log_of_sum(float a, float b) {
  if (a == kImpossible || b == kImpossible) return std::max(a, b);
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// The logarithms of the probabilities that the frames so far spell a prefix.
struct Odds {
  float total = kImpossible;
  float ending_in_blank = kImpossible;
  float ending_in_label = kImpossible;
};

// A node of the tree of all prefixes that were ever in the beam.
struct Prefix {
  Prefix* parent = nullptr;
  int64_t label = -1;
  Odds before;
  Odds now;  // Impossible unless it is in the beam.
  Prefix* first_child = nullptr;
  Prefix* sibling = nullptr;

  bool in_beam() const { return now.total != kImpossible; }
  // Repeating a label takes a blank between.
  float odds_of_adding(int64_t next) const { return next == label ? before.ending_in_blank : before.total; }
};

class BeamSearch {
 public:
  BeamSearch(BumpHeap& memory, int64_t width) : memory_(memory), width_(static_cast<uint64_t>(width)) {}

  Status start(int64_t classes) {
    Prefix* root = nullptr;
    RP_TRY(memory_.create(Prefix{.now = {0, 0, kImpossible}}, root));
    RP_TRY(children_.resize(memory_, static_cast<size_t>(classes)));
    beam_.clear();
    return beam_.push_back(memory_, root);
  }

  Status advance(std::span<const float> logits) {
    const float largest = *std::max_element(logits.begin(), logits.end());
    float sum = 0;
    for (const float logit : logits) sum += std::exp(logit - largest);
    const float offset = largest + std::log(sum);
    if (!std::isfinite(offset)) return invalid_data("its logits aren't finite; check the inputs");
    survivors_.clear();
    RP_TRY(survivors_.append(memory_, ranked()));
    for (Prefix* prefix : survivors_) prefix->before = prefix->now;
    for (Prefix* prefix : survivors_) {
      Odds& odds = prefix->now;
      if (const Prefix* parent = prefix->parent) {
        const float arriving = parent->in_beam() ? parent->odds_of_adding(prefix->label) : kImpossible;
        odds.ending_in_label =
            log_of_sum(odds.ending_in_label, arriving) + logits[static_cast<size_t>(prefix->label)] - offset;
      }
      odds.ending_in_blank = prefix->before.total + logits.back() - offset;
      odds.total = log_of_sum(odds.ending_in_blank, odds.ending_in_label);
    }
    std::make_heap(beam_.begin(), beam_.end(), &likelier);
    for (Prefix* prefix : survivors_) {
      RP_TRY(pacer_.step(std::ssize(logits)));
      if (qualifies(prefix->before.total)) RP_TRY(extend(*prefix, logits, offset));
    }
    return {};
  }

  std::span<Prefix* const> ranked() {
    std::sort(beam_.begin(), beam_.end(), &likelier);
    return {beam_.begin(), beam_.end()};
  }

 private:
  static bool likelier(const Prefix* a, const Prefix* b) { return a->now.total > b->now.total; }
  bool qualifies(float odds) const { return odds > (beam_.size() < width_ ? kImpossible : beam_[0]->now.total); }

  Status extend(Prefix& prefix, std::span<const float> logits, float offset) {
    std::fill(children_.begin(), children_.end(), nullptr);
    for (Prefix* child = prefix.first_child; child != nullptr; child = child->sibling) {
      children_[static_cast<size_t>(child->label)] = child;
    }
    for (size_t label = 0; label + 1 < logits.size(); ++label) {
      Prefix* child = children_[label];
      if (child != nullptr && child->in_beam()) continue;
      const float odds = prefix.odds_of_adding(static_cast<int64_t>(label)) + logits[label] - offset;
      if (!qualifies(odds)) {
        if (child != nullptr) child->before = {};
        continue;
      }
      if (child == nullptr) {
        RP_TRY(
            memory_.create(Prefix{&prefix, static_cast<int64_t>(label), {}, {}, nullptr, prefix.first_child}, child));
        prefix.first_child = child;
      }
      child->now = {odds, kImpossible, odds};
      RP_TRY(admit(child));
    }
    return {};
  }

  Status admit(Prefix* prefix) {
    if (beam_.size() < width_) {
      RP_TRY(beam_.push_back(memory_, prefix));
    } else {
      std::pop_heap(beam_.begin(), beam_.end(), &likelier);
      std::exchange(beam_[beam_.size() - 1], prefix)->now = {};
    }
    std::push_heap(beam_.begin(), beam_.end(), &likelier);
    return {};
  }

  BumpHeap& memory_;
  uint64_t width_;
  Pacer pacer_;
  HeapVector<Prefix*> beam_;  // While it is extended, a heap with the least likely first.
  HeapVector<Prefix*> survivors_;
  HeapVector<Prefix*> children_;  // Of one prefix, by label.
};

}  // namespace

Status CtcGreedyDecoder::run(HostCall& call) const {
  Decoding decoding(call);
  RP_TRY(decoding.open());
  const int64_t skipped = blank < 0 ? blank + decoding.classes : blank;
  for (size_t batch = 0; batch < decoding.lengths.size(); ++batch) {
    float& score = decoding.score(batch, 0) = 0;
    for (int64_t time = 0, count = 0, previous = -1; time < decoding.lengths[batch]; ++time) {
      const std::span<const float> logits = decoding.logits(time, batch);
      const auto best = std::max_element(logits.begin(), logits.end());
      const int64_t label = best - logits.begin();
      score -= *best;
      const bool repeats = std::exchange(previous, label) == label;
      if (label != skipped && !(merges_repeats && repeats)) RP_TRY(decoding.append(batch, 0, count++, label));
    }
  }
  return decoding.finish();
}

Status CtcBeamSearchDecoder::run(HostCall& call) const {
  Decoding decoding(call);
  RP_TRY(decoding.open());
  if (width < 1) return invalid_model("its beam has width {}; export the model again", width);
  BeamSearch search(call.scratch(), width);
  HeapVector<int64_t> backwards;
  for (size_t batch = 0; batch < decoding.lengths.size(); ++batch) {
    RP_TRY(search.start(decoding.classes));
    for (int64_t time = 0; time < decoding.lengths[batch]; ++time) RP_TRY(search.advance(decoding.logits(time, batch)));
    const std::span<Prefix* const> best = search.ranked();
    if (best.size() < decoding.paths()) {
      return invalid_data("sequence {} has {} paths, not {}; use a longer one", batch, best.size(), decoding.paths());
    }
    for (size_t path = 0; path < decoding.paths(); ++path) {
      decoding.score(batch, path) = best[path]->now.total;
      backwards.clear();
      for (const Prefix* end = best[path]; end->parent != nullptr; end = end->parent) {
        if (!merges_repeats || end->label != end->parent->label)
          RP_TRY(backwards.push_back(call.scratch(), end->label));
      }
      for (size_t i = 0; i < backwards.size(); ++i) {
        RP_TRY(decoding.append(batch, path, static_cast<int64_t>(i), backwards[backwards.size() - 1 - i]));
      }
    }
  }
  return decoding.finish();
}

}  // namespace rp::ops
