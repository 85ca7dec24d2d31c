// Weights in the layout that GEMM micro-kernels read: column panels, each a few vectors wide and as deep as the sum.
#pragma once

#include <algorithm>
#include <vector>

#include "base/integer.h"
#include "base/tensor.h"
#include "cpu/tier.h"

namespace rp::cpu {

struct Panel {
  int64_t first_column;
  int64_t columns;
  int64_t width;  // In whole vectors' worth of columns.
  GemmKernel kernel;
  bool paired = false;  // See GemmKernels::paired_by_halves.

  // The pace at which as many weights again arrive while these are multiplied by `rows` rows. The tiles for up to
  // three rows that are left over fetch nothing.
  size_t prefetch_step(int64_t rows) const {
    if (rows <= kernel.rows) return 0;
    return static_cast<size_t>(ceil_div(4 * width, std::max<int64_t>(ceil_div(rows - 3, kernel.rows), 2)));
  }
};

// With fewer rows than this for each, threads would wait for the weights that all of them read.
inline constexpr int64_t kRowsWorthSharing = 40;

// Cuts `columns` into the panels that multiply `rows` rows fastest. Where those are too few to share among `threads`,
// they share the panels.
std::vector<Panel> choose_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns, int64_t rows,
                                 int threads = 1);

// How many half vectors of columns would make a paired panel, if any.
int64_t paired_halves(const Tier& tier, Arithmetic arithmetic, int64_t columns);
// As choose_panels(), but with a paired one at the end where that is faster, given runs of an even number of steps.
// Which columns it has decides the order of their additions, and so depends on `columns` and `steps` alone.
std::vector<Panel> choose_paired_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns, int64_t steps,
                                        int64_t rows, int threads);

std::vector<Panel> choose_slim_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns);
std::vector<Panel> choose_matrix_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns);

// A matrix of weights within a tensor. Its depth consists of `runs` parts, each of which is padded to whole steps.
struct WeightMatrix {
  const Tensor* tensor = nullptr;
  int64_t offset = 0;  // In elements, like the strides.
  int64_t column_stride = 0;
  int64_t depth_stride = 0;
  int64_t runs = 1;
  int64_t run_depth = 0;
  int64_t first_channel = 0;  // Of column 0, among the tensor's scales.
};

class PanelPacker {
 public:
  // With `bytes`, the tensor is 8-bit and is packed as int8; otherwise its real values are packed as floats.
  PanelPacker(const Tier& tier, bool bytes, int64_t runs, int64_t run_depth);

  int64_t run_steps() const { return run_steps_; }
  int64_t steps() const { return steps_; }
  size_t bytes_for(int64_t columns) const { return static_cast<size_t>(4 * steps_ * columns); }
  size_t scratch_bytes() const { return bytes_for(tier_.lanes); }

  // Writes all of bytes_for(panel.width), and for bytes also the sum of each of that many columns.
  void pack(const WeightMatrix& matrix, const Panel& panel, std::byte* packed, int32_t* sums, std::byte* scratch) const;
  // The same, but step by step even where the tier's kernels read another order.
  void pack_plainly(const WeightMatrix& matrix, const Panel& panel, std::byte* packed, int32_t* sums,
                    std::byte* scratch) const;

 private:
  void read_float_column(const WeightMatrix& matrix, int64_t column, float* values) const;
  void read_byte_columns(const WeightMatrix& matrix, int64_t first, int64_t count, std::byte* values) const;

  const Tier& tier_;
  bool bytes_;
  int64_t run_steps_;
  int64_t steps_;
};

}  // namespace rp::cpu
