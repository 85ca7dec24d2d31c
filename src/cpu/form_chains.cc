#include <algorithm>

#include "cpu/chain.h"
#include "cpu/requantization.h"
#include "cpu/winograd_tiling.h"
#include "passes/dataflow.h"
#include "primitives/conv.h"
#include "primitives/pool.h"

namespace rp::cpu {
namespace {

constexpr size_t kLongestChain = 8;
constexpr int64_t kMostBands = 64;

// Costs are in cycles of one core.
constexpr double kHandOver = 5000;       // Of a step to other threads and back.
constexpr double kCallCost = 400;        // Of a kernel.
constexpr double kCyclesPerByte = 0.06;  // Written to and read from beyond the L2 cache, or another core's.
constexpr double kLargeResult = 4;       // How much more that is for one which fills the L2 cache as many times over.
constexpr double kUnevenCores = 0.15;    // The part of a band that the others wait for the slowest thread.

bool is_image(const Operand& operand) { return operand.rank() == 4 && operand.shape[0] == 1 && operand.shape[1] > 1; }

// Whether it takes the same form when it is computed in bands, and so gives the same bits.
bool can_be_layer(const Target& target, const Instruction& instruction) {
  if (!is_image(*instruction.outputs[0])) return false;
  if (const Conv* conv = instruction.as<Conv>()) {
    const auto varies = [](const Operand* operand) { return operand != nullptr && !operand->constant(); };
    return conv->dynamic == DynamicQuantization::kNone && !varies(instruction.inputs[1]) &&
           !varies(instruction.inputs[2]) &&
           !choose_winograd_tiling(target.tier, instruction, GemmGeometry(instruction));
  }
  return instruction.as<Pool>() != nullptr || instruction.primitive->kind() == PrimitiveKind::kElementwise;
}

double work_of(const Target& target, const Instruction& instruction) {
  const Operand& output = *instruction.outputs[0];
  const auto vectors = static_cast<double>(output.shape.product(0, 3) * ceil_div(output.shape[3], target.tier.lanes));
  const Conv* conv = instruction.as<Conv>();
  if (conv == nullptr) return 3 * vectors;
  const double depth = static_cast<double>(instruction.inputs[1]->elements()) / static_cast<double>(output.shape[3]);
  const int speedup = target.tier.matrix != nullptr && !conv->depthwise ? 3 : 1;
  const double steps =
      is_float32(instruction.inputs[0]->type) ? depth : depth / target.tier.bytes.packed_rows / speedup;
  return vectors * (steps * (conv->depthwise ? 1 : 0.55) + (instruction.epilogue ? 5 : 2));
}

struct Choice {
  double cost = 0;
  int64_t bands = 0;  // 0 for a layer that stays as it is.
};

class ChainFormer {
 public:
  ChainFormer(const Target& target, Program& program) : target_(target), program_(program), flow_(program) {}

  void form(FunctionRef<bool(const Instruction&)> has_kernel) {
    // Runs of layers in which each is the only reader of the one before.
    std::vector<std::vector<Member>> runs;
    std::vector<size_t> run_of(program_.instructions.size(), SIZE_MAX);
    const auto position = [&](const Instruction* instruction) {
      return static_cast<size_t>(instruction - program_.instructions.data());
    };
    for (Instruction& instruction : program_.instructions) {
      if (!has_kernel(instruction) || !can_be_layer(target_, instruction)) continue;
      Layer layer{instruction, link_of(instruction)};
      if (layer.link == instruction.inputs.size()) continue;
      const Instruction* before = feeder(layer, instruction);
      size_t run = before != nullptr ? run_of[position(before)] : SIZE_MAX;
      if (run == SIZE_MAX) {
        run = runs.size();
        runs.emplace_back();
      }
      run_of[position(&instruction)] = run;
      runs[run].push_back({std::move(layer), &instruction, work_of(target_, instruction)});
    }
    for (const std::vector<Member>& run : runs) cut(run);
    flow_.erase_removed();
  }

 private:
  struct Member {
    Layer layer;
    Instruction* place;
    double work;
  };
  using Members = std::span<const Member>;

  static size_t link_of(const Instruction& instruction) {
    if (instruction.primitive->kind() != PrimitiveKind::kElementwise) return 0;
    const auto is_whole = [&](const Operand* input) { return input->shape == instruction.outputs[0]->shape; };
    return static_cast<size_t>(std::find_if(instruction.inputs.begin(), instruction.inputs.end(), is_whole) -
                               instruction.inputs.begin());
  }

