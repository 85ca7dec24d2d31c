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

#define LOAD_INPUT(i, t)                                        \
  inputs[i] = (SINGLE_INPUTS >> i & 1) != 0 ? vec4(load(t, 0))  \
                                            : load4(t, (PER_CHANNEL_INPUTS >> i & 1) != 0 ? channel : index, count);

vec4 load_bias(int channel, int count) { return F3 != 0 ? load_stored4(BIAS, channel, count) : vec4(0.0); }

vec4 activate(vec4 sum, vec4 bias, int channel, int count) {
  bool bias_in_steps = KIND(BIAS) >= SIGNED;
  if (bias_in_steps) sum += bias;
  if (F4 != 0) sum *= load_stored4(SCALES, channel, count);
  if (!bias_in_steps) sum += bias;
  return limit(sum, LEAST, MOST);
}

vec4 apply_epilogue(vec4 result, int index, int channel, int count) {
  if (TERM_COUNT == 0) return result;
  vec4 inputs[8];
  inputs[0] = ROUNDS_RESULT != 0 ? round_to_steps(result, ROUNDING) : result;
  FOR_EACH_INPUT(LOAD_INPUT)
  return evaluate(inputs);
}

// Of `count` vectors, where the compiler knows only `most`.
vec4 sum_shared(int first, int stride, int count, int most) {
  vec4 sum = vec4(0.0);
  UNROLL for (int i = 0; i < most; ++i) {
    if (i < count) sum += floats_of4(SHARED(first + i * stride));
  }
  return sum;
}
