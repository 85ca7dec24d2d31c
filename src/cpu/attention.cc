#include "cpu/attention.h"

#include <algorithm>
#include <cmath>

#include "cpu/formula.h"
#include "cpu/panels.h"
#include "cpu/unpacked_products.h"

namespace rp::cpu {
namespace {

// Of matrix `index`, counted over the leading axes, in elements.
int64_t matrix_offset(const Layout& view, int64_t index) {
  int64_t offset = view.offset;
  for (int axis = view.extents.rank() - 3; axis >= 0; index /= view.extents[axis--])
    offset += index % view.extents[axis] * view.strides[axis];
  return offset;
}

int64_t row_stride(const Layout& view) { return view.strides[view.strides.rank() - 2]; }

// The right side of a product, packed anew for each matrix unless it is faster left where it is.
class Factor {
 public:
  Factor(const Tier& tier, const Operand& operand, const Layout& view, int64_t rows)
      : tier_(tier),
        operand_(operand),
        view_(view),
        depth_(view.extents[view.extents.rank() - 2]),
        packs_((view.strides.last() != 1 && row_stride(view) != 1) ||
               !is_faster_unpacked(rows, depth_ * view.extents.last(), row_stride(view) == 1)),
        packer_(tier, false, 1, depth_),
        panels_(choose_panels(tier, Arithmetic::kFloat, view.extents.last(), rows)) {}

  size_t packed_bytes() const {
    return packs_ ? packer_.bytes_for(panels_.back().first_column + panels_.back().width) : 0;
  }
  size_t scratch_bytes() const { return packer_.scratch_bytes(); }

  void pack(int64_t index, std::byte* packed, std::byte* scratch) const {
    if (!packs_) return;
    const WeightMatrix matrix{&operand_, matrix_offset(view_, index), view_.strides.last(), row_stride(view_), 1,
                              depth_};
    for (const Panel& panel : panels_)
      packer_.pack(matrix, panel, packed + packer_.bytes_for(panel.first_column), nullptr, scratch);
  }

  // With `padding`, rows are filled up to their stride, of whole vectors, with what it holds at those columns.
  void multiply(const float* left, int64_t left_stride, int64_t count, int64_t index, const std::byte* packed,
                float* output, int64_t output_stride, const float* padding = nullptr) const {
    if (!packs_) {
      const int64_t columns = view_.extents.last();
      tier_.multiply_unpacked({left, left_stride, operand_.as<float>() + matrix_offset(view_, index), row_stride(view_),
                               view_.strides.last(), output, output_stride, count, depth_, columns, Clamp{}.min,
                               Clamp{}.max});
      for (int64_t row = 0; padding != nullptr && row < count; ++row)
        std::copy(padding + columns, padding + output_stride, output + row * output_stride + columns);
      return;
    }
    const std::byte* rows[kMostRows];
    for (int64_t row = 0; row < count; ++row) rows[row] = reinterpret_cast<const std::byte*>(left + row * left_stride);
    const DepthRun run{0, byte_size(DataType::kFloat32, depth_)};
    GemmTask task{.rows = rows,
                  .row_count = static_cast<size_t>(count),
                  .runs = &run,
                  .run_count = 1,
                  .output_stride = byte_size(DataType::kFloat32, output_stride),
                  .bias = kNoBias,
                  .min = Clamp{}.min,
                  .max = Clamp{}.max,
                  .prefetch = packed};
    for (const Panel& panel : panels_) {
      task.panel = packed + packer_.bytes_for(panel.first_column);
      task.columns = static_cast<size_t>(padding != nullptr ? panel.width : panel.columns);
      if (padding != nullptr) task.bias = padding + panel.first_column;
      task.output = reinterpret_cast<std::byte*>(output + panel.first_column);
      panel.kernel.run(task);
    }
  }

  static constexpr int64_t kMostRows = 48;  // A multiple of every tile's.

