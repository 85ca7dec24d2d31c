// How the threads of shaders/gemm.comp share a product.
#pragma once

#include <algorithm>

#include "gpu/fusion.h"
#include "gpu/launch.h"
#include "gpu/product.h"

namespace rp::gpu {

// Plain words, because the tuner's cache keeps them as they are. Without rows it stands for the usual tiling.
struct Tiling {
  int32_t rows = 0;  // Of a thread's tile of sums, which is four columns wide.
  // A group's threads, from the fastest to the slowest. Slices split the sums where tiles are too few to fill the
  // device, and add them up in shared memory.
  int32_t columns = 1;
  int32_t depth_slices = 1;
  int32_t tap_slices = 1;
  int32_t row_threads = 1;
  // The pixels of a tail's output that a group computes. With none, the tail has dispatches of its own.
  int32_t patch_height = 0;
  int32_t patch_width = 0;
  // If not 0, the tiling is for shaders/matrix_units.comp, and a round takes this many tiles of 16 x 16 in depth. Rows
  // and columns then count such tiles, too, and slices and row threads count subgroups of 32.
  int32_t depth_tiles = 0;
  int32_t with_head = 0;  // If 0, a head has a dispatch of its own.

  bool uses_matrix_units() const { return depth_tiles != 0; }
  int32_t slices() const { return depth_slices * tap_slices; }
  int32_t threads() const { return (uses_matrix_units() ? 32 : columns) * slices() * row_threads; }
  int32_t group_vectors() const { return (uses_matrix_units() ? 4 : 1) * columns; }
  // Of shared memory, on the matrix units: first for its rows of x, and then for its sums.
  int32_t subgroup_vectors() const { return 16 * rows * (std::max(2 * depth_tiles, 4 * columns) + 1); }
};

// What follows from a tiling. `fused` is null unless the tiling has patches.
struct Division {
  Division(const Product& product, const Fused* fused, const Tiling& tiling);

  int64_t patches = 0;  // Of one image.
  int64_t region_height = 0;
  int64_t region_width = 0;
  int64_t row_groups = 0;
  int64_t groups = 0;
  int64_t region_start = 0;  // In shared memory, in vectors, as is the next.
  int64_t shared_vectors = 0;
  bool squeezes = false;  // The tail also applies the first layer of an excitation.
};

// A mean alone follows a window of one tap.
Window tail_window(const Fused& fused);

// One of a few, so that layers share pipelines.
Tiling usual_tiling(const Product& product, const Target& target);

}  // namespace rp::gpu
