#include "bench/benchmark.h"

#include <algorithm>

#include "inputs/seeded.h"
#include "support/failure.h"

namespace cli {

Json Timing::json() const {
  const auto milliseconds = [](double seconds) { return static_cast<float>(seconds * 1e3); };
  return Json::object({{"load_ms", milliseconds(load)},
                       {"first_run_ms", milliseconds(first_run)},
                       {"median_ms", milliseconds(median)},
                       {"p90_ms", milliseconds(p90)},
                       {"p99_ms", milliseconds(p99)},
                       {"min_ms", milliseconds(least)},
                       {"runs", runs}});
}

Benchmark::Benchmark(const ModelArguments& model, const BenchArguments& arguments, Notes& notes)
    : arguments_(arguments), file_(model), session_(file_) {
  timing_.load = since_start_.seconds();
  file_.check_operators();
  const Files& files = arguments.inputs.files;
  if (!files.empty() && group_into_runs(files, session_.runner()).size() > 1) {
    fail<UsageError>("bench times one run but these files make several; give the files of one");
  }
  feed_or_seed(files, session_, arguments.inputs, notes);
  const Stopwatch planning;
  session_.runner().prepare().value();
  timing_.load += planning.seconds();
  const Stopwatch first_run;
  run_first(session_.runner(), files.empty());
  timing_.first_run = first_run.seconds();
}

double Benchmark::timed_run() {
  const Stopwatch run;
  session_.runner().run().value();
  return run.seconds();
}

void Benchmark::measure(bool with_profile, Progress& progress) {
  constexpr double kWarmUpShare = 0.2, kMostProfiles = 500, kShortRun = 1e-3;
  constexpr size_t kFewestRuns = 3, kMostRuns = 200'000;
  const double seconds = arguments_.seconds;
  const Stopwatch warming;
  for (unsigned run = 0; timing_.first_run < seconds && warming.seconds() < kWarmUpShare * seconds; ++run) {
    if (run == arguments_.runs) break;
    timed_run();
  }
  peak_bytes_ = peak_memory();
  if (with_profile) profile_.emplace(session_);

  const size_t fewest = arguments_.runs.value_or(timing_.first_run < seconds ? kFewestRuns : 1);
  const auto most = static_cast<double>(arguments_.runs.value_or(kMostRuns));
  std::vector<double> samples;
  const Stopwatch measuring;
  for (double done = 0, profiled = 0; done < 1 || samples.size() < fewest;) {
    samples.push_back(timed_run());
    done = std::max(static_cast<double>(samples.size()) / most, arguments_.runs ? 0 : measuring.seconds() / seconds);
    progress.advance(done);
    if (!profile_ || done < profiled) continue;
    // A short run would otherwise count the profiler's own cache misses.
    if (samples.back() < kShortRun) session_.runner().profile().value();
    profile_->record();
    if (samples.back() < kShortRun) timed_run();
    profiled = done + 1 / kMostProfiles;
  }
  std::ranges::sort(samples);
  timing_.least = samples[0];
  timing_.median = percentile(samples, 0.5);
  timing_.p90 = percentile(samples, 0.9);
  timing_.p99 = percentile(samples, 0.99);
  timing_.runs = samples.size();
}

}  // namespace cli
