// Trial n runs the whole plan with the nth tiling of every layer, so that each is timed between its real neighbours,
// with their effect on the caches, and so that a trial's pipelines compile in parallel.
#include "gpu/tuner.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

#include "base/watch.h"
#include "gpu/tiling_search.h"

namespace rp::gpu {
namespace {

constexpr const char* kKind = "tiling";
// Tilings come best first by their estimates, so a slow compiler or device just sees fewer of them. The usual tiling is
// one of the first two.
constexpr size_t kFewestTrials = 2;
constexpr size_t kMostTrials = 12;
constexpr int kMostRepeats = 9;
constexpr std::chrono::seconds kTimeToCompile{4};
constexpr std::chrono::seconds kTimeToMeasure{1};
constexpr std::chrono::milliseconds kTimeToWarmUp{700};

class Tuner {
 public:
  Tuner(Workshop& workshop, const Tunable& plan) : workshop_(workshop), plan_(plan) {
    for (const Instruction* step : plan.steps) {
      std::vector<Launch> launches;
      plan.lower(*step, {}, launches);
      std::string& key = keys_.emplace_back();
      if (std::ranges::none_of(launches, [](const Launch& launch) { return launch.specialization.shader == "gemm"; }))
        continue;
      for (const Launch& launch : launches) key += launch.specialization.text(Specialization::kOffsets);
      // An application's device may lack them, though the GPU is the same.
      if (workshop.target.half && workshop.target.device.has_matrix_units) key += "matrix units";
      if (!workshop.tuned.contains(key) && !open_.contains(key) && !recall(key)) {
        open_[key] = promising_tilings(*step, workshop.target);
      }
    }
  }

  Status run() {
    size_t wanted = 0;
    for (const auto& [key, tilings] : open_) wanted = std::max(wanted, tilings.size());
    if (wanted == 0) return {};
    RP_TRY(workshop_.residents.vacate_arenas());
    workshop_.queue.settle();
    std::vector<std::unique_ptr<Sequence>> sequences;
    const auto start = Clock::now();
    for (size_t rank = 0; rank < std::min(wanted, kMostTrials); ++rank) {
      if (rank >= kFewestTrials && Clock::now() > start + kTimeToCompile) break;
      // What the device refuses is just no choice.
      if (!add_trial(rank, *sequences.emplace_back(std::make_unique<Sequence>(workshop_))).ok()) sequences.pop_back();
      RP_TRY(check_interrupt());
    }
    RP_TRY(warm_up(std::min<Clock::duration>(Clock::now() - start, kTimeToWarmUp)));
    RP_TRY(measure());
    decide();
    return workshop_.queue.clear_fault_record();
  }

  Tiling chosen(size_t step) const {
    const auto found = workshop_.tuned.find(keys_[step]);
    return found != workshop_.tuned.end() ? found->second : Tiling{};
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Trial {
    size_t rank;
    std::span<const Dispatch> dispatches;
    std::vector<size_t> steps;                 // By dispatch.
    std::vector<std::vector<double>> seconds;  // By step, then by repeat.
  };

  bool recall(const std::string& key) {
    const std::optional<std::string> bytes = workshop_.cache.load(kKind, key);
    if (!bytes || bytes->size() != sizeof(Tiling)) return false;
    std::memcpy(&workshop_.tuned[key], bytes->data(), sizeof(Tiling));
    return true;
  }

  Status add_trial(size_t rank, Sequence& sequence) {
    Trial trial{rank};
    std::vector<Launch> launches;
    for (size_t step = 0; step < keys_.size(); ++step) {
      const auto open = open_.find(keys_[step]);
      const Tiling tiling = open == open_.end() ? chosen(step) : open->second[rank < open->second.size() ? rank : 0];
      plan_.lower(*plan_.steps[step], tiling, launches);
      trial.steps.resize(launches.size(), step);
    }
    for (const Launch& launch : launches) RP_TRY(check_limits(launch, workshop_.target.device));
    RP_TRY(sequence.prepare(launches, plan_.arena));
    trial.dispatches = sequence.dispatches();
    trial.seconds.resize(keys_.size());
    trials_.push_back(std::move(trial));
    return {};
  }

  // While shaders compile, the device's clock falls to a fraction of its speed. An H100 needs 0.4 s of work to recover.
  Status warm_up(Clock::duration time) {
    if (trials_.empty()) return {};
    Device& device = *workshop_.device.device;
    std::unique_ptr<CommandList> list;
    RP_TRY(device.record(trials_[0].dispatches, list));
    for (const auto end = Clock::now() + time; Clock::now() < end;) {
      Status queued = device.enqueue(*list);
      RP_TRY(device.finish());
      RP_TRY(std::move(queued));
      RP_TRY(check_interrupt());
    }
    return {};
  }

  // Trials take turns, because the clock may still change.
  Status measure() {
    const auto start = Clock::now();
    for (int repeat = 0; repeat < kMostRepeats && (repeat < 2 || Clock::now() < start + kTimeToMeasure); ++repeat) {
      for (Trial& trial : trials_) {
        std::vector<double> seconds(trial.dispatches.size());
        // The first pass brings the trial's code and weights into the caches, where a steady run finds them.
        for (int pass = 0; pass < 2; ++pass) RP_TRY(workshop_.device.device->measure(trial.dispatches, seconds));
        for (std::vector<double>& of_step : trial.seconds) of_step.push_back(0);
        for (size_t i = 0; i < seconds.size(); ++i) trial.seconds[trial.steps[i]].back() += seconds[i];
        RP_TRY(check_interrupt());
      }
    }
    return {};
  }

  // Of all the layers that are alike.
  double median_seconds(Trial& trial, const std::string& key) const {
    double total = 0;
    for (size_t step = 0; step < keys_.size(); ++step) {
      if (keys_[step] != key) continue;
      std::ranges::sort(trial.seconds[step]);
      total += trial.seconds[step][(trial.seconds[step].size() - 1) / 2];
    }
    return total;
  }

  void decide() {
    for (const auto& [key, tilings] : open_) {
      std::pair<double, size_t> best{HUGE_VAL, SIZE_MAX};
      for (Trial& trial : trials_) {
        if (trial.rank < tilings.size()) best = std::min(best, {median_seconds(trial, key), trial.rank});
      }
      const Tiling& tiling = workshop_.tuned[key] = best.second < tilings.size() ? tilings[best.second] : Tiling{};
      workshop_.cache.store(kKind, key, {reinterpret_cast<const char*>(&tiling), sizeof(Tiling)});
    }
  }

  Workshop& workshop_;
  const Tunable& plan_;
  std::vector<std::string> keys_;                    // By step. Empty where there is nothing to choose.
  std::map<std::string, std::vector<Tiling>> open_;  // What is yet to be decided.
  std::vector<Trial> trials_;
};

}  // namespace

Status tune(Workshop& workshop, const Tunable& plan, std::span<Tiling> tilings) {
  if (const std::optional<size_t> rank = workshop.target.fixed_rank) {
    for (size_t step = 0; step < tilings.size(); ++step) {
      const std::vector<Tiling> all = promising_tilings(*plan.steps[step], workshop.target);
      if (!all.empty()) tilings[step] = all[*rank % all.size()];
    }
    return {};
  }
  Tuner tuner(workshop, plan);
  RP_TRY(tuner.run());
  for (size_t step = 0; step < tilings.size(); ++step) tilings[step] = tuner.chosen(step);
  return {};
}

}  // namespace rp::gpu
