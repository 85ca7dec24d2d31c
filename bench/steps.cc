// Prints the time of each step of a model, fastest of many runs: the place to start when tuning.
//
//   bench_steps MODEL [THREADS]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>

#include "api/session.h"
#include "base/elements.h"
#include "cpu/attention.h"
#include "cpu/chain.h"
#include "primitives/conv.h"
#include "primitives/matmul.h"

namespace rp {
namespace {

double multiply_adds(const Instruction& instruction) {
  if (const cpu::Chain* chain = instruction.as<cpu::Chain>()) {
    double sum = 0;
    for (const cpu::Layer& layer : chain->layers) sum += multiply_adds(layer.instruction);
    return sum;
  }
  if (const cpu::Attention* attention = instruction.as<cpu::Attention>()) {
    return static_cast<double>((attention->queries.extents.elements() + attention->output.extents.elements()) *
                               attention->keys.extents.last());
  }
  const auto outputs = static_cast<double>(instruction.outputs[0]->elements());
  if (instruction.as<MatMul>() != nullptr) return outputs * static_cast<double>(instruction.inputs[0]->shape.last());
  if (instruction.as<Conv>() == nullptr) return 0;
  return outputs * static_cast<double>(instruction.inputs[1]->elements()) /
         static_cast<double>(instruction.outputs[0]->shape.last());
}

std::string describe(const Graph& graph, const Instruction& instruction) {
  std::string text = instruction.source < 0 ? "-" : graph.sources[static_cast<size_t>(instruction.source)].name;
  if (const cpu::Chain* chain = instruction.as<cpu::Chain>())
    text = format("{}_layers_in_{}_bands", chain->layers.size(), chain->bands);
  for (size_t i = 0; i < std::min<size_t>(instruction.inputs.size(), 2); ++i) {
    if (instruction.inputs[i] != nullptr) text += format(" {}", instruction.inputs[i]->shape);
  }
  return text + format(" -> {}{}", static_cast<const Tensor&>(*instruction.outputs[0]),
                       instruction.epilogue ? " +epilogue" : "");
}

class Profile final : public StepObserver {
 public:
  void on_step(const Graph& graph, const Instruction& instruction, const Kernel& kernel, double seconds) override {
    const auto [entry, added] = positions_.try_emplace(&kernel, steps_.size());
    if (added) steps_.push_back({kernel.name(), describe(graph, instruction), multiply_adds(instruction)});
    steps_[entry->second].seconds += seconds;
    ++steps_[entry->second].calls;
  }

  void end_run() {
    for (Step& step : steps_) {
      if (step.calls != 0 && step.seconds < step.best_seconds) {
        step.best_seconds = step.seconds;
        step.best_calls = step.calls;
      }
      step.seconds = step.calls = 0;
    }
  }

  void print() const {
    std::map<std::string, std::pair<double, double>> totals;
    std::printf("%9s %7s  %-14s\n", "us", "GMAC/s", "kernel");
    for (const Step& step : steps_) {
      const double work = step.multiply_adds * step.best_calls;
      std::printf("%9.1f %7.1f  %-14s %s\n", step.best_seconds * 1e6, work / step.best_seconds / 1e9,
                  step.kernel.c_str(), step.text.c_str());
      for (const std::string& name : {step.kernel, std::string("~all")}) {
        totals[name].first += step.best_seconds;
        totals[name].second += work;
      }
    }
    for (const auto& [name, total] : totals) {
      std::printf("%9.1f %7.1f  total %s\n", total.first * 1e6, total.second / total.first / 1e9, name.c_str());
    }
  }

 private:
  struct Step {
    std::string kernel;
    std::string text;
    double multiply_adds;
    double seconds = 0, calls = 0;
    double best_seconds = 1e9, best_calls = 0;
  };
  std::map<const Kernel*, size_t> positions_;
  std::vector<Step> steps_;
};

Status profile(const redpoll_model& model, int threads) {
  Session session;
  redpoll_options options;
  options.threads = threads;
  RP_TRY(session.start(model.shared, options));
  Entry& entry = session.entry(0);
  RP_TRY(entry.prepare());
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  for (const redpoll_tensor* input : entry.inputs()) {
    if (!is_float(input->slot->type.data) && !input->slot->type.quantized()) continue;
    for (int64_t i = 0; i < input->slot->elements(); ++i)
      set_real(*input->slot, i, std::uniform_real_distribution(-1.0, 1.0)(random));
  }
  Profile steps;
  session.observe(&steps);
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(400);
  for (int run = 0; run < 8 || std::chrono::steady_clock::now() < end; ++run) {
    RP_TRY(entry.run());
    steps.end_run();
  }
  steps.print();
  return {};
}

}  // namespace
}  // namespace rp

int main(int argc, char** argv) {
  redpoll_model* model = nullptr;
  if (argc < 2 || redpoll_model_load_file(argv[1], nullptr, &model) != REDPOLL_OK) {
    std::fprintf(stderr, "%s\n", argc < 2 ? "usage: bench_steps MODEL [THREADS]" : redpoll_last_error());
    return 1;
  }
  const rp::Status status = rp::profile(*model, argc > 2 ? static_cast<int>(std::strtol(argv[2], nullptr, 10)) : 1);
  redpoll_model_free(model);
  if (!status.ok()) std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
