// A product of halves on a device's matrix units, with float32 sums. Only Vulkan has it; gemm.comp is its portable twin.
//
// A subgroup of 32 threads keeps ROW_TILES x COLUMN_TILES tiles of 16 x 16 sums. It gathers its rows of x in shared
// memory of its own, so it waits for no other until the end, where SLICES subgroups add up their shares of the depth.
#include "linear.glsl"

#define ROW_TILES V7
#define COLUMN_TILES V8
#define SLICES V9
#define IS_PLAIN (V10 == 0)
#define DEPTH_TILES V11  // In a round. They divide the depth.
#define AREA V12         // A subgroup's shared memory, in vectors.
#define DEPTH S19
#define COLUMNS S20

#define TILE_VECTORS 32  // The weights are [columns / 16, taps * depth / 16, 16 columns, 16 in depth].
#define ROW_LANES (2 * DEPTH_TILES)
#define LOADS (ROW_TILES * DEPTH_TILES)
#define X_PITCH (ROW_LANES + 1)
#define SUM_VECTORS (4 * COLUMN_TILES)
#define SUM_PITCH (SUM_VECTORS + 1)
#define GROUP_ROWS (16 * ROW_TILES * (THREADS / (32 * SLICES)))
#define OWN_CELLS ((2 * ROW_TILES * COLUMN_TILES + SLICES - 1) / SLICES)

#define Left coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>

void main() {
  int column_tiles = (COLUMNS + 15) / 16;
  int column_groups = (column_tiles + COLUMN_TILES - 1) / COLUMN_TILES;
  int first_tile = GROUP_ID % column_groups * COLUMN_TILES;
  int group_row = GROUP_ID / column_groups * GROUP_ROWS;
  int subgroup = int(gl_SubgroupID);
  int lane = int(gl_SubgroupInvocationID);
  int area = subgroup * AREA;

  int column = 16 * first_tile + LOCAL_ID % SUM_VECTORS * 4;
  int count = min(COLUMNS - column, 4);
  vec4 bias = column < COLUMNS ? load_bias(column, count) : vec4(0.0);
  ivec4 places[LOADS];
  UNROLL for (int i = 0; i < LOADS; ++i) {
    int row = min(group_row + subgroup / SLICES * 16 * ROW_TILES + (32 * i + lane) / ROW_LANES, PIXELS - 1);
    places[i] = IS_PLAIN ? ivec4(row) : locate(row);
  }
  Sums sums[ROW_TILES * COLUMN_TILES];
  UNROLL for (int i = 0; i < ROW_TILES * COLUMN_TILES; ++i) sums[i] = Sums(0.0);

  int rounds_in_tap = DEPTH / (16 * DEPTH_TILES);
  int rounds = TAPS_Y * TAPS_X * rounds_in_tap;
  for (int turn = subgroup % SLICES; turn < rounds; turn += SLICES) {
    int tap = turn / rounds_in_tap;
    uvec4 x[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) {
      int start = IS_PLAIN ? places[i].x * DEPTH : tap_start(places[i], tap / TAPS_X, tap % TAPS_X);
      x[i] = SOURCE4((X.x + max(start, 0)) / 8 + turn % rounds_in_tap * ROW_LANES + lane % ROW_LANES);
      if (!IS_PLAIN && start < 0) x[i] = uvec4(0u);
    }
    Right weights[DEPTH_TILES * COLUMN_TILES];
    UNROLL for (int i = 0; i < DEPTH_TILES * COLUMN_TILES; ++i) {
      int tile = (min(first_tile + i % COLUMN_TILES, column_tiles - 1) * rounds + turn) * DEPTH_TILES + i / COLUMN_TILES;
      coopMatLoad(weights[i], constants4, WEIGHTS.x / 8 + tile * TILE_VECTORS, 2, gl_CooperativeMatrixLayoutColumnMajor);
    }
    UNROLL for (int i = 0; i < LOADS; ++i) SHARED(area + (32 * i + lane) / ROW_LANES * X_PITCH + lane % ROW_LANES) = x[i];
    subgroupBarrier();
    UNROLL for (int i = 0; i < LOADS; ++i) {
      int r = i % ROW_TILES;
      int k = i / ROW_TILES;
      Left left;
      coopMatLoad(left, group_memory, area + 16 * r * X_PITCH + 2 * k, X_PITCH, gl_CooperativeMatrixLayoutRowMajor);
      UNROLL for (int c = 0; c < COLUMN_TILES; ++c) {
        sums[r * COLUMN_TILES + c] = coopMatMulAdd(left, weights[k * COLUMN_TILES + c], sums[r * COLUMN_TILES + c]);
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
      int row = (own * THREADS + LOCAL_ID) / SUM_VECTORS;
      int index = (group_row + row) * COLUMNS + column;
      if (row >= GROUP_ROWS || group_row + row >= PIXELS || column >= COLUMNS) continue;
      if (stores == 0) {
        int first = row / (16 * ROW_TILES) * SLICES * AREA + row % (16 * ROW_TILES) * SUM_PITCH + LOCAL_ID % SUM_VECTORS;
        results[own] = apply_epilogue(activate(sum_shared(first, AREA, SLICES, SLICES), bias, column, count), index, column, count);
      } else {
        store4(OUTPUT, index, count, results[own]);
      }
    }
  }
}
