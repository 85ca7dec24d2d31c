// What may follow a product in the same dispatch: a depthwise convolution, the mean of each channel, and the product of
// those means with the first layer of a squeeze and excitation. A group keeps the region that its patch of the output
// needs in shared memory. Channels come in whole vectors, and all sizes are compiled in.

#define SQUEEZE_WEIGHTS T12  // [channels, hidden]. If present, MEANS gets each group's share of that product instead.
// Rows of a float for each channel: zeros, the weights of each tap, the bias, and where it counts steps, the scale.
// Absent where only the mean follows.
#define TAIL_TABLE T13
#define MEANS T15  // If present, gets each patch's share.
#define HAS_TAIL (V13 != 0)
#define FORMULA_ON_PRODUCT ((V13 & 2) != 0)
#define FORMULA_ON_TAIL ((V13 & 4) != 0)
#define TAIL_HEIGHT S27
#define TAIL_WIDTH S28
#define PATCH_HEIGHT S29
#define PATCH_WIDTH S30
#define REGION_HEIGHT S31
#define REGION_WIDTH S32
#define TAIL_TAPS_Y S33
#define TAIL_TAPS_X S34
#define TAIL_STRIDE_Y S35
#define TAIL_STRIDE_X S36
#define TAIL_BEFORE_Y S37
#define TAIL_BEFORE_X S38
#define TAIL_LEAST S39
#define TAIL_MOST S40
#define TABLE_START S41  // In shared memory, which holds the table as far as the bias, and then the region.
#define HIDDEN_VECTORS S42
#define REGION_START (TABLE_START + (TAIL_TAPS + 2) * COLUMN_THREADS)
#define TAIL_TAPS (TAIL_TAPS_Y * TAIL_TAPS_X)
#define PIXEL_THREADS (THREADS / COLUMN_THREADS)

// The x, y and image of its first pixel.
ivec4 locate_patch(int block) {
  int across = (TAIL_WIDTH + PATCH_WIDTH - 1) / PATCH_WIDTH;
  int down = (TAIL_HEIGHT + PATCH_HEIGHT - 1) / PATCH_HEIGHT;
  return ivec4(MOD(block, across) * PATCH_WIDTH, MOD(DIV(block, across), down) * PATCH_HEIGHT,
               DIV(block, across * down), 0);
}

// At the edges it moves inwards.
ivec4 locate_region(int block) {
  ivec4 first = locate_patch(block);
  return ivec4(min(max(first.x * TAIL_STRIDE_X - TAIL_BEFORE_X, 0), OUT_WIDTH - REGION_WIDTH),
               min(max(first.y * TAIL_STRIDE_Y - TAIL_BEFORE_Y, 0), OUT_HEIGHT - REGION_HEIGHT), first.z, 0);
}

int region_pixel(int block, int row) {
  ivec4 region = locate_region(block);
  return (region.z * OUT_HEIGHT + region.y + DIV(row, REGION_WIDTH)) * OUT_WIDTH + region.x + MOD(row, REGION_WIDTH);
}

// Each thread fetches at most one vector for the group.
vec4 load_tail_weights(int channel) {
  int row = min(DIV(LOCAL_ID, COLUMN_THREADS), TAIL_TAPS + 1);
  return F13 != 0 ? load_early(TAIL_TABLE, row * COLUMNS + channel, 4) : vec4(row == 1 ? 1.0 : 0.0);
}

vec4 apply_formula(vec4 x, bool applies) {
  vec4 inputs[8];
  inputs[0] = x;
  return applies ? evaluate(inputs) : x;
}

// Sums of whole steps are exact, so a quantised tail gives the same bits as a dispatch of its own.
vec4 prepare_for_tail(vec4 result) {
  return ROUNDS_RESULT != 0 ? count_steps(result, ROUNDING) : apply_formula(result, FORMULA_ON_PRODUCT);
}

