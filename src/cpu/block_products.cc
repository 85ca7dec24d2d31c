// BlockMatMul. The weights keep their four bits, in panels as BlockTask describes.
#include <cstring>

#include "cpu/dynamic_quantizer.h"
#include "cpu/operators.h"
#include "primitives/block_matmul.h"

namespace rp::cpu {
namespace {

// From unsigned bytes to BlockTask's records.
void write_records(const std::byte* inputs, int64_t groups, bool in_halves, std::byte* records) {
  constexpr uint64_t kEvenBytes = 0x00ff00ff00ff00ff;
  const auto close_up = [](uint64_t bytes) {
    bytes = (bytes | bytes >> 8) & 0x0000ffff0000ffff;
    return (bytes | bytes >> 16) & 0xffffffff;
  };
  for (; groups > 0; --groups, records += BlockTask::kRecordBytes) {
    uint64_t sums = 0;
    for (int offset = 0; offset < BlockMatMul::kGroup; offset += 8, inputs += 8) {
      uint64_t word = 0;
      std::memcpy(&word, inputs, sizeof word);
      const uint64_t even = word & kEvenBytes;
      const uint64_t odd = word >> 8 & kEvenBytes;
      sums += even + odd;
      word = (close_up(even) | close_up(odd) << 32) ^ 0x8080808080808080;
      std::memcpy(records + 4 + offset, &word, sizeof word);
    }
    sums += sums >> 16;
    const uint32_t low = 8 * (16 * 128 - static_cast<uint32_t>(sums & 0xffff));
    const uint32_t high = 8 * (16 * 128 - static_cast<uint32_t>(sums >> 32 & 0xffff));
    const uint32_t start = in_halves ? (low & 0xffff) | high << 16 : low + high;
    std::memcpy(records, &start, sizeof start);
  }
}

class BlockProductsOperator final : public Kernel {
 public:
  BlockProductsOperator(const Target& target, const Instruction& instruction)
      : Kernel("gemm_blocks"),
        tier_(target.tier),
        instruction_(instruction),
        rows_(instruction.outputs[0]->shape[0]),
        columns_(instruction.outputs[0]->shape[1]),
        groups_(instruction.inputs[BlockMatMul::kX]->shape[1] / BlockMatMul::kGroup),
        blocks_(instruction.inputs[BlockMatMul::kScales]->shape[1]),
        width_(BlockTask::kVectors * tier_.lanes),
        panels_(ceil_div(columns_, width_)),
        panel_bytes_(width_ * (4 + 2 * blocks_ + 16 * groups_)),
        row_bytes_(groups_ * BlockTask::kRecordBytes),
        quantizer_(target, DynamicQuantization::kAsymmetric, rows_, groups_ * BlockMatMul::kGroup, DataType::kUint8),
        record_tasks_(std::min(rows_, target.tasks_for(16 * rows_ * groups_))) {
    add_scratch(quantizer_.scratch_bytes());
    records_ = add_scratch(static_cast<size_t>(rows_ * row_bytes_));
    // A band of rows stays in the L2 cache while the panels pass.
    const int64_t tasks = target.tasks_for((rows_ + 1) * panels_ * groups_ * 8 * BlockTask::kVectors);
    const int64_t fitting = static_cast<int64_t>(target.l2_bytes) / 2 / row_bytes_;
    band_rows_ = round_up<int64_t>(ceil_div(rows_, std::max(ceil_div(rows_, fitting + 1), tasks / panels_)), 8);
    column_parts_ = std::min(panels_, ceil_div(tasks, ceil_div(rows_, band_rows_)));
  }

