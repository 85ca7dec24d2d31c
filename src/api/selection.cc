// Finds what a model needs of a selective build, by loading and planning it.
#include <algorithm>
#include <set>

#include "api/report.h"
#include "api/session.h"
#include "base/elements.h"
#include "graph/op.h"
#include "graph/validate.h"
#include "ops/control_flow.h"
#include "ops/resource_variable.h"
#include "ops/slice.h"
#include "primitives/conv.h"
#include "primitives/matmul.h"
#include "selection/needs.h"
#include "selection/require.h"

namespace rp {
namespace {

constexpr const char* kCommonShaders[] = {"convert", "copy", "elementwise", "integer"};
constexpr const char* kOtherShaders[] = {"depthwise", "fourier", "gather",  "gemm",    "pool", "reduce",
                                         "resize",    "scan",    "scatter", "softmax", "sort"};

// With those of the steps that the GPU's passes may make of it.
void add_shaders(const Instruction& step, Needs& needs) {
  using enum PrimitiveKind;
  const PrimitiveKind kind = step.primitive->kind();
  const Conv* conv = step.as<Conv>();
  const MatMul* product = step.as<MatMul>();
  const bool quantises = kind == kBlockMatMul || (conv != nullptr && conv->dynamic != DynamicQuantization::kNone) ||
                         (product != nullptr && product->dynamic != DynamicQuantization::kNone);
  const std::pair<const char*, bool> shaders[] = {
      {"gemm",
       kind == kConv || kind == kConvTranspose || kind == kMatMul || kind == kBlockMatMul || kind == kRecurrent},
      {"depthwise", kind == kConv || kind == kConvTranspose},
      {"reduce", kind == kReduce || kind == kPool || kind == kRecurrent || kind == kConvTranspose || quantises},
      {"fourier", kind == kFft},
      {"gather", kind == kGather},
      {"pool", kind == kPool},
      {"resize", kind == kResize},
      {"scan", kind == kScan},
      {"scatter", kind == kScatter},
      {"softmax", kind == kSoftmax},
      {"sort", kind == kSort}};
  for (const auto& [name, needed] : shaders) {
    if (needed) needs.add("shader", name);
  }
}

// What the graph passes would find.
void add_features(const Module& module, Needs& needs) {
  if (module.graphs.size() > 1) needs.add({Part::kControlFlow, Part::kMovingSlices});
  for (const Graph& graph : module.graphs) {
    for (const Value& value : graph.values) {
      if (is_complex(value.type.data)) needs.add(Part::kComplex);
      if (value.type.data == DataType::kFloat16) needs.add(Part::kFloat16);
      if (value.type.data == DataType::kString) needs.add(Part::kString);
    }
    for (const Node& node : graph.nodes) {
      if (node.op->is_host()) needs.add(Part::kString);  // A GraphDef doesn't say what its results are.
      if (node.op->as<ops::ReadResource>() != nullptr || node.op->as<ops::AssignResource>() != nullptr)
        needs.add(Part::kVariables);
      const auto* slice = node.op->as<ops::Slice>();
      const auto* strided = node.op->as<ops::StridedSlice>();
      if ((slice != nullptr && slice->moving != 0) || (strided != nullptr && strided->moving != 0))
        needs.add(Part::kMovingSlices);
    }
  }
}

// Planning the inputs' shapes reaches most nodes. Loops, branches and shapes that depend on data take a run.
class Trial final : public PlanObserver {
 public:
  Trial(const Module& module, Needs& needs) : module_(module), needs_(needs) {}

  Status attempt(const std::shared_ptr<const Model>& model, int64_t open_size, double value) {
    planned_now_.clear();
    met_empty_tensor_ = false;
    Session session;
    RP_TRY(session.start(model, {}));
    visit(session, 0, open_size, value);
    for (const Signature& signature : module_.signatures) visit(session, signature.graph, open_size, value);
    planned_.insert(planned_now_.begin(), planned_now_.end());
    return {};
  }

  bool reached_all() const { return covers_model(planned_); }
  // In the last attempt. Steps on it are left out of a plan.
  bool met_empty_tensor() const { return met_empty_tensor_; }

  void on_lowered(const Graph& /*graph*/, const StageSpec& stage, const Program& program) override {
    stage_ = &stage;
    for (const Instruction& step : program.instructions) add_shaders(step, needs_);
    for (const Operand& operand : program.operands) met_empty_tensor_ |= operand.rank() > 1 && operand.elements() == 0;
  }
  // Only now have all its kernels been asked for.
  void on_planned(const Graph& graph, const Program& /*program*/) override {
    for (size_t node = stage_->first_node; node < stage_->end_node; ++node) planned_now_.insert(&graph.nodes[node]);
  }

 private:
  static constexpr uint32_t kLongestRunMs = 2000;  // A made-up input may never end a loop.
  static constexpr int64_t kSmallSize = 32;
  static constexpr uint32_t kMostMbForLargeSizes = 512;

