#include "ops/einsum.h"

#include <algorithm>

#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/matmul.h"
#include "primitives/reduce.h"

namespace rp::ops {
namespace {

constexpr std::string_view kEllipsis = "...";

bool has(std::string_view labels, char label) { return labels.find(label) != std::string_view::npos; }

// The labels, in their order, that are in `others` or, if not `shared`, that aren't.
std::string filter(std::string labels, std::string_view others, bool shared) {
  std::erase_if(labels, [&](char label) { return has(others, label) != shared; });
  return labels;
}

// The axes that an ellipsis stands for get small numbers as labels, counted from the last so that they broadcast.
std::string spell_out(std::string_view labels, int ellipsis_rank) {
  std::string result(labels);
  if (const size_t place = labels.find(kEllipsis); place != std::string_view::npos) {
    result.erase(place, kEllipsis.size());
    for (int i = 1; i <= ellipsis_rank; ++i) result.insert(place, 1, static_cast<char>(i));
  }
  return result;
}

// A tensor with one distinct label for each axis.
struct Labelled {
  Operand* x;
  std::string labels;

  Shape sizes(std::string_view of) const {
    Shape shape;
    for (const char label : of) shape.push_back(x->shape[static_cast<int>(labels.find(label))]);
    return shape;
  }

  Operand* arranged(Builder& b, std::string_view order) const {
    Shape axes;
    for (const char label : order) axes.push_back(static_cast<int64_t>(labels.find(label)));
    return transpose(b, x, axes);
  }

  // [batch..., rows, columns]
  Operand* as_matrices(Builder& b, const std::string& batch, const std::string& rows,
                       const std::string& columns) const {
    Shape shape = sizes(batch);
    shape.append({sizes(rows).elements(), sizes(columns).elements()});
    return b.reshape(arranged(b, batch + rows + columns), shape);
  }
};

// Takes the diagonal where a label repeats, and sums over the labels that aren't `needed`.
Labelled simplify(Builder& b, Operand* x, std::string_view labels, std::string_view needed) {
  std::string distinct;
  Layout view;
  uint32_t summed = 0;
  for (int axis = 0; const char label : labels) {
    const auto place = static_cast<int>(std::min(distinct.find(label), distinct.size()));
    if (place == std::ssize(distinct)) {
      distinct += label;
      view.extents.push_back(x->shape[axis]);
      view.strides.push_back(0);
      summed |= has(needed, label) ? 0 : 1U << place;
    }
    if (view.extents[place] != x->shape[axis]) b.check(invalid_data("{} has no diagonal; check the inputs", x->shape));
    view.strides[place] += x->shape.strides()[axis++];
  }
  x = strided(b, x, view);
  if (summed != 0) x = b.reshape(reduce(b, Reduce::Mode::kSum, x, summed, x->type), view.extents.without(summed));
  return {x, filter(distinct, needed, true)};
}

// The right side keeps its own order of axes where it can, so that weights stay constants.
Labelled contract(Builder& b, const Labelled& left, const Labelled& right, std::string_view output) {
  const std::string shared = filter(right.labels, left.labels, true);
  const std::string batch = filter(shared, output, true);
  const std::string depth = filter(shared, output, false);
  const std::string rows = filter(left.labels, shared, false);
  const std::string columns = filter(right.labels, shared, false);
  MatMul step;
  step.transposed_weights = !depth.empty() && right.labels.ends_with(depth);
  Operand* x = left.as_matrices(b, batch, rows, depth);
  Operand* weights = step.transposed_weights ? right.as_matrices(b, batch, columns, depth)
                                             : right.as_matrices(b, batch, depth, columns);
  Operand* product = matmul(b, step, x, weights, nullptr, x->type);
  Shape shape = product->shape.slice(0, std::max(product->rank() - 2, 0));
  shape.append(left.sizes(rows));
  shape.append(right.sizes(columns));
  return {b.reshape(product, shape), batch + rows + columns};
}

}  // namespace

Status Einsum::lower(Lowering& b) const {
  const std::string_view text = equation;
  const size_t arrow = text.find("->");
  const size_t comma = std::min(text.find(','), arrow);
  const bool has_two = b.in(1) != nullptr;
  if (arrow == std::string_view::npos || (comma < arrow) != has_two) {
    return invalid_model("the equation {} doesn't fit its inputs; export the model again", Quoted{text});
  }
  std::string labels[2] = {std::string(text.substr(0, comma))};
  if (has_two) labels[1] = text.substr(comma + 1, arrow - comma - 1);
  int ellipsis_rank = 0;
  for (size_t i = 0; b.in(i) != nullptr; ++i) {
    const auto unnamed = static_cast<int>(b.in(i)->rank() - std::ssize(spell_out(labels[i], 0)));
    ellipsis_rank = std::max(ellipsis_rank, unnamed);
    labels[i] = spell_out(labels[i], unnamed);
    if (std::ssize(labels[i]) != b.in(i)->rank()) {
      return invalid_data("the equation {} doesn't fit shape {}; check the inputs", Quoted{text}, b.in(i)->shape);
    }
  }
  const std::string output = spell_out(text.substr(arrow + 2), ellipsis_rank);
  Labelled result = simplify(b, b.in(0), labels[0], output + labels[1]);
  if (has_two) {
    const Labelled right = simplify(b, b.in(1), labels[1], output + labels[0]);
    if (b.failed()) return {};
    result = contract(b, result, right, output);
  }
  return b.finish(result.arranged(b, output));
}

}  // namespace rp::ops
