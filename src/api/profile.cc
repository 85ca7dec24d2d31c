#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>
#include <unordered_map>

#include "api/lineage.h"
#include "api/report.h"
#include "api/runner.h"
#include "api/work.h"

namespace rp {
namespace {

using Clock = std::chrono::steady_clock;

// As in "float32[1, 56, 56, 24] [144, 1, 1, 24] -> float32[1, 56, 56, 144]".
std::string describe_shapes(const Instruction& instruction) {
  std::string text;
  for (size_t i = 0; i < std::min<size_t>(instruction.inputs.size(), 2); ++i) {
    const Tensor* input = instruction.inputs[i];
    if (input != nullptr) text += text.empty() ? format("{} ", *input) : format("{} ", input->shape);
  }
  return text + format("-> {}", static_cast<const Tensor&>(*instruction.outputs[0]));
}

}  // namespace

// Describes steps when they are planned, so that a run only looks one up and reads the clock.
class Profiler final : public PlanObserver, public StepObserver {
 public:
  explicit Profiler(Session& session) : session_(session) {}

  Status run(Entry& entry) {
    Workspace& workspace = session_.workspace();
    RP_TRY(entry.prepare());
    calibrate();
    workspace.observer = this;
    start();
    Status status = entry.run();
    workspace.observer = nullptr;
    publish();
    return status;
  }

  const std::vector<redpoll_step>& steps() const { return steps_; }

  void on_lowered(const Graph& /*graph*/, const StageSpec& /*stage*/, const Program& program) override {
    const Clock::time_point before = Clock::now();
    lineage_ = Lineage(program);
    mark_ += Clock::now() - before;
  }

  void on_planned(const Graph& graph, const Program& program) override {
    if (session_.workspace().observer == this)
      add(intern({graph_index(graph), {}, "planning"}), kHost, "planning", lap());
    const Clock::time_point before = Clock::now();
    std::vector<std::vector<int32_t>> sources = lineage_.trace(program);
    Description whole{graph_index(graph)};
    for (size_t i = 0; i < sources.size(); ++i) {
      const Instruction& step = program.instructions[i];
      whole.operators.insert(whole.operators.end(), sources[i].begin(), sources[i].end());
      whole.multiply_adds += multiply_adds(step);
      ids_[&step] = intern({whole.graph, sources[i], describe_shapes(step), multiply_adds(step), bytes_moved(step)});
    }
    std::sort(whole.operators.begin(), whole.operators.end());
    whole.operators.erase(std::unique(whole.operators.begin(), whole.operators.end()), whole.operators.end());
    ids_[&program] = intern(std::move(whole));
    mark_ += Clock::now() - before;
  }

  void on_step(const Instruction& instruction, const char* kernel) override {
    add(ids_[&instruction], kCpu, kernel, lap());
  }

  void on_host_node(const Graph& graph, const Node& node) override {
    const auto [entry, is_new] = ids_.try_emplace(&node);
    if (is_new) entry->second = intern({graph_index(graph), std::vector<int32_t>(node.source >= 0, node.source)});
    add(entry->second, kHost, "host", lap());
  }

  void on_device_step(const Instruction& instruction, const char* kernel, double seconds) override {
    add(ids_[&instruction], device(), kernel, seconds);
    device_seconds_ += seconds;
    has_device_steps_ = true;
  }

  void on_submission(const Program& program) override {
    const double seconds = std::max(lap() - std::exchange(device_seconds_, 0), 0.0);
    const size_t whole = ids_[&program];
    if (!std::exchange(has_device_steps_, false)) return add(whole, device(), "submission", seconds);
    add(intern({descriptions_[whole]->graph, {}, "copies and waiting"}), device(), "submission", seconds);
  }

 private:
  static constexpr const char* kHost = "host";
  static constexpr const char* kCpu = "cpu";
  static constexpr size_t kMostEvents = size_t{1} << 20;  // Then a long loop adds to the events that it has.

  struct Description {
    size_t graph = 0;
    std::vector<int32_t> operators;
    std::string shapes;
    uint64_t multiply_adds = 0;
    uint64_t bytes = 0;

