// Conv and MatMul through the GEMM micro-kernels. A task is a block of pixels by a range of panels.
#include <optional>

#include "cpu/dynamic_quantizer.h"
#include "cpu/gemm_input.h"
#include "cpu/gemm_weights.h"
#include "cpu/operators.h"
#include "cpu/requantization.h"
#include "cpu/result_writer.h"
#include "selection/kept.h"

namespace rp::cpu {
namespace {

constexpr const char* kNames[kArithmetics] = {"gemm_f32", "gemm_u8", "gemm_dynamic"};

class GemmOperator final : public Kernel {
 public:
  GemmOperator(const Target& target, const Instruction& instruction, Arithmetic arithmetic)
      : Kernel(kNames[static_cast<int>(arithmetic)]),
        tier_(target.tier),
        l2_bytes_(target.l2_bytes),
        threads_(target.threads),
        x_(*instruction.inputs[0]),
        arithmetic_(arithmetic),
        g_(instruction),
        input_(target.tier, g_, arithmetic != Arithmetic::kFloat),
        weights_(target, instruction, g_, input_.runs(), input_.run_depth()),
        writer_(target.tier, instruction, g_.activation,
                arithmetic == Arithmetic::kFloat ? ResultWriter::Skill::kSlopes : ResultWriter::Skill::kAddend),
        byte_output_(writer_.byte_output()),
        row_factor_(arithmetic == Arithmetic::kBytes ? -signed_zero_point(instruction.inputs[1]->type) : 0),
        prepared_(target.threads) {
    prefetches_results_ = !writer_.has_formula() && instruction.outputs[0]->bytes() > target.l2_bytes;
    choose_blocks(target);
    input_.set_largest_block(block_lines_, block_width_);
    cut_depth(target);
    lay_out_scratch(target);
  }

  Status pack() {
    RP_TRY(weights_.pack_constants());
    // With rows for several tiles, each panel fetches the next.
    const Panel& first = weights_.panels()[0];
    const bool fetches = weights_.prepacked() && first.prefetch_step(g_.pixels()) != 0;
    await(fetches ? weights_.packed().first(weights_.packer().bytes_for(first.width)) : weights_.packed());
    return {};
  }

  // Its prefetches run ever further ahead of its own panels, and so end in the weights that follow these.
  void precede(Bytes upcoming) override {
    const size_t step = weights_.panels()[0].prefetch_step(block_lines_ * block_width_);
    if (step == 0 || !weights_.prepacked() || g_.matrices != 1 || !by_rows_) return;
    const size_t wanted = std::min(WeightStore::bytes_after(weights_.packed(), upcoming), l2_bytes_ * 3 / 8);
    const auto fastest = static_cast<float>(4 * tier_.lanes) / static_cast<float>(step);
    lead_ = std::min(static_cast<float>(wanted) / static_cast<float>(weights_.matrix_bytes()), fastest - 1);
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    DynamicQuantizer::Result input{x_.as<std::byte>(), nullptr, nullptr};
    if (kKeeps<Part::kDynamicRange> && quantizer_) input = quantizer_->run(x_.as<float>(), pool, scratch);
    prepared_.reset();
    backwards_ = alternates_ && !backwards_;
    pool.run(blocks_ * column_parts_, [&](int64_t task, int thread) {
      const int64_t index = column_parts_ == 1 ? task : by_rows_ ? task / column_parts_ : task % blocks_;
      const PixelBlock block = block_at(index);
      std::byte* own = scratch_.of(scratch, thread);
      GemmTask gemm = start_task(block, own);
      const bool leads = lead_ > 0 && (index + 1) * threads_ % blocks_ < threads_;
      if (prepared_.change(thread, index)) prepare(block, input, gemm, own);
      const Share share(static_cast<int64_t>(weights_.panels().size()), column_parts_,
                        column_parts_ == 1 ? 0
                        : by_rows_         ? task % column_parts_
                                           : task / blocks_);
      for (int64_t span = 0, spans = ceil_div(share.size(), span_panels_); span < spans; ++span) {
        const int64_t first = share.first + (backwards_ ? spans - 1 - span : span) * span_panels_;
        const auto count = static_cast<size_t>(std::min(span_panels_, share.end - first));
        run_span(block, std::span(weights_.panels()).subspan(static_cast<size_t>(first), count), leads, gemm, own);
      }
    });
    return {};
  }

 private:
  // Consecutive runs whose weights stay in cache while all of a block's rows pass over them.
  struct DepthBlock {
    size_t first_run;
    size_t runs;
    int64_t steps;
  };

