// Depthwise Conv with one output channel for each input channel.
#include <optional>

#include "cpu/depthwise_blocks.h"
#include "cpu/dynamic_quantizer.h"
#include "cpu/operators.h"
#include "cpu/result_writer.h"
#include "primitives/conv.h"
#include "selection/kept.h"

namespace rp::cpu {
namespace {

const DepthwiseKernels::Variant& choose_variant(const Tier& tier, const Instruction& instruction, bool bytes) {
  const WindowAxis& x = instruction.as<Conv>()->window.x;
  const bool may_be_tuned = (x.dilation == 1 || (x.stride == 1 && x.dilation < instruction.outputs[0]->shape[2])) &&
                            (bytes || instruction.inputs[0]->shape[3] >= tier.lanes);
  const auto& variants = (bytes ? tier.byte_depthwise : tier.float_depthwise).variants;
  return *std::find_if(std::begin(variants), std::end(variants) - 1, [&](const DepthwiseKernels::Variant& variant) {
    return may_be_tuned && static_cast<int64_t>(variant.taps) == x.size &&
           static_cast<int64_t>(variant.stride) == x.stride;
  });
}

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
        variant_(choose_variant(target.tier, instruction, bytes)),
        weights_(target.tier, instruction, window_, !bytes && variant_.taps != 0),
        writer_(target.tier, instruction, instruction.as<Conv>()->activation, ResultWriter::Skill::kNone),
        byte_output_(writer_.byte_output()),
        b_(target, instruction, window_, weights_, variant_.taps != 0, writer_.cost()) {
    const int64_t widest = std::min(b_.block_channels + tier_.lanes, in_[3]);
    group_bytes_ = round_up(static_cast<size_t>(4 * (reach(b_.stretch) * widest + tier_.lanes)), kAlignment);
    if (!constant_) add_scratch(weights_.bytes());
    if (const DynamicQuantization mode = instruction.as<Conv>()->dynamic; mode != DynamicQuantization::kNone) {
      quantized_ =
          add_scratch(quantizer_.emplace(target, mode, in_[0], in_.product(1, 4), DataType::kFloat32).scratch_bytes());
    }
    lines_ = scratch_.add(static_cast<size_t>(weights_.groups() * weights_.parts()) * sizeof(DepthwiseTask::Line));
    packed_lines_ = scratch_.add(bytes ? static_cast<size_t>(weights_.groups()) * group_bytes_ : 0);
    const auto band_elements = static_cast<size_t>(weights_.phases() * std::min(b_.stretch, out_[2]) * widest);
    results_ = scratch_.add(writer_.has_formula() ? band_elements * writer_.element_size() : 0);
    formula_ = scratch_.add(writer_.scratch_bytes());
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  Status pack(WeightStore& store) {
    if (!constant_) return {};
    RP_TRY(weights_.pack_constants(store, packed_));
    await({packed_.get(), weights_.bytes()});
    return {};
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    input_ = kKeeps<Part::kDynamicRange> && quantizer_
                 ? quantizer_->run(x_.as<float>(), pool, scratch + quantized_).data
                 : x_.as<std::byte>();
    if (!constant_) weights_.pack(scratch);
    const std::byte* weights = constant_ ? packed_.get() : scratch;
    pool.run(b_.strip_parts * b_.band_parts, [&](int64_t task, int thread) {
      const Share strips(b_.blocks * b_.stretches, b_.strip_parts, task % b_.strip_parts);
      for (int64_t index = strips.first; index < strips.end; ++index) {
        walk(strip_at(index), Share(b_.bands, b_.band_parts, task / b_.strip_parts), weights,
             scratch_.of(scratch, thread));
      }
    });
    return {};
  }

 private:
  struct Strip {
    int64_t channel;
    int64_t channels;
    int64_t x;
    int64_t pixels;
  };

  int64_t reach(int64_t pixels) const { return (pixels - 1) * window_.x.stride + window_.x.span(); }

  Strip strip_at(int64_t index) const {
    const int64_t block = index / b_.stretches;
    const int64_t channel = block * b_.block_channels;
    const int64_t x = index % b_.stretches * b_.stretch;
    return {channel, block + 1 < b_.blocks ? b_.block_channels : in_[3] - channel, x,
            std::min(b_.stretch, out_[2] - x)};
  }

  // At the strip's first channel. Null outside the image.
  const std::byte* input_line(const Strip& strip, int64_t image, int64_t y) const {
    if (y < 0 || y >= in_[1]) return nullptr;
    return input_ + ((image * in_[1] + y) * in_[2] * in_[3] + strip.channel) * (bytes_ ? 1 : 4);
  }

  // The padding at either end stays from band to band.
  void pack_group(const Strip& strip, int64_t image, int64_t top, int64_t group, bool pads, std::byte* packed) const {
    const int64_t first = window_.x.source(strip.x, 0);
    const int64_t columns = reach(strip.pixels);
    const int64_t before = std::clamp<int64_t>(-first, 0, columns);
    const int64_t inside = std::clamp<int64_t>(in_[2] - first - before, 0, columns - before);
    LinePackingTask task{.padding = static_cast<uint8_t>(x_.type.zero_point),
                         .channels = static_cast<size_t>(strip.channels),
                         .input_stride = static_cast<size_t>(in_[3])};
    const auto pack_columns = [&](int64_t start, int64_t count) {
      task.pixels = static_cast<size_t>(count);
      task.packed = packed + 4 * start * strip.channels;
      if (count > 0) tier_.byte_depthwise.pack_lines(task);
    };
    if (pads) {
      pack_columns(0, before);
      pack_columns(before + inside, columns - before - inside);
    }
    for (int row = 0; inside > 0 && row < tier_.bytes.packed_rows; ++row) {
      const std::byte* line = input_line(strip, image, window_.y.source(top, group * tier_.bytes.packed_rows + row));
      task.lines[row] = line != nullptr ? line + (first + before) * in_[3] : nullptr;
    }
    pack_columns(before, inside);
  }

  DepthwiseTask start_task(const Strip& strip, const std::byte* weights, std::byte* own) const {
    const auto interleaves = static_cast<size_t>(b_.x_interleaves);
    const auto vector = static_cast<size_t>(strip.channel / tier_.lanes);
    const auto channels = static_cast<size_t>(strip.channels);
    return {.lines = reinterpret_cast<DepthwiseTask::Line*>(own + lines_),
            .taps = static_cast<size_t>(window_.x.size),
            .stride = static_cast<size_t>(window_.x.stride),
            .dilation = static_cast<size_t>(window_.x.dilation) / interleaves,
            .channels = channels,
            .input_stride = 4 * interleaves * (bytes_ ? channels : static_cast<size_t>(in_[3])),
            .line_bytes = static_cast<size_t>(4 * in_[2] * in_[3]),
            .output_stride = interleaves * result_stride(strip),
            .records = weights + vector * weights_.record_bytes(),
            .record_bytes = weights_.record_bytes(),
            .lines_needed = reinterpret_cast<const uint32_t*>(weights + weights_.lines_needed_offset()) + vector,
            .bytes = byte_output_,
            .min = writer_.activation().min,
            .max = writer_.activation().max};
  }

  size_t result_stride(const Strip& strip) const {
    return writer_.has_formula() ? static_cast<size_t>(strip.channels) * writer_.element_size()
                                 : writer_.output_stride();
  }

  // Packed groups go round a ring. Where a band starts one group below the last, only its lowest is new.
  void walk(const Strip& strip, Share bands, const std::byte* weights, std::byte* own) const {
    DepthwiseTask task = start_task(strip, weights, own);
    const int64_t groups = weights_.groups();
    const int64_t band_lines = weights_.phases() * b_.y_interleaves;
    const bool slides = band_lines * window_.y.stride == tier_.bytes.packed_rows * window_.y.dilation;
    const int64_t interleaves = std::min(b_.y_interleaves, out_[1]);
    int64_t step = bands.first % b_.interleave_bands;
    int64_t interleave = bands.first / b_.interleave_bands % interleaves;
    int64_t image = bands.first / b_.interleave_bands / interleaves;
    int64_t first_slot = 0;
    for (int64_t band = bands.first; band < bands.end; ++band) {
      const int64_t top = interleave + step * band_lines;
      if (kKeeps<Part::kDepthwiseU8> && bytes_) {
        const bool follows = slides && step != 0 && band != bands.first;
        first_slot = follows && first_slot + 1 < groups ? first_slot + 1 : 0;
        for (int64_t group = follows ? groups - 1 : 0; group < groups; ++group) {
          pack_group(strip, image, top, group, band == bands.first, slot(own, first_slot + group));
        }
      }
      run_band(strip, image, top, first_slot, task, own);
      if (++step < b_.interleave_bands) continue;
      step = 0;
      if (++interleave < interleaves) continue;
      interleave = 0;
      ++image;
    }
  }

  std::byte* slot(std::byte* own, int64_t index) const {
    return own + packed_lines_ +
           static_cast<size_t>(index < weights_.groups() ? index : index - weights_.groups()) * group_bytes_;
  }

  void run_band(const Strip& strip, int64_t image, int64_t top, int64_t first_slot, DepthwiseTask& task,
                std::byte* own) const {
    auto* lines = reinterpret_cast<DepthwiseTask::Line*>(own + lines_);
    const bool lines_adjoin = b_.stretches == 1 && b_.y_interleaves == 1;
    int64_t unfinished = 0;  // Pixels that wait for the epilogue.
    for (int64_t phase = 0, y = top; phase < weights_.phases() && y < out_[1]; ++phase, y += b_.y_interleaves) {
      task.line_count = 0;
      for (int64_t part = 0; part < weights_.parts(); ++part) {
        for (int64_t group = 0; group < weights_.groups(); ++group) {
          const std::byte* input =
              bytes_ ? slot(own, first_slot + group) : input_line(strip, image, window_.y.source(y, group));
          if (input != nullptr) lines[task.line_count++] = {input, weights_.line_offset(phase, part, group)};
        }
      }
      const int64_t pixel = (image * out_[1] + y) * out_[2] + strip.x;
      task.output = writer_.has_formula() ? own + results_ + static_cast<size_t>(unfinished) * result_stride(strip)
                                          : writer_.output(pixel, strip.channel);
      run_line(strip, task);
      if (!writer_.has_formula()) continue;
      unfinished += strip.pixels;
      if (lines_adjoin && phase + 1 < weights_.phases() && y + 1 < out_[1]) continue;
      writer_.finish(own + results_, result_stride(strip), pixel + strip.pixels - unfinished, unfinished, strip.channel,
                     strip.channels, own + formula_);
      unfinished = 0;
    }
  }

  void run_line(const Strip& strip, DepthwiseTask& task) const {
    const int64_t pixel_bytes = 4 * (bytes_ ? strip.channels : in_[3]);
    task.first_offset = static_cast<ptrdiff_t>(bytes_ ? 0 : window_.x.source(strip.x, 0) * pixel_bytes);
    for (int64_t first = 0; first < std::min(b_.x_interleaves, strip.pixels); ++first) {
      task.pixels =
          static_cast<size_t>(b_.x_interleaves == 1 ? strip.pixels : ceil_div(strip.pixels - first, b_.x_interleaves));
      variant_.run(task);
      task.first_offset += static_cast<ptrdiff_t>(pixel_bytes);
      task.output += result_stride(strip);
    }
  }

  const Tier& tier_;
  const Operand& x_;
  const Shape in_;
  const Shape out_;
  const Window window_;
  bool bytes_;
  bool constant_;
  const DepthwiseKernels::Variant& variant_;
  DepthwiseWeights weights_;
  ResultWriter writer_;
  ByteOutput byte_output_;
  DepthwiseBlocks b_;
  std::optional<DynamicQuantizer> quantizer_;
  const std::byte* input_ = nullptr;
  WeightStore::Packed packed_;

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
  RP_TRY(depthwise->pack(target.weights));
  kernel = std::move(depthwise);
  return {};
}

}  // namespace rp::cpu
