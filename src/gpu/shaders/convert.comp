// Copies a tensor from or to an application's buffer, which may hold it in another type, or in planes of four channels.
// A thread moves four channels of a pixel.
#include "tensor.glsl"

#define X T1
#define PLANAR_SOURCE V4
#define PLANAR_TARGET V5
#define SAME_TYPE V6
#define VECTORS S0
#define PIXELS S1
#define CHANNELS S2

void main() {
  if (THREAD_ID >= VECTORS) return;
  int channel = 4 * THREAD_ID;  // Without planes, the whole tensor is one pixel.
  int dense = channel;
  if (PLANAR_SOURCE != 0 || PLANAR_TARGET != 0) {
    int planes = (CHANNELS + 3) / 4;
    channel = MOD(DIV(THREAD_ID, PIXELS), planes) * 4;
    dense = (DIV(THREAD_ID, PIXELS * planes) * PIXELS + MOD(THREAD_ID, PIXELS)) * CHANNELS + channel;
  }
  int count = min(CHANNELS - channel, 4);
  uvec4 bits = PLANAR_SOURCE != 0 ? load_bits4(X, 4 * THREAD_ID, 4) : load_bits4(X, dense, count);
  if (SAME_TYPE == 0) bits = encode(OUTPUT, quantize(OUTPUT, dequantize(X, decode(X, bits))));
  if (PLANAR_TARGET != 0) {
    store_bits4(OUTPUT, 4 * THREAD_ID, 4, choose(lessThan(ivec4(0, 1, 2, 3), ivec4(count)), bits, uvec4(0u)));
  } else {
    store_bits4(OUTPUT, dense, count, bits);
  }
}
