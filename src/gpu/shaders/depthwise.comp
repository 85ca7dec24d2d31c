// A depthwise convolution with as many outputs as inputs. A thread does four channels of a pixel.
#include "linear.glsl"

void main() {
  int vectors = (IN_CHANNELS + 3) / 4;
  int pixel = THREAD_ID / vectors;
  int channel = (THREAD_ID - pixel * vectors) * 4;
  if (pixel >= PIXELS) return;
  int count = min(IN_CHANNELS - channel, 4);
  ivec4 place = locate(pixel);
  vec4 zeros = weight_zeros(channel, count);
  vec4 sum = vec4(0.0);
  for (int ty = 0; ty < TAPS_Y; ++ty) {
    for (int tx = 0; tx < TAPS_X; ++tx) {
      // Without a branch, the loads of several taps can be under way at once.
      int start = tap_start(place, ty, tx);
      vec4 x = center(X, load_stored4(X, max(start, 0) + channel, count));
      vec4 weights = load_stored4(WEIGHTS, (ty * TAPS_X + tx) * IN_CHANNELS + channel, count) - zeros;
      sum += (start < 0 ? vec4(0.0) : x) * weights;
    }
  }
  finish(sum, pixel * IN_CHANNELS + channel, channel, count);
}
