#include "primitives/elementwise.h"

#include "cpu/formula.h"
#include "cpu/operators.h"
#include "primitives/broadcast.h"
#include "selection/kept.h"

namespace rp::cpu {
namespace {

// The output is a stack of planes, each the last two axes of the broadcast. Tasks share out its rows, or the one row.
class ElementwiseKernel final : public Kernel {
 public:
  ElementwiseKernel(const Target& target, const Instruction& instruction)
      : Kernel("elementwise"),
        instruction_(instruction),
        broadcast_(instruction.outputs[0]->shape, instruction.inputs),
        rows_(broadcast_.rows()),
        length_(broadcast_.row_length()),
        output_size_(static_cast<int64_t>(element_size(instruction.outputs[0]->type.data))) {
    const int row_axis = broadcast_.extents.rank() - 2;
    plane_rows_ = row_axis < 0 ? 1 : broadcast_.extents[row_axis];
    std::vector<Formula::Input> inputs;
    for (size_t i = 0; i < instruction.inputs.size(); ++i) {
      sizes_[i] = static_cast<int64_t>(element_size(instruction.inputs[i]->type.data));
      row_strides_[i] = row_axis < 0 ? 0 : static_cast<size_t>(broadcast_.strides[i][row_axis] * sizes_[i]);
      inputs.push_back({instruction.inputs[i]->type, row_strides_[i] != 0, broadcast_.step(i) != 0 || length_ == 1});
    }
    const Elementwise& step = *instruction.as<Elementwise>();
    const TensorType& type = instruction.outputs[0]->type;
    formula_ = kKeeps<Part::kIntegers> && step.domain == Domain::kInteger
                   ? Formula::of_integers(target.tier, step.expression, inputs, type)
                   : Formula(target.tier, step.expression, inputs, type);
    tasks_ = target.tasks_for(rows_ * ceil_div(length_, target.tier.lanes) * formula_.cost());
    if (rows_ > 1) tasks_ = std::min(tasks_, rows_);
    scratch_.add(formula_.scratch_bytes());
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    pool.run(tasks_, [&](int64_t task, int thread) {
      if (rows_ == 1) {
        const Share lines(ceil_div<int64_t>(length_, kAlignment), tasks_, task);
        const int64_t first = lines.first * int64_t{kAlignment};
        return run_part(0, 1, first, std::min(lines.end * int64_t{kAlignment}, length_) - first,
                        scratch_.of(scratch, thread));
      }
      const Share share(rows_, tasks_, task);
      for (int64_t row = share.first, rows = 0; row < share.end; row += rows) {
        rows = std::min(share.end - row, plane_rows_ - row % plane_rows_);
        run_part(row, rows, 0, length_, scratch_.of(scratch, thread));
      }
    });
    return {};
  }

 private:
  void run_part(int64_t row, int64_t rows, int64_t column, int64_t length, std::byte* scratch) const {
    if (length <= 0) return;
    Formula::Rows inputs[Expression::kMaxInputs];
    for (size_t i = 0; i < instruction_.inputs.size(); ++i) {
      const int64_t offset =
          (row == 0 ? 0 : broadcast_.offset(i, row)) + (column == 0 ? 0 : column * broadcast_.step(i));
      inputs[i] = {instruction_.inputs[i]->as<std::byte>() + offset * sizes_[i], row_strides_[i]};
    }
    formula_.run(inputs, instruction_.outputs[0]->as<std::byte>() + (row * length_ + column) * output_size_,
                 static_cast<size_t>(length_ * output_size_), static_cast<size_t>(rows), static_cast<size_t>(length),
                 scratch);
  }

  const Instruction& instruction_;
  Broadcast broadcast_;
  int64_t rows_;
  int64_t length_;
  int64_t output_size_;
  int64_t plane_rows_ = 1;
  int64_t sizes_[Expression::kMaxInputs] = {};
  size_t row_strides_[Expression::kMaxInputs] = {};
  Formula formula_;
  int64_t tasks_ = 1;
  ThreadScratch scratch_;
};

}  // namespace

bool elementwise_fits(const Instruction& instruction) {
  const Elementwise& step = *instruction.as<Elementwise>();
  if (step.domain == Domain::kInteger) return Formula::fits_integers(instruction, step.expression);
  const DataType output = instruction.outputs[0]->type.data;
  // A float does not hold these exactly, and the formula may only be passing them on.
  const auto is_wide = [](const Operand* input) {
    return is_integer(input->type.data) && element_bits(input->type.data) > 16;
  };
  return step.domain == Domain::kFloat32 && output != DataType::kFloat64 &&
         (is_float(output) || std::none_of(instruction.inputs.begin(), instruction.inputs.end(), is_wide));
}

KernelPtr make_elementwise(const Target& target, const Instruction& instruction) {
  return std::make_unique<ElementwiseKernel>(target, instruction);
}

}  // namespace rp::cpu
