#include "bench/comparison.h"

#include <algorithm>

#include "support/table.h"
#include "verify/outputs.h"

namespace cli {
namespace {

// The cheapest in power and precision first.
std::vector<Candidate> list_candidates(const ModelArguments& asked) {
  std::vector<Candidate> candidates;
  const auto add = [&](const std::string& backend, std::string flags) -> ModelArguments& {
    ModelArguments& model = candidates.emplace_back(Candidate{asked, std::move(flags)}).model;
    model.backend = backend;
    model.device = model.precision = "";
    return model;
  };
  add("reference", "--backend reference");
  if (asked.backend.empty() || asked.backend == "cpu") {
    ModelArguments all = add("cpu", "--threads 1");
    candidates.back().model.threads = 1;
    all.threads = 0;
    const ModelFile file(all);
    const unsigned processors = Session(file).engine().threads;
    for (unsigned threads = 1; threads < processors;) {
      threads = std::min(threads < 4 ? threads + 1 : threads < 8 ? threads + 2 : threads * 2, processors);
      add("cpu", fmt::format("--threads {}", threads)).threads = threads;
    }
  }
  if (!asked.backend.empty() && !asked.wants_gpu()) return candidates;
  for (const redpoll_device& device : redpoll::devices()) {
    if (device.problem != nullptr) continue;
    const std::string index = std::to_string(device.index);
    const bool is_wanted = asked.backend.empty() || asked.backend == device.api ||
                           (asked.backend == "gpu" && std::string_view(device.kind) != "software");
    if (!is_wanted || (!asked.device.empty() && asked.device != index)) continue;
    for (const char* precision : {"fp32", "fp16"}) {
      if (!asked.precision.empty() && asked.precision != precision) continue;
      ModelArguments& model =
          add(device.api, fmt::format("--backend {} --device {} --precision {}", device.api, index, precision));
      model.device = index;
      model.precision = precision;
    }
  }
  return candidates;
}

size_t count_fallbacks(Session& session) {
  size_t count = 0;
  for (size_t graph = 0; session.engine().is_gpu() && graph < session.graph_count(); ++graph) {
    for (const redpoll_placement& place : session.runner().placement(graph).value()) {
      count += std::string_view(place.backend) == "cpu";
    }
  }
  return count;
}

// A later candidate must win clearly. A GPU must agree with the reference, which is itself the last resort.
size_t choose(const std::vector<Candidate>& candidates, double (*cost)(const Timing&)) {
  constexpr double kClearWin = 0.9;
  size_t best = 0;
  for (size_t i = 1; i < candidates.size(); ++i) {
    if (!candidates[i].problem.empty() || (!candidates[i].agrees && candidates[i].engine.is_gpu())) continue;
    if (best == 0 || cost(candidates[i].timing) < kClearWin * cost(candidates[best].timing)) best = i;
  }
  return best;
}

double time_to_first_result(const Timing& timing) { return timing.load + timing.first_run; }

Json candidate_json(const Candidate& candidate) {
  if (!candidate.problem.empty()) return Json::object({{"flags", candidate.flags}, {"problem", candidate.problem}});
  return Json::object({{"flags", candidate.flags},
                       {"engine", candidate.engine.json()},
                       {"timing", candidate.timing.json()},
                       {"difference", static_cast<float>(candidate.difference)},
                       {"agrees", candidate.agrees},
                       {"fallbacks", candidate.fallbacks}});
}

}  // namespace

Comparison compare(const BenchArguments& arguments, Notes& notes) {
  Comparison comparison{list_candidates(arguments.model)};
  std::vector<Candidate>& candidates = comparison.candidates;
  if (candidates.size() == 1) notes.add("no other back end matches the flags; `redpoll devices` lists them");
  std::vector<Snapshot> expected;
  Progress progress;
  for (Candidate& candidate : candidates) {
    const bool is_reference = &candidate == candidates.data();
    progress.start(fmt::format("{} of {}: {}", &candidate - candidates.data() + 1, candidates.size(), candidate.flags));
    try {
      Benchmark benchmark(candidate.model, arguments, notes);
      Session& session = benchmark.session();
      candidate.engine = session.engine();
      if (candidate.engine.backend != candidate.model.backend) {
        candidate.problem = "the device can't be opened";
        continue;
      }
      if (is_reference) expected = snapshot_outputs(session);
      for (const double found : output_differences(expected, session))
        candidate.difference = std::max(candidate.difference, found);
      candidate.agrees = candidate.difference <= usual_tolerance(session);
      candidate.fallbacks = count_fallbacks(session);
      benchmark.measure(false, progress);
      candidate.timing = benchmark.timing();
    } catch (const redpoll::Error& error) {
      if (is_reference) throw;
      candidate.problem = error.what();
    }
  }
  comparison.fastest = choose(candidates, [](const Timing& timing) { return timing.median; });
  comparison.quickest_start = choose(candidates, time_to_first_result);
  return comparison;
}

void Comparison::print() const {
  Table table({"", "engine", ">load", ">first run", ">median", ">p90", ">difference", ""});
  for (const Candidate& candidate : candidates) {
    if (!candidate.problem.empty()) {
      table.add({"", candidate.flags, "", "", "", "", "", "failed: " + candidate.problem});
      continue;
    }
    const Timing& timing = candidate.timing;
    table.add({&candidate == &candidates[fastest] ? "*" : "", candidate.engine.text(), duration_text(timing.load),
               duration_text(timing.first_run), duration_text(timing.median), duration_text(timing.p90),
               fmt::format("{:.2g}", candidate.difference),
               !candidate.agrees         ? "results differ; see `redpoll verify`"
               : candidate.fallbacks > 0 ? fmt::format("{} operators on the CPU", candidate.fallbacks)
                                         : ""});
  }
  table.print();
  fmt::print("\n{} {} ({} a run)\n", coloured("Recommended:", Colour::kGreen), candidates[fastest].flags,
             duration_text(candidates[fastest].timing.median));
  if (quickest_start == fastest) return;
  fmt::print("For a single answer: {} ({} from loading to the result)\n", candidates[quickest_start].flags,
             duration_text(time_to_first_result(candidates[quickest_start].timing)));
}

Json Comparison::json() const {
  return Json::object({{"candidates", Json::list(candidates, candidate_json)},
                       {"recommended", candidates[fastest].flags},
                       {"quickest_start", candidates[quickest_start].flags}});
}

}  // namespace cli
