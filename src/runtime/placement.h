// Decides what runs on an accelerator, and remembers where each of a model's operators went and why.
#pragma once

#include <map>

#include "runtime/accelerator.h"
#include "runtime/schedule.h"

namespace rp {

enum class Place : uint8_t { kHost, kDevice, kCpu };

class Placer {
 public:
  struct Verdict {
    Place place;
    std::string reason;
  };

  // Everything runs on the CPU, for this reason if it is not by choice.
  explicit Placer(std::string reason = {}) : reason_(std::move(reason)) {}
  Placer(std::unique_ptr<Accelerator> accelerator, bool fallback)
      : accelerator_(std::move(accelerator)), fallback_(fallback) {}

  Accelerator* accelerator() const;
  // Whether a stage has been refused for want of a fallback.
  bool refused() const { return refused_; }

  // Leaves `plan` null where the stage is to run on the CPU; `program` is then of no further use.
  Status place(Program& program, const Graph& graph, const StageSpec& stage, const Backend& host,
               std::unique_ptr<DevicePlan>& plan);

  // As last planned. An operator that has not been planned yet is where it is meant to go. By source.
  std::vector<Verdict> verdicts(const Graph& graph) const;

 private:
  using Verdicts = std::map<int, Verdict>;

  Status report_fallbacks(const Graph& graph, const Verdicts& verdicts);

  std::unique_ptr<Accelerator> accelerator_;
  std::string reason_;
  bool fallback_ = true;
  bool warned_ = false;
  bool refused_ = false;
  std::map<const Graph*, Verdicts> planned_;
};

}  // namespace rp
