#include "import/tflite/readers.h"

#include <optional>

#include "base/integer.h"
#include "ops/random_bits.h"
#include "ops/windowed.h"

namespace rp::tflite {
namespace {

Shape read_list(const Table& options, int field) { return Shape(options.array<int64_t>(field).to_vector()); }

// The reductions that a body graph may stand for: it must be that one operator, or for kReplace none.
std::optional<Scatter::Combine> read_body(const OperatorReader& r, int32_t index) {
  using Combine = Scatter::Combine;
  if (static_cast<size_t>(index) >= r.file.subgraphs().size()) return {};
  const std::vector<Table> operators = r.file.subgraphs()[static_cast<size_t>(index)].tables(SubgraphField::kOperators);
  if (operators.empty()) return Combine::kReplace;
  const OperatorCode* code = nullptr;
  if (operators.size() > 1 || !r.file.find_code(operators[0], code).ok()) return {};
  std::string_view name = code->name;
  if (constexpr std::string_view kPrefix = "STABLEHLO_"; name.starts_with(kPrefix)) name.remove_prefix(kPrefix.size());
  if (name == "ADD") return Combine::kAdd;
  if (name == "MUL" || name == "MULTIPLY") return Combine::kMultiply;
  if (name == "MAXIMUM" || name == "LOGICAL_OR") return Combine::kMax;
  if (name == "MINIMUM" || name == "LOGICAL_AND") return Combine::kMin;
  return {};
}

constexpr char kOtherBody[] = "with a body other than one sum, product, minimum or maximum";

Status finish_reduce_window(OperatorReader& r, Reduce::Mode mode) {
  ops::ReduceWindow op;
  op.mode = mode;
  return r.finish(std::move(op));
}

}  // namespace

Status read_stablehlo_pad(OperatorReader& r) {
  enum { kBefore, kAfter, kBetween };
  const Table options = r.options(OptionsType::kStablehloPad);
  ops::InteriorPad op;
  op.before = read_list(options, kBefore);
  op.after = read_list(options, kAfter);
  for (const int64_t gap : read_list(options, kBetween)) op.steps.push_back(saturating_add(gap, 1));
  return r.finish(op);
}

Status read_reduce_window(OperatorReader& r) {
  enum { kFunction };
  using Mode = Reduce::Mode;
  constexpr Mode kModes[] = {Mode::kSum, Mode::kProduct,     Mode::kMin,
                             Mode::kMax, /*all*/ Mode::kMin, /*any*/ Mode::kMax};
  const auto function = r.options(OptionsType::kReduceWindow).get<uint32_t>(kFunction);
  if (function < 1 || function > std::size(kModes)) return r.report_missing(format("function {}", function));
  return finish_reduce_window(r, kModes[function - 1]);
}

Status read_stablehlo_reduce_window(OperatorReader& r) {
  enum { kSizes, kStrides, kInputDilations, kDilations, kPadding, kBody };
  const Table options = r.options(OptionsType::kStablehloReduceWindow);
  const auto combine = read_body(r, options.get<int32_t>(kBody));
  if (!combine || combine == Scatter::Combine::kReplace || r.inputs.size() != 2) return r.report_missing(kOtherBody);

  const int rank = read_list(options, kSizes).rank();
  const auto list_or_ones = [&](int field) {
    const Shape list = read_list(options, field);
    return list.rank() == 0 ? Shape::filled(rank, 1) : list;
  };
  ops::InteriorPad padding;
  padding.steps = list_or_ones(kInputDilations);
  const auto edges = options.array<int64_t>(kPadding);
  for (size_t i = 0; i < 2 * static_cast<size_t>(rank); ++i) {
    (i % 2 == 0 ? padding.before : padding.after).push_back(i < edges.size() ? edges[i] : 0);
  }
  r.inputs[0] = r.apply(padding, r.inputs);
  for (const int field : {kSizes, kStrides, kDilations})
    RP_TRY(r.add_integers(list_or_ones(field), r.inputs.emplace_back()));
  switch (*combine) {
    case Scatter::Combine::kAdd: return finish_reduce_window(r, Reduce::Mode::kSum);
    case Scatter::Combine::kMultiply: return finish_reduce_window(r, Reduce::Mode::kProduct);
    case Scatter::Combine::kMax: return finish_reduce_window(r, Reduce::Mode::kMax);
    default: return finish_reduce_window(r, Reduce::Mode::kMin);
  }
}

Status read_stablehlo_gather(OperatorReader& r) {
  enum { kWindowAxes, kDroppedAxes, kStartAxes, kVectorAxis, kSizes };
  const Table options = r.options(OptionsType::kStablehloGather);
  ops::GatherWindows op;
  op.indexing = {options.get<int64_t>(kVectorAxis), read_list(options, kStartAxes), read_list(options, kDroppedAxes),
                 read_list(options, kWindowAxes)};
  op.sizes = read_list(options, kSizes);
  return r.finish(op);
}

Status read_stablehlo_scatter(OperatorReader& r) {
  enum { kSorted, kWindowAxes, kDroppedAxes, kStartAxes, kVectorAxis, kUnique, kBody };
  const Table options = r.options(OptionsType::kStablehloScatter);
  const auto combine = read_body(r, options.get<int32_t>(kBody));
  if (!combine) return r.report_missing(kOtherBody);
  ops::ScatterWindows op;
  op.indexing = {options.get<int64_t>(kVectorAxis), read_list(options, kStartAxes), read_list(options, kDroppedAxes),
                 read_list(options, kWindowAxes)};
  op.combine = *combine;
  return r.finish(op);
}

Status read_stablehlo_rng_bit_generator(OperatorReader& r) {
  enum { kAlgorithm };
  enum { kDefault, kPhilox, kThreefry };
  const auto algorithm = r.options(OptionsType::kStablehloRngBitGenerator).get<uint8_t>(kAlgorithm);
  if (algorithm > kThreefry) return r.report_missing(format("algorithm {}", algorithm));
  ops::RandomBits op;
  op.threefry = algorithm == kThreefry;
  if (!r.outputs.empty()) op.shape = r.graph.value(r.outputs.back()).shape;
  return r.finish(op);
}

}  // namespace rp::tflite
