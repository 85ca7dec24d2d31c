#include "verify/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "support/failure.h"

namespace cli {
namespace {

constexpr double kLargestHalf = 65504;

// Empty for a tensor that the run didn't make.
std::optional<Snapshot> look_at(Session& session, int32_t index) {
  const redpoll::Tensor tensor = session.tensor(session.graph(), static_cast<size_t>(index));
  if (tensor.bytes().empty() && tensor.element_count() > 0) return {};
  if (tensor.type() != REDPOLL_STRING && element_of(tensor.type()).kind == 0) return {};
  return snapshot(tensor);
}

bool any_nan(Session& session, const std::vector<int32_t>& tensors) {
  return std::ranges::any_of(tensors,
                             [&](int32_t index) { return has_nan(look_at(session, index).value_or(Snapshot{})); });
}

double largest_difference(Session& expected, Session& actual, const std::vector<int32_t>& tensors) {
  double largest = 0;
  for (const int32_t index : tensors) {
    const std::optional<Snapshot> a = look_at(expected, index), b = look_at(actual, index);
    if (a && b) largest = std::max(largest, difference(*a, *b));
  }
  return largest;
}

double largest_float(Session& session, int32_t index) {
  if (session.tensor(session.graph(), static_cast<size_t>(index)).type() != REDPOLL_FLOAT32) return 0;
  return largest_finite(look_at(session, index).value_or(Snapshot{}));
}

// Searches among sets of operators that stay in fp32.
class CureSearch {
 public:
  using Kept = std::set<int32_t>;

  CureSearch(const Trial& trial, size_t graph, int32_t operators, double tolerance, Progress& progress)
      : trial_(trial), graph_(graph), operators_(operators), tolerance_(tolerance), progress_(progress) {}

  std::string option(const Kept& kept) const {
    const std::string& asked = trial_.file().arguments().fp32_operators;
    return asked + (asked.empty() || kept.empty() ? "" : ",") +
           operator_ranges(graph_, std::vector(kept.begin(), kept.end()));
  }

  double difference(const Kept& kept) {
    const auto [known, is_new] = tried_.try_emplace(option(kept), HUGE_VAL);
    if (!is_new) return known->second;
    progress_.start(fmt::format("looking for operators to keep in fp32: attempt {}", tried_.size()));
    try {
      Session session(trial_.file(), trial_.file().arguments().options().set("fp32_operators", known->first));
      known->second = trial_.run(session).largest;
    } catch (const redpoll::Error& error) {
      if (error.status() != REDPOLL_INVALID_DATA) throw;  // An overflow can become an index that is out of range.
    }
    return known->second;
  }

  bool cures(const Kept& kept) { return difference(kept) <= tolerance_; }

  Kept with_range(Kept kept, int32_t first, int32_t end) const {
    for (int32_t index = first; index < end; ++index) kept.insert(index);
    return kept;
  }

  // The last operator from which on fp32 is a cure: one more in fp16 breaks the result. From `first` on, it is one.
  int32_t first_needed(const Kept& kept, int32_t first) {
    for (int32_t fails = operators_; fails - first > 1;) {
      const int32_t middle = first + (fails - first) / 2;
      (cures(with_range(kept, middle, operators_)) ? first : fails) = middle;
    }
    return first;
  }

  // Where the shortest run of operators from `first` ends that is a cure. Up to the last operator, it is one.
  int32_t end_needed(const Kept& kept, int32_t first) {
    int32_t end = operators_;
    for (int32_t fails = first; end - fails > 1;) {
      const int32_t middle = fails + (end - fails) / 2;
      (cures(with_range(kept, first, middle)) ? end : fails) = middle;
    }
    return end;
  }

