// Lines up the inputs of an elementwise step with its output, which is seen as rows.

#define OUTER_AXES V4
#define REPEATING_INPUTS V5  // Bit i is set where input i has one element a row.
#define ROWS S0
#define ROW_LENGTH S1
#define EXTENT(axis) size(2 + (axis))  // The innermost of the outer axes comes first.
#define STRIDE(i, axis) size(9 + (i) * 7 + (axis))
#define REPEATS(i) ((REPEATING_INPUTS >> (i) & 1) != 0)

int row_start(int i, int row) {
  int start = 0;
  UNROLL for (int axis = 0; axis < OUTER_AXES; ++axis) {
    int rest = axis + 1 < OUTER_AXES ? DIV(row, EXTENT(axis)) : 0;
    start += (row - rest * EXTENT(axis)) * STRIDE(i, axis);
    row = rest;
  }
  return start;
}