// Outside the region a tap's place is far below it, and max() turns that into the table's zeros without a branch.
vec4 convolve_region(ivec4 region, int y, int x, int vector, vec4 scale) {
  int outside = -0x100000;
  vec4 sum = floats_of4(SHARED(TABLE_START + (TAIL_TAPS + 1) * COLUMN_THREADS + vector));
  int top = y * TAIL_STRIDE_Y - TAIL_BEFORE_Y - region.y;
  int left = x * TAIL_STRIDE_X - TAIL_BEFORE_X - region.x;
  UNROLL for (int tap = 0; tap < TAIL_TAPS; ++tap) {
    int row = top + tap / TAIL_TAPS_X;
    int column = left + tap % TAIL_TAPS_X;
    int down = uint(row) < uint(REGION_HEIGHT) ? REGION_START + row * REGION_WIDTH * COLUMN_THREADS : outside;
    int across = uint(column) < uint(REGION_WIDTH) ? column * COLUMN_THREADS + vector : outside;
    sum += floats_of4(SHARED(max(down + across, TABLE_START))) *
           floats_of4(SHARED(TABLE_START + (tap + 1) * COLUMN_THREADS + vector));
  }
  return apply_formula(LIMIT(sum * scale, TAIL_LEAST, TAIL_MOST), FORMULA_ON_TAIL);
}

void run_tail(int block, int channel, vec4 weights, bool works) {
  vec4 scale = vec4(1.0);
  if (ROUNDS_RESULT != 0 && works) scale = load_stored4(TAIL_TABLE, (TAIL_TAPS + 2) * COLUMNS + channel, 4);
  if (LOCAL_ID < (TAIL_TAPS + 2) * COLUMN_THREADS) SHARED(TABLE_START + LOCAL_ID) = bits_of4(weights);
  SYNCHRONIZE;
  int vector = MOD(LOCAL_ID, COLUMN_THREADS);
  int lane = DIV(LOCAL_ID, COLUMN_THREADS);
  vec4 squeeze[4];
  int first_weight = 4 * (min(channel, COLUMNS - 4) * HIDDEN_VECTORS + min(lane, HIDDEN_VECTORS - 1));
  UNROLL for (int i = 0; i < 4; ++i) {
    squeeze[i] = F12 != 0 ? load_early(SQUEEZE_WEIGHTS, first_weight + 4 * i * HIDDEN_VECTORS, 4) : vec4(0.0);
  }
  ivec4 first = locate_patch(block);
  vec4 total = vec4(0.0);
  for (int done = 0; done < PATCH_HEIGHT * PATCH_WIDTH; done += PIXEL_THREADS) {
    int y = first.y + DIV(done + lane, PATCH_WIDTH);
    int x = first.x + MOD(done + lane, PATCH_WIDTH);
    if (works && y < min(first.y + PATCH_HEIGHT, TAIL_HEIGHT) && x < TAIL_WIDTH) {
      vec4 result = convolve_region(locate_region(block), y, x, vector, scale);
      store4(OUTPUT, ((first.z * TAIL_HEIGHT + y) * TAIL_WIDTH + x) * COLUMNS + channel, 4, result);
      total += result;
    }
  }
  if (F15 != 0) {
    int lanes = min(PIXEL_THREADS, PATCH_HEIGHT * PATCH_WIDTH);
    int parts = min(lanes, 8);
    SHARED(LOCAL_ID) = bits_of4(total);
    SYNCHRONIZE;
    if (lane < parts) {
      total = sum_shared(LOCAL_ID, parts * COLUMN_THREADS, DIV(lanes - lane + parts - 1, parts),
                         (lanes + parts - 1) / parts);
      SHARED(LOCAL_ID) = bits_of4(total);
    }
    SYNCHRONIZE;
    if (lane < (F12 != 0 ? HIDDEN_VECTORS : 1)) {
      vec4 x = sum_shared(vector, COLUMN_THREADS, parts, parts) / float(TAIL_HEIGHT * TAIL_WIDTH);
      if (F12 != 0) {
        x = x.x * squeeze[0] + x.y * squeeze[1] + x.z * squeeze[2] + x.w * squeeze[3];
        SHARED(THREADS + LOCAL_ID) = bits_of4(x);
      } else if (works) {
        store4(MEANS, block * COLUMNS + channel, 4, x);
      }
    }
  }
  if (F12 != 0) {
    SYNCHRONIZE;
    if (LOCAL_ID < HIDDEN_VECTORS) {
      total = sum_shared(THREADS + LOCAL_ID * COLUMN_THREADS, 1, COLUMN_THREADS, COLUMN_THREADS);
      store4(MEANS, (GROUP_ID * HIDDEN_VECTORS + LOCAL_ID) * 4, 4, total);
    }
  }
}
