// Depthwise Conv with one output channel for each input channel.
#include <cstring>
#include <optional>

#include "cpu/depthwise_weights.h"
#include "cpu/dynamic_quantizer.h"
#include "cpu/operators.h"
#include "cpu/result_writer.h"
#include "primitives/conv.h"
#include "selection/kept.h"

namespace rp::cpu {
namespace {

// A unit of work is a stretch of the output lines that share their packed input; for floats, of one line.
class DepthwiseOperator final : public Kernel {
 public:
  DepthwiseOperator(const Target& target, const Instruction& instruction, bool bytes)
      : Kernel(bytes ? "depthwise_u8" : "depthwise_f32"),
        tier_(target.tier),
        x_(*instruction.inputs[0]),
        in_(x_.shape),
        out_(instruction.outputs[0]->shape),
        window_(instruction.as<Conv>()->window),
        bytes_(bytes),
        constant_(instruction.inputs[1]->constant() &&
                  (instruction.inputs[2] == nullptr || instruction.inputs[2]->constant())),
        weights_(target.tier, instruction, window_),
        writer_(target.tier, instruction, instruction.as<Conv>()->activation, ResultWriter::Skill::kNone),
        byte_output_(writer_.byte_output()) {
    for (const DepthwiseKernels::Variant& variant : (bytes ? tier_.byte_depthwise : tier_.float_depthwise).variants) {
      const bool tuned = static_cast<int64_t>(variant.taps) == window_.x.size &&
                         static_cast<int64_t>(variant.stride) == window_.x.stride && window_.x.dilation == 1 &&
                         (bytes || in_[3] >= tier_.lanes);
      if (function_ == nullptr && (tuned || variant.taps == 0)) function_ = variant.run;
    }
    // What passes through scratch memory should stay in the L1 cache.
    constexpr int64_t kStretchBytes = 20 << 10;
    constexpr auto kTile = static_cast<int64_t>(DepthwiseKernels::kSpareColumns);
    const int64_t pixel_bytes = 4 * in_[3] * (bytes ? weights_.groups() * window_.x.stride : 1);
    stretch_ = std::max(kStretchBytes / pixel_bytes / kTile, bytes ? 2 : int64_t{4}) * kTile;
    stretch_ = round_up(ceil_div(out_[2], std::max<int64_t>(out_[2] / stretch_, 1)), kTile);
    stretches_ = ceil_div(out_[2], stretch_);
    bands_ = ceil_div(out_[1], weights_.phases());
    units_ = out_[0] * bands_ * stretches_;
    const int64_t vectors = out_.product(0, 3) * ceil_div(in_[3], tier_.lanes);
    tasks_ = std::min(units_, target.tasks_for(vectors * (weights_.groups() * window_.x.size + 4 + writer_.cost())));

    group_bytes_ = round_up(static_cast<size_t>(4 * (reach(stretch_) * in_[3] + tier_.lanes)), kAlignment);
    if (!constant_) add_scratch(weights_.bytes());
    if (const DynamicQuantization mode = instruction.as<Conv>()->dynamic; mode != DynamicQuantization::kNone) {
      quantized_ =
          add_scratch(quantizer_.emplace(target, mode, in_[0], in_.product(1, 4), DataType::kFloat32).scratch_bytes());
    }
    lines_ = scratch_.add(static_cast<size_t>(weights_.groups() * weights_.parts()) * sizeof(DepthwiseTask::Line));
    packed_lines_ = scratch_.add(bytes ? static_cast<size_t>(weights_.groups()) * group_bytes_ : 0);
    results_ =
        scratch_.add(writer_.has_formula() ? static_cast<size_t>(stretch_ * in_[3]) * writer_.element_size() : 0);
    formula_ = scratch_.add(writer_.scratch_bytes());
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  Status pack(WeightStore& store, const Operand& weights) {
    if (constant_) RP_TRY(weights_.pack_constants(store, packed_));
    if (!bytes_) return {};
    // It is kept beside the weights, so that runners and bands share it.
    const size_t size = round_up(static_cast<size_t>(reach(stretch_) * in_[3]), kAlignment);
    const auto fill = [&](std::byte* line) { std::memset(line, x_.type.zero_point, size); };
    return store.get(weights, {-1, x_.type.zero_point, static_cast<int64_t>(size)}, size, fill, padding_line_);
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    input_ = kKeeps<Part::kDynamicRange> && quantizer_
                 ? quantizer_->run(x_.as<float>(), pool, scratch + quantized_).data
                 : x_.as<std::byte>();
    if (!constant_) weights_.pack(scratch);
    const std::byte* weights = constant_ ? packed_.get() : scratch;
    pool.run(tasks_, [&](int64_t task, int thread) {
      const Share share(units_, tasks_, task);
      int64_t stretch = share.first % stretches_;
      int64_t band = share.first / stretches_ % bands_;
      int64_t image = share.first / stretches_ / bands_;
      for (int64_t unit = share.first; unit < share.end; ++unit) {
        run_unit(image, band * weights_.phases(), stretch * stretch_, weights, scratch_.of(scratch, thread));
        if (++stretch < stretches_) continue;
        stretch = 0;
        if (++band < bands_) continue;
        band = 0;
        ++image;
      }
    });
    return {};
  }

 private:
  int64_t reach(int64_t pixels) const { return (pixels - 1) * window_.x.stride + window_.x.span(); }

  // Null outside the image.
  const std::byte* input_line(int64_t image, int64_t y) const {
    if (y < 0 || y >= in_[1]) return nullptr;
    return input_ + (image * in_[1] + y) * in_[2] * in_[3] * (bytes_ ? 1 : 4);
  }

  void pack_input(int64_t image, int64_t y, int64_t first, int64_t columns, std::byte* packed) const {
    const int64_t before = std::clamp<int64_t>(-first, 0, columns);
    const int64_t inside = std::clamp<int64_t>(in_[2] - first - before, 0, columns - before);
    const std::byte* const padding[] = {padding_line_.get(), padding_line_.get(), padding_line_.get(),
                                        padding_line_.get()};
    for (int64_t group = 0; group < weights_.groups(); ++group, packed += group_bytes_) {
      const std::byte* lines[std::size(padding)];
      for (int row = 0; row < tier_.bytes.packed_rows; ++row) {
        const std::byte* line =
            inside > 0 ? input_line(image, window_.y.source(y, group * tier_.bytes.packed_rows + row)) : nullptr;
        lines[row] = line != nullptr ? line + (first + before) * in_[3] : padding[row];
      }
      const auto pack_columns = [&](const std::byte* const* from, int64_t start, int64_t count) {
        if (count > 0)
          tier_.byte_depthwise.pack_lines(from, static_cast<size_t>(count * in_[3]), packed + 4 * start * in_[3]);
      };
      pack_columns(padding, 0, before);
      pack_columns(lines, before, inside);
      pack_columns(padding, before + inside, columns - before - inside);
    }
  }

  void run_unit(int64_t image, int64_t top, int64_t x, const std::byte* weights, std::byte* own) const {
    const int64_t pixels = std::min(stretch_, out_[2] - x);
    auto* lines = reinterpret_cast<DepthwiseTask::Line*>(own + lines_);
    DepthwiseTask task{.lines = lines,
                       .taps = static_cast<size_t>(window_.x.size),
                       .stride = static_cast<size_t>(window_.x.stride),
                       .dilation = static_cast<size_t>(window_.x.dilation),
                       .weight_stride = weights_.tap_bytes(),
                       .channels = static_cast<size_t>(in_[3]),
                       .first_column = static_cast<ptrdiff_t>(window_.x.source(x, 0)),
                       .columns = static_cast<size_t>(in_[2]),
                       .pixels = static_cast<size_t>(pixels),
                       .bias = weights + weights_.bias_offset(),
                       .scales = reinterpret_cast<const float*>(weights + weights_.scales_offset()),
                       .lines_needed = reinterpret_cast<const uint32_t*>(weights + weights_.lines_needed_offset()),
                       .bytes = byte_output_,
                       .min = writer_.activation().min,
                       .max = writer_.activation().max};
    if (bytes_) pack_input(image, top, window_.x.source(x, 0), reach(pixels), own + packed_lines_);
    for (int64_t y = top; y < std::min(top + weights_.phases(), out_[1]); ++y) {
      task.line_count = 0;
      for (int64_t part = 0; part < weights_.parts(); ++part) {
        for (int64_t group = 0; group < weights_.groups(); ++group) {
          const std::byte* input = bytes_ ? own + packed_lines_ + static_cast<size_t>(group) * group_bytes_
                                          : input_line(image, window_.y.source(y, group));
          if (input != nullptr)
            lines[task.line_count++] = {input, weights + weights_.line_offset(y - top, part, group)};
        }
      }
      const int64_t pixel = (image * out_[1] + y) * out_[2] + x;
      task.output = writer_.has_formula() ? own + results_ : writer_.output(pixel, 0);
      function_(task);
      if (writer_.has_formula()) {
        writer_.finish(task.output, task.channels * writer_.element_size(), pixel, pixels, 0, in_[3], own + formula_);
      }
    }
  }

  const Tier& tier_;
  const Operand& x_;
  const Shape in_;
  const Shape out_;
  const Window window_;
  bool bytes_;
  bool constant_;
  DepthwiseWeights weights_;
  ResultWriter writer_;
  ByteOutput byte_output_;
  DepthwiseKernels::Function function_ = nullptr;
  std::optional<DynamicQuantizer> quantizer_;
  const std::byte* input_ = nullptr;
  WeightStore::Packed packed_;
  WeightStore::Packed padding_line_;

  int64_t stretch_ = 0;
  int64_t stretches_ = 0;
  int64_t bands_ = 0;
  int64_t units_ = 0;
  int64_t tasks_ = 0;

  ThreadScratch scratch_;
  size_t quantized_ = 0, group_bytes_ = 0, lines_ = 0, packed_lines_ = 0, results_ = 0, formula_ = 0;
};

}  // namespace

bool is_depthwise(const Instruction& instruction) {
  const Conv* conv = instruction.as<Conv>();
  return conv != nullptr && conv->depthwise && instruction.inputs[0]->shape[3] == instruction.outputs[0]->shape[3];
}

Status make_depthwise(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  const bool bytes = !is_float32(instruction.inputs[0]->type);
  // Few channels that half-width vectors cover exactly would leave full ones idle, or straddling cache lines.
  const Tier& tier = target.tier;
  const int64_t channels = instruction.inputs[0]->shape[3];
  const bool narrow =
      !bytes && tier.narrower != nullptr && channels < 3 * tier.lanes && channels % tier.lanes == tier.narrower->lanes;
  const Target chosen{narrow ? *tier.narrower : tier, target.weights, target.threads, target.l2_bytes};
  auto depthwise = std::make_unique<DepthwiseOperator>(chosen, instruction, bytes);
  RP_TRY(depthwise->pack(target.weights, *instruction.inputs[1]));
  kernel = std::move(depthwise);
  return {};
}

}  // namespace rp::cpu
