// Trial n runs the whole plan with the nth choice of every layer, so that each is timed between its real neighbours,
// with their effect on the caches, and so that a trial's pipelines compile in parallel.
#include "gpu/tuner.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include "base/fingerprint.h"
#include "base/watch.h"

namespace rp::gpu {
namespace {

constexpr const char* kKind = "tuning";
constexpr size_t kMostTrials = 12;
constexpr int kMostRepeats = 9;
// Choices come best first by their estimates, so a slow compiler or device just sees fewer of them.
constexpr std::chrono::seconds kTimeToCompile{6};
constexpr std::chrono::seconds kTimeToMeasure{1};

class Tuner {
 public:
  Tuner(Workshop& workshop, std::span<const Instruction* const> steps, const Lowerer& lower)
      : workshop_(workshop), steps_(steps), lower_(lower) {
    for (const Instruction* step : steps) {
      std::vector<Launch> launches;
      Layer& layer = layers_.emplace_back(Layer{.choices = lower(*step, 0, launches)});
      if (layer.choices == 1) continue;
      // The second choice is there because it changes with the rules that number them.
      lower(*step, 1, launches);
      for (const Launch& launch : launches) layer.key += launch.specialization.text(Specialization::kOffsets);
      layer.id = fingerprint64(layer.key);
      recall(layer);
    }
  }

  Status run(const SharedBuffer& arena, std::vector<std::unique_ptr<Sequence>>& sequences) {
    size_t wanted = 0;
    for (const Layer& layer : layers_) wanted = std::max(wanted, is_open(layer) ? layer.choices : 0);
    if (wanted == 0) return {};
    RP_TRY(workshop_.residents.vacate_arenas());
    workshop_.queue.settle();
    const auto start = Clock::now();
    for (size_t choice = 0; choice < std::min(wanted, kMostTrials) && Clock::now() < start + kTimeToCompile; ++choice) {
      // A choice that the device refuses is just no choice.
      if (!add_trial(choice, arena, *sequences.emplace_back(std::make_unique<Sequence>(workshop_))).ok()) {
        sequences.pop_back();
      }
      RP_TRY(check_interrupt());
    }
    RP_TRY(measure());
    decide();
    return workshop_.queue.clear_fault_record();
  }

  size_t choice(size_t step) const {
    const auto found = workshop_.tuned.find(layers_[step].id);
    return found != workshop_.tuned.end() && found->second < layers_[step].choices ? found->second : 0;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Layer {
    size_t choices = 1;
    std::string key;
    uint64_t id = 0;
  };

  struct Trial {
    size_t choice;
    std::span<const Dispatch> dispatches;
    std::vector<size_t> steps;                 // By dispatch.
    std::vector<std::vector<double>> seconds;  // By step, then by repeat.
  };

  bool is_open(const Layer& layer) const { return layer.choices > 1 && !workshop_.tuned.contains(layer.id); }

  void recall(const Layer& layer) {
    const std::string text = is_open(layer) ? workshop_.cache.load(kKind, layer.key).value_or("") : "";
    size_t choice = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), choice).ec == std::errc())
      workshop_.tuned[layer.id] = choice;
  }

  Status add_trial(size_t wanted, const SharedBuffer& arena, Sequence& sequence) {
    Trial trial{wanted};
    std::vector<Launch> launches;
    for (size_t step = 0; step < steps_.size(); ++step) {
      const Layer& layer = layers_[step];
      lower_(*steps_[step], is_open(layer) && wanted < layer.choices ? wanted : choice(step), launches);
      trial.steps.resize(launches.size(), step);
    }
    for (const Launch& launch : launches) RP_TRY(check_limits(launch, workshop_.target.device));
    RP_TRY(sequence.prepare(launches, arena));
    trial.dispatches = sequence.dispatches();
    trial.seconds.resize(steps_.size());
    trials_.push_back(std::move(trial));
    return {};
  }

  // Trials take turns, because the device's clock speeds up under load.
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

  // Of all the layers that are like this one.
  double median_seconds(Trial& trial, uint64_t id) const {
    double total = 0;
    for (size_t step = 0; step < steps_.size(); ++step) {
      if (layers_[step].id != id) continue;
      std::ranges::sort(trial.seconds[step]);
      total += trial.seconds[step][(trial.seconds[step].size() - 1) / 2];
    }
    return total;
  }

  void decide() {
    for (const Layer& layer : layers_) {
      if (!is_open(layer)) continue;
      std::pair<double, size_t> best{HUGE_VAL, 0};
      for (Trial& trial : trials_) {
        if (trial.choice < layer.choices) best = std::min(best, {median_seconds(trial, layer.id), trial.choice});
      }
      workshop_.tuned[layer.id] = best.second;
      workshop_.cache.store(kKind, layer.key, format("{}", best.second));
    }
  }

  Workshop& workshop_;
  std::span<const Instruction* const> steps_;
  const Lowerer& lower_;
  std::vector<Layer> layers_;  // By step.
  std::vector<Trial> trials_;
};

}  // namespace

Status tune(Workshop& workshop, std::span<const Instruction* const> steps, const Lowerer& lower,
            const SharedBuffer& arena, std::span<size_t> choices, std::vector<std::unique_ptr<Sequence>>& trials) {
  Tuner tuner(workshop, steps, lower);
  RP_TRY(tuner.run(arena, trials));
  for (size_t step = 0; step < steps.size(); ++step) choices[step] = tuner.choice(step);
  return {};
}

}  // namespace rp::gpu
