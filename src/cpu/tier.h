// The one list of micro-kernels. Dispatch, tests and benchmarks all go through a Tier.
//
// Quantised activations are uint8 here, because that is the side that x86's dot products want unsigned. Strides are in
// bytes. No kernel touches a byte outside the ranges that its task names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/winograd_points.h"
#include "primitives/opcode.h"

namespace rp::cpu {

inline constexpr int kMostLanes = 16;

// ---- Matrix products ----

// A step of depth is one float, two shorts or four bytes. A panel holds, step by step, 32 bits for each of its columns.
enum class Arithmetic : uint8_t {
  kFloat,
  kBytes,         // uint8 by int8, requantised to uint8.
  kBytesToFloat,  // The same products, with a scale and a zero point for each row, to float.
  kShorts,        // int16 by int16, to whole vectors of int32 that wrap. For Winograd's points of bytes.
};
inline constexpr int kArithmetics = 4;

// A contiguous part of each row's depth, such as one line of a convolution's window.
struct DepthRun {
  size_t offset;  // From the row's address.
  size_t bytes;   // Whole steps.
};

// Sums become `sum * scale + zero_point`, rounded to nearest and clamped.
struct ByteOutput {
  float zero_point;
  uint8_t min;
  uint8_t max;
};

// Some rows by one panel. Arrays by column are padded to the panel's width.
struct GemmTask {
  const std::byte* const* rows;
  size_t row_count;
  const DepthRun* runs;
  size_t run_count;
  const std::byte* panel;
  size_t columns;
  std::byte* output;
  size_t output_stride;

  const int32_t* integer_bias;  // kBytes. For kBytesToFloat, what a row's zero point is multiplied by.
  const float* scales;          // Not kFloat.
  const int32_t* row_terms;     // kBytes: null, or added to each row's sums. kBytesToFloat: the zero points.
  const float* row_scales;      // kBytesToFloat.
  ByteOutput bytes;             // kBytes.

  const float* bias;        // The rest is for float output.
  const std::byte* addend;  // May be null, or the output itself.
  size_t addend_stride;
  const float* slopes;  // Null, or by column, what a negative result is multiplied by before the clamp.
  float min;
  float max;

  // What to bring into the cache meanwhile: `prefetch_step` more bytes for each step of each tile.
  const std::byte* prefetch;
  size_t prefetch_step;
  bool prefetches_results;  // Also the lines of each tile's output and addend, as it starts.

  const std::byte* gathered;  // For MatrixKernels, which read the rows from there.
  size_t depth_bytes;         // Of all runs together.
};

// A bias for any panel.
inline constexpr float kNoBias[64] = {};

struct GemmKernel {
  int rows;  // Of its full tile; it takes any number.
  void (*run)(const GemmTask&);
};

// For one arithmetic.
struct GemmKernels {
  static constexpr int kMostVectors = 4;
  GemmKernel by_width[kMostVectors];       // The panel's, in vectors less one. Null past the widest.
  GemmKernel slim_by_width[kMostVectors];  // For the panels of slim_weights.h. All or none are null.
  // For panels that would leave much of a wide vector empty, by half vectors of columns less one. Each vector holds two
  // steps of half as many columns, as zipping gives them. Runs are of an even number of steps. All or none are null.
  static constexpr int kMostHalves = 3;
  GemmKernel paired_by_halves[kMostHalves];
};

// How a tier wants the operands of its byte products.
struct ByteKernels {
  // How many products an integer lane sums at once: 4 of bytes, or 2 of 16-bit elements.
  int packed_rows;
  // What the kernels take off each input, because they multiply signed bytes only: 128 or 0.
  int32_t input_offset;
  // sums[i] = factor * (the sum of the first `depth` elements of each run of row i). Widened rows are read up to a
  // vector past their end.
  void (*sum_rows)(const GemmTask&, size_t depth, int32_t factor, int32_t* sums);
  // Bytes to the elements that GEMM kernels read; null where those are bytes.
  void (*widen_inputs)(const std::byte* from, size_t count, std::byte* to);
  // The sum of `count` signed bytes.
  int32_t (*sum_weights)(const std::byte* weights, size_t count);
  // Puts one run of a panel into the order that the kernels read; null where they take it as it is.
  void (*arrange_weights)(std::byte* run, size_t steps, size_t vectors);
};

// Byte products on a matrix unit. It reads whole tiles of evenly spaced rows, so these are gathered first.
struct MatrixKernels {
  static constexpr int kMostVectors = 2;
  static constexpr size_t kLeastDepthBytes = 64;
  // An odd number of cache lines, so that a tile's rows don't share cache sets.
  [[gnu::always_inline]] static constexpr size_t row_stride(size_t depth_bytes) {
    return ((depth_bytes + 63) / 64 | 1) * 64;
  }

