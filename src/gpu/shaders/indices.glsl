// Turns the indices of a gather or a scatter into slices.

#define INDICES T2
#define OUTSIDE V4
#define SKIP_NEGATIVE 1
#define SKIP 2
#define PICKS S0
#define INNER S1
#define INDEXED_AXES S2
#define INDEXED(axis) size(8 + (axis))

// -1 where an index is out of range.
int find_slice(int pick) {
  int slice = 0;
  for (int axis = 0; axis < INDEXED_AXES && slice >= 0; ++axis) {
    uvec2 index = load_integer(INDICES, pick * INDEXED_AXES + axis);
    bool inside = is_index(index, INDEXED(axis));
    if (!inside && OUTSIDE != SKIP && (OUTSIDE != SKIP_NEGATIVE || int(index.y) >= 0)) report(index, INDEXED(axis));
    slice = inside ? slice * INDEXED(axis) + int(index.x) : -1;
  }
  return slice;
}
