#pragma once

#include <vector>

#include "cpu/gemm_geometry.h"
#include "cpu/target.h"

namespace rp::cpu {

// The panels of a Conv's or a MatMul's weights, with the bias and scales of their columns. Constants are packed once
// and shared; anything else is packed a panel at a time, just before it is used.
class GemmWeights {
 public:
  GemmWeights(const Target& target, const Instruction& instruction, const GemmGeometry& geometry, int64_t runs,
              int64_t run_depth);
  Status pack_constants();

  const std::vector<Panel>& panels() const { return panels_; }
  const PanelPacker& packer() const { return packer_; }
  bool on_matrix_unit() const { return on_matrix_unit_; }
  bool prepacked() const { return prepacked_; }
  size_t matrix_bytes() const { return packer_.bytes_for(padded_columns_); }
  // For each thread.
  size_t scratch_bytes() const;

  // Sets the task's panel, bias and scales.
  void select(int64_t matrix, const Panel& panel, GemmTask& task, std::byte* scratch) const;

 private:
  struct Columns {
    int32_t* integer_bias;
    float* scales;
    float* bias;
  };

  WeightMatrix source(int64_t matrix) const;
  Columns columns_at(std::byte* memory, int64_t count, int64_t first) const;
  void fill_columns(int64_t matrix, const Panel& panel, const int32_t* sums, const Columns& columns) const;

  const Target target_;
  const Instruction& instruction_;
  const GemmGeometry& g_;
  Arithmetic arithmetic_;
  int64_t runs_;
  int64_t run_depth_;
  PanelPacker packer_;
  bool on_matrix_unit_;
  std::vector<Panel> panels_;
  int64_t padded_columns_;
  bool prepacked_;
  WeightStore::Packed packed_;  // The matrices, and after them the sums of their columns.
  Buffer columns_;
};

}  // namespace rp::cpu