  // Failures are no concern: made-up shapes and values may well be wrong.
  void visit(Session& session, size_t graph, int64_t open_size, double value) {
    session.workspace().plan_observer = this;
    Entry& entry = session.entry(graph);
    for (redpoll_tensor* input : entry.inputs()) {
      Shape shape = input->value->declared_shape;
      for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = shape[axis] < 0 ? open_size : shape[axis];
      if (shape.rank() != 0) redpoll_tensor_resize(input, shape.begin(), static_cast<size_t>(shape.rank()));
    }
    const uint32_t most_mb = open_size > kSmallSize ? kMostMbForLargeSizes : 0;
    session.watch().set_limits(0, most_mb);
    if (!watched(session.watch(), [&] { return entry.prepare(); }).ok() || covers_model(planned_now_)) return;
    session.watch().set_limits(kLongestRunMs, most_mb);
    static_cast<void>(watched(session.watch(), [&] {
      for (const redpoll_tensor* input : entry.inputs()) {
        const DataType type = input->slot->type.data;
        if (!is_real(type) || element_bits(type) < 8) continue;
        for (int64_t i = 0; i < input->slot->elements(); ++i) set_real(*input->slot, i, value);
      }
      return entry.run();
    }));
  }

  bool covers_model(const std::set<const Node*>& nodes) const {
    std::vector<size_t> graphs{0};
    for (const Signature& signature : module_.signatures) graphs.push_back(signature.graph);
    for (size_t i = 0; i < graphs.size(); ++i) {
      for (const Node& node : module_.graphs[graphs[i]].nodes) {
        if (!node.op->is_host() && !nodes.contains(&node)) return false;
        if (!node.op->is_host()) continue;
        // A loop that counts never calls its condition.
        const auto* loop = node.op->as<ops::While>();
        const size_t skipped = loop != nullptr && !loop->bounds.empty() ? 1 : 0;
        for (const int callee : static_cast<const HostOp&>(*node.op).callees().subspan(skipped)) {
          if (std::ranges::count(graphs, static_cast<size_t>(callee)) == 0)
            graphs.push_back(static_cast<size_t>(callee));
        }
      }
    }
    return true;
  }

  const Module& module_;
  Needs& needs_;
  const StageSpec* stage_ = nullptr;
  std::set<const Node*> planned_;
  std::set<const Node*> planned_now_;
  bool met_empty_tensor_ = false;
};

Status try_out(const std::shared_ptr<const Model>& model, Needs& needs, bool& reached_all) {
  Trial trial(model->module, needs);
  // An open size of 1 hides steps along that axis, such as sums.
  for (const auto& [open_size, value] : {std::pair(1, 1.0), std::pair(4, 1.0), std::pair(32, 0.0)})
    RP_TRY(trial.attempt(model, open_size, value));
  // A picture or a sound may need more than that for one window.
  for (const int64_t open_size : {512, 8192}) {
    if (trial.met_empty_tensor() || !trial.reached_all()) RP_TRY(trial.attempt(model, open_size, 1.0));
  }
  reached_all = trial.reached_all();
  return {};
}

void add_every_kernel(Needs& needs) {
  Parts parts;
  for (auto index = static_cast<size_t>(Part::kControlFlow); index < Parts::kCount; ++index) parts.add_index(index);
  needs.add(parts);
  for (const char* name : kOtherShaders) needs.add("shader", name);
}

Status find_needs(const std::shared_ptr<const Model>& model, Needs& needs, bool& exact) {
  const auto is_custom = [](const MissingOperator& op) { return op.origin == MissingOperator::Origin::kCustom; };
  if (!std::ranges::all_of(model->module.missing, is_custom)) return check_operators(model->module);
  exact = false;
  if (model->module.missing.empty()) {
    RP_TRY(try_out(model, needs, exact));
  } else {
    needs.add("extra", "custom_operators");
  }
  add_features(model->module, needs);
  for (const char* name : kCommonShaders) needs.add("shader", name);
  if (!exact) add_every_kernel(needs);
  return {};
}

}  // namespace
}  // namespace rp

redpoll_status redpoll_model_selection(const redpoll_model* model, const redpoll_options* options, const char** lines,
                                       int* exact) {
  if (model == nullptr || lines == nullptr || exact == nullptr) return rp::report_null(__func__);
  if (rp::is_selective_build()) {
    return rp::report(rp::unsupported("a selective build can't select; use one that has no -DREDPOLL_MODELS"));
  }
  rp::Needs needs;
  redpoll_model* again = nullptr;
  const rp::Bytes bytes = model->shared->bytes;
  if (const redpoll_status status = redpoll_model_load_memory(bytes.data(), bytes.size(), options, &again))
    return status;
  bool is_exact = false;
  const rp::Status status = rp::find_needs(again->shared, needs, is_exact);
  redpoll_model_free(again);
  thread_local std::string text;
  *lines = (text = needs.text()).c_str();
  *exact = is_exact;
  return rp::report(status);
}
