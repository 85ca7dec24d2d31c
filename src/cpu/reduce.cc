#include "primitives/reduce.h"

#include <cstring>

#include "cpu/formula.h"
#include "cpu/operators.h"

namespace rp::cpu {
namespace {

using Mode = Reduce::Mode;

constexpr int64_t kRowPiece = 8192;

bool adds(Mode mode) { return mode == Mode::kSum || mode == Mode::kMean; }
bool finds_index(Mode mode) { return mode == Mode::kArgMax || mode == Mode::kArgMin; }

// A long axis is folded in pieces first, whose size depends on the shape alone: they keep float sums accurate and byte
// sums within 16 bits, and they give threads something to share.
class FoldOperator final : public Kernel {
 public:
  FoldOperator(const Target& target, const Instruction& instruction)
      : Kernel("reduce"),
        tier_(target.tier),
        x_(*instruction.inputs[0]),
        y_(*instruction.outputs[0]),
        r_(*instruction.as<Reduce>()),
        bytes_(!is_float32(x_.type)),
        piece_(piece_of(r_, x_)),
        pieces_(ceil_div(r_.length, piece_)),
        partial_size_(bytes_ && !adds(r_.mode) ? 1 : 4),
        scale_(x_.type.scale_at(0) / y_.type.scale_at(0) /
               (r_.mode == Mode::kMean ? static_cast<float>(r_.length) : 1)),
        tasks_(target.tasks_for(static_cast<int64_t>(x_.bytes()) / (2 * tier_.lanes))),
        channel_parts_(std::clamp<int64_t>(tasks_ / (r_.outer * pieces_), 1, ceil_div(r_.inner, kChannelStep))) {
    tasks_ = std::min(tasks_, r_.outer * pieces_);
    const ReduceKernels& kernels = tier_.reduce;
    const bool is_max = r_.mode == Mode::kMax;
    fold_partials_ = adds(r_.mode) ? kernels.sum_floats
                     : bytes_      ? (is_max ? kernels.max_bytes : kernels.min_bytes)
                                   : (is_max ? kernels.max_floats : kernels.min_floats);
    fold_input_ = !bytes_ || !adds(r_.mode) ? fold_partials_
                  : pieces_ == 1            ? kernels.sum_bytes
                                            : kernels.sum_bytes_to_floats;
    if (pieces_ > 1) add_scratch(static_cast<size_t>((r_.outer * pieces_ + 1) * r_.inner * partial_size_));
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    pool.run(tasks_ * channel_parts_, [&](int64_t task, int /*thread*/) {
      const Share share(r_.outer * pieces_, tasks_, task / channel_parts_);
      if (r_.inner == 1 && pieces_ == 1 && !adds(r_.mode)) return pick_from_rows(share);
      if (r_.inner == 1 && bytes_) {
        const float offset =
            static_cast<float>(y_.type.zero_point) - scale_ * static_cast<float>(r_.length * x_.type.zero_point);
        return tier_.reduce.sum_byte_rows(x_.as<std::byte>() + share.first * r_.length,
                                          static_cast<size_t>(share.size()), static_cast<size_t>(r_.length), scale_,
                                          offset, y_.as<std::byte>() + share.first);
      }
      if (r_.inner == 1 && pieces_ == 1 && adds(r_.mode)) {
        return tier_.reduce.sum_rows(x_.as<float>() + share.first * r_.length, static_cast<size_t>(share.size()),
                                     static_cast<size_t>(r_.length), scale_, y_.as<float>() + share.first);
      }
      for (int64_t index = share.first; index < share.end; ++index) fold_piece(index, task % channel_parts_, scratch);
    });
    for (int64_t outer = 0; pieces_ > 1 && outer < r_.outer; ++outer) join_pieces(outer, scratch);
    return {};
  }

 private:
  static constexpr int64_t kChannelStep = 64;

