// Copies any number of strided regions that don't overlap. A thread moves four elements of a row.
#include "tensor.glsl"
#include "int64.glsl"

// For each region, RECORD vectors:
//   its first group, its rows, its outer axes, and its first element in the output;
//   its source, as a Tensor that starts at its first element;
//   the extent and both strides of each axis, innermost first.
#define REGIONS T1
#define RECORD 13
#define STARTS T2  // If present, moves the region: in the output if OVERWRITES, else in the source.
#define OVERWRITES V4
#define OUTSIDE V5
#define WRAP 1
#define CLAMP 2
#define REGION_COUNT S0
#define MOVING_AXES S1
#define MOVING_AXIS(axis, field) size(2 + 3 * (axis) + (field))

ivec4 record(int region, int line) { return signed4(load_bits4(REGIONS, 4 * (region * RECORD + line), 4)); }

int find_region() {
  int first = 0;
  for (int end = REGION_COUNT; end - first > 1;) {
    int middle = (first + end) / 2;
    if (record(middle, 0).x <= GROUP_ID) {
      first = middle;
    } else {
      end = middle;
    }
  }
  return first;
}

int displacement() {
  int offset = 0;
  for (int axis = 0; axis < MOVING_AXES; ++axis) {
    uvec2 given = load_integer(STARTS, MOVING_AXIS(axis, 0));
    int places = MOVING_AXIS(axis, 1);
    uvec2 start = OUTSIDE == WRAP && is_negative64(given) ? add64(given, uvec2(uint(places), 0u)) : given;
    if (OUTSIDE == CLAMP) start = min64(max64(start, uvec2(0u)), uvec2(uint(places - 1), 0u));
    if (is_index(start, places)) {
      offset += int(start.x) * MOVING_AXIS(axis, 2);
    } else {
      report(given, places);
    }
  }
  return offset;
}

void main() {
  int region = find_region();
  ivec4 head = record(region, 0);
  Tensor from = record(region, 1);
  ivec4 along = record(region, 2);
  int item = THREAD_ID - head.x * THREADS;
  int vectors = (along.x + 3) / 4;
  int row = DIV(item, vectors);
  int column = (item - row * vectors) * 4;
  if (row >= head.y) return;
  int count = min(along.x - column, 4);
  int read_at = column * along.y;
  int write_at = head.w + column * along.z;
  for (int i = 0; i < head.z; ++i) {
    ivec4 axis = record(region, 3 + i);
    int position = row % axis.x;
    row /= axis.x;
    read_at += position * axis.y;
    write_at += position * axis.z;
  }
  if (F2 != 0 && OVERWRITES != 0) write_at += displacement();
  if (F2 != 0 && OVERWRITES == 0) read_at += displacement();
  uvec4 bits = along.y == 1 ? load_bits4(from, read_at, count) : gather_bits(from, read_at, along.y, count);
  bits = recode(from, OUTPUT, bits);
  if (along.z == 1) {
    store_bits4(OUTPUT, write_at, count, bits);
  } else {
    scatter_bits(OUTPUT, write_at, along.z, count, bits);
  }
}