  size_t gathered_row_bytes() const {
    return weights_.on_matrix_unit() ? MatrixKernels::row_stride(weights_.packer().bytes_for(1)) : 0;
  }

  void choose_blocks(const Target& target) {
    const auto l2 = static_cast<int64_t>(target.l2_bytes);
    const auto weight_bytes = static_cast<int64_t>(weights_.matrix_bytes());
    const auto panels = static_cast<int64_t>(weights_.panels().size());
    const int64_t tile_rows = weights_.panels()[0].kernel.rows;
    // Weights that stay in the L2 cache can be read again for each small block. Larger ones, and those that must be
    // packed each time, want few blocks.
    const bool resident = weights_.prepacked() && weight_bytes <= l2 / 2;
    const int64_t output_bytes = weights_.widest() * static_cast<int64_t>(writer_.element_size());
    int64_t rows = (resident ? l2 / 16 : l2 / 2) /
                   (input_.bytes_per_pixel() + static_cast<int64_t>(gathered_row_bytes()) + output_bytes);
    rows = std::max(rows, std::max<int64_t>(48, 4 * tile_rows));
    if (g_.window.y.span() > g_.window.y.stride && g_.out_height > 1) {
      rows = std::max(rows, std::min(4 * rows, 2 * g_.window.y.span() * g_.out_width));  // Neighbouring blocks overlap.
    }

    const int64_t planes = g_.images * g_.groups;
    const int64_t vectors = weights_.packer().steps() * ceil_div(g_.columns, target.tier.lanes);
    const int64_t tasks =
        target.tasks_for(planes * (std::max(g_.pixels(), tile_rows) * vectors +
                                   g_.pixels() * ceil_div(g_.columns, target.tier.lanes) * (4 + writer_.cost())));
    int64_t parts = ceil_div(g_.pixels(), rows);
    // Threads that share out rows find them in their own caches from layer to layer, but each reads all the weights,
    // which takes enough rows to hide.
    const int64_t least_rows = weight_bytes > l2 / 16 ? rows_worth_sharing(g_) : tile_rows;
    const int64_t most_parts = std::max<int64_t>(g_.pixels() / least_rows, 1);
    by_rows_ = planes * most_parts >= target.threads;
    if (tasks > 1 && by_rows_) {
      parts = std::max(parts, std::min(ceil_div(resident ? tasks : target.threads, planes),
                                       most_parts / target.threads * target.threads));
      if (planes < target.threads) parts = round_up(parts, target.threads);
    } else if (tasks > 1) {
      const int64_t needed = std::min(target.threads / (panels * planes), ceil_div(g_.pixels(), tile_rows));
      parts = std::max({parts, needed, std::min(tasks / (panels * planes), g_.pixels() / (3 * tile_rows))});
    }
    column_parts_ = std::min(panels, ceil_div(tasks, parts * planes));

    if (parts <= g_.out_height) {
      line_parts_ = parts;
      block_lines_ = ceil_div(g_.out_height, parts);
      block_width_ = g_.out_width;
    } else {
      line_parts_ = g_.out_height;
      block_width_ =
          std::min(round_up(ceil_div(g_.out_width, ceil_div(parts, g_.out_height)), tile_rows), g_.out_width);
    }
    width_parts_ = ceil_div(g_.out_width, block_width_);
    blocks_ = planes * line_parts_ * width_parts_;
  }

  // Float sums pause in the output between depth blocks. Byte sums can't, and their panels are a quarter the size.
  void cut_depth(const Target& target) {
    const PanelPacker& packer = weights_.packer();
    // The cuts decide the order of additions, so they depend on neither the block nor the panels.
    const auto fitting =
        static_cast<int64_t>(target.l2_bytes) / 8 / (4 * GemmKernels::kMostVectors * target.tier.lanes);
    const int64_t most_steps = arithmetic_ == Arithmetic::kFloat ? std::max<int64_t>(fitting, 256) : packer.steps();
    const int64_t unit = weights_.panels().back().paired ? 2 : 1;
    const int64_t pieces = ceil_div(packer.run_steps(), most_steps);
    for (int64_t run = 0; run < input_.runs(); ++run) {
      for (int64_t index = 0; index < pieces; ++index) {
        Share piece(packer.run_steps() / unit, pieces, index);
        piece.first *= unit;
        piece.end *= unit;
        if (depth_blocks_.empty() || depth_blocks_.back().steps + piece.size() > most_steps)
          depth_blocks_.push_back({runs_.size(), 0, 0});
        runs_.push_back({input_.run_offset(run) + static_cast<size_t>(piece.first) * input_.step_bytes(),
                         static_cast<size_t>(piece.size()) * input_.step_bytes()});
        ++depth_blocks_.back().runs;
        depth_blocks_.back().steps += piece.size();
      }
    }
  }