 private:
  const Tier& tier_;
  const Operand& operand_;
  const Layout& view_;
  int64_t depth_;
  bool packs_;
  PanelPacker packer_;
  std::vector<Panel> panels_;
};

class AttentionOperator final : public Kernel {
 public:
  AttentionOperator(const Target& target, const Instruction& instruction)
      : Kernel("attention"),
        tier_(target.tier),
        instruction_(instruction),
        a_(*instruction.as<Attention>()),
        rank_(a_.output.extents.rank()),
        matrices_(a_.output.extents.product(0, rank_ - 2)),
        rows_(a_.output.extents[rank_ - 2]),
        length_(a_.keys.extents.last()),
        padded_length_(a_.beta > 0 ? round_up(length_, tier_.lanes) : length_),
        keys_(tier_, *instruction.inputs[1], a_.keys, rows_),
        values_(tier_, *instruction.inputs[2], a_.values, rows_),
        blocks_(ceil_div(rows_, Factor::kMostRows)),
        prepared_(target.threads) {
    if (a_.mask) compile_mask();
    if (padded_length_ != length_) {
      padding_.resize(static_cast<size_t>(length_));
      padding_.resize(static_cast<size_t>(padded_length_), -INFINITY);
    }
    const int64_t work =
        rows_ * ceil_div(length_, tier_.lanes) * (a_.queries.extents.last() + a_.values.extents.last() + 20);
    tasks_ = std::min(matrices_ * blocks_, target.tasks_for(matrices_ * work));
    packed_keys_ = scratch_.add(keys_.packed_bytes());
    packed_values_ = scratch_.add(values_.packed_bytes());
    scores_ = scratch_.add(byte_size(DataType::kFloat32, std::min(rows_, Factor::kMostRows) * padded_length_));
    spare_ = scratch_.add(std::max({keys_.scratch_bytes(), values_.scratch_bytes(), mask_.scratch_bytes()}));
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    prepared_.reset();
    pool.run(tasks_, [&](int64_t task, int thread) {
      std::byte* own = scratch_.of(scratch, thread);
      const Share share(matrices_ * blocks_, tasks_, task);
      for (int64_t unit = share.first; unit < share.end; ++unit) {
        const int64_t matrix = unit / blocks_;
        if (prepared_.change(thread, matrix)) {
          keys_.pack(matrix, own + packed_keys_, own + spare_);
          values_.pack(matrix, own + packed_values_, own + spare_);
        }
        attend(matrix, unit % blocks_ * Factor::kMostRows, own);
      }
    });
    return {};
  }

 private:
  void compile_mask() {
    const Shape scores = a_.output.extents.with(rank_ - 1, length_);
    std::vector<Formula::Input> inputs{{DataType::kFloat32}};
    for (size_t i = Attention::kFirstMaskInput; i < instruction_.inputs.size(); ++i) {
      const Layout& view = mask_views_.emplace_back(Layout::broadcast(instruction_.inputs[i]->shape, scores));
      inputs.push_back({instruction_.inputs[i]->type, row_stride(view) != 0, view.strides.last() != 0});
    }
    mask_ = Formula(tier_, *a_.mask, inputs, DataType::kFloat32);
  }

  void attend(int64_t matrix, int64_t row, std::byte* own) const {
    const int64_t count = std::min(Factor::kMostRows, rows_ - row);
    const auto start = [&](const Layout& view) { return matrix_offset(view, matrix) + row * row_stride(view); };
    auto* scores = reinterpret_cast<float*>(own + scores_);
    keys_.multiply(instruction_.inputs[0]->as<float>() + start(a_.queries), row_stride(a_.queries), count, matrix,
                   own + packed_keys_, scores, padded_length_, padding_.empty() ? nullptr : padding_.data());
    if (a_.mask) {
      Formula::Rows inputs[Expression::kMaxInputs] = {{own + scores_, byte_size(DataType::kFloat32, padded_length_)}};
      for (size_t i = 0; i < mask_views_.size(); ++i) {
        const Operand& operand = *instruction_.inputs[Attention::kFirstMaskInput + i];
        inputs[i + 1] = {operand.as<std::byte>() + byte_size(operand.type.data, start(mask_views_[i])),
                         byte_size(operand.type.data, row_stride(mask_views_[i]))};
      }
      mask_.run(inputs, own + scores_, inputs[0].stride, static_cast<size_t>(count), static_cast<size_t>(length_),
                own + spare_);
    }
    tier_.reduce.softmax(scores, static_cast<size_t>(count), static_cast<size_t>(padded_length_), a_.beta, false,
                         scores);
    values_.multiply(scores, padded_length_, count, matrix, own + packed_values_,
                     instruction_.outputs[0]->as<float>() + start(a_.output), row_stride(a_.output));
  }

  const Tier& tier_;
  const Instruction& instruction_;
  const Attention& a_;
  int rank_;
  int64_t matrices_;
  int64_t rows_;
  int64_t length_;
  int64_t
      padded_length_;  // Whole vectors are the fastest, so rows of scores are filled up with ones that weigh nothing.
  std::vector<float> padding_;
  Factor keys_;
  Factor values_;
  Formula mask_;
  std::vector<Layout> mask_views_;
  int64_t blocks_;
  int64_t tasks_ = 1;
  ThreadScratch scratch_;
  size_t packed_keys_ = 0, packed_values_ = 0, scores_ = 0, spare_ = 0;
  PreparedBlocks prepared_;
};

}  // namespace

KernelPtr make_attention(const Target& target, const Instruction& instruction) {
  return std::make_unique<AttentionOperator>(target, instruction);
}

}  // namespace rp::cpu