  GemmKernel by_width[kArithmetics][kMostVectors];  // For bytes only.
  void (*gather_rows)(const GemmTask&, std::byte* gathered);
};

// A product of float matrices where they lie. Strides are in elements, and one of the right side's two is 1.
struct UnpackedTask {
  const float* left;
  int64_t left_stride;
  const float* right;
  int64_t depth_stride;
  int64_t column_stride;
  float* output;
  int64_t output_stride;
  int64_t rows;
  int64_t depth;
  int64_t columns;
  float min;
  float max;
};

// Some rows by one panel of four-bit weights, which have a scale for each block of depth.
struct BlockTask {
  static constexpr int kVectors = 2;
  // A row has one record for each group of 32 inputs. It starts with -8 times their sum: in 32 bits or, where
  // ByteKernels::packed_rows is 2, in 16 bits for the first four of each eight and 16 for the others. The signed inputs
  // follow, and of each eight the even ones come first.
  static constexpr int kRecordBytes = 36;
  const std::byte* rows;
  size_t row_count;
  size_t groups;
  size_t groups_in_block;
  const float* row_scales;
  const int32_t* zero_points;  // Of the inputs plus 128.

  // The real sum of each column, in float. Then for each block its scales in float16, and its weights plus 8, eight of
  // a column in each lane.
  const std::byte* panel;
  size_t columns;
  const float* bias;  // May be null.
  std::byte* output;
  size_t output_stride;
  float min;
  float max;
};

// ---- Winograd; see winograd_points.h ----

// Transforms `items` tiles along one axis. Each input or output of a tile is `length` elements: floats throughout, or
// bytes that become int16 at the points, where their products are int32.
struct WinogradTask {
  const std::byte* inputs[kLargestWinogradTile];
  std::byte* outputs[kLargestWinogradTile];  // Null for one that isn't wanted.
  size_t items;
  size_t input_step;
  size_t output_step;
  size_t length;
  uint16_t zero_point;  // What start_to_points() takes off each byte.

  const void* bias;  // The rest is for finish_from_points(). float or int32, padded to whole vectors like the scales.
  const std::byte* addends[kLargestWinogradTile];
  size_t addend_step;
  float min;
  float max;
  const float* scales;
  ByteOutput bytes;
  uint32_t gain;  // For bytes: the product of both axes' gains.
};

struct WinogradAxis {
  using Function = void (*)(const WinogradTask&);
  int tile;
  int outputs;
  // The first axis starts from the image, and the last finishes in the output.
  Function start_to_points, to_points, from_points, finish_from_points;
  Function filter_to_points;  // For bytes. It is scaled to whole numbers, so sums come out `gain` times too large.
  uint32_t gain;
};

struct WinogradKernels {
  std::span<const WinogradAxis> axes;
  // The sum of `count` rows, `stride` floats apart, each times its factor. `length` is whole vectors.
  void (*mix)(const float* inputs, size_t stride, const float* factors, size_t count, size_t length, float* output);
};

// The points of bytes are int16.
struct ByteWinogradKernels {
  std::span<const WinogradAxis> axes;
  // Bytes, each with the bits of `flip` inverted and less `zero_point`, to int16.
  void (*center)(const std::byte* from, size_t count, uint8_t flip, uint16_t zero_point, std::byte* to);
  // Of `count` such values, the sum of those above zero, and the magnitude of the sum of the others.
  void (*sum_by_sign)(const std::byte* from, size_t count, uint8_t flip, uint8_t zero_point, int32_t (&sums)[2]);
  // Puts a panel of int16 into the order that the kernels read; null where they take it as it is.
  void (*arrange_weights)(std::byte* panel, size_t bytes);
};

// ---- Depthwise convolution ----

// Some channels of part of one output line. Elements of inputs and weights are 32 bits: floats, or bytes packed by
// pack_lines().
struct DepthwiseTask {
  struct Line {
    const std::byte* input;
    size_t weights;  // Where its taps start in a record.
  };
  const Line* lines;
  size_t line_count;
  size_t taps;  // In a line.
  size_t stride;
  size_t dilation;
  size_t channels;
  size_t pixels;
  size_t input_stride;     // From pixel to pixel, like the output's.
  ptrdiff_t first_offset;  // In a line, of the first tap of the first pixel.
  size_t line_bytes;       // For floats: a pixel at an offset outside [0, line_bytes) counts as zero.
  std::byte* output;
  size_t output_stride;

