#include "bench/command.h"

#include <algorithm>
#include <cmath>

#include "bench/comparison.h"
#include "inspect/page.h"
#include "inspect/summary.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/table.h"

namespace cli {
namespace {

void check_bench_arguments(const BenchArguments& arguments) {
  arguments.inputs.check();
  if (!(arguments.seconds > 0) || std::isinf(arguments.seconds) || arguments.runs == 0U) {
    fail<UsageError>("--seconds and --runs take numbers above 0");
  }
  Files sources = arguments.inputs.files;
  sources.push_back(arguments.model.path);
  check_target("--trace", arguments.trace, sources);
  check_target("--html", arguments.html, sources);
}

void print_timing(Benchmark& benchmark) {
  const Timing& timing = benchmark.timing();
  const Engine engine = benchmark.session().engine();
  Table table({"", ""});
  table.add({"engine", engine.text()});
  table.add({"load", duration_text(timing.load)});
  table.add({"first run", duration_text(timing.first_run)});
  table.add({"latency", fmt::format("{} median, {} p90, {} p99, {} least, of {} runs", duration_text(timing.median),
                                    duration_text(timing.p90), duration_text(timing.p99), duration_text(timing.least),
                                    timing.runs)});
  table.add({"peak memory", size_text(benchmark.peak_bytes())});
  if (engine.is_gpu()) table.add({"device memory", size_text(benchmark.session().runner().counters().device_bytes)});
  table.print();
}

void print_steps(const std::vector<Step>& steps, double latency) {
  double total = 0;
  for (const Step& step : steps) total += step.seconds;
  const auto share = [&](double seconds) { return fmt::format("{:.1f}%", total > 0 ? 100 * seconds / total : 0); };
  const auto rate = [](double value) { return value > 0 ? fmt::format("{:.1f}", value) : ""; };
  const bool is_mixed = std::ranges::any_of(steps, [&](const Step& step) { return step.backend != steps[0].backend; });
  Table table({">time", ">share", ">calls", ">GFLOP/s", ">GB/s", "on", "#", "operators", "kernel", "shapes"});
  std::vector<Step> kernels;
  for (const Step& step : steps) {
    table.add({duration_text(step.seconds), share(step.seconds), step.calls > 1 ? std::to_string(step.calls) : "",
               rate(step.gflops()), rate(step.gigabytes_per_second()), is_mixed ? step.backend : "",
               operator_ranges(step.graph, step.operators), step.title(), step.kernel,
               step.types.empty() ? "" : step.shapes});
    auto sum = std::ranges::find(kernels, step.kernel, &Step::kernel);
    if (sum == kernels.end()) sum = kernels.insert(sum, {step.kernel});
    sum->seconds += step.seconds;
    sum->calls += step.calls;
    sum->multiply_adds += step.multiply_adds;
    sum->bytes += step.bytes;
  }
  table.print("Steps");
  std::ranges::sort(kernels, std::greater(), &Step::seconds);
  Table sums({">time", ">share", ">calls", ">GFLOP/s", ">GB/s", "kernel"});
  for (const Step& sum : kernels) {
    sums.add({duration_text(sum.seconds), share(sum.seconds), std::to_string(sum.calls), rate(sum.gflops()),
              rate(sum.gigabytes_per_second()), sum.kernel});
  }
  sums.print("By kernel");
  fmt::print("\nThe steps add up to {}, which is {:.0f}% of the median latency.\n", duration_text(total),
             100 * total / latency);
}

Json step_json(const Step& step) {
  return Json::object({{"ms", static_cast<float>(step.seconds * 1e3)},
                       {"calls", step.calls},
                       {"kernel", step.kernel},
                       {"backend", step.backend},
                       {"graph", step.graph},
                       {"operators", step.operators},
                       {"types", step.types},
                       {"shapes", step.shapes},
                       {"multiply_adds", step.multiply_adds},
                       {"bytes", step.bytes},
                       {"gflops", static_cast<float>(step.gflops())},
                       {"gb_per_s", static_cast<float>(step.gigabytes_per_second())}});
}

}  // namespace

void bench_command(const BenchArguments& arguments) {
  check_bench_arguments(arguments);
  Notes notes;
  Json report = Json::object({{"model", arguments.model.path}});
  ModelArguments chosen = arguments.model;
  const bool with_profile = arguments.profile || arguments.trace || arguments.html;
  if (arguments.compare) {
    const Comparison comparison = compare(arguments, notes);
    report.add("comparison", comparison.json());
    if (!arguments.json) comparison.print();
    if (!with_profile) return arguments.json ? report.print() : void();
    chosen = comparison.candidates[comparison.fastest].model;
  }

  std::optional<Progress> progress(std::in_place);
  progress->start("loading");
  Benchmark benchmark(chosen, arguments, notes);
  progress->start("measuring");
  benchmark.measure(with_profile, *progress);
  progress.reset();

  Session& session = benchmark.session();
  const std::vector<Step> steps = with_profile ? benchmark.profile()->typical_steps() : std::vector<Step>();
  report.add("engine", session.engine().json());
  report.add("timing", benchmark.timing().json());
  // After a comparison, the peak is that of the greediest candidate.
  report.add("peak_memory_bytes", arguments.compare ? Json() : Json(benchmark.peak_bytes()));
  report.add("device_bytes", session.runner().counters().device_bytes);
  if (with_profile) report.add("steps", Json::list(steps, step_json));
  if (arguments.trace) write_file(*arguments.trace, benchmark.profile()->trace(benchmark.timing().median));
  if (arguments.html) write_file(*arguments.html, make_page(to_json(summarize(session, notes)), report));
  if (arguments.json) return report.print();
  if (!arguments.compare) print_timing(benchmark);
  if (arguments.profile) print_steps(steps, benchmark.timing().median);
}

}  // namespace cli
