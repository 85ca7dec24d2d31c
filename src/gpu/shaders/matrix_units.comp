// A product of halves on a device's matrix units, with float32 sums. Only Vulkan has it; gemm.comp is its portable twin.
//
// A subgroup of 32 threads keeps ROW_TILES x COLUMN_TILES tiles of 16 x 16 sums. Its rows of x, and then its weights,
// pass through shared memory of its own: from a buffer, NVIDIA loads a tile one half at a time. It waits for no other
// until the end, where SLICES subgroups add up their shares of the depth.
#include "linear.glsl"

#define FACTORS T7  // If present, scales each channel of x.
#define ROW_TILES V7
#define COLUMN_TILES V8
#define SLICES V9
#define IS_PLAIN (V10 == 0)
#define DEPTH_TILES V11  // In a round. They divide the depth.
#define AREA V12         // A subgroup's shared memory, in vectors.
#define DEPTH S19
#define COLUMNS S20
#define ROW_GROUPS S26

#define TILE_VECTORS 32  // The weights are [columns / 16, taps * depth / 8, 16 columns, 8 in depth].
#define ROW_LANES (2 * DEPTH_TILES)
#define LOADS (ROW_TILES * DEPTH_TILES)
#define X_PITCH (ROW_LANES + 1)
#define COLUMN_THREADS (4 * COLUMN_TILES)
#define SUM_PITCH (COLUMN_THREADS + 1)
#define GROUP_ROWS (16 * ROW_TILES * (THREADS / (32 * SLICES)))
#define OWN_CELLS ((2 * ROW_TILES * COLUMN_TILES + SLICES - 1) / SLICES)
#define MOST_EARLY_CELLS 4

#define Left coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>

#include "tail.glsl"

// Eight halves. Halves multiply two at a time; a float32 factor might not fit in one.
uvec4 scale_halves(uvec4 x, vec4 low, vec4 high) {
  if (BYTES(FACTORS) == 4) {
    low *= decode_halves(x.xy);
    high *= decode_halves(x.zw);
  }
  f16vec2 pairs[4] = {f16vec2(low.xy), f16vec2(low.zw), f16vec2(high.xy), f16vec2(high.zw)};
  UNROLL for (int i = 0; i < 4; ++i) {
    x[i] = packFloat2x16(BYTES(FACTORS) == 4 ? pairs[i] : pairs[i] * unpackFloat2x16(x[i]));
  }
  return x;
}

