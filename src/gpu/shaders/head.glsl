// What may precede a pointwise product in the same dispatch: a depthwise convolution. A group computes it for its
// rows, into shared memory. Channels come in whole vectors, and all sizes are compiled in.

#define HEAD_WEIGHTS T6
#define HEAD_BIAS T7
#define HEAD_HEIGHT S27  // Of its input.
#define HEAD_WIDTH S28
#define HEAD_TAPS_Y S33
#define HEAD_TAPS_X S34
#define HEAD_STRIDE_Y S35
#define HEAD_STRIDE_X S36
#define HEAD_BEFORE_Y S37
#define HEAD_BEFORE_X S38
#define HEAD_LEAST S39
#define HEAD_MOST S40
#define HEAD_START S41  // In shared memory.
#define HEAD_PITCH (DEPTH / 4 | 1)

// Without a branch, the loads of several taps can be under way at once.
vec4 convolve_pixel(ivec4 place, int channel) {
  vec4 sum = F7 != 0 ? load_stored4(HEAD_BIAS, channel, 4) : vec4(0.0);
  UNROLL for (int tap = 0; tap < HEAD_TAPS_Y * HEAD_TAPS_X; ++tap) {
    int y = place.y * HEAD_STRIDE_Y + tap / HEAD_TAPS_X - HEAD_BEFORE_Y;
    int x = place.x * HEAD_STRIDE_X + tap % HEAD_TAPS_X - HEAD_BEFORE_X;
    bool inside = uint(y) < uint(HEAD_HEIGHT) && uint(x) < uint(HEAD_WIDTH);
    vec4 value = load_stored4(X, (inside ? ((place.z * HEAD_HEIGHT + y) * HEAD_WIDTH + x) * DEPTH : 0) + channel, 4);
    sum += (inside ? value : vec4(0.0)) * load_stored4(HEAD_WEIGHTS, tap * DEPTH + channel, 4);
  }
  return LIMIT(sum, HEAD_LEAST, HEAD_MOST);
}

void run_head(int first_row, int rows) {
  for (int i = LOCAL_ID; i < rows * (DEPTH / 4); i += THREADS) {
    int row = DIV(i, DEPTH / 4);
    int vector = MOD(i, DEPTH / 4);
    vec4 result = convolve_pixel(locate(min(first_row + row, PIXELS - 1)), 4 * vector);
    SHARED(HEAD_START + row * HEAD_PITCH + vector) = bits_of4(result);
  }
  SYNCHRONIZE;
}

// Rows count within the group.
vec4 result_of_head(int row, int k) { return floats_of4(SHARED(HEAD_START + row * HEAD_PITCH + (k >> 2))); }
