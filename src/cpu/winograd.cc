// Conv with stride 1 in fewer multiplications. A task takes a block of tiles to the points, multiplies there by a
// range of panels through the GEMM micro-kernels, and takes each panel's products back, all within the L2 cache.
#include <cstring>

#include "cpu/operators.h"
#include "cpu/requantization.h"
#include "cpu/result_writer.h"
#include "cpu/winograd_weights.h"

namespace rp::cpu {
namespace {

constexpr int64_t kSumSize = 4;  // A float or an int32, and also a step of depth.

class WinogradOperator final : public Kernel {
 public:
  WinogradOperator(const Target& target, const Instruction& instruction, GemmGeometry geometry, WinogradTiling tiling)
      : Kernel(is_float32(instruction.inputs[0]->type) ? "winograd_f32" : "winograd_u8"),
        x_(*instruction.inputs[0]),
        bytes_(!is_float32(x_.type)),
        image_size_(bytes_ ? 1 : 4),
        point_size_(bytes_ ? 2 : 4),
        g_(std::move(geometry)),
        tiling_(tiling),
        writer_(target.tier, instruction, g_.activation, ResultWriter::Skill::kAddend),
        byte_output_(writer_.byte_output()),
        tile_rows_(ceil_div(g_.out_height, tiling.y->outputs)),
        tile_columns_(ceil_div(g_.out_width, tiling.x->outputs)),
        tiles_(g_.images * tile_rows_ * tile_columns_),
        column_threads_(choose_column_threads(target)),
        panels_(choose_panels(target.tier, bytes_ ? Arithmetic::kShorts : Arithmetic::kFloat, g_.columns, tiles_,
                              column_threads_)),
        row_bytes_(round_up(point_size_ * g_.depth, kSumSize * target.tier.lanes)),
        prepared_(target.threads) {
    choose_blocks(target);
    lay_out_scratch(target);
  }

  Status pack(const Target& target, const Instruction& instruction) {
    const int64_t padded_columns = round_up(g_.columns, target.tier.lanes);
    RP_TRY(constants_.reserve(static_cast<size_t>(2 * kSumSize * padded_columns + line_bytes_)));
    std::memset(constants_.data(), 0, constants_.capacity());
    scales_ = constants_.as<float>() + padded_columns;
    zeros_ = constants_.data() + 2 * kSumSize * padded_columns;
    if (!bytes_) {
      read_float_bias(instruction.inputs[2], 0, g_.columns, constants_.as<float>());
      return pack_float_points(target, *instruction.inputs[1], g_, tiling_, panels_, packed_);
    }
    std::memset(zeros_, x_.type.zero_point, static_cast<size_t>(line_bytes_));
    read_integer_bias(instruction.inputs[2], 0, g_.columns, constants_.as<int32_t>());
    read_output_scales(instruction, 0, g_.columns, scales_);
    return pack_byte_points(target, *instruction.inputs[1], g_, tiling_, panels_, packed_);
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    prepared_.reset();
    pool.run(blocks_ * column_parts_, [&](int64_t task, int thread) {
      const Share tiles(tiles_, blocks_, task / column_parts_);
      std::byte* own = scratch_.of(scratch, thread);
      if (prepared_.change(thread, task / column_parts_)) {
        for_each_strip(tiles, [&](const Strip& strip) { to_points(strip, own); });
      }
      const Share share(static_cast<int64_t>(panels_.size()), column_parts_, task % column_parts_);
      for (int64_t index = share.first; index < share.end; ++index) {
        const Panel& panel = panels_[static_cast<size_t>(index)];
        multiply(panel, tiles.size(), own);
        for_each_strip(tiles, [&](const Strip& strip) { from_points(strip, panel, own); });
      }
    });
    return {};
  }

 private:
  // Neighbouring tiles of one row.
  struct Strip {
    int64_t image;
    int64_t y;  // Of its first output.
    int64_t x;
    int64_t tiles;
    int64_t place;  // Of its first tile, within the block.
  };

  // Of one column's weights at one point.
  int64_t depth_bytes() const { return round_up(point_size_ * g_.depth, kSumSize); }
  int64_t weight_bytes() const { return tiling_.points() * depth_bytes() * g_.columns; }

