#include "primitives/copy.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/operators.h"

namespace rp::cpu {
namespace {

constexpr size_t kLargestPiece = 128;  // That is copied without a call.

struct CopyAxis {
  int64_t extent = 1;
  int64_t from = 0;  // Strides in bytes.
  int64_t to = 0;
};

// A region as planes of pieces, where a piece is as many bytes as are contiguous on both sides.
struct Block {
  using Function = void (*)(const Block&, const std::byte* from, std::byte* to, int64_t rows);

  size_t input = 0;
  int64_t from_offset = 0;
  int64_t to_offset = 0;
  size_t piece = 0;
  CopyAxis column;
  CopyAxis row;
  std::vector<CopyAxis> outer;
  int64_t planes = 1;
  Function function = nullptr;
  CopyKernels::Transpose transpose = nullptr;
};

// A piece of more than `kLeast` bytes and at most twice that is two moves that overlap. 0 takes any size.
template <size_t kLeast, bool kExact>
void copy_pieces(const Block& block, const std::byte* from, std::byte* to, int64_t rows) {
  const CopyAxis column = block.column;
  const CopyAxis row = block.row;
  const size_t piece = block.piece;
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t c = 0; c < column.extent; ++c) {
      const std::byte* source = from + r * row.from + c * column.from;
      std::byte* target = to + r * row.to + c * column.to;
      std::memcpy(target, source, kLeast == 0 ? piece : kLeast);
      if constexpr (!kExact) std::memcpy(target + piece - kLeast, source + piece - kLeast, kLeast);
    }
  }
}

Block::Function piece_copier(size_t piece) {
  if (piece > kLargestPiece) return &copy_pieces<0, true>;
  if (piece > 64) return &copy_pieces<64, false>;
  if (piece > 32) return &copy_pieces<32, false>;
  if (piece >= 16) return piece == 16 ? &copy_pieces<16, true> : &copy_pieces<16, false>;
  if (piece >= 8) return piece == 8 ? &copy_pieces<8, true> : &copy_pieces<8, false>;
  if (piece > 4) return &copy_pieces<4, false>;
  return piece == 4 ? &copy_pieces<4, true> : piece == 1 ? &copy_pieces<1, true> : &copy_pieces<2, false>;
}

// Rows of one repeated piece. Padding is nearly always bytes that are all alike.
void fill_rows(const Block& block, const std::byte* from, std::byte* to, int64_t rows) {
  if (std::count(from, from + block.piece, *from) != static_cast<ptrdiff_t>(block.piece)) {
    return piece_copier(block.piece)(block, from, to, rows);
  }
  const size_t bytes = static_cast<size_t>(block.column.extent) * block.piece;
  std::byte filled[kLargestPiece];
  if (bytes <= sizeof filled) {
    std::memset(filled, static_cast<int>(*from), sizeof filled);
    return piece_copier(bytes)({.piece = bytes, .column = {rows, 0, block.row.to}}, filled, to, 1);
  }
  for (int64_t r = 0; r < rows; ++r) std::memset(to + r * block.row.to, static_cast<int>(*from), bytes);
}

// With very few columns the inner loop would cost more than the copy, so it goes down some rows instead.
void copy_by_columns(const Block& block, const std::byte* from, std::byte* to, int64_t rows) {
  constexpr int64_t kCachedRows = 128;
  Block turned{.piece = block.piece, .column = block.row, .row = block.column};
  for (int64_t first = 0; first < rows; first += kCachedRows) {
    turned.column.extent = std::min(kCachedRows, rows - first);
    piece_copier(block.piece)(turned, from + first * block.row.from, to + first * block.row.to, block.column.extent);
  }
}

void transpose_rows(const Block& block, const std::byte* from, std::byte* to, int64_t rows) {
  block.transpose(from, static_cast<size_t>(block.column.from), to, static_cast<size_t>(block.row.to),
                  static_cast<size_t>(block.column.extent), static_cast<size_t>(rows));
}

void transpose_columns(const Block& block, const std::byte* from, std::byte* to, int64_t rows) {
  block.transpose(from, static_cast<size_t>(block.row.from), to, static_cast<size_t>(block.column.to),
                  static_cast<size_t>(rows), static_cast<size_t>(block.column.extent));
}

// Null where no vector kernel would gain.
CopyKernels::Transpose transposer(const Tier& tier, const Block& block) {
  const auto piece = static_cast<int64_t>(block.piece);
  if (block.column.to != piece || block.row.from != piece || block.column.from <= 0 || block.row.to <= 0)
    return nullptr;
  if (piece > 8 || !std::has_single_bit(block.piece)) return nullptr;
  const int size = std::countr_zero(block.piece);
  const bool fills_lines = block.row.to == block.column.extent * piece;
  if (block.column.extent == 2 && fills_lines) return tier.copy.of_two_rows[size];
  if (piece == 8) return nullptr;
  if (block.column.extent == 3 && fills_lines) return tier.copy.of_three_rows[size];
  if (block.row.extent == 3 && block.column.from == 3 * piece) return tier.copy.of_three_columns[size];
  const int64_t side = std::min(block.column.extent, block.row.extent);
  if (piece == 4) return 2 * side >= tier.lanes ? tier.copy.transpose_words : nullptr;
  return side * piece < 16 ? nullptr : piece == 1 ? tier.copy.transpose_bytes : tier.copy.transpose_shorts;
}