    // Before version 17, libc++ has no <=> for vectors.
    bool operator<(const Description& other) const {
      if (operators != other.operators) return operators < other.operators;
      return std::tie(graph, shapes, multiply_adds, bytes) <
             std::tie(other.graph, other.shapes, other.multiply_adds, other.bytes);
    }
  };

  struct Event {
    size_t id;
    const char* backend;
    const char* kernel;
    double seconds;
    size_t calls;
  };

  size_t graph_index(const Graph& graph) const { return static_cast<size_t>(&graph - session_.module().graphs.data()); }
  const char* device() const { return backend_name(session_.options().backend); }

  size_t intern(Description description) {
    const auto [entry, is_new] = known_.try_emplace(std::move(description), descriptions_.size());
    if (is_new) {
      descriptions_.push_back(&entry->first);
      latest_.push_back(0);
    }
    return entry->second;
  }

  void start() {
    events_.clear();
    device_seconds_ = 0;
    has_device_steps_ = false;
    mark_ = Clock::now();
  }

  double lap() {
    const Clock::time_point previous = std::exchange(mark_, Clock::now());
    return std::max(std::chrono::duration<double>(mark_ - previous).count() - own_seconds_, 0.0);
  }

  void add(size_t id, const char* backend, const char* kernel, double seconds) {
    if (events_.size() >= kMostEvents && latest_[id] < events_.size() && events_[latest_[id]].id == id) {
      events_[latest_[id]].seconds += seconds;
      ++events_[latest_[id]].calls;
      return;
    }
    latest_[id] = events_.size();
    events_.push_back({id, backend, kernel, seconds, 1});
  }

  // What recording a step costs: as much as a small step itself. The slowest samples may have been interrupted.
  void calibrate() {
    constexpr size_t kSamples = 33;
    const Instruction nothing;
    ids_[&nothing] = intern({});
    own_seconds_ = 0;
    start();
    StepObserver* volatile observer = this;  // Called as a plan calls it.
    for (size_t i = 0; i < kSamples; ++i) observer->on_step(nothing, "");
    std::ranges::sort(events_, {}, &Event::seconds);
    double sum = 0;
    for (size_t i = 0; i < kSamples * 3 / 4; ++i) sum += events_[i].seconds;
    own_seconds_ = sum / static_cast<int>(kSamples * 3 / 4);
  }

  void publish() {
    steps_.clear();
    for (const auto& [id, backend, kernel, seconds, calls] : events_) {
      const Description& step = *descriptions_[id];
      steps_.push_back({id, kernel, backend, step.shapes.c_str(), step.graph, step.operators.data(),
                        step.operators.size(), step.multiply_adds * calls, step.bytes * calls, seconds});
    }
  }

  Session& session_;
  Lineage lineage_;
  std::map<Description, size_t> known_;
  std::vector<const Description*> descriptions_;  // By id, as is the next.
  std::vector<size_t> latest_;
  // Of instructions, programs and host nodes. A new plan replaces the entries of a dropped one at its addresses.
  std::unordered_map<const void*, size_t> ids_;
  std::vector<Event> events_;
  std::vector<redpoll_step> steps_;
  Clock::time_point mark_;
  double own_seconds_ = 0;
  double device_seconds_ = 0;
  bool has_device_steps_ = false;
};

}  // namespace rp

redpoll_status redpoll_runner_profile(redpoll_runner* runner, const redpoll_step** steps, size_t* count) {
  if (runner == nullptr || steps == nullptr || count == nullptr) return rp::report_null(__func__);
  *steps = nullptr;
  *count = 0;
  rp::Session& session = *runner->session;
  return rp::report(rp::watched(session.watch(), [&]() -> rp::Status {
    if (!session.profiler) {
      session.profiler = std::make_shared<rp::Profiler>(session);
      session.workspace().plan_observer = session.profiler.get();
      session.drop_plans();
    }
    RP_TRY(session.profiler->run(*runner->entry));
    *steps = session.profiler->steps().data();
    *count = session.profiler->steps().size();
    return {};
  }));
}