  // Whether the weights are too many for each thread to read them all.
  bool is_large(const Target& target) const { return weight_bytes() > static_cast<int64_t>(target.l2_bytes) / 2; }

  // How many threads share a block of tiles. Each takes all of it to the points, and then reads only its own weights.
  int choose_column_threads(const Target& target) const {
    constexpr double kCyclesPerPoint = 16;  // For a vector of it, whose input comes from another core.
    constexpr double kBytesPerCycle = 6;
    const double vector_bytes = kSumSize * target.tier.lanes;
    const auto tiles = static_cast<double>(tiles_) / target.threads;
    const auto weights = static_cast<double>(weight_bytes());
    const double transform =
        tiles * static_cast<double>(tiling_.points() * depth_bytes()) / vector_bytes * kCyclesPerPoint;
    const auto cycles = [&](int sharers) {
      return transform * sharers + std::max(tiles * weights / vector_bytes / 2, weights / sharers / kBytesPerCycle);
    };
    int best = 1;
    for (int sharers = 2; is_large(target) && sharers <= target.threads; ++sharers) {
      if (target.threads % sharers == 0 && cycles(sharers) < cycles(best)) best = sharers;
    }
    return best;
  }

  void choose_blocks(const Target& target) {
    const int64_t tile_bytes = tiling_.points() * (row_bytes_ + kSumSize * panels_[0].width);
    const auto l2 = static_cast<int64_t>(target.l2_bytes);
    const int64_t rows = panels_[0].kernel.rows;
    // Weights that must come from further away are worth more tiles for each trip.
    const int64_t most =
        !is_large(target) ? std::max(l2 / 4 / tile_bytes, 2 * rows) : std::max(l2 * 3 / 4 / tile_bytes, int64_t{28});
    blocks_ = ceil_div(tiles_, most);
    if (target.tasks_for(tiles_ * weight_bytes() / (kSumSize * target.tier.lanes)) > 1) {
      column_parts_ = std::min<int64_t>(std::ssize(panels_), column_threads_ > 1 ? 2 * column_threads_ : 1);
      const int64_t teams = target.threads / std::min<int64_t>(column_threads_, column_parts_);
      blocks_ = std::min(round_up(blocks_, teams), tiles_);
    }
    block_tiles_ = ceil_div(tiles_, blocks_);
    // A strip's lines pass through the L1 cache.
    constexpr int64_t kStripBytes = 24 << 10;
    const int64_t strip_tile_bytes =
        std::max(depth_bytes(), kSumSize * panels_[0].width) * tiling_.y->tile * tiling_.x->outputs;
    strip_tiles_ = std::min({std::max<int64_t>(kStripBytes / strip_tile_bytes, 4), block_tiles_, tile_columns_});
  }

  // An odd number of cache lines apart, so that the parts of a tile don't share a cache set.
  static int64_t skewed(int64_t bytes) { return (ceil_div<int64_t>(bytes, kAlignment) | 1) * int64_t{kAlignment}; }