  const Instruction* feeder(const Layer& layer, const Instruction& instruction) const {
    const auto shares_root = [&](const Operand* input) {
      return input != nullptr && input->root() == layer.input().root();
    };
    const Instruction* before = flow_.private_producer(&layer.input(), instruction);
    const bool fits = before != nullptr && before->outputs[0]->shape[1] == layer.input().shape[1] &&
                      std::count_if(instruction.inputs.begin(), instruction.inputs.end(), shares_root) == 1;
    return fits ? before : nullptr;
  }

  // Of a result that goes to the next step through the arena.
  double passing_cost(const Member& member) const {
    const auto bytes = static_cast<double>(member.layer.output().bytes());
    const bool far = target_.threads > 1 || 2 * bytes > static_cast<double>(target_.l2_bytes);
    const double rate = kCyclesPerByte * std::clamp(bytes / static_cast<double>(target_.l2_bytes), 1.0, kLargeResult);
    return (far ? bytes * rate / target_.threads : 0) + (target_.threads > 1 ? kHandOver : 0);
  }

  // With the best number of bands whose data fits in the cache.
  Choice price(Members members) const {
    if (members.size() == 1) return {members[0].work / target_.threads + passing_cost(members[0])};
    const int64_t height = members.back().layer.output().shape[1];
    Choice best{1e30};
    for (int64_t bands = target_.threads; bands <= std::min(height, kMostBands); bands += target_.threads) {
      // The tallest band. With two, it lies at an edge and shares lines on one side only.
      const int64_t tall = ceil_div(height, bands);
      const int64_t first = bands <= 2 ? 0 : (height - tall) / 2;
      Lines lines{first, first + tall};
      double work = 0;
      double weights = 0;
      size_t footprint = 0;
      for (auto member = members.rbegin(); member != members.rend(); ++member) {
        const Layer& layer = member->layer;
        const Lines needed = layer.lines_for(lines);
        const auto part = [](const Operand& whole, Lines some) {
          return whole.bytes() / static_cast<size_t>(whole.shape[1]) * static_cast<size_t>(some.size());
        };
        work +=
            member->work * static_cast<double>(lines.size()) / static_cast<double>(layer.output().shape[1]) + kCallCost;
        weights +=
            layer.instruction.as<Conv>() != nullptr ? static_cast<double>(layer.instruction.inputs[1]->bytes()) : 0;
        footprint = std::max(footprint, part(layer.input(), needed) + part(layer.output(), lines));
        lines = needed;
      }
      if (2 * footprint > target_.l2_bytes) continue;
      if (3 * weights > static_cast<double>(target_.l2_bytes)) work += weights * kCyclesPerByte / 4;
      const double rounds = static_cast<double>(bands) / target_.threads + (target_.threads > 1 ? kUnevenCores : 0);
      const double cost = work * rounds + passing_cost(members.back());
      if (cost > 1.2 * best.cost) break;
      if (cost < best.cost) best = {cost, bands};
    }
    return best;
  }

  // The cheapest way to cut a run into chains, by dynamic programming.
  void cut(Members run) {
    struct Best {
      double total = 0;
      size_t length = 0;
      int64_t bands = 0;
    };
    std::vector<Best> best(run.size() + 1);
    for (size_t end = 1; end <= run.size(); ++end) {
      for (size_t length = 1; length <= std::min(end, kLongestChain); ++length) {
        const Choice choice = price(run.subspan(end - length, length));
        const double total = best[end - length].total + choice.cost;
        if (length == 1 || total < best[end].total) best[end] = {total, length, choice.bands};
      }
    }
    for (size_t end = run.size(); end > 0; end -= best[end].length) {
      if (best[end].length > 1) replace(run.subspan(end - best[end].length, best[end].length), best[end].bands);
    }
  }

  // The chain takes its last layer's place, where all of its inputs are ready.
  void replace(Members members, int64_t bands) {
    auto chain = std::make_shared<Chain>();
    chain->bands = bands;
    Instruction whole{chain, {}, members.back().place->outputs, members.back().place->source};
    for (const Member& member : members) {
      const std::vector<Operand*>& inputs = member.layer.instruction.inputs;
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (i != member.layer.link || chain->layers.empty()) whole.inputs.push_back(inputs[i]);
      }
      chain->layers.push_back(member.layer);
      flow_.remove(*member.place);
    }
    *members.back().place = std::move(whole);
  }

  const Target& target_;
  Program& program_;
  Dataflow flow_;
};

}  // namespace

void form_chains(const Target& target, Program& program, FunctionRef<bool(const Instruction&)> has_kernel) {
  ChainFormer(target, program).form(has_kernel);
}

}  // namespace rp::cpu