Block plan_block(const Tier& tier, const Region& region, int64_t size) {
  Block block{region.input, region.from_offset * size, region.to_offset * size, static_cast<size_t>(size)};
  std::vector<CopyAxis>& axes = block.outer;
  for (int axis = 0; axis < region.extents.rank(); ++axis) {
    axes.push_back({region.extents[axis], region.from_strides[axis] * size, region.to_strides[axis] * size});
  }
  const auto take = [&](std::vector<CopyAxis>::iterator position) {
    const CopyAxis axis = *position;
    axes.erase(position);
    return axis;
  };
  if (axes.back().from == size && axes.back().to == size)
    block.piece *= static_cast<size_t>(take(axes.end() - 1).extent);
  const auto piece = static_cast<int64_t>(block.piece);
  block.function = piece_copier(block.piece);
  // A lone axis is the rows, which threads can share.
  const bool fills_a_run = axes.size() == 1 && axes[0].from == 0 && axes[0].to == piece;
  if (axes.size() > 1 || fills_a_run) block.column = take(axes.end() - 1);

  // The axis along which the source is contiguous makes the rows, so that each line that is read gets used up.
  const auto dense = std::find_if(axes.begin(), axes.end(), [&](const CopyAxis& axis) { return axis.from == piece; });
  if (!axes.empty()) block.row = take(dense != axes.end() ? dense : axes.end() - 1);
  block.transpose = transposer(tier, block);
  if (block.transpose != nullptr && block.row.extent == 3 && block.column.extent > 3) {  // Tasks share the long axis.
    std::swap(block.row, block.column);
    block.function = &transpose_columns;
  } else if (block.transpose != nullptr) {
    block.function = &transpose_rows;
  } else if (block.column.from == 0 && block.row.from == 0 && block.column.to == piece) {
    block.function = &fill_rows;
  } else if (block.column.extent <= 4 && block.row.extent > 16 && piece <= 64) {
    block.function = &copy_by_columns;
  }
  for (const CopyAxis& axis : axes) block.planes *= axis.extent;
  return block;
}

class CopyOperator final : public Kernel {
 public:
  CopyOperator(const Target& target, const Instruction& instruction) : Kernel("copy"), instruction_(instruction) {
    const auto size = static_cast<int64_t>(element_size(instruction.outputs[0]->type.data));
    int64_t elements = 0;
    int64_t most_rows = 1;
    for (const Region& region : instruction.as<Copy>()->regions) {
      const Block& block = blocks_.emplace_back(plan_block(target.tier, region, size));
      elements += region.extents.elements();
      most_rows = std::max(most_rows, block.planes * block.row.extent);
    }
    together_ = elements == instruction.outputs[0]->elements();
    int64_t work = 0;
    for (const Block& block : blocks_)
      work += block.planes * block.row.extent * block.column.extent * static_cast<int64_t>(1 + block.piece / 16);
    // Regions that share cache lines of the output take turns, so as to meet in the L1 cache.
    const bool shares_lines =
        std::ranges::any_of(blocks_, [](const Block& block) { return block.piece % kAlignment != 0; });
    const int64_t cached = together_ && shares_lines && blocks_.size() > 1 ? elements * size >> 14 : 1;
    tasks_ = std::min(most_rows, target.tasks_for(work));
    turns_ = std::max<int64_t>(std::min(cached, most_rows) / tasks_, 1);
  }

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    const size_t at_once = together_ ? blocks_.size() : 1;
    for (size_t first = 0; first < blocks_.size(); first += at_once) {
      pool.run(tasks_, [&](int64_t task, int /*thread*/) {
        for (int64_t turn = task * turns_; turn < (task + 1) * turns_; ++turn) {
          for (const Block& block : std::span(blocks_).subspan(first, at_once))
            copy_rows(block, Share(block.planes * block.row.extent, tasks_ * turns_, turn));
        }
      });
    }
    return {};
  }

 private:
  void copy_rows(const Block& block, Share share) const {
    int64_t plane = share.first == 0 ? 0 : share.first / block.row.extent;
    for (int64_t row = share.first; row < share.end; ++plane) {
      const int64_t first = row - plane * block.row.extent;
      const int64_t rows = std::min(block.row.extent - first, share.end - row);
      int64_t from = block.from_offset + first * block.row.from;
      int64_t to = block.to_offset + first * block.row.to;
      int64_t rest = plane;
      for (auto axis = block.outer.rbegin(); rest != 0; rest /= (axis++)->extent) {
        from += rest % axis->extent * axis->from;
        to += rest % axis->extent * axis->to;
      }
      block.function(block, instruction_.inputs[block.input]->as<std::byte>() + from,
                     instruction_.outputs[0]->as<std::byte>() + to, rows);
      row += rows;
    }
  }

  const Instruction& instruction_;
  std::vector<Block> blocks_;
  bool together_ = false;  // Whether no region overwrites another, so that a task can take its share of each.
  int64_t tasks_ = 1;
  int64_t turns_ = 1;  // In a task.
};

}  // namespace

KernelPtr make_copy(const Target& target, const Instruction& instruction) {
  return std::make_unique<CopyOperator>(target, instruction);
}

}  // namespace rp::cpu
