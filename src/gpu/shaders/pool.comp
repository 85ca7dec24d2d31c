// A thread does four channels of a pixel.
#include "tensor.glsl"
#include "window.glsl"

#define X T1
#define AVERAGES V4
#define TIE_ORIGIN S16

void main() {
  int vectors = (IN_CHANNELS + 3) / 4;
  int pixel = DIV(THREAD_ID, vectors);
  int channel = (THREAD_ID - pixel * vectors) * 4;
  if (pixel >= PIXELS) return;
  int count = min(IN_CHANNELS - channel, 4);
  ivec4 place = locate(pixel);
  vec4 result = vec4(AVERAGES != 0 ? 0.0 : -INFINITE);
  int cells = 0;
  for (int ty = 0; ty < TAPS_Y; ++ty) {
    for (int tx = 0; tx < TAPS_X; ++tx) {
      // Without a branch, the loads of several taps can be under way at once.
      int start = tap_start(place, ty, tx);
      vec4 x = center(X, load_stored4(X, max(start, 0) + channel, count));
      result = start < 0 ? result : AVERAGES != 0 ? result + x : max(result, x);
      cells += start < 0 ? 0 : 1;
    }
  }
  if (AVERAGES != 0 && cells > 0) {
    // Moves only the averages that lie halfway between two steps.
    if (HAS(X, QUANTIZED)) result += choose(lessThan(result, vec4(float(cells * TIE_ORIGIN))), vec4(-0.25), vec4(0.25));
    result /= float(cells);
  }
  if (HAS(X, QUANTIZED)) result *= SCALE(X);
  store4(OUTPUT, pixel * IN_CHANNELS + channel, count, LIMIT(result, LEAST, MOST));
}
