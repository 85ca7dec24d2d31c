#include "primitives/copy.h"

#include <cstring>

#include "cpu/operators.h"

namespace rp::cpu {
namespace {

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
  if (piece > 64) return &copy_pieces<0, true>;
  if (piece > 32) return &copy_pieces<32, false>;
  if (piece >= 16) return &copy_pieces<16, false>;
  if (piece >= 8) return &copy_pieces<8, false>;
  if (piece > 4) return &copy_pieces<4, false>;
  return piece == 4 ? &copy_pieces<4, true> : piece == 1 ? &copy_pieces<1, true> : &copy_pieces<2, false>;
}

// Rows of one repeated piece. Padding is nearly always bytes that are all alike.
void fill_rows(const Block& block, const std::byte* from, std::byte* to, int64_t rows) {
  if (std::count(from, from + block.piece, *from) != static_cast<ptrdiff_t>(block.piece)) {
    return piece_copier(block.piece)(block, from, to, rows);
  }
  for (int64_t r = 0; r < rows; ++r) {
    std::memset(to + r * block.row.to, static_cast<int>(*from), static_cast<size_t>(block.column.extent) * block.piece);
  }
}

void transpose_words(const Block& block, const std::byte* from, std::byte* to, int64_t rows) {
  block.transpose(from, static_cast<size_t>(block.column.from), to, static_cast<size_t>(block.row.to),
                  static_cast<size_t>(block.column.extent), static_cast<size_t>(rows));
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
  // A lone axis is the rows, which threads can share, unless its pieces are so small that the inner loop matters more.
  if (axes.size() > 1 || (axes.size() == 1 && piece <= 64)) block.column = take(axes.end() - 1);

  // The axis along which the source is contiguous makes the rows, so that each line that is read gets used up.
  const auto dense = std::find_if(axes.begin(), axes.end(), [&](const CopyAxis& axis) { return axis.from == piece; });
  if (!axes.empty()) block.row = take(dense != axes.end() ? dense : axes.end() - 1);
  if (block.column.from == 0 && block.row.from == 0 && block.column.to == piece) block.function = &fill_rows;
  if (piece == 4 && block.column.to == 4 && block.row.from == 4 && block.column.from > 0 && block.row.to > 0 &&
      2 * std::min(block.column.extent, block.row.extent) >= tier.lanes) {
    block.function = &transpose_words;
    block.transpose = tier.copy.transpose_words;
  }
  for (const CopyAxis& axis : axes) block.planes *= axis.extent;
  return block;
}

class CopyOperator final : public Kernel {
 public:
  CopyOperator(const Target& target, const Instruction& instruction) : Kernel("copy"), instruction_(instruction) {
    const auto size = static_cast<int64_t>(element_size(instruction.outputs[0]->type.data));
    for (const Region& region : instruction.as<Copy>()->regions) {
      const Block& block = blocks_.emplace_back(plan_block(target.tier, region, size));
      const int64_t rows = block.planes * block.row.extent;
      tasks_.push_back(
          std::min(rows, target.tasks_for(rows * block.column.extent * static_cast<int64_t>(1 + block.piece / 16))));
    }
  }

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    for (size_t i = 0; i < blocks_.size(); ++i) {
      const Block& block = blocks_[i];
      pool.run(tasks_[i], [&](int64_t task, int /*thread*/) {
        copy_rows(block, Share(block.planes * block.row.extent, tasks_[i], task));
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
  std::vector<int64_t> tasks_;
};

}  // namespace

KernelPtr make_copy(const Target& target, const Instruction& instruction) {
  return std::make_unique<CopyOperator>(target, instruction);
}

}  // namespace rp::cpu
