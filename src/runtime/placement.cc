#include "runtime/placement.h"

#include <algorithm>

#include "base/system.h"
#include "graph/op.h"
#include "selection/kept.h"

namespace rp {
namespace {

constexpr const char* kShapeArithmetic = "shape arithmetic";
constexpr const char* kHostStep = "a host step";

bool could_be_shape(const Tensor& tensor) {
  const DataType type = tensor.type.data;
  return (type == DataType::kInt32 || type == DataType::kInt64 || type == DataType::kBool) &&
         !tensor.type.quantized() && tensor.elements() <= 2 * int64_t{kMaxRank};
}

// Sizes, loop counters and conditions, which only later stages read.
bool is_shape_arithmetic(const Program& program, const StageSpec& stage) {
  const auto small = [](const Operand* operand) { return operand == nullptr || could_be_shape(*operand); };
  const auto on_shapes = [&](const Instruction& step) {
    return std::ranges::all_of(step.inputs, small) && std::ranges::all_of(step.outputs, small);
  };
  return std::ranges::count(stage.ports.movable_outputs, false) == 0 &&
         std::ranges::all_of(program.instructions, on_shapes);
}

// Its result follows from the shapes of tensors, and so is known once they are.
std::vector<bool> find_shape_nodes(const Graph& graph) {
  std::vector<bool> known(graph.values.size());
  std::vector<bool> found;
  for (const Node& node : graph.nodes) {
    const auto is_known = [&](ValueId id) {
      return id == kNoValue || known[static_cast<size_t>(id)] || graph.value(id).constant();
    };
    const auto is_shape = [&](ValueId id) { return could_be_shape(graph.value(id)); };
    const bool from_shapes = node.op->traits().reads_shapes_only || std::ranges::all_of(node.inputs, is_known);
    for (const ValueId id : node.outputs) known[static_cast<size_t>(id)] = from_shapes && !node.op->is_host();
    found.push_back(from_shapes && std::ranges::all_of(node.outputs, is_shape));
  }
  return found;
}

}  // namespace

bool is_host_step(const Instruction& instruction) {
  const auto holds_addresses = [](const Operand* operand) {
    const DataType type = operand != nullptr ? operand->type.data : DataType::kUnknown;
    return type == DataType::kString || type == DataType::kResource || type == DataType::kVariant;
  };
  return instruction.primitive->kind() == PrimitiveKind::kHost ||
         std::ranges::any_of(instruction.inputs, holds_addresses) || holds_addresses(instruction.outputs[0]);
}

// Where it is always null, link-time optimisation drops all that serves one.
Accelerator* Placer::accelerator() const { return kKeepsGpu ? accelerator_.get() : nullptr; }

Status Placer::place(Program& program, const Graph& graph, const StageSpec& stage, const Backend& host,
                     std::unique_ptr<DevicePlan>& plan) {
  Verdicts found;
  const auto place_all = [&](const Verdict& verdict) {
    for (size_t n = stage.first_node; n < stage.end_node; ++n) found.try_emplace(graph.nodes[n].source, verdict);
  };
  if (is_shape_arithmetic(program, stage)) {
    place_all({Place::kHost, kShapeArithmetic});
  } else {
    RP_TRY(accelerator_->optimize(program, graph));
    for (const Instruction& instruction : program.instructions) {
      if (is_host_step(instruction)) {
        found.try_emplace(instruction.source, Verdict{Place::kHost, kHostStep});
      } else if (const char* obstacle = accelerator_->obstacle(instruction)) {
        found[instruction.source] = {Place::kCpu, obstacle};
      }
    }
    Status compiled = accelerator_->compile(program, graph, host, plan);
    if (compiled.code() == Code::kCancelled || compiled.code() == Code::kDeadlineExceeded) return compiled;
    place_all(compiled.ok() ? Verdict{Place::kDevice, ""} : Verdict{Place::kCpu, std::string(compiled.message())});
  }
  for (const auto& [source, verdict] : found) planned_[&graph][source] = verdict;
  return report_fallbacks(graph, found);
}

Status Placer::report_fallbacks(const Graph& graph, const Verdicts& verdicts) {
  constexpr int kMostListed = 20;
  std::string list;
  int count = 0;
  const std::string* last_reason = nullptr;
  for (const auto& [source, verdict] : verdicts) {
    if (verdict.place != Place::kCpu || ++count > kMostListed) continue;
    const bool repeats = last_reason != nullptr && *last_reason == verdict.reason;
    list += format(repeats ? "\n  {}: likewise" : "\n  {}: {}", graph.describe_source(source), verdict.reason);
    last_reason = &verdict.reason;
  }
  if (count > kMostListed) list += format("\n  and {} more", count - kMostListed);
  if (count == 0) return {};
  if (!fallback_) {
    refused_ = true;
    return unsupported("{} operator(s) can't run on {}; allow the fallback to run them on the CPU:{}", count,
                       accelerator_->name(), list);
  }
  if (!std::exchange(warned_, true)) {
    warn(format("{} operator(s) can't run on {} and run on the CPU instead:{}", count, accelerator_->name(), list));
  }
  return {};
}

std::vector<Placer::Verdict> Placer::verdicts(const Graph& graph) const {
  if (!kKeepsGpu && !kKeeps<Part::kHostSteps>) return {graph.sources.size(), Verdict{Place::kCpu, reason_}};
  const Verdict usual = accelerator() != nullptr ? Verdict{Place::kDevice, ""} : Verdict{Place::kCpu, reason_};
  std::vector<Verdict> found;
  for (const SourceOperator& source : graph.sources) {
    const bool shape = kKeepsGpu && !source.outputs.empty() && source.outputs[0] >= 0 &&
                       could_be_shape(graph.value(source.outputs[0]));
    found.push_back(
        shape ? Verdict{Place::kHost, kShapeArithmetic}
              : Verdict{usual.place, accelerator() != nullptr ? "folded away when the model was loaded" : reason_});
  }
  const auto planned = planned_.find(&graph);
  const std::vector<bool> shape_nodes = kKeepsGpu ? find_shape_nodes(graph) : std::vector<bool>();
  std::vector<bool> seen(found.size());
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (node.source < 0) continue;
    Verdict verdict = usual;
    if (node.op->is_host() || (kKeepsGpu && shape_nodes[n])) {
      verdict = {Place::kHost, node.op->is_host() ? kHostStep : kShapeArithmetic};
    } else if (kKeepsGpu && planned != planned_.end() && planned->second.contains(node.source)) {
      verdict = planned->second.find(node.source)->second;
    } else if (accelerator() != nullptr) {
      verdict.reason = "not planned yet: it has not run, and its shapes depend on data";
    }
    // An operator that became several nodes is where its computation is.
    const auto source = static_cast<size_t>(node.source);
    if (!seen[source] || verdict.place > found[source].place) found[source] = std::move(verdict);
    seen[source] = true;
  }
  return found;
}

}  // namespace rp