  void lay_out_scratch(const Target& target) {
    if (arithmetic_ == Arithmetic::kBytesToFloat) {
      const int64_t part_size = g_.quantizes_rows ? g_.depth : g_.height * g_.width * g_.channels();
      add_scratch(quantizer_.emplace(target, g_.dynamic, x_.elements() / part_size, part_size, DataType::kUint8)
                      .scratch_bytes());
    }
    const auto rows = static_cast<size_t>(block_lines_ * block_width_);
    rows_ = scratch_.add(rows * sizeof(void*));
    row_terms_ = scratch_.add(arithmetic_ != Arithmetic::kFloat ? rows * sizeof(int32_t) : 0);
    row_scales_ = scratch_.add(quantizer_ ? rows * sizeof(float) : 0);
    staged_ = scratch_.add(input_.scratch_bytes());
    gathered_ =
        scratch_.add(round_up(rows, static_cast<size_t>(weights_.panels()[0].kernel.rows)) * gathered_row_bytes());
    packing_ = scratch_.add(weights_.scratch_bytes());
    // An epilogue is fastest on whole rows, and on long ones; but its block should stay near.
    constexpr size_t kSpanBytes = size_t{64} << 10;
    const size_t panel_row = static_cast<size_t>(weights_.widest()) * writer_.element_size();
    // A loop that multiplies a few rows again and again finds the panels that it used last still in the cache.
    alternates_ = g_.pixels() <= weights_.panels()[0].kernel.rows && weights_.matrix_bytes() > target.l2_bytes / 2;
    span_panels_ = alternates_ ? ceil_div(std::ssize(weights_.panels()), 8) : std::ssize(weights_.panels());
    if (writer_.has_formula()) {
      span_panels_ =
          std::min(span_panels_,
                   static_cast<int64_t>(std::max(kSpanBytes / (rows * panel_row), ceil_div<size_t>(256, panel_row))));
      results_ = scratch_.add(rows * panel_row * static_cast<size_t>(span_panels_));
    }
    formula_ = scratch_.add(writer_.scratch_bytes());
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  PixelBlock block_at(int64_t index) const {
    if (blocks_ == 1) return {0, 0, 0, g_.out_height, 0, g_.out_width};
    const int64_t x = index % width_parts_ * block_width_;
    const Share lines(g_.out_height, line_parts_, index / width_parts_ % line_parts_);
    const int64_t plane = index / (width_parts_ * line_parts_);
    return {
        plane / g_.groups, plane % g_.groups, lines.first, lines.size(), x, std::min(block_width_, g_.out_width - x)};
  }

  GemmTask start_task(const PixelBlock& block, std::byte* own) const {
    const bool has_row_terms = row_factor_ != 0 || quantizer_;
    return {.rows = reinterpret_cast<const std::byte**>(own + rows_),
            .row_count = static_cast<size_t>(block.pixels()),
            .runs = runs_.data(),
            .run_count = runs_.size(),
            .row_terms = has_row_terms ? reinterpret_cast<int32_t*>(own + row_terms_) : nullptr,
            .row_scales = reinterpret_cast<float*>(own + row_scales_),
            .bytes = byte_output_,
            .prefetches_results = prefetches_results_,
            .gathered = own + gathered_,
            .depth_bytes = weights_.packer().bytes_for(1)};
  }

  void prepare(const PixelBlock& block, const DynamicQuantizer::Result& input, const GemmTask& gemm,
               std::byte* own) const {
    const int64_t image = g_.input_image(block.image);
    const int64_t image_bytes = g_.height * g_.width * g_.channels() * (arithmetic_ == Arithmetic::kFloat ? 4 : 1);
    const int32_t padding = quantizer_ && !g_.quantizes_rows ? input.zero_points[image] : x_.type.zero_point;
    input_.prepare(block, input.data + image * image_bytes, static_cast<uint8_t>(padding),
                   reinterpret_cast<const std::byte**>(own + rows_), own + staged_);
    if (weights_.on_matrix_unit()) tier_.matrix->gather_rows(gemm, own + gathered_);
    auto* terms = reinterpret_cast<int32_t*>(own + row_terms_);
    if (row_factor_ != 0) tier_.bytes.sum_rows(gemm, static_cast<size_t>(input_.run_depth()), row_factor_, terms);
    for (int64_t row = 0; quantizer_ && row < block.pixels(); ++row) {
      const int64_t part = g_.quantizes_rows ? image * g_.width + block.x + row : image;
      terms[row] = input.zero_points[part] - tier_.bytes.input_offset;
      reinterpret_cast<float*>(own + row_scales_)[row] = input.scales[part];
    }
  }

  void run_span(const PixelBlock& block, std::span<const Panel> panels, bool leads, GemmTask& gemm,
                std::byte* own) const {
    const int64_t pixel = (block.image * g_.out_height + block.y) * g_.out_width + block.x;
    const int64_t first = block.group * g_.columns + panels[0].first_column;
    const int64_t channels = panels.back().first_column + panels.back().columns - panels[0].first_column;
    std::byte* output = writer_.has_formula() ? own + results_ : writer_.output(pixel, first);
    gemm.output_stride =
        writer_.has_formula() ? static_cast<size_t>(channels) * writer_.element_size() : writer_.output_stride();
    for (const Panel& panel : panels) {
      const int64_t offset = panel.first_column - panels[0].first_column;
      weights_.select(g_.matrix_of(block.image, block.group), panel, gemm, own + packing_);
      gemm.output = output + static_cast<size_t>(offset) * writer_.element_size();
      gemm.addend = writer_.addend(pixel, first + offset);
      gemm.addend_stride = writer_.addend_stride();
      multiply(block, panel, writer_.slopes(first + offset), leads, gemm);
    }
    if (writer_.has_formula())
      writer_.finish(output, gemm.output_stride, pixel, block.pixels(), first, channels, own + formula_);
  }

  void multiply(const PixelBlock& block, const Panel& panel, const float* slopes, bool leads, GemmTask& gemm) const {
    gemm.columns = static_cast<size_t>(panel.columns);
    const auto step_bytes = weights_.step_bytes(panel);
    // What follows a depth block is the next one, or the next panel.
    gemm.prefetch_step = weights_.prepacked() ? panel.prefetch_step(block.pixels()) : 0;
    if (leads) gemm.prefetch_step += static_cast<size_t>(static_cast<float>(gemm.prefetch_step) * lead_);
    for (const DepthBlock& depth : depth_blocks_) {
      const bool last = &depth == &depth_blocks_.back();
      const Clamp range = last ? writer_.activation() : Clamp{};
      gemm.slopes = last ? slopes : nullptr;
      gemm.min = range.min;
      gemm.max = range.max;
      gemm.runs = runs_.data() + depth.first_run;
      gemm.run_count = depth.runs;
      const std::byte* next = gemm.panel + static_cast<size_t>(depth.steps) * step_bytes;
      gemm.prefetch = gemm.prefetch_step != 0 ? next : gemm.panel;
      if (leads)
        gemm.prefetch += static_cast<size_t>(static_cast<float>(gemm.panel - weights_.packed().data()) * lead_);
      panel.kernel.run(gemm);
      gemm.panel = next;
      gemm.bias = kNoBias;
      gemm.addend = gemm.output;
      gemm.addend_stride = gemm.output_stride;
    }
  }

  const Tier& tier_;
  size_t l2_bytes_;
  int threads_;
  const Operand& x_;
  Arithmetic arithmetic_;
  GemmGeometry g_;
  GemmInput input_;
  GemmWeights weights_;
  ResultWriter writer_;
  ByteOutput byte_output_;
  int32_t row_factor_;  // What a row's sum is multiplied by, to make up for the weights' zero point.
  std::optional<DynamicQuantizer> quantizer_;

  int64_t block_lines_ = 1;
  int64_t block_width_ = 1;
  int64_t line_parts_ = 1;
  int64_t width_parts_ = 1;
  int64_t blocks_ = 1;
  int64_t column_parts_ = 1;
  bool alternates_ = false;  // Between going forwards and backwards through the panels.
  bool backwards_ = false;
  bool prefetches_results_ = false;
  bool by_rows_ = true;      // Whether neighbouring tasks share their block, or else their panels.
  float lead_ = 0;           // How much faster than it reads weights a thread's last block fetches them.
  int64_t span_panels_ = 1;  // That the epilogue takes at once.
  std::vector<DepthRun> runs_;
  std::vector<DepthBlock> depth_blocks_;

  ThreadScratch scratch_;
  size_t rows_ = 0, row_terms_ = 0, row_scales_ = 0, staged_ = 0, gathered_ = 0, packing_ = 0, results_ = 0,
         formula_ = 0;
  PreparedBlocks prepared_;
};

}  // namespace

Status make_gemm(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  auto gemm = std::make_unique<GemmOperator>(target, instruction, arithmetic_of(instruction));
  RP_TRY(gemm->pack());
  kernel = std::move(gemm);
  return {};
}

}  // namespace rp::cpu
