// A depthwise convolution with as many outputs as inputs. A thread does four channels of a pixel.
#include "linear.glsl"

// Without a branch, the loads of several taps can be under way at once.
vec4 term(ivec4 place, int ty, int tx, int channel, int count, vec4 zeros) {
  int start = tap_start(place, ty, tx);
  vec4 x = center(X, load_stored4(X, max(start, 0) + channel, count));
  vec4 weights = load_stored4(WEIGHTS, (ty * TAPS_X + tx) * IN_CHANNELS + channel, count) - zeros;
  return (start < 0 ? vec4(0.0) : x) * weights;
}

void main() {
  int vectors = (IN_CHANNELS + 3) / 4;
  int pixel = DIV(THREAD_ID, vectors);
  int channel = (THREAD_ID - pixel * vectors) * 4;
  if (pixel >= PIXELS) return;
  int count = min(IN_CHANNELS - channel, 4);
  ivec4 place = locate(pixel);
  vec4 zeros = weight_zeros(channel, count);
  int index = pixel * IN_CHANNELS + channel;
  vec4 bias = F3 != 0 ? load_stored4(BIAS, channel, count) : vec4(0.0);
  vec4 residual = load_residual(index, count);
  vec4 sum = vec4(0.0);
  if (HAS_FEW_TAPS) {
    UNROLL for (int t = 0; t < TAPS_Y * TAPS_X; ++t) sum += term(place, t / TAPS_X, t % TAPS_X, channel, count, zeros);
  } else {
    for (int ty = 0; ty < TAPS_Y; ++ty) {
      for (int tx = 0; tx < TAPS_X; ++tx) sum += term(place, ty, tx, channel, count, zeros);
    }
  }
  store4(OUTPUT, index, count, apply_epilogue(activate(sum, bias, channel, count), residual, index, channel, count));
}
