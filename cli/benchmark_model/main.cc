// Stands in for TensorFlow Lite's benchmark_model. Scripts parse these lines, so their wording is that tool's.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "bench/clock.h"
#include "benchmark_model/layers.h"
#include "benchmark_model/log.h"
#include "benchmark_model/op_report.h"
#include "support/array.h"
#include "support/failure.h"
#include "support/files.h"

namespace cli {
namespace {

using Microseconds = std::vector<double>;  // Whole ones, a run each.

double mean_of(const Microseconds& times) {
  return times.empty() ? 0 : std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
}

std::string statistics_line(const Microseconds& times) {
  if (times.empty()) return "count=0";
  Microseconds sorted = times;
  std::ranges::sort(sorted);
  const double mean = mean_of(times);
  double squares = 0;
  for (const double time : times) squares += (time - mean) * (time - mean);
  const std::string middle = sorted.front() == sorted.back()
                                 ? fmt::format("curr={:.0f}{}", times.back(), times.size() > 1 ? "(all same)" : "")
                                 : fmt::format("first={:.0f} curr={:.0f} min={:.0f} max={:.0f} avg={:g} std={:.0f}",
                                               times.front(), times.back(), sorted.front(), sorted.back(), mean,
                                               std::sqrt(squares / static_cast<double>(times.size())));
  return fmt::format("count={} {} p5={:.0f} median={:.0f} p95={:.0f}", times.size(), middle, percentile(sorted, 0.05),
                     percentile(sorted, 0.5), percentile(sorted, 0.95));
}

Microseconds run_phase(Phase phase, const Settings& settings, redpoll::Runner& runner, Profile* profile) {
  constexpr size_t kMostProfiles = 1000;
  log_info(
      "Running benchmark for at least {} iterations and at least {:g} seconds but terminate if exceeding {:g} seconds.",
      phase.runs, phase.seconds, settings.max_seconds);
  Microseconds times;
  const Stopwatch since_start;
  while ((std::ssize(times) < phase.runs || since_start.seconds() < phase.seconds) &&
         since_start.seconds() <= settings.max_seconds) {
    const Stopwatch run;
    runner.run().value();
    times.push_back(std::round(run.seconds() * 1e6));
    if (profile != nullptr && times.size() <= kMostProfiles) profile->record();
    const double pause = settings.run_frequency > 0
                             ? static_cast<double>(times.size()) / settings.run_frequency - since_start.seconds()
                             : settings.run_delay;
    if (pause > 0) std::this_thread::sleep_for(std::chrono::duration<double>(std::min(pause, settings.max_seconds)));
  }
  log_info("{}", statistics_line(times));
  return times;
}

void tell_delegation(const Settings& settings, Session& session) {
  constexpr const char* kWhole =
      "Explicitly applied {} delegate, and the model graph will be completely executed by the delegate.";
  const Engine engine = session.engine();
  if (settings.model.wants_gpu() && !engine.is_gpu()) {
    log_info("Though GPU delegate is explicitly applied, the model graph will not be executed by the delegate.");
  }
  if (!engine.is_gpu()) return settings.names_xnnpack ? log_info(kWhole, "XNNPACK") : void();
  size_t partitions = 0;
  bool is_whole = true, was_on_gpu = false;
  for (const redpoll_placement& place : session.runner().placement(session.graph()).value()) {
    const bool on_gpu = place.backend == engine.backend;
    partitions += on_gpu && !was_on_gpu;
    is_whole &= on_gpu;
    was_on_gpu = on_gpu;
  }
  if (is_whole) return log_info(kWhole, "GPU");
  log_info(
      "Explicitly applied GPU delegate, and the model graph will be partially executed by the delegate w/ {} delegate "
      "kernels.",
      partitions);
}

void save_raw_outputs(redpoll::Runner& runner, const std::string& path) {
  std::string content;
  for (size_t i = 0; i < runner.output_count(); ++i) {
    const Array array = read_tensor(runner.output(i).value());
    content += array.bytes;
    for (const std::string& text : array.strings) content += text + '\0';
  }
  write_file(path, content);
}

void benchmark(const Settings& settings) {
  log_info("STARTING!");
  const std::string& path = settings.model.path;
  if (path.empty()) fail("Please specify the name of your TF Lite input file with --graph");
  check_target("--output_filepath", settings.output_file, {path});
  check_target("the profile", settings.profile_file, {path});
  const uint64_t memory_before = peak_memory();
  const auto megabytes = [](uint64_t bytes) { return static_cast<double>(bytes) / 0x1p20; };
  const Stopwatch since_start;
  const ModelFile file(settings.model);
  log_info("Loaded model {}", path);
  if (settings.list_signatures) {
    log_info("The Model contains {} signature(s).", file.model().signature_count());
    for (size_t i = 0; i < file.model().signature_count(); ++i)
      log_info("-> Signature #{}: {}", i, file.model().signature_key(i));
  }
  file.check_operators();
  Session session(file);
  redpoll::Runner& runner = session.runner();
  double init_seconds = since_start.seconds();
  feed_layers(settings, runner);
  const Stopwatch planning;
  runner.prepare().value();
  init_seconds += planning.seconds();
  const uint64_t memory_after_init = peak_memory();
  log_info("Redpoll {} runs it on {}", redpoll_version(), session.engine().text());
  tell_delegation(settings, session);
  log_info("The input model file size (MB): {:g}", static_cast<double>(file.bytes().size()) / 1e6);
  log_info("Initialized session in {:g}ms.", std::round(init_seconds * 1e6) / 1e3);

  const Microseconds warm_up = run_phase(settings.warm_up, settings, runner, nullptr);
  std::optional<Profile> profile;
  if (settings.profile && (settings.measurement.runs > 0 || settings.measurement.seconds > 0)) profile.emplace(session);
  const Microseconds times = run_phase(settings.measurement, settings, runner, profile ? &*profile : nullptr);
  const Microseconds& first = warm_up.empty() ? times : warm_up;
  log_info("Inference timings in us: Init: {:.0f}, First inference: {:.0f}, Warmup (avg): {:g}, Inference (avg): {:g}",
           init_seconds * 1e6, first.empty() ? 0 : first[0], mean_of(warm_up), mean_of(times));
  log_info("Memory footprint delta from the start of the tool (MB): init={:g} overall={:g}",
           megabytes(memory_after_init) - megabytes(memory_before),
           megabytes(peak_memory()) - megabytes(memory_before));
  if (settings.report_peak)
    log_info("Overall peak memory footprint (MB) via periodic monitoring: {:g}", megabytes(peak_memory()));
  if (!settings.output_file.empty()) save_raw_outputs(runner, settings.output_file);
  if (!profile) return;
  const std::vector<Step> steps = profile->mean_steps();
  const std::string report = fmt::format(
      "Operator-wise Profiling Info for Regular Benchmark Runs:\n{}\nTimings (microseconds): {}\n{} nodes observed\n",
      op_report(steps, settings.profile_as_csv), statistics_line(times), steps.size());
  if (settings.profile_file.empty()) return fmt::print("INFO: {}", report);
  write_file(settings.profile_file, report);
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  try {
    const cli::Settings settings = cli::read_settings({argv + 1, argv + argc});
    settings.help ? cli::print_usage() : cli::benchmark(settings);
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) cli::fail("can't write the results");
    return 0;
  } catch (const std::exception& error) {
    cli::log_problem("ERROR", error.what());
  }
  cli::log_problem("ERROR", "Benchmarking failed.");
  return 1;
}