  // One for each vector of channels, and made of such vectors: the bias, for bytes the scales, and the taps.
  const std::byte* records;
  size_t record_bytes;
  const uint32_t* lines_needed;  // For bytes, by vector of channels: the lines after these have only zero weights.
  ByteOutput bytes;
  float min;
  float max;
};

// Each element of `packed` gets one byte from each of ByteKernels::packed_rows lines.
struct LinePackingTask {
  const std::byte* lines[4];  // Null for one that is all `padding`.
  uint8_t padding;
  size_t pixels;
  size_t channels;
  size_t input_stride;
  std::byte* packed;  // Its pixels follow each other without gaps.
};

struct DepthwiseKernels {
  using Function = void (*)(const DepthwiseTask&);
  // For undilated lines of this many taps and this stride. The last takes anything, and has 0 for both. So has one that
  // a tier lacks.
  struct Variant {
    size_t taps;
    size_t stride;
    // For floats, all but the last need at least one whole vector of channels, and end on one that overlaps the one
    // before. For bytes, they read up to `kSpareColumns * stride` columns and one vector past what they need.
    Function run;
  };
  static constexpr size_t kSpareColumns = 8;
  static constexpr int kVariants = 6;
  Variant variants[kVariants];
  void (*pack_lines)(const LinePackingTask&);
};

// ---- Elementwise ----

// Rows of elements. A plane with `repeats` has one element a row.
struct Plane {
  const std::byte* data;
  size_t stride;
  bool repeats;
};

struct MapTask {
  Plane inputs[3];
  std::byte* output;
  size_t output_stride;
  size_t rows;
  size_t length;
  float min;  // Of the result of a binary operator or a store, and the range of kClamp and kQuantize.
  float max;
  // kQuantize: the step. Loads: `(x - p[1]) * p[0]`. Stores: `x * p[0] + p[1]`.
  // Bilinear: `p[0] + p[1] * a + p[2] * b + p[3] * a * b`.
  float p[4];
  const uint8_t* table;
  // These three are for the scalar stand-ins of missing kernels.
  int32_t zero_point;  // That of a 32-bit type may not fit a float.
  Opcode op;
  uint8_t data_type;
  uint8_t flips[3];  // The bits that make two inputs and the output unsigned.
};

struct MapKernels {
  using Function = void (*)(const MapTask&);
  // Float to float, by opcode. Null where there is no vector form.
  Function by_opcode[kOpcodeCount];
  Function swish;
  Function multiply_add;
  // To and from float. Their input doesn't repeat.
  Function load_uint8, load_int8, load_int16, load_int32, load_half;
  Function store_uint8, store_int8, store_int16;
  Function truncate;  // To int32, after the clamp. NaN gives 0.
  // Bytes to bytes.
  Function flip_top_bits;
  Function bilinear, bilinear_with_flips;
  Function look_up;
  Function look_up_vbmi;  // May be null.
  // int16 to int16, as in primitives/fixed_point.h, with p[0] whole bits.
  Function fixed_logistic, fixed_tanh;
};

struct IntegerKernels {
  // For lanes of one width.
  struct Width {
    MapKernels::Function load_uint8, load_int8, load_int16, load_int32;
    MapKernels::Function store[3];                 // The low 1, 2 and 4 bytes.
    MapKernels::Function by_opcode[kOpcodeCount];  // Null where there is no vector form.
  };
  Width words;
  Width longs;
};

// ---- Copies ----

struct CopyKernels {
  // `from` has `rows` by `columns` elements.
  using Transpose = void (*)(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
                             size_t columns);
  Transpose transpose_words;
  // The rest may be null.
  Transpose transpose_bytes, transpose_shorts;
  // By the logarithm of the elements' size. The side that has so few elements in a line has no gaps.
  Transpose of_two_rows[4], of_three_rows[3], of_three_columns[3];
};

// ---- Windows and reductions ----

// Each of `pixels` outputs folds a grid of cells, channel by channel. Sums become `sum * scale + offset`.
struct PoolTask {
  const std::byte* input;
  const std::byte* input_end;  // Of its tensor, up to which a few bytes may be read as a whole vector.
  size_t rows, row_stride;
  size_t columns, column_stride;
  size_t channels;
  size_t pixels, pixel_stride;
  std::byte* output;
  size_t output_stride;
  float scale, offset;
  float tie_origin, nudge;  // Results in bytes move `nudge` away from `tie_origin` before they are rounded.
  float min, max;
};

// One line of floats to `pixels` pixels. It reads and writes whole vectors, so up to one past the last channel.
struct StretchTask {
  struct Sample {
    size_t left, right;  // Offsets into the line.
    float fraction;
  };
  const float* line;
  const Sample* samples;
  size_t pixels;
  size_t channels;
  float* output;
};

// Each row, less its mean if `centers`, over the root of epsilon and the mean of its squares.
struct NormalizeTask {
  const float* input;
  float* output;  // May be the input.
  size_t rows;
  size_t length;
  const float* factors;  // By column, like the offsets. Either may be null.
  const float* offsets;
  float epsilon;
  bool centers;
};

struct ReduceKernels {
  using PoolFunction = void (*)(const PoolTask&);
  static constexpr int64_t kMostByteCells = 257;  // Sums of bytes are 16 bits wide.
  PoolFunction sum_floats, max_floats, min_floats;
  PoolFunction sum_bytes, max_bytes, min_bytes;
  PoolFunction sum_bytes_to_floats;
  void (*stretch_line)(const StretchTask&);
  // `fraction` of the way from one line to another. They are read up to four vectors past `count`.
  using Blend = void (*)(const float* top, const float* bottom, float fraction, size_t count, std::byte* output);
  Blend blend_floats, blend_to_bytes;
  // Along rows that follow each other without gaps.
  void (*sum_rows)(const float* input, size_t rows, size_t length, float scale, float* sums);
  // `sum * scale + offset`, rounded to a byte.
  void (*sum_byte_rows)(const std::byte* input, size_t rows, size_t length, float scale, float offset, std::byte* sums);
  // The largest of each row, or with a `sign` of -1 the smallest. NaN is never it.
  void (*max_rows)(const float* input, size_t rows, size_t length, float sign, float* peaks);
  void (*max_byte_rows)(const std::byte* input, size_t rows, size_t length, float sign, std::byte* peaks);
  // Where the largest of `sign` times each row first stands. NaN is never it.
  void (*find_peaks)(const float* input, size_t rows, size_t length, float sign, int32_t* positions);
  // The same for columns, whose elements are `stride` floats apart.
  void (*find_column_peaks)(const float* input, size_t columns, size_t length, size_t stride, float sign,
                            int32_t* positions);
  void (*range)(const float* row, size_t length, float& min, float& max);
  void (*softmax)(const float* input, size_t rows, size_t length, float beta, bool logarithm, float* output);
  void (*normalize)(const NormalizeTask&);
};

// ---- Tiers ----

struct Tier {
  const char* name;
  int lanes;                              // Of 32 bits.
  const GemmKernels* gemm[kArithmetics];  // kShorts comes with `byte_winograd`.
  const ByteKernels& bytes;
  void (*multiply_by_blocks)(const BlockTask&);
  void (*multiply_unpacked)(const UnpackedTask&);
  const DepthwiseKernels& float_depthwise;
  const DepthwiseKernels& byte_depthwise;
  const WinogradKernels& winograd;
  const ByteWinogradKernels* byte_winograd;  // May be null.
  const CopyKernels& copy;
  const MapKernels& map;
  const IntegerKernels& integers;
  const ReduceKernels& reduce;
  const Tier* narrower;         // One with half the lanes and the same results in float, or null.
  const MatrixKernels* matrix;  // May be null.
};

}  // namespace rp::cpu