 private:
  const Trial& trial_;
  size_t graph_;
  int32_t operators_;
  double tolerance_;
  Progress& progress_;
  std::map<std::string, double> tried_;
};

}  // namespace

std::optional<Finding> find_nan(const Trial& trial, size_t example) {
  const std::unique_ptr<Session> reference = trial.dissect({{"backend", "reference"}}, example);
  const std::vector<Operator> operators = reference->operators(reference->graph());
  for (size_t i = 0; i < operators.size(); ++i) {
    if (!any_nan(*reference, operators[i].outputs)) continue;
    return Finding{"nan", i, operators[i],
                   any_nan(*reference, operators[i].inputs) ? "is given a NaN, in an input or a constant of the model"
                                                            : "makes a NaN, on the reference too"};
  }
  return {};
}

std::vector<Finding> find_overflows(const Trial& trial) {
  std::map<size_t, Finding> found;
  const size_t examples = trial.examples().size();
  const std::unique_ptr<Session> reference = trial.dissect({{"backend", "reference"}}, 0);
  const std::vector<Operator> operators = reference->operators(reference->graph());
  std::set<int32_t> computed;
  for (const Operator& op : operators) computed.insert(op.outputs.begin(), op.outputs.end());
  for (size_t example = 0; example < examples; ++example) {
    if (example > 0) trial.run_example(*reference, example);
    for (size_t i = 0; i < operators.size(); ++i) {
      const auto check = [&](int32_t index, const char* what) {
        const double largest = largest_float(*reference, index);
        if (largest <= kLargestHalf) return;
        found.try_emplace(
            i, Finding{"overflow", i, operators[i],
                       fmt::format("overflows fp16: {} {:g}, and fp16 ends at {}", what, largest, kLargestHalf)});
      };
      for (const int32_t index : operators[i].outputs) check(index, "its result reaches");
      for (const int32_t index : operators[i].inputs) {
        if (!computed.contains(index)) check(index, "its weights or inputs reach");
      }
    }
  }
  std::vector<Finding> result;
  for (auto& entry : found) result.push_back(std::move(entry.second));
  return result;
}

Finding find_divergence(const Trial& trial, const redpoll::Options& options, size_t example, double tolerance) {
  const std::unique_ptr<Session> reference = trial.dissect({{"backend", "reference"}}, example);
  const std::unique_ptr<Session> subject = trial.dissect(options, example);
  const std::vector<Operator> operators = reference->operators(reference->graph());
  for (size_t i = 0; i < operators.size(); ++i) {
    const Operator& op = operators[i];
    const double after = largest_difference(*reference, *subject, op.outputs);
    if (after <= tolerance) continue;
    if (largest_difference(*reference, *trial.dissect({{"backend", "reference"}}, example), op.outputs) > 0) {
      fail(
          "operator {} ({}, output \"{}\") gives other results in each run, so nothing can be compared; give it a "
          "seed, "
          "or inputs that turn it off",
          i, op.type, op.name);
    }
    if (any_nan(*subject, op.outputs) && !any_nan(*reference, op.outputs)) {
      return {"nan", i, op, "makes a NaN where the reference has none"};
    }
    const double before = largest_difference(*reference, *subject, op.inputs);
    const std::string result =
        std::isinf(after) ? "has other shapes, integers or infinities" : fmt::format("differs by {:.2g}", after);
    const std::string inputs = before == 0 ? "from the same inputs"
                                           : fmt::format(
                                                 "from inputs that differ by {:.2g}; it may only magnify their "
                                                 "rounding, as a choice among nearly equal scores does",
                                                 before);
    return {"divergence", i, op, fmt::format("is the first to diverge: its result {}, {}", result, inputs)};
  }
  return {"divergence",
          {},
          {},
          "each operator agrees when it is computed by itself, so the difference comes from fusing them"};
}

std::optional<Cure> find_cure(const Trial& trial, const std::vector<Finding>& overflows, double tolerance,
                              Progress& progress) {
  constexpr size_t kMostDropped = 8;  // Each attempt compiles the model anew.
  Session reference(trial.file(), {{"backend", "reference"}});
  const std::vector<Operator> operators = reference.operators(reference.graph());
  const auto count = static_cast<int32_t>(operators.size());
  CureSearch search(trial, reference.graph(), count, tolerance, progress);
  CureSearch::Kept kept;
  for (const Finding& overflow : overflows) kept.insert(static_cast<int32_t>(*overflow.index));
  if (!search.cures(kept)) {
    if (!search.cures(search.with_range({}, 0, count))) return {};
    const int32_t first = search.first_needed(kept, 0);
    kept = search.with_range(kept, first, search.end_needed(kept, first));
  }
  // An overflow may be harmless, as in a mask or a tensor that is never stored. The earliest are tried last, so that
  // the operator that makes a large value is kept rather than those that pass it on.
  for (size_t i = std::min(overflows.size(), kMostDropped); i-- > 0;) {
    CureSearch::Kept fewer = kept;
    fewer.erase(static_cast<int32_t>(*overflows[i].index));
    if (!fewer.empty() && search.cures(fewer)) kept = fewer;
  }
  if (kept.empty()) return {};
  const auto overflow =
      std::ranges::find_if(overflows, [&](const Finding& f) { return kept.contains(static_cast<int32_t>(*f.index)); });
  const auto first = static_cast<size_t>(*kept.begin());
  return Cure{overflow != overflows.end()
                  ? *overflow
                  : Finding{"precision", first, operators[first], "is the first that loses too much in fp16"},
              search.option(kept), search.difference(kept)};
}

}  // namespace cli
