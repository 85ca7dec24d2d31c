// Many profiled runs, gathered by step.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/session.h"

namespace cli {

// Its counts and times are those of one run, over all of its calls.
struct Step {
  std::string kernel;
  std::string backend;
  std::string shapes;
  size_t graph = 0;
  std::vector<int32_t> operators;
  std::vector<std::string> types;  // Of those operators, without repeats.
  std::string name;                // Of the last one.
  size_t calls = 0;
  uint64_t multiply_adds = 0;
  uint64_t bytes = 0;
  double first_seconds = 0;
  double seconds = 0;

  std::string title() const;  // "CONV_2D + ADD"
  double gflops() const { return seconds > 0 ? 2e-9 * static_cast<double>(multiply_adds) / seconds : 0; }
  double gigabytes_per_second() const { return seconds > 0 ? 1e-9 * static_cast<double>(bytes) / seconds : 0; }
};

class Profile {
 public:
  // Makes the slow first profile, and leaves it out.
  explicit Profile(Session& session);

  // Runs once.
  void record();

  // Both are in the order in which the steps first ran.
  std::vector<Step> mean_steps() const;
  // The median profiled run, shared out by each step's own median. In any one run, an interruption lands in one step.
  std::vector<Step> typical_steps() const;

  // A further run of typical length, in the JSON trace format that Perfetto opens.
  std::string trace(double typical_seconds);

 private:
  struct Run {
    double seconds = 0;
    std::vector<float> by_step;
  };

  size_t find_step(const redpoll_step& call);

  Session& session_;
  std::vector<std::vector<Operator>> graphs_;
  std::map<std::pair<size_t, std::string>, size_t> places_;  // In steps_, by id and kernel.
  std::vector<Step> steps_;
  std::vector<Run> runs_;
};

}  // namespace cli