  // Threads that each wrote some lines of an image should each sum those, so a large one has eight pieces at least.
  static int64_t piece_of(const Reduce& r, const Operand& x) {
    constexpr int64_t kLongest = 256;
    constexpr size_t kLargeImage = 64 << 10;
    if (r.inner == 1) return kRowPiece;
    const bool shared = r.outer == 1 && r.length >= kLongest / 2 && x.bytes() >= kLargeImage;
    return shared ? std::min(ceil_div(r.length, 8), kLongest) : kLongest;
  }

  PoolTask task_for(const std::byte* input, int64_t length, int64_t element_size, std::byte* output,
                    bool to_bytes) const {
    return {.input = input,
            .input_end = input + length * r_.inner * element_size,
            .rows = 1,
            .columns = static_cast<size_t>(length),
            .column_stride = static_cast<size_t>(r_.inner * element_size),
            .channels = static_cast<size_t>(r_.inner),
            .pixels = 1,
            .output = output,
            .scale = scale_,
            .min = to_bytes ? 0 : Clamp{}.min,
            .max = to_bytes ? 255 : Clamp{}.max};
  }

  void fold_piece(int64_t index, int64_t channel_part, std::byte* partials) const {
    const bool whole = pieces_ == 1;
    const int64_t size = bytes_ ? 1 : 4;
    const int64_t start = whole ? 0 : index % pieces_ * piece_;
    const int64_t length = std::min(piece_, r_.length - start);
    const std::byte* input =
        x_.as<std::byte>() + ((whole ? index : index / pieces_) * r_.length + start) * r_.inner * size;
    std::byte* output =
        whole ? y_.as<std::byte>() + index * r_.inner * size : partials + index * r_.inner * partial_size_;
    if (r_.inner == 1)
      return fold_row(reinterpret_cast<const float*>(input), length, *reinterpret_cast<float*>(output));
    PoolTask task = task_for(input, length, size, output, bytes_ && (whole || !adds(r_.mode)));
    const Share steps(ceil_div(r_.inner, kChannelStep), channel_parts_, channel_part);
    const int64_t channel = steps.first * kChannelStep;
    task.input += channel * size;
    task.output += channel * (whole ? size : partial_size_);
    task.channels = static_cast<size_t>(std::min(steps.end * kChannelStep, r_.inner) - channel);
    if (!whole) task.scale = 1;
    task.offset = static_cast<float>(whole ? y_.type.zero_point : 0) -
                  task.scale * static_cast<float>(length * x_.type.zero_point);
    bytes_ ? fold_input_(task) : fold_floats(task);
  }

  // With few channels each addition would wait for the last, so several cells first go side by side.
  void fold_floats(PoolTask task) const {
    constexpr size_t kWidest = 4 * kMostLanes;
    const size_t abreast = static_cast<size_t>(4 * tier_.lanes) / static_cast<size_t>(r_.inner);
    if (abreast < 2 || task.columns < 8 * abreast) return fold_input_(task);
    float cells[2 * kWidest];
    PoolTask wide = task;
    wide.columns /= abreast;
    wide.column_stride *= abreast;
    wide.channels *= abreast;
    wide.output = reinterpret_cast<std::byte*>(cells);
    wide.scale = 1;
    fold_input_(wide);
    const size_t rest = task.columns % abreast;
    std::memcpy(cells + wide.channels, task.input + wide.columns * wide.column_stride, rest * task.column_stride);
    task.input = wide.output;
    task.columns = abreast + rest;
    fold_input_(task);
  }

  void pick_from_rows(Share rows) const {
    const auto count = static_cast<size_t>(rows.size());
    const auto length = static_cast<size_t>(r_.length);
    const float sign = r_.mode == Mode::kMax ? 1.0F : -1.0F;
    if (bytes_) {
      return tier_.reduce.max_byte_rows(x_.as<std::byte>() + rows.first * r_.length, count, length, sign,
                                        y_.as<std::byte>() + rows.first);
    }
    tier_.reduce.max_rows(x_.as<float>() + rows.first * r_.length, count, length, sign, y_.as<float>() + rows.first);
  }