  void lay_out_scratch(const Target& target) {
    const int64_t strip_width = strip_tiles_ * tiling_.x->outputs;
    line_bytes_ = skewed(
        std::max((strip_width + g_.window.x.size - 1) * depth_bytes(), kSumSize * strip_width * panels_[0].width));
    input_point_bytes_ = skewed(block_tiles_ * row_bytes_);
    product_point_bytes_ = skewed(kSumSize * block_tiles_ * panels_[0].width);
    rows_ = scratch_.add(static_cast<size_t>(block_tiles_) * sizeof(void*));
    lines_ = scratch_.add(static_cast<size_t>(tiling_.y->tile * line_bytes_));
    inputs_ = scratch_.add(static_cast<size_t>(tiling_.points() * input_point_bytes_));
    products_ = scratch_.add(static_cast<size_t>(tiling_.points() * product_point_bytes_));
    results_ = scratch_.add(writer_.has_formula() ? static_cast<size_t>(tiling_.y->outputs * line_bytes_) : 0);
    formula_ = scratch_.add(writer_.scratch_bytes());
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  void for_each_strip(Share tiles, FunctionRef<void(const Strip&)> visit) const {
    for (int64_t tile = tiles.first, count = 0; tile < tiles.end; tile += count) {
      const int64_t column = tile % tile_columns_;
      const int64_t row = tile / tile_columns_;
      count = std::min({strip_tiles_, tile_columns_ - column, tiles.end - tile});
      visit({row / tile_rows_, row % tile_rows_ * tiling_.y->outputs, column * tiling_.x->outputs, count,
             tile - tiles.first});
    }
  }

  // Down the columns of the whole strip, which tiles share, and then along each tile's lines.
  void to_points(const Strip& strip, std::byte* own) const {
    const int64_t pixel_bytes = point_size_ * g_.depth;
    const int64_t left = g_.window.x.source(strip.x, 0);
    const int64_t columns = strip.tiles * tiling_.x->outputs + g_.window.x.size - 1;
    std::byte* first = own + inputs_ + strip.place * row_bytes_;
    // With tiles one column wide, the first pass is all there is to do.
    const bool one_pass = tiling_.x->tile == 1 && row_bytes_ == pixel_bytes;
    const int64_t before = std::clamp<int64_t>(-left, 0, columns);
    const int64_t inside = std::clamp<int64_t>(g_.width - left - before, 0, columns - before);
    WinogradTask down{.items = 1,
                      .length = static_cast<size_t>(inside * g_.depth),
                      .zero_point = static_cast<uint16_t>(x_.type.zero_point)};
    for (int i = 0; i < tiling_.y->tile; ++i) {
      const int64_t y = g_.window.y.source(strip.y, i);
      const bool present = y >= 0 && y < g_.height && inside > 0;
      down.inputs[i] = present ? x_.as<std::byte>() +
                                     ((strip.image * g_.height + y) * g_.width + left + before) * g_.depth * image_size_
                               : zeros_;
      std::byte* line = one_pass ? first + i * input_point_bytes_ : own + lines_ + i * line_bytes_;
      down.outputs[i] = line + before * pixel_bytes;
      if (before != 0) std::memset(line, 0, static_cast<size_t>(before * pixel_bytes));
      if (before + inside != columns) {
        std::memset(line + (before + inside) * pixel_bytes, 0,
                    static_cast<size_t>((columns - before - inside) * pixel_bytes));
      }
    }
    tiling_.y->start_to_points(down);

    WinogradTask along{.items = static_cast<size_t>(strip.tiles),
                       .input_step = static_cast<size_t>(tiling_.x->outputs * pixel_bytes),
                       .output_step = static_cast<size_t>(row_bytes_),
                       .length = static_cast<size_t>(g_.depth)};
    for (int i = 0; i < tiling_.y->tile && !one_pass; ++i) {
      for (int j = 0; j < tiling_.x->tile; ++j) {
        along.inputs[j] = own + lines_ + i * line_bytes_ + j * pixel_bytes;
        along.outputs[j] = first + (i * tiling_.x->tile + j) * input_point_bytes_;
      }
      tiling_.x->to_points(along);
    }
    auto* rows = reinterpret_cast<const std::byte**>(own + rows_) + strip.place;
    for (int64_t tile = 0; tile < strip.tiles; ++tile) rows[tile] = first + tile * row_bytes_;
  }

  void multiply(const Panel& panel, int64_t tiles, std::byte* own) const {
    const int64_t panel_bytes = depth_bytes() * panel.width;
    DepthRun run{0, static_cast<size_t>(depth_bytes())};
    GemmTask gemm{.rows = reinterpret_cast<const std::byte**>(own + rows_),
                  .row_count = static_cast<size_t>(tiles),
                  .runs = &run,
                  .run_count = 1,
                  .panel = packed_.get() + tiling_.points() * depth_bytes() * panel.first_column,
                  .columns = static_cast<size_t>(panel.width),
                  .output = own + products_,
                  .output_stride = static_cast<size_t>(kSumSize * panel.width),
                  .bias = kNoBias,
                  .min = Clamp{}.min,
                  .max = Clamp{}.max,
                  .prefetch_step = panel.prefetch_step(tiles)};
    for (int64_t point = 0; point < tiling_.points(); ++point) {
      gemm.prefetch = gemm.panel + panel_bytes;
      panel.kernel.run(gemm);
      gemm.panel += panel_bytes;
      gemm.output += product_point_bytes_;
      run.offset += static_cast<size_t>(input_point_bytes_);
    }
  }

  void from_points(const Strip& strip, const Panel& panel, std::byte* own) const {
    const int64_t pixel_bytes = kSumSize * panel.width;
    WinogradTask along{.items = static_cast<size_t>(strip.tiles),
                       .input_step = static_cast<size_t>(pixel_bytes),
                       .output_step = static_cast<size_t>(tiling_.x->outputs * pixel_bytes),
                       .length = static_cast<size_t>(panel.width)};
    const int64_t pixels = std::min(strip.tiles * tiling_.x->outputs, g_.out_width - strip.x);
    WinogradTask down{.items = static_cast<size_t>(pixels),
                      .input_step = static_cast<size_t>(pixel_bytes),
                      .output_step = writer_.has_formula() ? static_cast<size_t>(image_size_ * panel.columns)
                                                           : writer_.output_stride(),
                      .length = static_cast<size_t>(panel.columns),
                      .bias = constants_.data() + kSumSize * panel.first_column,
                      .addend_step = writer_.addend_stride(),
                      .min = writer_.activation().min,
                      .max = writer_.activation().max,
                      .scales = scales_ + panel.first_column,
                      .bytes = byte_output_,
                      .gain = tiling_.gain()};
    for (int i = 0; i < tiling_.y->tile; ++i) {
      std::byte* line = own + lines_ + i * line_bytes_;
      for (int j = 0; j < tiling_.x->tile; ++j) {
        along.inputs[j] =
            own + products_ + (i * tiling_.x->tile + j) * product_point_bytes_ + strip.place * pixel_bytes;
        along.outputs[j] = j < tiling_.x->outputs ? line + j * pixel_bytes : nullptr;
      }
      if (tiling_.x->tile > 1) tiling_.x->from_points(along);
      down.inputs[i] = tiling_.x->tile > 1 ? line : along.inputs[0];
    }

    const int64_t lines = std::min<int64_t>(tiling_.y->outputs, g_.out_height - strip.y);
    const auto pixel = [&](int64_t line) {
      return (strip.image * g_.out_height + strip.y + line) * g_.out_width + strip.x;
    };
    for (int64_t line = 0; line < lines; ++line) {
      down.outputs[line] =
          writer_.has_formula() ? own + results_ + line * line_bytes_ : writer_.output(pixel(line), panel.first_column);
      down.addends[line] = writer_.addend(pixel(line), panel.first_column);
    }
    tiling_.y->finish_from_points(down);
    for (int64_t line = 0; writer_.has_formula() && line < lines; ++line) {
      writer_.finish(down.outputs[line], down.output_step, pixel(line), pixels, panel.first_column, panel.columns,
                     own + formula_);
    }
  }

  const Operand& x_;
  bool bytes_;
  int64_t image_size_;  // Of an element of the input or the output.
  int64_t point_size_;
  GemmGeometry g_;
  WinogradTiling tiling_;
  ResultWriter writer_;
  ByteOutput byte_output_;
  int64_t tile_rows_;
  int64_t tile_columns_;
  int64_t tiles_;
  int column_threads_;
  std::vector<Panel> panels_;
  int64_t row_bytes_;  // Of one tile at one point.
  WeightStore::Packed packed_;
  Buffer constants_;  // The bias, and these two.
  float* scales_ = nullptr;
  std::byte* zeros_ = nullptr;

  int64_t blocks_ = 1;
  int64_t column_parts_ = 1;
  int64_t block_tiles_ = 1;
  int64_t strip_tiles_ = 1;

  ThreadScratch scratch_;
  int64_t line_bytes_ = 0, input_point_bytes_ = 0, product_point_bytes_ = 0;
  size_t rows_ = 0, lines_ = 0, inputs_ = 0, products_ = 0, results_ = 0, formula_ = 0;
  PreparedBlocks prepared_;
};

}  // namespace

Status try_winograd(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  const Operand* bias = instruction.inputs[2];
  if (!instruction.inputs[1]->constant() || (bias != nullptr && !bias->constant())) {
    return {};
  }
  GemmGeometry geometry(instruction);
  const std::optional<WinogradTiling> tiling = choose_winograd_tiling(target.tier, instruction, geometry);
  if (!tiling) return {};
  auto winograd = std::make_unique<WinogradOperator>(target, instruction, std::move(geometry), *tiling);
  RP_TRY(winograd->pack(target, instruction));
  kernel = std::move(winograd);
  return {};
}

}  // namespace rp::cpu
