// A thread does four channels of a pixel.
#include "tensor.glsl"
#include "window.glsl"

#define X T1
#define SAMPLES T2  // For each output row, then each column: two neighbours, and the share of the second.
#define BILINEAR V4

vec4 along_row(int image, int y, ivec4 x, int channel, int count) {
  vec4 left = load4(X, pixel_start(image, y, x.x) + channel, count);
  return left + (load4(X, pixel_start(image, y, x.y) + channel, count) - left) * intBitsToFloat(x.z);
}

void main() {
  int vectors = (IN_CHANNELS + 3) / 4;
  int pixel = DIV(THREAD_ID, vectors);
  int channel = (THREAD_ID - pixel * vectors) * 4;
  if (pixel >= PIXELS) return;
  int count = min(IN_CHANNELS - channel, 4);
  ivec4 place = locate(pixel);
  ivec4 y = signed4(load_bits4(SAMPLES, 4 * place.y, 4));
  ivec4 x = signed4(load_bits4(SAMPLES, 4 * (OUT_HEIGHT + place.x), 4));
  int index = pixel * IN_CHANNELS + channel;
  if (BILINEAR != 0) {
    vec4 top = along_row(place.z, y.x, x, channel, count);
    store4(OUTPUT, index, count, top + (along_row(place.z, y.y, x, channel, count) - top) * intBitsToFloat(y.z));
  } else {
    uvec4 bits = load_bits4(X, pixel_start(place.z, y.x, x.x) + channel, count);
    store_bits4(OUTPUT, index, count, recode(X, OUTPUT, bits));
  }
}
