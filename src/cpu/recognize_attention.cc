#include "cpu/attention.h"
#include "passes/dataflow.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"
#include "primitives/softmax.h"

namespace rp::cpu {
namespace {

// The strides on the far side of a region, for a dense tensor of `shape` that is all of its near side. That takes each
// axis of the tensor to lie within one of the region's.
std::optional<Shape> far_strides(const Shape& shape, const Shape& extents, const Shape& near, const Shape& far) {
  if (extents.elements() != shape.elements()) return {};
  Shape strides = shape.strides();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t dense = std::exchange(strides[axis], 0);
    for (int part = 0; part < extents.rank() && shape[axis] != 1; ++part) {
      if (near[part] > 0 && dense % near[part] == 0 && near[part] * extents[part] % (dense * shape[axis]) == 0) {
        strides[axis] = far[part] * (dense / near[part]);
      }
    }
    if (shape[axis] != 1 && strides[axis] <= 0) return {};
  }
  return strides;
}

const Region* only_region(const Instruction* instruction) {
  const Copy* copy = instruction != nullptr ? instruction->as<Copy>() : nullptr;
  return copy != nullptr && copy->regions.size() == 1 ? copy->regions.data() : nullptr;
}

bool has_dense_rows(const Layout& view) { return view.extents.last() == 1 || view.strides.last() == 1; }

Layout transposed(Layout view) {
  const int rank = view.extents.rank();
  std::swap(view.extents[rank - 2], view.extents[rank - 1]);
  std::swap(view.strides[rank - 2], view.strides[rank - 1]);
  return view;
}

bool is_plain_product(const Instruction* instruction) {
  const MatMul* product = instruction != nullptr ? instruction->as<MatMul>() : nullptr;
  return product != nullptr && instruction->inputs[2] == nullptr && !product->activation.limits_anything() &&
         linear_fits(*instruction) && is_float32(instruction->inputs[0]->type) &&
         is_float32(instruction->inputs[1]->type) && !instruction->inputs[1]->constant();
}

class AttentionFinder {
 public:
  explicit AttentionFinder(Program& program) : program_(program), flow_(program) {}

  void run() {
    for (Instruction& instruction : program_.instructions) {
      if (is_plain_product(&instruction)) fuse(instruction);
      if (const Region* region = only_region(&instruction)) write_through(instruction, *region);
    }
    flow_.erase_removed();
  }

 private:
  // The step before, if nothing else needs its result and no reshape lies between.
  Instruction* source(const Instruction& reader, size_t input) const {
    Instruction* producer = flow_.private_producer(reader.inputs[input], reader);
    return producer != nullptr && producer->outputs[0]->shape == reader.inputs[input]->shape ? producer : nullptr;
  }

  // The product that makes the scores which `reader` takes. Keras writes keys x queries, and transposes that.
  const Instruction* find_scoring(const Instruction& reader, size_t input, bool& flipped) const {
    const Instruction* step = source(reader, input);
    const Region* region = only_region(step);
    flipped = region != nullptr;
    if (flipped) {
      const Shape& scores = step->outputs[0]->shape;
      step = flow_.private_producer(step->inputs[region->input], *step);
      if (!is_plain_product(step) || step->outputs[0]->rank() != scores.rank()) return nullptr;
      Copy transposition;
      const Layout view = transposed(Layout::of(step->outputs[0]->shape));
      transposition.add(region->input, view, Layout::of(view.extents));
      if (view.extents != scores || transposition.regions[0] != *region) return nullptr;
    }
    return is_plain_product(step) ? step : nullptr;
  }

