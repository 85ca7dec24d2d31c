#include "gpu/fusion.h"

#include <algorithm>

#include "gpu/kernels.h"
#include "gpu/product.h"
#include "passes/dataflow.h"
#include "primitives/conv.h"
#include "primitives/elementwise.h"
#include "primitives/epilogue.h"
#include "primitives/matmul.h"
#include "primitives/reduce.h"

namespace rp::gpu {
namespace {

bool holds_floats(const Operand* operand) {
  return operand->type.data == DataType::kFloat32 || operand->type.data == DataType::kFloat16;
}

bool is_float_convolution(const Instruction& step) {
  return step.as<Conv>() != nullptr && holds_floats(step.inputs[0]) && holds_floats(step.outputs[0]) &&
         find_obstacle(step) == nullptr;
}

// Its weights and its epilogue have no need of x, which fusion takes away.
bool reads_input_once(const Instruction& step) {
  const auto is_x = [&](const Operand* input) { return input != nullptr && input->root() == step.inputs[0]->root(); };
  return std::ranges::count_if(step.inputs, is_x) == 1;
}

// And bias.
bool has_constant_weights(const Instruction& step) {
  return step.inputs[1]->constant() && (step.inputs[2] == nullptr || step.inputs[2]->constant());
}

// With nothing after it but its activation.
bool is_quantized_convolution(const Instruction& step) {
  return step.as<Conv>() != nullptr && !step.epilogue && step.inputs[0]->type.quantized() &&
         step.outputs[0]->type.quantized() && step.inputs[1]->type.quantized() && step.inputs[1]->constant() &&
         (step.inputs[2] == nullptr || (step.inputs[2]->constant() && is_integer(step.inputs[2]->type.data))) &&
         find_obstacle(step) == nullptr;
}

bool has_one_group(const Instruction& convolution) {
  return !convolution.as<Conv>()->depthwise && convolution.inputs[1]->shape[3] == convolution.inputs[0]->shape[3];
}

bool is_product(const Instruction& step) { return is_float_convolution(step) && has_one_group(step); }

// Its epilogue reads no tensor, and its channels are whole vectors.
bool suits_tail(const Instruction& step) {
  const bool is_plain = is_float_convolution(step) ? !result_type(step).quantized() : is_quantized_convolution(step);
  return is_plain && step.inputs.size() <= Epilogue::kFirstInput && step.outputs[0]->shape[3] % 4 == 0;
}

bool is_fusable_depthwise(const Instruction& step) {
  constexpr int64_t kMostTaps = 49;
  if (!suits_tail(step) || !is_plain_depthwise(step)) return false;
  const Window& window = step.as<Conv>()->window;
  return holds_floats(step.inputs[1]) == holds_floats(step.inputs[0]) && window.taps() <= kMostTaps &&
         window.y.dilation == 1 && window.x.dilation == 1;
}

bool is_mean_of(const Instruction& step, const Operand& image) {
  const Reduce* reduce = step.as<Reduce>();
  if (reduce == nullptr || reduce->mode != Reduce::Mode::kMean) return false;
  const Operand& x = *step.inputs[0];
  return x.root() == image.root() && x.offset == image.offset && x.type == image.type && holds_floats(&x) &&
         holds_floats(step.outputs[0]) &&
         Shape{reduce->outer, reduce->length, reduce->inner} ==
             Shape{image.shape[0], image.shape.product(1, 3), image.shape[3]};
}

bool is_multiplication(const Instruction& step) {
  const Elementwise* formula = step.as<Elementwise>();
  if (formula == nullptr || step.inputs.size() != 2 || !std::ranges::all_of(step.inputs, holds_floats)) return false;
  const std::vector<Term>& terms = formula->expression.terms;
  return terms.size() == 3 && terms[0].op == Opcode::kInput && terms[1].op == Opcode::kInput &&
         terms[2].op == Opcode::kMul && terms[2].a != terms[2].b;
}

// Of one vector with constant floats, followed by nothing that reads a tensor.
bool is_dense_layer(const Instruction& step) {
  if ((step.as<Conv>() == nullptr && step.as<MatMul>() == nullptr) || find_obstacle(step) != nullptr ||
      step.inputs.size() > Epilogue::kFirstInput || result_type(step).quantized())
    return false;
  const auto is_fixed = [](const Operand* input) { return input->constant() && holds_floats(input); };
  const Product product = Product::of(step);
  return holds_floats(step.inputs[0]) && holds_floats(step.outputs[0]) && is_fixed(step.inputs[1]) &&
         (step.inputs[2] == nullptr || is_fixed(step.inputs[2])) && product.geometry == Product::kPlainRows &&
         product.rows() == 1 && product.starts.size() == 1;
}

size_t count_terms(const Instruction& step) { return step.epilogue ? step.epilogue->expression.terms.size() : 1; }

class Fuser {
 public:
  explicit Fuser(Program& program) : program_(program), flow_(program) {}
  Fuser(const Fuser&) = delete;
  Fuser& operator=(const Fuser&) = delete;
  ~Fuser() { flow_.erase_removed(); }

