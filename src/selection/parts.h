// What a selective build can leave out, apart from operators. A selection file names each part that stays on a line.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "primitives/opcode.h"

namespace rp {

enum class Part : uint8_t {
  kTflite,
  kGraphDef,

  kCompressedWeights,  // Sparse, narrower than a byte, or with a scale for each block.
  kControlFlow,
  kHostSteps,
  kMovingSlices,
  kVariables,

  kComplex,
  kFloat16,
  kFloat32,  // Only pools ask for it.
  kInt16,
  kInt8,
  kIntegers,  // Those that aren't quantised, of any width, and bool.
  kString,
  kUint8,

  kAttention,
  kBilinear,  // The sum or product of two byte tensors.
  kBlockProducts,
  kConv,  // Its rewrites. The products are those below.
  kConvTranspose,
  kCopy,
  kDepthwiseF32,
  kDepthwiseU8,
  kDynamicRange,
  kFormulas,  // All others.
  kGather,
  kGemmF32,
  kGemmU8,
  kGroupedConv,  // The rewrites of depth multipliers, and of a group for each channel.
  kIntegerLstm,
  kMaxPool,
  kNarrowConv,
  kNormalization,
  kPadding,
  kPlainFolds,  // Scans, products, and reductions of integers.
  kPool,
  kRecurrent,
  kReduce,
  kResize,
  kSmallProducts,
  kSoftmax,
  kSort,
  kStridedPixels,  // The rewrite for 1x1 windows with strides.
  kTransposes,     // Of bytes and shorts, and of two or three lines.
  kWinograd,
  kWinogradU8,

  kWindow3By1,  // Of depthwise kernels: the taps of a line, by the stride.
  kWindow3By2,
  kWindow5By1,
  kWindow5By2,
  kWindow7By1,
  kOtherWindows,

  kFirstFunction,  // One for each Opcode from kQuantize on.
};

// In the order of Part. One text takes less room than an array of pointers, and cmake/selection.cmake reads it.
inline constexpr std::string_view kPartNames = R"(
importer tflite
importer graphdef
feature compressed_weights
feature control_flow
feature host_steps
feature moving_slices
feature variables
type complex
type float16
type float32
type int16
type int8
type integers
type string
type uint8
kernel attention
kernel bilinear
kernel block_products
kernel conv
kernel conv_transpose
kernel copy
kernel depthwise_f32
kernel depthwise_u8
kernel dynamic_range
kernel formulas
kernel gather
kernel gemm_f32
kernel gemm_u8
kernel grouped_conv
kernel integer_lstm
kernel max_pool
kernel narrow_conv
kernel normalization
kernel padding
kernel plain_folds
kernel pool
kernel recurrent
kernel reduce
kernel resize
kernel small_products
kernel softmax
kernel sort
kernel strided_pixels
kernel transposes
kernel winograd
kernel winograd_u8
window 3_stride_1
window 3_stride_2
window 5_stride_1
window 5_stride_2
window 7_stride_1
window other
function quantize
function abs
function neg
function sign
function not
function floor
function ceil
function round
function sqrt
function rsqrt
function exp
function log
function sin
function cos
function tanh
function logistic
function erf
function elu
function gelu
function gelu_tanh
function hard_swish
function add
function sub
function mul
function div
function floor_div
function floor_mod
function min
function max
function pow
function squared_difference
function prelu
function atan2
function equal
function not_equal
function less
function less_equal
function and
function or
function xor
function shift_left
function shift_right
function select
)";

// Line `index` of a text that starts and ends with a line break. Empty past the last.
constexpr std::string_view line_of(std::string_view text, size_t index) {
  for (++index; index != 0 && !text.empty(); text.remove_prefix(1)) index -= text[0] == '\n';
  size_t length = 0;
  while (length < text.size() && text[length] != '\n') ++length;
  return {text.data(), length};
}

class Parts {
 public:
  static constexpr size_t kCount =
      static_cast<size_t>(Part::kFirstFunction) + kOpcodeCount - static_cast<size_t>(Opcode::kQuantize);

  constexpr Parts() = default;
  constexpr Parts(Part part) { add_index(static_cast<size_t>(part)); }
  // Inputs, constants and clamps are in every build.
  constexpr Parts(Opcode op) {
    if (op >= Opcode::kQuantize) add_index(kCount - kOpcodeCount + static_cast<size_t>(op));
  }
  constexpr Parts(std::initializer_list<Parts> sets) {
    for (const Parts& set : sets) add(set);
  }

  constexpr void add_index(size_t index) { words_[index / 32] |= uint32_t{1} << index % 32; }
  constexpr bool has_index(size_t index) const { return (words_[index / 32] >> index % 32 & 1) != 0; }
  constexpr void add(Part part) { add_index(static_cast<size_t>(part)); }
  constexpr void add(const Parts& other) {
    for (size_t i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
  }
  constexpr bool has(const Parts& other) const {
    for (size_t i = 0; i < kWords; ++i) {
      if ((other.words_[i] & ~words_[i]) != 0) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kWords = (kCount + 31) / 32;
  uint32_t words_[kWords] = {};
};

static_assert(line_of(kPartNames, static_cast<size_t>(Part::kFirstFunction)) == "function quantize" &&
                  line_of(kPartNames, Parts::kCount - 1) == "function select",
              "kPartNames needs a line for each Part and each Opcode");

// Which depthwise kernel takes lines of this many taps.
constexpr Part window_part(int64_t taps, int64_t stride, int64_t dilation) {
  if (stride != 1 && (stride != 2 || dilation != 1)) return Part::kOtherWindows;
  if (taps == 3) return stride == 1 ? Part::kWindow3By1 : Part::kWindow3By2;
  if (taps == 5) return stride == 1 ? Part::kWindow5By1 : Part::kWindow5By2;
  return taps == 7 && stride == 1 ? Part::kWindow7By1 : Part::kOtherWindows;
}

}  // namespace rp