  // Input `index` of a product, or its transpose, as a view over `batch`. It is read from where a copy takes it, if its
  // rows are contiguous there or, where that will do, its columns.
  Layout view_of(const Instruction& product, size_t index, bool flipped, const Shape& batch,
                 std::vector<Operand*>& inputs) const {
    Operand* operand = product.inputs[index];
    flipped ^= index == 1 && product.as<MatMul>()->transposed_weights;
    const auto oriented = [flipped](const Layout& view) { return flipped ? transposed(view) : view; };
    Layout view = oriented(Layout::of(operand->shape));
    const Instruction* copy = flow_.private_producer(operand, product);
    const Region* region = only_region(copy);
    if (const auto strides =
            region != nullptr ? far_strides(operand->shape, region->extents, region->to_strides, region->from_strides)
                              : std::nullopt) {
      const Layout far = oriented({operand->shape, *strides, region->from_offset});
      if (has_dense_rows(far) || (!inputs.empty() && has_dense_rows(transposed(far)))) {
        view = far;
        operand = copy->inputs[region->input];
      }
    }
    inputs.push_back(operand);
    view = {view.extents.extended(batch.rank() + 2), view.strides.extended(batch.rank() + 2), view.offset};
    for (int axis = 0; axis < batch.rank(); ++axis) {
      if (std::exchange(view.extents[axis], batch[axis]) == 1) view.strides[axis] = 0;
    }
    return view;
  }

  void fuse(Instruction& mixing) {
    const Instruction* softmax = source(mixing, 0);
    if (softmax == nullptr || softmax->as<Softmax>() == nullptr || softmax->as<Softmax>()->logarithm ||
        !softmax_fits(*softmax))
      return;
    const Instruction* mask = source(*softmax, 0);
    if (mask != nullptr && (mask->as<Elementwise>() == nullptr || !elementwise_fits(*mask))) mask = nullptr;
    const Instruction& reader = mask != nullptr ? *mask : *softmax;
    const Instruction* scoring = nullptr;
    bool flipped = false;
    size_t link = 0;
    while (link < reader.inputs.size() && (scoring = find_scoring(reader, link, flipped)) == nullptr) ++link;
    const Shape& scores = softmax->outputs[0]->shape;
    const Shape& out = mixing.outputs[0]->shape;
    const Shape batch = out.slice(0, out.rank() - 2);
    if (scoring == nullptr || reader.inputs[link]->shape != scores || scores.slice(0, scores.rank() - 2) != batch)
      return;

    auto attention = std::make_shared<Attention>();
    std::vector<Operand*> inputs;
    attention->queries = view_of(*scoring, flipped ? 1 : 0, flipped, batch, inputs);
    attention->keys = view_of(*scoring, flipped ? 0 : 1, flipped, batch, inputs);
    attention->values = view_of(mixing, 1, false, batch, inputs);
    attention->output = Layout::of(out);
    attention->beta = softmax->as<Softmax>()->beta;
    if (!has_dense_rows(attention->queries)) return;
    if (mask != nullptr) {
      attention->mask = mask->as<Elementwise>()->expression.with_input_first(link);
      for (size_t i = 0; i < mask->inputs.size(); ++i) {
        if (i != link) inputs.push_back(mask->inputs[i]);
      }
    }
    // What this leaves unread goes with the other dead instructions.
    flow_.drop(mixing);
    mixing.primitive = std::move(attention);
    mixing.inputs = std::move(inputs);
    flow_.add(mixing);
  }

  void write_through(Instruction& copy, const Region& region) {
    Instruction* step = flow_.private_producer(copy.inputs[region.input], copy);
    if (step == nullptr || step->as<Attention>() == nullptr) return;
    auto attention = std::make_shared<Attention>(*step->as<Attention>());
    Layout& output = attention->output;
    const std::optional<Shape> strides =
        far_strides(output.extents, region.extents, region.from_strides, region.to_strides);
    if (output.strides != output.extents.strides() || region.from_offset != 0 || !strides ||
        !has_dense_rows({output.extents, *strides}))
      return;
    output = {output.extents, *strides, region.to_offset};
    Instruction fused{std::move(attention), step->inputs, copy.outputs, step->source};
    flow_.remove(*step);
    flow_.drop(copy);
    copy = std::move(fused);
    flow_.add(copy);
  }

  Program& program_;
  Dataflow flow_;
};

}  // namespace

void recognize_attention(Program& program) { AttentionFinder(program).run(); }

}  // namespace rp::cpu