  void fold_row(const float* row, int64_t length, float& result) const {
    float other = 0;
    if (adds(r_.mode)) {
      tier_.reduce.sum_rows(row, 1, static_cast<size_t>(length), 1, &result);
    } else {
      tier_.reduce.range(row, static_cast<size_t>(length), r_.mode == Mode::kMin ? result : other,
                         r_.mode == Mode::kMax ? result : other);
    }
  }

  void join_pieces(int64_t outer, std::byte* partials) const {
    const int64_t row_bytes = r_.inner * partial_size_;
    std::byte* output = y_.as<std::byte>() + byte_size(y_.type.data, outer * r_.inner);
    const bool quantizes = bytes_ && adds(r_.mode);
    std::byte* total = quantizes ? partials + r_.outer * pieces_ * row_bytes : output;
    fold_partials_(task_for(partials + outer * pieces_ * row_bytes, pieces_, partial_size_, total, partial_size_ == 1));
    if (!quantizes) return;
    tier_.map.store_uint8({.inputs = {{total}},
                           .output = output,
                           .rows = 1,
                           .length = static_cast<size_t>(r_.inner),
                           .min = 0,
                           .max = 255,
                           .p = {1, static_cast<float>(y_.type.zero_point)}});
  }

  const Tier& tier_;
  const Operand& x_;
  const Operand& y_;
  const Reduce& r_;
  bool bytes_;
  int64_t piece_;
  int64_t pieces_;
  int64_t partial_size_;
  float scale_;
  int64_t tasks_;
  int64_t channel_parts_;
  ReduceKernels::PoolFunction fold_input_;
  ReduceKernels::PoolFunction fold_partials_;
};

class IndexOperator final : public Kernel {
 public:
  IndexOperator(const Target& target, const Instruction& instruction)
      : Kernel("arg_reduce"),
        tier_(target.tier),
        x_(*instruction.inputs[0]),
        y_(*instruction.outputs[0]),
        r_(*instruction.as<Reduce>()),
        tasks_(std::min(r_.outer, target.tasks_for(x_.elements()))) {}

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(r_.outer, tasks_, task);
      const bool fits = r_.length < (is_float32(x_.type) ? 1 << 24 : kBufferFloats);
      if (fits && r_.inner == 1) return find_in_rows(share);
      for (int64_t outer = share.first; outer < share.end; ++outer) {
        if (fits) find_in_columns(outer);
        for (int64_t inner = 0; !fits && inner < r_.inner; ++inner) {
          const int64_t start = outer * r_.length * r_.inner + inner;
          const int64_t found = is_float32(x_.type) ? find(x_.as<float>() + start, Clamp{}.min, Clamp{}.max)
                                                    : find<uint8_t>(x_.as<uint8_t>() + start, 0, 255);
          put(outer * r_.inner + inner, found);
        }
      }
    });
    return {};
  }

 private:
  static constexpr int64_t kBufferFloats = 2048;
  static constexpr int64_t kBatch = 64;

  void put(int64_t index, int64_t position) const {
    if (y_.type.data == DataType::kInt64) {
      y_.as<int64_t>()[index] = position;
    } else {
      y_.as<int32_t>()[index] = static_cast<int32_t>(position);
    }
  }

  float sign() const { return r_.mode == Mode::kArgMax ? 1 : -1; }
  int64_t batch() const { return is_float32(x_.type) ? kBatch : std::min(kBatch, kBufferFloats / r_.length); }

  // Lines of bytes, `r_.inner` apart, to floats without gaps.
  const float* widen(int64_t start, int64_t lines, int64_t length, float* buffer) const {
    tier_.map.load_uint8({.inputs = {{x_.as<std::byte>() + start, static_cast<size_t>(r_.inner)}},
                          .output = reinterpret_cast<std::byte*>(buffer),
                          .output_stride = static_cast<size_t>(4 * length),
                          .rows = static_cast<size_t>(lines),
                          .length = static_cast<size_t>(length),
                          .p = {1}});
    return buffer;
  }

  void find_in_rows(Share rows) const {
    int32_t positions[kBatch];
    float widened[kBufferFloats];
    float turned[kBufferFloats];
    const auto length = static_cast<size_t>(r_.length);
    for (int64_t first = rows.first; first < rows.end; first += batch()) {
      const int64_t count = std::min(batch(), rows.end - first);
      const float* values = is_float32(x_.type) ? x_.as<float>() + first * r_.length
                                                : widen(first * r_.length, 1, count * r_.length, widened);
      if (r_.length * kBatch > kBufferFloats) {
        tier_.reduce.find_peaks(values, static_cast<size_t>(count), length, sign(), positions);
      } else {
        tier_.copy.transpose_words(reinterpret_cast<const std::byte*>(values), 4 * length,
                                   reinterpret_cast<std::byte*>(turned), 4 * kBatch, static_cast<size_t>(count),
                                   length);
        tier_.reduce.find_column_peaks(turned, static_cast<size_t>(count), length, kBatch, sign(), positions);
      }
      for (int64_t i = 0; i < count; ++i) put(first + i, positions[i]);
    }
  }

  void find_in_columns(int64_t outer) const {
    int32_t positions[kBatch];
    float widened[kBufferFloats];
    const bool bytes = !is_float32(x_.type);
    for (int64_t first = 0; first < r_.inner; first += batch()) {
      const int64_t count = std::min(batch(), r_.inner - first);
      const int64_t start = outer * r_.length * r_.inner + first;
      tier_.reduce.find_column_peaks(bytes ? widen(start, r_.length, count, widened) : x_.as<float>() + start,
                                     static_cast<size_t>(count), static_cast<size_t>(r_.length),
                                     static_cast<size_t>(bytes ? count : r_.inner), sign(), positions);
      for (int64_t i = 0; i < count; ++i) put(outer * r_.inner + first + i, positions[i]);
    }
  }

  template <class T>
  int64_t find(const T* values, T lowest, T highest) const {
    const auto search = [&](T best, auto better) {
      int64_t found = 0;
      for (int64_t i = 0, length = r_.length, stride = r_.inner; i < length; ++i) {
        const T value = values[i * stride];
        found = better(value, best) ? i : found;
        best = better(value, best) ? value : best;
      }
      return found;
    };
    return r_.mode == Mode::kArgMax ? search(lowest, [](T a, T b) { return a > b; })
                                    : search(highest, [](T a, T b) { return a < b; });
  }

  const Tier& tier_;
  const Operand& x_;
  const Operand& y_;
  const Reduce& r_;
  int64_t tasks_;
};

}  // namespace

bool reduce_fits(const Instruction& instruction) {
  const TensorType& x = instruction.inputs[0]->type;
  const TensorType& y = instruction.outputs[0]->type;
  const Reduce& reduce = *instruction.as<Reduce>();
  if (reduce.length == 0) return false;
  if (plain_fold_fits(instruction)) return true;
  if (reduce.mode == Mode::kProduct) return false;
  if (finds_index(reduce.mode)) {
    return (is_float32(x) || x.data == DataType::kUint8) && (y.data == DataType::kInt32 || y.data == DataType::kInt64);
  }
  if (is_float32(x)) return is_float32(y);
  if (reduce.inner == 1 && reduce.length > kRowPiece) return false;
  return is_quantized_uint8(x) && (adds(reduce.mode) ? is_quantized_uint8(y) : x == y);
}

KernelPtr make_reduce(const Target& target, const Instruction& instruction) {
  if (finds_index(instruction.as<Reduce>()->mode)) return std::make_unique<IndexOperator>(target, instruction);
  return std::make_unique<FoldOperator>(target, instruction);
}

}  // namespace rp::cpu
