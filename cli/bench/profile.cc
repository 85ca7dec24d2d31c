#include "bench/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/clock.h"
#include "support/text.h"

namespace cli {

std::string Step::title() const {
  constexpr size_t kTypesShown = 4;
  if (types.empty()) return shapes.empty() ? kernel : shapes;
  if (types.size() <= kTypesShown) return joined(types, " + ");
  return fmt::format("{} + {} + {} more", types[0], types[1], types.size() - 2);
}

Profile::Profile(Session& session) : session_(session) {
  for (size_t graph = 0; graph < session.graph_count(); ++graph) graphs_.push_back(session.operators(graph));
  session.runner().profile().value();
}

size_t Profile::find_step(const redpoll_step& call) {
  const auto [place, is_new] = places_.try_emplace({call.id, call.kernel}, steps_.size());
  if (!is_new) return place->second;
  Step& step = steps_.emplace_back(
      Step{call.kernel, call.backend, call.shapes, call.graph, {call.operators, call.operators + call.operator_count}});
  for (const int32_t index : step.operators) {
    const Operator& op = graphs_[step.graph][static_cast<size_t>(index)];
    if (std::ranges::count(step.types, op.type) == 0) step.types.push_back(op.type);
    step.name = op.name;
  }
  return place->second;
}

void Profile::record() {
  Run run;
  std::vector<bool> seen;
  for (const redpoll_step& call : session_.runner().profile().value()) {
    const size_t place = find_step(call);
    run.by_step.resize(steps_.size());
    seen.resize(steps_.size());
    Step& step = steps_[place];
    if (!seen[place]) step.calls = 0, step.multiply_adds = 0, step.bytes = 0;
    seen[place] = true;
    ++step.calls;
    step.multiply_adds += call.multiply_adds;
    step.bytes += call.bytes;
    if (runs_.empty()) step.first_seconds += call.seconds;
    run.by_step[place] += static_cast<float>(call.seconds);
    run.seconds += call.seconds;
  }
  runs_.push_back(std::move(run));
}

std::vector<Step> Profile::mean_steps() const {
  std::vector<Step> result = steps_;
  for (const Run& run : runs_) {
    for (size_t i = 0; i < run.by_step.size(); ++i)
      result[i].seconds += run.by_step[i] / static_cast<double>(runs_.size());
  }
  return result;
}

std::vector<Step> Profile::typical_steps() const {
  const auto median = [this](const auto& time_of) {
    std::vector<double> times;
    for (const Run& run : runs_) times.push_back(time_of(run));
    std::ranges::sort(times);
    return percentile(times, 0.5);
  };
  std::vector<Step> result = steps_;
  double sum = 0;
  for (size_t i = 0; i < result.size(); ++i) {
    sum += result[i].seconds = median([i](const Run& run) { return i < run.by_step.size() ? run.by_step[i] : 0; });
  }
  const double scale = sum > 0 ? median([](const Run& run) { return run.seconds; }) / sum : 1;
  for (Step& step : result) step.seconds *= scale;
  return result;
}

std::string Profile::trace(double typical_seconds) {
  constexpr int kAttempts = 5;
  std::vector<std::pair<size_t, double>> best;  // Each call's step and time.
  double best_seconds = HUGE_VAL;
  for (int attempt = 0; attempt < kAttempts && std::abs(best_seconds / typical_seconds - 1) > 0.05; ++attempt) {
    std::vector<std::pair<size_t, double>> calls;
    double seconds = 0;
    for (const redpoll_step& call : session_.runner().profile().value()) {
      seconds += calls.emplace_back(find_step(call), call.seconds).second;
    }
    if (std::abs(seconds - typical_seconds) < std::abs(best_seconds - typical_seconds)) {
      best = std::move(calls);
      best_seconds = seconds;
    }
  }
  Json events = Json::list();
  std::vector<std::string> tracks;
  double start = 0;  // In whole nanoseconds, since Perfetto drops a slice that overlaps its neighbour by rounding.
  for (const auto& [place, seconds] : best) {
    const Step& step = steps_[place];
    const auto track = std::ranges::find(tracks, step.backend) - tracks.begin() + 1;
    if (track > std::ssize(tracks)) {
      tracks.push_back(step.backend);
      events.add(Json::object({{"ph", "M"},
                               {"name", "thread_name"},
                               {"pid", 1},
                               {"tid", track},
                               {"args", Json::object({{"name", step.backend}})}}));
    }
    const double length = std::round(seconds * 1e9);
    const Json details = Json::object({{"kernel", step.kernel},
                                       {"operators", operator_ranges(step.graph, step.operators)},
                                       {"output", step.name},
                                       {"shapes", step.shapes}});
    events.add(Json::object({{"ph", "X"},
                             {"name", step.title()},
                             {"cat", step.backend},
                             {"pid", 1},
                             {"tid", track},
                             {"ts", start / 1000},
                             {"dur", std::max(length - 1, 0.0) / 1000},
                             {"args", details}}));
    start += length;
  }
  return Json::object({{"traceEvents", events}, {"displayTimeUnit", "ns"}}).text() + '\n';
}

}  // namespace cli
