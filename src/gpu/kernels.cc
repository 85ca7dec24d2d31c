#include "gpu/kernels.h"

#include <algorithm>

#include "primitives/broadcast.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/pool.h"
#include "primitives/resize.h"
#include "primitives/scatter.h"

namespace rp::gpu {
namespace {

// Shaders count in 32 bits, with room for a factor of four.
constexpr int64_t kMostCounted = int64_t{1} << 29;

bool only_moves(const Instruction& instruction) {
  using enum PrimitiveKind;
  const PrimitiveKind kind = instruction.primitive->kind();
  const Scatter* scatter = instruction.as<Scatter>();
  return kind == kCopy || kind == kMovingCopy || kind == kGather ||
         (scatter != nullptr && scatter->combine == Scatter::Combine::kReplace);
}

const char* operand_obstacle(const Instruction& instruction, const Operand& operand) {
  const DataType type = operand.type.data;
  if (operand.elements() > kMostCounted / 4) return "a tensor has more than 2^27 elements";
  if (element_bits(type) < 8) return "a tensor has elements of less than a byte";
  if (!operand.constant() && operand.offset % element_size(type) != 0) return "a tensor starts inside an element";
  if (type == DataType::kFloat64 && !only_moves(instruction)) return "GPUs don't compute in float64";
  return operand.elements() == 0 && !only_moves(instruction) ? "an input is empty" : nullptr;
}

// Only where the build has raised the limit on rank.
bool has_too_many_axes(const Instruction& instruction) {
  constexpr int kMostAxes = 10;
  const auto too_many = [](const Region& region) { return region.extents.rank() > kMostAxes; };
  if (kMaxRank <= kMostAxes) return false;
  if (const Copy* copy = instruction.as<Copy>()) return std::ranges::any_of(copy->regions, too_many);
  return instruction.inputs[0]->rank() > kMostAxes;
}

bool is_wide_integer(const TensorType& type) { return is_integer(type.data) && element_bits(type.data) > 16; }

const char* window_obstacle(const Window& window) {
  for (const WindowAxis& axis : {window.y, window.x}) {
    if (std::max({axis.span(), axis.stride, std::abs(axis.before), axis.after}) > kMostCounted / 4) {
      return "its window is too large";
    }
  }
  return window.taps() > kMostCounted ? "its window is too large" : nullptr;
}

// Sums are floats, which is within a step of a quantised result, but exact for integers only up to 2^24.
const char* linear_obstacle(const Instruction& instruction) {
  const TensorType& x = instruction.inputs[0]->type;
  const Operand& weights = *instruction.inputs[1];
  if (is_wide_integer(x) || is_wide_integer(weights.type)) return "it multiplies integers of more than 16 bits";
  if (is_integer(x.data) && !x.quantized()) {
    const int bits = element_bits(x.data) + element_bits(weights.type.data) - 2;
    const int64_t terms = weights.elements() / instruction.outputs[0]->shape.last();
    if (terms << bits > 1 << 24 || instruction.inputs[2] != nullptr) return "its integer sums may exceed 2^24";
  }
  if (const Conv* conv = instruction.as<Conv>()) return window_obstacle(conv->window);
  const ConvTranspose* transposed = instruction.as<ConvTranspose>();
  return transposed != nullptr ? window_obstacle(transposed->window) : nullptr;
}

void lower_at(const Site& site) {
  using enum PrimitiveKind;
  switch (site.instruction.primitive->kind()) {
    case kElementwise: return lower_elementwise(site);
    case kGpu: return lower_fused(site);
    case kPool: return lower_pool(site);
    case kResize: return lower_resize(site);
    case kReduce: return lower_reduce(site);
    case kSoftmax: return lower_softmax(site);
    case kScan: return lower_scan(site);
    case kSort: return lower_sort(site);
    case kFft: return lower_fft(site);
    case kCopy: return lower_copy(site);
    case kMovingCopy: return lower_moving_copy(site);
    case kGather: return lower_gather(site);
    case kScatter: return lower_scatter(site);
    default: return lower_linear(site);
  }
}

}  // namespace

const char* find_obstacle(const Instruction& instruction) {
  for (const auto* operands : {&instruction.inputs, &instruction.outputs}) {
    for (const Operand* operand : *operands) {
      if (const char* obstacle = operand != nullptr ? operand_obstacle(instruction, *operand) : nullptr)
        return obstacle;
    }
  }
  using enum PrimitiveKind;
  constexpr int kMostBroadcastAxes = 8;
  const char* const wide_image = "its image holds integers of more than 16 bits";
  switch (instruction.primitive->kind()) {
    case kConv:
    case kConvTranspose:
    case kMatMul: return linear_obstacle(instruction);
    case kElementwise:
      return Broadcast(instruction.outputs[0]->shape, instruction.inputs).extents.rank() > kMostBroadcastAxes
                 ? "it broadcasts along more than 8 axes"
                 : nullptr;
    case kPool:
      return is_wide_integer(instruction.inputs[0]->type) ? wide_image
                                                          : window_obstacle(instruction.as<Pool>()->window);
    case kResize: return element_bits(instruction.inputs[0]->type.data) > 32 ? wide_image : nullptr;
    case kCopy:
    case kMovingCopy:
    case kGather:
    case kScatter: return has_too_many_axes(instruction) ? "it moves along more than 10 axes" : nullptr;
    case kReduce:
    case kSoftmax:
    case kScan:
    case kSort:
    case kFft:
    case kGpu: return nullptr;
    case kRecurrent: return "its sequence is too long to unroll";
    case kIntegerLstm: return "no shader has the fixed-point arithmetic of an integer LSTM";
    default: return "it has no shader";
  }
}

void lower(const Instruction& instruction, const Arena& arena, const Target& target, const Tiling& tiling,
           std::vector<Launch>& launches) {
  const auto first = std::ssize(launches);
  lower_at({instruction, arena, target, launches, tiling});
  const auto is_idle = [](const Launch& launch) { return launch.groups == 0; };
  launches.erase(std::remove_if(launches.begin() + first, launches.end(), is_idle), launches.end());
}

}  // namespace rp::gpu