  // As after a squeeze and excitation.
  void absorb_factors(Instruction& step) {
    if (!is_product(step)) return;
    const Shape& in = step.inputs[0]->shape;
    Instruction* scaling = flow_.private_producer(step.inputs[0], step);
    if (scaling == nullptr || !is_multiplication(*scaling) || !reads_input_once(step)) return;
    const size_t position = scaling->inputs[0]->shape == in ? 0 : 1;
    Operand* factors = scaling->inputs[1 - position];
    if (scaling->inputs[position]->shape != in || factors->shape.rank() == 0 || factors->elements() != in[3] ||
        factors->shape.last() != in[3])
      return;
    auto fused = std::make_shared<Fused>();
    fused->product = step;
    fused->product.inputs[0] = scaling->inputs[position];
    fused->factors = factors;
    flow_.remove(*scaling);
    replace(step, fused);
  }

  void absorb_product(Instruction& step) {
    if (!is_fusable_depthwise(step) || !has_constant_weights(step) || !reads_input_once(step)) return;
    Instruction* product = flow_.private_producer(step.inputs[0], step);
    if (product == nullptr || !suits_tail(*product) || !has_one_group(*product) ||
        product->outputs[0]->shape != step.inputs[0]->shape)
      return;
    // A shader has one formula.
    if (step.epilogue && product->epilogue && step.epilogue->expression.terms != product->epilogue->expression.terms)
      return;
    auto fused = std::make_shared<Fused>();
    fused->product = *product;
    fused->depthwise = step;
    flow_.remove(*product);
    replace(step, fused);
  }

  // As in a block whose input is needed again for its sum, so that the depthwise convolution can be no tail.
  void absorb_head(Instruction& step) {
    if (!is_product(step) || !reads_input_once(step) || Product::of(step).geometry != Product::kPlainRows) return;
    Instruction* head = flow_.private_producer(step.inputs[0], step);
    if (head == nullptr || !is_fusable_depthwise(*head) || head->epilogue ||
        head->outputs[0]->shape != step.inputs[0]->shape)
      return;
    auto fused = std::make_shared<Fused>();
    fused->product = step;
    fused->head = *head;
    flow_.remove(*head);
    replace(step, fused);
  }

  void absorb_mean(Instruction& step) {
    if (std::shared_ptr<Fused> fused = producer_with_mean(step)) {
      flow_.remove(step);
      replace(*flow_.producer(fused->mean->inputs[0]), fused);
    }
  }