void main() {
  int column_tiles = (COLUMNS + 15) / 16;
  int column_groups = (column_tiles + COLUMN_TILES - 1) / COLUMN_TILES;
  int first_tile = MOD(GROUP_ID, column_groups) * COLUMN_TILES;
  int block = DIV(GROUP_ID, column_groups);
  // With a tail, rows count within the group's region.
  int group_row = HAS_TAIL ? 0 : block * GROUP_ROWS;
  int row_count = HAS_TAIL ? REGION_HEIGHT * REGION_WIDTH : PIXELS;
  int subgroup = int(gl_SubgroupID);
  int lane = int(gl_SubgroupInvocationID & 31u);
  int area = subgroup * AREA;

  int column = 16 * first_tile + MOD(LOCAL_ID, COLUMN_THREADS) * 4;
  int count = min(COLUMNS - column, 4);
  bool has_column = column < COLUMNS && (!HAS_TAIL || block < ROW_GROUPS);
  vec4 tail_weights = HAS_TAIL ? load_tail_weights(min(column, COLUMNS - 4)) : vec4(0.0);
  vec4 bias = load_bias(has_column ? column : 0, max(count, 1));
  vec4 residuals[OWN_CELLS];
  UNROLL for (int own = 0; own < (OWN_CELLS <= MOST_EARLY_CELLS ? OWN_CELLS : 0); ++own) {
    int row = min(own * PIXEL_THREADS + DIV(LOCAL_ID, COLUMN_THREADS), GROUP_ROWS - 1);
    residuals[own] = load_residual(has_column ? min(group_row + row, PIXELS - 1) * COLUMNS + column : 0, max(count, 1));
  }
  ivec4 places[LOADS];
  UNROLL for (int i = 0; i < LOADS; ++i) {
    int row = min(group_row + DIV(subgroup, SLICES) * 16 * ROW_TILES + DIV(32 * i + lane, ROW_LANES), row_count - 1);
    if (HAS_TAIL) row = region_pixel(min(block, ROW_GROUPS - 1), row);
    places[i] = IS_PLAIN ? ivec4(row) : locate(row);
  }
  Sums sums[ROW_TILES * COLUMN_TILES];
  UNROLL for (int i = 0; i < ROW_TILES * COLUMN_TILES; ++i) sums[i] = Sums(0.0);

  int rounds_in_tap = DEPTH / (16 * DEPTH_TILES);
  int rounds = TAPS_Y * TAPS_X * rounds_in_tap;
  for (int done = 0; done < rounds; done += SLICES) {
    int turn = done + MOD(subgroup, SLICES);
    if (rounds % SLICES != 0 && turn >= rounds) break;
    int tap = IS_PLAIN ? 0 : DIV(turn, rounds_in_tap);
    int vector = (turn - tap * rounds_in_tap) * ROW_LANES + MOD(lane, ROW_LANES);
    uvec4 x[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) {
      int start = IS_PLAIN ? places[i].x * DEPTH : tap_start(places[i], DIV(tap, TAPS_X), MOD(tap, TAPS_X));
      x[i] = SOURCE4(DIV(X.x + (IS_PLAIN ? start : max(start, 0)), 8) + vector);
      if (F7 != 0) {
        x[i] = scale_halves(x[i], load_stored4(FACTORS, 8 * vector, 4), load_stored4(FACTORS, 8 * vector + 4, 4));
      }
      if (!IS_PLAIN && start < 0) x[i] = uvec4(0u);
    }
    uvec4 weights[COLUMN_TILES * DEPTH_TILES];
    UNROLL for (int i = 0; i < COLUMN_TILES * DEPTH_TILES; ++i) {
      int tile = (min(first_tile + i / DEPTH_TILES, column_tiles - 1) * rounds + turn) * DEPTH_TILES + i % DEPTH_TILES;
      weights[i] = CONSTANTS4(WEIGHTS.x / 8 + tile * TILE_VECTORS + lane);
    }
    UNROLL for (int i = 0; i < LOADS; ++i) {
      SHARED(area + DIV(32 * i + lane, ROW_LANES) * X_PITCH + MOD(lane, ROW_LANES)) = x[i];
    }
    subgroupBarrier();
    Left lefts[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) {
      int at = area + 16 * (i / DEPTH_TILES) * X_PITCH + 2 * (i % DEPTH_TILES);
      coopMatLoad(lefts[i], group_memory, at, X_PITCH, gl_CooperativeMatrixLayoutRowMajor);
    }
    UNROLL for (int c = 0; c < COLUMN_TILES; ++c) {
      subgroupBarrier();
      UNROLL for (int k = 0; k < DEPTH_TILES; ++k) {
        SHARED(area + (lane & 15) * X_PITCH + 2 * k + (lane >> 4)) = weights[c * DEPTH_TILES + k];
      }
      subgroupBarrier();
      UNROLL for (int k = 0; k < DEPTH_TILES; ++k) {
        Right right;
        coopMatLoad(right, group_memory, area + 2 * k, X_PITCH, gl_CooperativeMatrixLayoutColumnMajor);
        UNROLL for (int r = 0; r < ROW_TILES; ++r) {
          sums[r * COLUMN_TILES + c] = coopMatMulAdd(lefts[r * DEPTH_TILES + k], right, sums[r * COLUMN_TILES + c]);
        }
      }
    }
    subgroupBarrier();
  }
  UNROLL for (int i = 0; i < ROW_TILES * COLUMN_TILES; ++i) {
    int at = area + i / COLUMN_TILES * 16 * SUM_PITCH + i % COLUMN_TILES * 4;
    coopMatStore(sums[i], group_memory, at, SUM_PITCH, gl_CooperativeMatrixLayoutRowMajor);
  }
  SYNCHRONIZE;

  // All loads come before the first store, which a compiler won't move them past.
  vec4 results[OWN_CELLS];
  UNROLL for (int stores = 0; stores < 2; ++stores) {
    UNROLL for (int own = 0; own < OWN_CELLS; ++own) {
      int row = own * PIXEL_THREADS + DIV(LOCAL_ID, COLUMN_THREADS);
      int index = (group_row + row) * COLUMNS + column;
      if (row >= GROUP_ROWS || group_row + row >= row_count || !has_column) continue;
      if (stores == 0) {
        int first = DIV(row, 16 * ROW_TILES) * SLICES * AREA + MOD(row, 16 * ROW_TILES) * SUM_PITCH +
                    MOD(LOCAL_ID, COLUMN_THREADS);
        vec4 result = activate(sum_shared(first, AREA, SLICES, SLICES), bias, column, count);
        vec4 residual = OWN_CELLS <= MOST_EARLY_CELLS ? residuals[own] : load_residual(index, count);
        results[own] = HAS_TAIL ? prepare_for_tail(result) : apply_epilogue(result, residual, index, column, count);
      } else if (HAS_TAIL) {
        SHARED(REGION_START + own * THREADS + LOCAL_ID) = bits_of4(results[own]);
      } else {
        store4(OUTPUT, index, count, results[own]);
      }
    }
  }
  if (HAS_TAIL) run_tail(block, column, tail_weights, has_column);
}
