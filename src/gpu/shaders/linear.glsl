// What follows the sums of a convolution or a matrix product: scale, bias, activation and epilogue.
#include "tensor.glsl"
#include "terms.glsl"
#include "formula.glsl"
#include "window.glsl"

#define X T1
#define WEIGHTS T2
#define BIAS T3
#define SCALES T4  // For each channel, that of x times that of the weights.
#define ZEROS T5   // The weights' zero points, for each channel.
#define PER_CHANNEL_INPUTS V4  // Bit i is set where the epilogue's input i has one element a channel,
#define SINGLE_INPUTS V5       // or just one.
#define ROUNDS_RESULT V6       // The epilogue or the tail starts from a quantised result.
#define ROUNDING floats_of4(unsigned4(ivec4(S16, S17, S18, 0)))

vec4 weight_zeros(int channel, int count) { return F5 != 0 ? load_stored4(ZEROS, channel, count) : vec4(0.0); }

// For what is needed last and asked for first, so that no one waits for it. In a branch, the thread might still wait.
#ifdef VULKAN
vec4 load_early(Tensor t, int index, int count) {
  int at = (t.x + index) >> 2;
  return HOLDS_ALIGNED(t, 4)   ? floats_of4(EARLY4(HAS(t, IN_CONSTANTS), at))
         : HOLDS_ALIGNED(t, 2) ? decode_halves(EARLY2(HAS(t, IN_CONSTANTS), at))
                               : load_stored4(t, index, count);
}
#else
vec4 load_early(Tensor t, int index, int count) { return load_stored4(t, index, count); }
#endif

// The epilogue's input 1, where that is as large as the output.
#define HAS_RESIDUAL (F9 != 0 && ((SINGLE_INPUTS | PER_CHANNEL_INPUTS) & 2) == 0)
vec4 load_residual(int index, int count) { return HAS_RESIDUAL ? load_early(T9, index, count) : vec4(0.0); }

#define LOAD_INPUT(i, t)                                          \
  inputs[i] = i == 1 && HAS_RESIDUAL          ? dequantize(t, residual) \
              : (SINGLE_INPUTS >> i & 1) != 0 ? vec4(load(t, 0))  \
                                              : load4(t, (PER_CHANNEL_INPUTS >> i & 1) != 0 ? channel : index, count);

vec4 load_bias(int channel, int count) { return F3 != 0 ? load_early(BIAS, channel, count) : vec4(0.0); }

vec4 activate(vec4 sum, vec4 bias, int channel, int count) {
  bool bias_in_steps = KIND(BIAS) >= SIGNED;
  if (bias_in_steps) sum += bias;
  if (F4 != 0) sum *= load_stored4(SCALES, channel, count);
  if (!bias_in_steps) sum += bias;
  return LIMIT(sum, LEAST, MOST);
}

vec4 apply_epilogue(vec4 result, vec4 residual, int index, int channel, int count) {
  if (TERM_COUNT != 0) {
    vec4 inputs[8];
    inputs[0] = ROUNDS_RESULT != 0 ? round_to_steps(result, ROUNDING) : result;
    FOR_EACH_INPUT(LOAD_INPUT)
    result = evaluate(inputs);
  }
  return result;
}

// Of `count` vectors, which is `most` or one fewer. The compiler knows only `most`.
vec4 sum_shared(int first, int stride, int count, int most) {
  vec4 sum = vec4(0.0);
  UNROLL for (int i = 0; i < most; ++i) {
    if (i < most - 1 || i < count) sum += floats_of4(SHARED(first + i * stride));
  }
  return sum;
}