  // With the layer before `step`, and the mean before that.
  void absorb_excitation(Instruction& step, FunctionRef<bool(const Instruction&)> stays_fp32) {
    constexpr int64_t kRoomForShares = 32768;  // To add up more would take as long as another dispatch.
    if (!is_dense_layer(step) || step.outputs[0]->elements() % 4 != 0 || stays_fp32(step)) return;
    Instruction* squeeze = flow_.private_producer(step.inputs[0], step);
    if (squeeze == nullptr || !is_dense_layer(*squeeze) || stays_fp32(*squeeze) ||
        step.inputs[0]->elements() > Excitation::kMostHidden ||
        count_terms(*squeeze) + count_terms(step) > Expression::kMaxTerms)
      return;
    Instruction* mean = flow_.private_producer(squeeze->inputs[0], *squeeze);
    std::shared_ptr<Fused> fused = mean != nullptr ? producer_with_mean(*mean) : nullptr;
    if (!fused || fused->product.outputs[0]->shape[0] != 1) return;
    fused->excitation = {*squeeze, step, program_.add_operand(DataType::kFloat32, {kRoomForShares})};
    for (Instruction* part : {mean, squeeze, &step}) flow_.remove(*part);
    replace(*flow_.producer(fused->mean->inputs[0]), fused);
  }

 private:
  // Null unless `step` is a mean that can join the dispatch of its input.
  std::shared_ptr<Fused> producer_with_mean(const Instruction& step) const {
    const Instruction* producer = step.as<Reduce>() != nullptr ? flow_.producer(step.inputs[0]) : nullptr;
    if (producer == nullptr) return nullptr;
    const Fused* earlier = producer->as<Fused>();
    if (earlier != nullptr ? !earlier->depthwise || earlier->mean : !is_product(*producer) || !suits_tail(*producer))
      return nullptr;
    if (!is_mean_of(step, *producer->outputs[0])) return nullptr;
    auto fused = earlier != nullptr ? std::make_shared<Fused>(*earlier) : std::make_shared<Fused>();
    if (earlier == nullptr) fused->product = *producer;
    fused->mean = step;
    return fused;
  }

  void replace(Instruction& step, const std::shared_ptr<Fused>& fused) {
    Instruction whole{fused, fused->product.inputs, fused->last_convolution().outputs, fused->product.source};
    if (fused->factors != nullptr) whole.inputs.push_back(fused->factors);
    if (fused->head) {
      whole.inputs[0] = fused->head->inputs[0];
      whole.inputs.insert(whole.inputs.end(), fused->head->inputs.begin() + 1, fused->head->inputs.end());
      whole.outputs.push_back(fused->head->outputs[0]);
    }
    if (fused->depthwise) {
      whole.inputs.insert(whole.inputs.end(), fused->depthwise->inputs.begin() + 1, fused->depthwise->inputs.end());
      whole.outputs.push_back(fused->product.outputs[0]);
    }
    if (fused->mean) whole.outputs.push_back(fused->mean->outputs[0]);
    if (fused->excitation) {
      const auto& [squeeze, excite, shares] = *fused->excitation;
      for (const Instruction* layer : {&squeeze, &excite})
        whole.inputs.insert(whole.inputs.end(), layer->inputs.begin() + 1, layer->inputs.end());
      whole.outputs.insert(whole.outputs.end(), {squeeze.outputs[0], excite.outputs[0], shares});
    }
    flow_.drop(step);
    step = std::move(whole);
    flow_.add(step);
  }

  Program& program_;
  Dataflow flow_;
};

}  // namespace

void fuse_into_products(Program& program, bool tuned, FunctionRef<bool(const Instruction&)> stays_fp32) {
  Fuser fuser(program);
  for (Instruction& step : program.instructions) {
    fuser.absorb_factors(step);
    if (!tuned) continue;
    fuser.absorb_head(step);
    fuser.absorb_product(step);
  }
  if (!tuned) return;
  for (Instruction& step : program.instructions) {
    if (!step.outputs.empty()) fuser.absorb_excitation(step, stays_fp32);
  }
  for (Instruction& step : program.instructions) {
    if (!step.outputs.empty()) fuser.absorb_mean(step);
  }
}

}  // namespace rp::gpu
