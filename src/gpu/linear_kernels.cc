// Convolutions and matrix products.
#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/half.h"
#include "base/integer.h"
#include "gpu/kernels.h"
#include "primitives/conv.h"
#include "primitives/epilogue.h"
#include "primitives/reduce.h"

namespace rp::gpu {
namespace {

// The tensors of shaders/linear.glsl, gemm.comp, head.glsl, tail.glsl and excite.comp.
enum : size_t {
  kX = 1,
  kWeights,
  kBias,
  kScales,
  kZeros,
  kMatrixTable,
  kFactors,
  kHeadWeights = kMatrixTable,
  kHeadBias,
  kHiddenBias = kMatrixTable,
  kSqueezeWeights = 12,
  kTailTable,
  kMeans = 15
};

Shape name_of(const WeightLayout& w) {
  return {w.matrices, w.taps, w.depth, w.columns, w.matrix_stride, w.tap_stride, w.depth_stride, w.column_stride};
}

// Weights keep the file's type, so that quantised and float16 ones stay small.
void pack_weights(Launch& launch, size_t slot, const Operand& weights, bool half, const WeightLayout& from) {
  const WeightLayout to = from.packed();
  const DataType type = half && weights.type.data == DataType::kFloat32 ? DataType::kFloat16 : weights.type.data;
  launch.read_packed(slot, weights, format("{}", name_of(from)), type, to.matrices * to.matrix_stride,
                     [&weights, from, to, type](std::byte* packed) { from.pack(weights, to, type, packed); });
}

void round_result(Launch& launch, const TensorType& type) {
  if (!type.quantized()) return;
  const Term rounding = Expression::quantization(0, type);
  launch.set_variants({1}, 2);
  launch.set_sizes({bits_of(rounding.value), bits_of(rounding.range.min), bits_of(rounding.range.max)}, 16);
}

void set_epilogue(Launch& launch, const Instruction& instruction, bool whole_vectors) {
  const Epilogue& epilogue = *instruction.epilogue;
  int64_t per_channel = 0;
  int64_t single = 0;
  for (size_t position = Epilogue::kFirstInput; position < instruction.inputs.size(); ++position) {
    const size_t i = position - Epilogue::kFirstInput + 1;
    const int64_t elements = instruction.inputs[position]->elements();
    if (elements != instruction.outputs[0]->elements()) (elements == 1 ? single : per_channel) |= int64_t{1} << i;
    launch.read(Launch::kFirstFormulaInput + i, instruction.inputs[position], whole_vectors);
  }
  launch.set_formula(epilogue.expression);
  launch.set_variants({per_channel, single});
  round_result(launch, epilogue.type);
}

// All that linear.glsl reads, except x and the weights.
void set_finish(Launch& launch, const Instruction& step, bool whole_vectors) {
  const TensorType& weights = step.inputs[1]->type;
  launch.read(kBias, step.inputs[2], whole_vectors);
  if (weights.quantized()) {
    std::vector<int32_t> scales;
    std::vector<int32_t> zeros;
    for (int64_t c = 0; c < step.outputs[0]->shape.last(); ++c) {
      scales.push_back(bits_of(step.inputs[0]->type.scale_at(0) * weights.scale_at(c)));
      zeros.push_back(weights.zero_point_at(c));
    }
    launch.read_table(kScales, std::move(scales), DataType::kFloat32, whole_vectors);
    if (std::ranges::count(zeros, 0) != std::ssize(zeros))
      launch.read_table(kZeros, zeros, DataType::kInt32, whole_vectors);
  }
  if (step.epilogue) set_epilogue(launch, step, whole_vectors);
}

Launch& launch_gemm(const Site& site, const Instruction& step, const Fused* tail) {
  const Product product = Product::of(step);
  const Operand& weights = *step.inputs[1];
  const WeightLayout& given = product.weights;
  const bool whole_vectors = given.columns % 4 == 0;
  Launch& launch = site.launch("gemm", whole_vectors);
  launch.read(kX, step.inputs[0], given.depth % 4 == 0);
  const WeightLayout layout = weights.constant() ? given.packed() : given;
  const bool in_order = layout.column_stride == 1 && (weights.constant() || (whole_vectors && given.depth % 4 == 0));
  if (weights.constant()) {
    pack_weights(launch, kWeights, weights, site.target.half, given);
  } else {
    launch.read(kWeights, &weights, in_order);
  }
  set_finish(launch, step, whole_vectors);
  if (product.starts.size() > 1) {
    std::vector<int32_t> table;
    for (const auto& [x, matrix, output, channel] : product.starts) {
      for (const int64_t start : {x, matrix * layout.matrix_stride, output, channel})
        table.push_back(static_cast<int32_t>(start));
    }
    launch.read_table(kMatrixTable, std::move(table), DataType::kInt32);
  }

  const Tiling t = site.tiling.rows != 0 ? site.tiling : usual_tiling(product, site.target);
  const Division division(product, tail, t);
  launch.set_threads(t.threads(), static_cast<int32_t>(division.shared_vectors));
  launch.set_variants({t.rows, t.columns, t.slices(), product.geometry, in_order, t.tap_slices}, 3);
  set_window(launch, product.in, product.out, product.window, product.activation);
  launch.set_sizes({given.depth, given.columns, product.out[3], std::ssize(product.starts), layout.tap_stride,
                    layout.depth_stride, layout.column_stride, division.row_groups},
                   19);
  launch.groups = division.groups;
  launch.loop_rounds = given.taps * (ceil_div(given.depth, 4 * int64_t{t.depth_slices}) + 2);
  return launch;
}

// As shaders/matrix_units.comp reads them.
void pack_tiles(const Operand& weights, const WeightLayout& from, uint16_t* tiles) {
  const int64_t depth = from.taps * from.depth;
  for (int64_t n = 0; n < from.columns; ++n) {
    for (int64_t k = 0; k < depth; k += 8) {
      const int64_t first =
          n * from.column_stride + k / from.depth * from.tap_stride + k % from.depth * from.depth_stride;
      uint16_t* to = tiles + (n / 16 * depth + k) * 16 + n % 16 * 8;
      for (int64_t i = 0; i < 8; ++i) {
        const int64_t at = first + i * from.depth_stride;
        to[i] = weights.type.data == DataType::kFloat16 ? weights.as<uint16_t>()[at]
                                                        : float_to_half(weights.as<float>()[at]);
      }
    }
  }
}

Launch& launch_on_matrix_units(const Site& site, const Instruction& step, const Fused* tail) {
  const Tiling& t = site.tiling;
  const Product product = Product::of(step);
  const Division division(product, tail, t);
  const WeightLayout& given = product.weights;
  Launch& launch = site.launch("matrix_units", given.columns % 4 == 0);
  launch.read(kX, step.inputs[0], true);
  launch.read_packed(kWeights, *step.inputs[1], format("tiles {}", name_of(given)), DataType::kFloat16,
                     round_up<int64_t>(given.columns, 16) * given.taps * given.depth,
                     [&weights = *step.inputs[1], given](std::byte* to) {
                       pack_tiles(weights, given, reinterpret_cast<uint16_t*>(to));
                     });
  set_finish(launch, step, given.columns % 4 == 0);
  launch.set_threads(t.threads(), static_cast<int32_t>(division.shared_vectors));
  launch.set_variants({t.rows, t.columns, t.slices(), product.geometry, t.depth_tiles, t.subgroup_vectors()}, 3);
  set_window(launch, product.in, product.out, product.window, product.activation);
  launch.set_sizes({given.depth, given.columns}, 19);
  launch.set_sizes({division.row_groups}, 26);
  launch.groups = division.groups;
  return launch;
}

// `step` is the site's instruction, or the product within that. `tail` is null unless the tiling has patches.
Launch& launch_product(const Site& site, const Instruction& step, const Fused* tail = nullptr) {
  return site.tiling.uses_matrix_units() ? launch_on_matrix_units(site, step, tail) : launch_gemm(site, step, tail);
}

// As head.glsl and tail.glsl both read it. `region_start` is where shared memory is theirs.
void set_neighbour(Launch& launch, const Window& window, Clamp activation, int64_t region_start) {
  const auto& [y, x] = window;
  launch.set_sizes({y.size, x.size, y.stride, x.stride, y.before, x.before, bits_of(activation.min),
                    bits_of(activation.max), region_start},
                   33);
}

void lower_with_head(const Site& site, const Fused& fused) {
  const Instruction& head = *fused.head;
  Launch& launch = launch_product(site, fused.product);
  launch.read(kX, head.inputs[0], true);
  launch.read(kHeadWeights, head.inputs[1], true);
  launch.read(kHeadBias, head.inputs[2], true);
  launch.set_variants({1}, 10);
  launch.set_sizes({head.inputs[0]->shape[1], head.inputs[0]->shape[2]}, 27);
  set_neighbour(launch, head.as<Conv>()->window, head.as<Conv>()->activation,
                Division(Product::of(fused.product), nullptr, site.tiling).region_start);
}

// The bits of a constant's stored values, or of zeros in place of an absent one.
void append_floats(const Operand* constant, int64_t count, std::vector<int32_t>& words) {
  std::vector<double> values(static_cast<size_t>(count));
  if (constant != nullptr) read_elements(*constant, 0, 1, count, values.data());
  for (const double value : values) words.push_back(bits_of(static_cast<float>(value)));
}

void read_tail_table(Launch& launch, const Instruction& depthwise) {
  const Operand& weights = *depthwise.inputs[1];
  const int64_t channels = weights.shape.last();
  std::vector<int32_t> table;
  append_floats(nullptr, channels, table);
  if (weights.type.quantized()) {
    for (int64_t i = 0; i < weights.elements(); ++i)
      table.push_back(bits_of(static_cast<float>(integer_at(weights, i) - weights.type.zero_point_at(i % channels))));
  } else {
    append_floats(&weights, weights.elements(), table);
  }
  append_floats(depthwise.inputs[2], channels, table);
  for (int64_t c = 0; c < channels && weights.type.quantized(); ++c)
    table.push_back(bits_of(depthwise.inputs[0]->type.scale_at(0) * weights.type.scale_at(c)));
  launch.read_table(kTailTable, std::move(table), DataType::kFloat32);
}

// `tail` is the last launch.
void finish_mean(const Site& site, const Fused& fused, int64_t patches, Launch& tail) {
  if (patches == 1) return tail.write(*fused.mean->outputs[0], true, kMeans);
  const Shape& out = site.out().shape;
  Operand shares = *fused.product.outputs[0];
  shares.type = DataType::kFloat32;
  shares.shape = {out[0], patches, out[3]};
  tail.write(shares, true, kMeans);
  auto sum = std::make_shared<Reduce>(*fused.mean->as<Reduce>());
  sum->mode = Reduce::Mode::kSum;
  sum->length = patches;
  lower({sum, {&shares}, fused.mean->outputs}, site.arena, site.target, {}, site.launches);
}

// The second's terms follow the first's.
Expression formulas_of(const Excitation& excitation, int64_t& first_count) {
  Expression both;
  for (const Instruction* layer : {&excitation.squeeze, &excitation.excite}) {
    first_count = std::ssize(both.terms);
    const Expression own = layer->epilogue ? layer->epilogue->expression : Expression::identity();
    for (Term term : own.terms) {
      for (uint8_t* operand : {&term.a, &term.b, &term.c}) *operand += term.op != Opcode::kInput ? first_count : 0;
      both.terms.push_back(term);
    }
  }
  return both;
}

// `tail` is the last launch.
void lower_excitation(const Site& site, const Excitation& excitation, Launch& tail) {
  constexpr int64_t kMostColumns = 8;
  const auto& [squeeze, excite, room] = excitation;
  const Product first = Product::of(squeeze), second = Product::of(excite);
  const int64_t shares = tail.groups, hidden = excitation.hidden_vectors();
  pack_weights(tail, kSqueezeWeights, *squeeze.inputs[1], site.target.half, first.weights);
  tail.write(*room, true, kMeans);
  tail.set_sizes({hidden}, 42);

  const int32_t most = site.target.threads(site.target.device.kind == DeviceKind::kDiscrete ? 512 : 128);
  // The shares are added up in two steps, of about the same length.
  const int64_t lanes = std::min(most / hidden, static_cast<int64_t>(std::sqrt(2.0 * static_cast<double>(shares))));
  const int64_t columns = std::min(most / hidden, kMostColumns);
  const auto threads = static_cast<int32_t>(round_up<int64_t>(hidden * std::max(lanes, columns), 32));
  Launch& launch =
      site.launches.emplace_back("excite", Instruction{nullptr, {room}, excite.outputs}, site.arena, site.target, true);
  launch.read(kX, room, true);
  pack_weights(launch, kWeights, *excite.inputs[1], site.target.half, second.weights);
  launch.read(kBias, excite.inputs[2], true);
  std::vector<int32_t> bias;
  append_floats(squeeze.inputs[2], first.weights.columns, bias);
  bias.resize(4 * static_cast<size_t>(hidden));
  launch.read_table(kHiddenBias, std::move(bias), DataType::kFloat32);
  int64_t hidden_terms = 0;
  launch.set_formula(formulas_of(excitation, hidden_terms));
  launch.set_threads(threads, 2 * threads);
  launch.set_variants({columns, lanes, hidden_terms - 1}, 3);
  launch.set_sizes({bits_of(second.activation.min), bits_of(second.activation.max)}, 14);
  launch.set_sizes({first.weights.columns, second.weights.columns, shares, bits_of(first.activation.min),
                    bits_of(first.activation.max)},
                   19);
  launch.groups = ceil_div(second.weights.columns, 4 * columns);
}

// Returns whether it has seen to the excitation.
bool lower_with_tail(const Site& site, const Fused& fused) {
  const Tiling& t = site.tiling;
  const Division division(Product::of(fused.product), &fused, t);
  const Shape& out = site.out().shape;
  const Clamp activation = fused.depthwise ? fused.depthwise->as<Conv>()->activation : Clamp{};
  const bool tail_has_formula = fused.depthwise && fused.depthwise->epilogue;
  Launch& launch = launch_product(site, fused.product, &fused);
  launch.set_variants({1 + (fused.product.epilogue ? 2 : 0) + (tail_has_formula ? 4 : 0)}, 9);
  launch.set_sizes({out[1], out[2], t.patch_height, t.patch_width, division.region_height, division.region_width}, 27);
  set_neighbour(launch, tail_window(fused), activation, division.region_start);
  if (tail_has_formula) launch.set_formula(fused.depthwise->epilogue->expression);
  round_result(launch, fused.product.outputs[0]->type);
  if (fused.depthwise) read_tail_table(launch, *fused.depthwise);
  if (division.squeezes) {
    lower_excitation(site, *fused.excitation, launch);
  } else if (fused.mean) {
    finish_mean(site, fused, division.patches, launch);
  }
  return division.squeezes;
}

// The weights are few, and stay as they are.
void lower_depthwise(const Site& site) {
  const Conv& conv = *site.instruction.as<Conv>();
  const Shape& out = site.out().shape;
  const bool whole_vectors = out[3] % 4 == 0;
  Launch& launch = site.launch("depthwise", whole_vectors);
  launch.read(kX, &site.in(0), whole_vectors);
  launch.read(kWeights, &site.in(1), whole_vectors);
  set_finish(launch, site.instruction, whole_vectors);
  set_window(launch, site.in(0).shape, out, conv.window, conv.activation);
  launch.cover(out.product(0, 3) * ceil_div<int64_t>(out[3], 4));
}

}  // namespace

void lower_linear(const Site& site) {
  if (is_plain_depthwise(site.instruction)) return lower_depthwise(site);
  launch_product(site, site.instruction);
}

void lower_fused(const Site& site) {
  const Fused& fused = *site.instruction.as<Fused>();
  if (fused.factors != nullptr) {
    return launch_product(site, fused.product).read(kFactors, fused.factors, fused.factors->elements() % 4 == 0);
  }
  if (site.tiling.with_head != 0) return lower_with_head(site, fused);
  const auto lower_part = [&](const Instruction& part) { lower(part, site.arena, site.target, {}, site.launches); };
  if (site.tiling.patch_height == 0) {
    if (fused.head) lower_part(*fused.head);
    lower(fused.product, site.arena, site.target, site.tiling, site.launches);
    if (fused.depthwise) lower_part(*fused.depthwise);
    if (fused.mean) lower_part(*fused.mean);
  } else if (lower_with_tail(site, fused)) {
    return;
  }
  if (!fused.excitation) return;
  lower_part(fused.excitation->squeeze);
  lower_part(fused.excitation->excite);
}

}  // namespace rp::gpu
