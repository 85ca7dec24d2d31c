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

bool has_dense_rows(const Shape& shape, const Shape& strides) { return shape.last() == 1 || strides.last() == 1; }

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

  // Input `index` of a product as a view over `batch`. It is read from where a copy takes it, if it can be.
  Layout view_of(const Instruction& product, size_t index, const Shape& batch, std::vector<Operand*>& inputs) const {
    Operand* operand = product.inputs[index];
    Layout view = Layout::of(operand->shape);
    const Instruction* copy = flow_.private_producer(operand, product);
    if (const Region* region = only_region(copy)) {
      const std::optional<Shape> strides =
          far_strides(operand->shape, region->extents, region->to_strides, region->from_strides);
      if (strides &&
          (has_dense_rows(operand->shape, *strides) || (index == 1 && (*strides)[operand->rank() - 2] == 1))) {
        view = {operand->shape, *strides, region->from_offset};
        operand = copy->inputs[region->input];
      }
    }
    inputs.push_back(operand);
    const int rank = batch.rank() + 2;
    view = {view.extents.extended(rank), view.strides.extended(rank), view.offset};
    for (int axis = 0; axis < batch.rank(); ++axis) {
      if (std::exchange(view.extents[axis], batch[axis]) == 1) view.strides[axis] = 0;
    }
    if (index == 1 && product.as<MatMul>()->transposed_weights) {
      std::swap(view.extents[rank - 2], view.extents[rank - 1]);
      std::swap(view.strides[rank - 2], view.strides[rank - 1]);
    }
    return view;
  }

  void fuse(Instruction& mixing) {
    const Instruction* softmax = source(mixing, 0);
    if (softmax == nullptr || softmax->as<Softmax>() == nullptr || softmax->as<Softmax>()->logarithm ||
        !softmax_fits(*softmax))
      return;
    const Shape& scores = softmax->outputs[0]->shape;
    const Instruction* scoring = source(*softmax, 0);
    const Instruction* mask = nullptr;
    size_t link = 0;
    if (scoring != nullptr && scoring->as<Elementwise>() != nullptr && elementwise_fits(*scoring)) {
      mask = scoring;
      while (link < mask->inputs.size() && !is_plain_product(scoring = source(*mask, link))) ++link;
    }
    const Shape& out = mixing.outputs[0]->shape;
    const Shape batch = out.slice(0, out.rank() - 2);
    if (!is_plain_product(scoring) || scoring->outputs[0]->shape != scores ||
        scores.slice(0, scores.rank() - 2) != batch)
      return;

    auto attention = std::make_shared<Attention>();
    std::vector<Operand*> inputs;
    attention->queries = view_of(*scoring, 0, batch, inputs);
    attention->keys = view_of(*scoring, 1, batch, inputs);
    attention->values = view_of(mixing, 1, batch, inputs);
    attention->output = Layout::of(out);
    attention->beta = softmax->as<Softmax>()->beta;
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
        !has_dense_rows(output.extents, *strides))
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