  Status pack(WeightStore& store) {
    Operand source = *instruction_.inputs[BlockMatMul::kWeights];
    const Operand& scales = *instruction_.inputs[BlockMatMul::kScales];
    if (scales.role != Operand::Role::kModelConstant) source.role = scales.role;
    Buffer ones;
    RP_TRY(ones.reserve(static_cast<size_t>(row_bytes_ + groups_ * BlockMatMul::kGroup)));
    const auto pack_all = [&](std::byte* packed) {
      std::memset(ones.data() + row_bytes_, 129, static_cast<size_t>(groups_ * BlockMatMul::kGroup));
      write_records(ones.data() + row_bytes_, groups_, tier_.bytes.packed_rows == 2, ones.data());
      for (int64_t panel = 0; panel < panels_; ++panel) pack_panel(panel, ones.data(), packed + panel * panel_bytes_);
    };
    return store.get(source,
                     {width_, kBlockPanels, columns_, groups_, blocks_, reinterpret_cast<intptr_t>(scales.data)},
                     static_cast<size_t>(panels_ * panel_bytes_), pack_all, packed_);
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    const DynamicQuantizer::Result input = quantizer_.run(instruction_.inputs[0]->as<float>(), pool, scratch);
    pool.run(record_tasks_, [&](int64_t task, int /*thread*/) {
      const Share rows(rows_, record_tasks_, task);
      write_records(input.data + rows.first * groups_ * BlockMatMul::kGroup, rows.size() * groups_,
                    tier_.bytes.packed_rows == 2, scratch + records_ + rows.first * row_bytes_);
    });
    const Operand* bias = instruction_.inputs[BlockMatMul::kBias];
    const Clamp activation = instruction_.as<BlockMatMul>()->activation;
    pool.run(ceil_div(rows_, band_rows_) * column_parts_, [&](int64_t index, int /*thread*/) {
      const int64_t row = index / column_parts_ * band_rows_;
      const Share panels(panels_, column_parts_, index % column_parts_);
      for (int64_t panel = panels.first; panel < panels.end; ++panel) {
        BlockTask task = start_task(panel, packed_.get() + panel * panel_bytes_, scratch + records_ + row * row_bytes_);
        task.row_count = static_cast<size_t>(std::min(band_rows_, rows_ - row));
        task.row_scales = input.scales + row;
        task.zero_points = input.zero_points + row;
        task.bias = bias != nullptr ? bias->as<float>() + panel * width_ : nullptr;
        task.output = instruction_.outputs[0]->as<std::byte>() + 4 * (row * columns_ + panel * width_);
        task.min = activation.min;
        task.max = activation.max;
        tier_.multiply_by_blocks(task);
      }
    });
    return {};
  }

 private:
  // For one row, as it is.
  BlockTask start_task(int64_t panel, const std::byte* packed, const std::byte* records) const {
    static constexpr float kOne = 1;
    static constexpr int32_t kMiddle = 128;
    return {.rows = records,
            .row_count = 1,
            .groups = static_cast<size_t>(groups_),
            .groups_in_block = static_cast<size_t>(groups_ / blocks_),
            .row_scales = &kOne,
            .zero_points = &kMiddle,
            .panel = packed,
            .columns = static_cast<size_t>(std::min(width_, columns_ - panel * width_)),
            .output_stride = static_cast<size_t>(4 * columns_),
            .min = Clamp().min,
            .max = Clamp().max};
  }

  void pack_panel(int64_t panel, const std::byte* ones, std::byte* packed) const {
    BlockTask task = start_task(panel, packed, ones);
    const int64_t words = 4 * groups_ / blocks_;
    const auto* weights = instruction_.inputs[BlockMatMul::kWeights]->as<std::byte>() + panel * width_ * 16 * groups_;
    const auto* scales = instruction_.inputs[BlockMatMul::kScales]->as<uint16_t>() + panel * width_ * blocks_;
    const auto columns = static_cast<int64_t>(task.columns);
    std::memset(packed, 0, static_cast<size_t>(columns == width_ ? 4 * width_ : panel_bytes_));
    std::byte* next = packed + 4 * width_;
    for (int64_t block = 0; block < blocks_; ++block) {
      for (int64_t i = 0; i < columns; ++i) std::memcpy(next + 2 * i, scales + i * blocks_ + block, 2);
      next += 2 * width_;
      tier_.copy.transpose_words(weights + 4 * words * block, static_cast<size_t>(16 * groups_), next,
                                 static_cast<size_t>(4 * width_), task.columns, static_cast<size_t>(words));
      for (const std::byte* end = next + 4 * words * width_; next != end; next += 16) {
        uint64_t pair[2];
        std::memcpy(pair, next, sizeof pair);
        for (uint64_t& nibbles : pair) nibbles ^= 0x8888888888888888;
        std::memcpy(next, pair, sizeof pair);
      }
    }
    task.output = packed;  // A row of ones gives the columns' sums.
    tier_.multiply_by_blocks(task);
  }

  const Tier& tier_;
  const Instruction& instruction_;
  int64_t rows_;
  int64_t columns_;
  int64_t groups_;
  int64_t blocks_;
  int64_t width_;
  int64_t panels_;
  int64_t panel_bytes_;
  int64_t row_bytes_;
  DynamicQuantizer quantizer_;
  int64_t record_tasks_;
  int64_t band_rows_ = 0;
  int64_t column_parts_ = 0;
  size_t records_ = 0;
  WeightStore::Packed packed_;
};

}  // namespace

Status make_block_products(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  auto products = std::make_unique<BlockProductsOperator>(target, instruction);
  RP_TRY(products->pack(target.weights));
  kernel = std::move(products);
  return {};
}

}  // namespace rp::cpu
