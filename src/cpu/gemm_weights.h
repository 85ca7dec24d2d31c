#pragma once

#include <vector>

#include "cpu/gemm_geometry.h"
#include "cpu/target.h"

namespace rp::cpu {

// With fewer rows than this for each, threads had better share out the columns.
int64_t rows_worth_sharing(const GemmGeometry& g);

// The panels of a Conv's or a MatMul's weights, with the bias and scales of their columns. Constants are packed once
// and shared; anything else is packed a panel at a time, just before it is used.
class GemmWeights {
 public:
  GemmWeights(const Target& target, const Instruction& instruction, const GemmGeometry& geometry, int64_t runs,
              int64_t run_depth);
  Status pack_constants();

  const std::vector<Panel>& panels() const { return panels_; }
  int64_t widest() const { return std::max(panels_.front().width, panels_.back().width); }
  const PanelPacker& packer() const { return packer_; }
  bool on_matrix_unit() const { return on_matrix_unit_; }
  // Empty unless they are prepacked.
  Bytes packed() const { return {packed_.get(), prepacked_ ? static_cast<size_t>(g_.matrices) * matrix_bytes() : 0}; }
  bool prepacked() const { return prepacked_; }
  size_t step_bytes(const Panel& panel) const;
  size_t matrix_bytes() const { return matrix_bytes_; }
  // For each thread.
  size_t scratch_bytes() const;

  // Sets the task's panel, bias and scales.
  void select(int64_t matrix, const Panel& panel, GemmTask& task, std::byte* scratch) const;

 private:
  // What goes with a panel: a list of 32-bit values by column for each of these that the arithmetic uses.
  struct Columns {
    int32_t* integer_bias;
    float* scales;
    float* bias;
  };

  std::vector<Panel> cut_into_panels() const;
  WeightMatrix source(int64_t matrix) const;
  // Of the panel that starts at this column, counted over all matrices.
  size_t offset_of(int64_t column) const { return packer_.bytes_for(column) / (slim_ ? 2 : 1); }
  void pack_panel(int64_t matrix, const Panel& panel, std::byte* packed, int32_t* sums, std::byte* scratch) const;
  size_t column_bytes() const;
  Columns columns_at(std::byte* memory, const Panel& panel) const;
  void fill_columns(int64_t matrix, const Panel& panel, const int32_t* sums, std::byte* memory) const;
  Status pack_columns();
  const int32_t* sums_at(int64_t column) const;

  const Target target_;
  const Instruction& instruction_;
  const GemmGeometry& g_;
  Arithmetic arithmetic_;
  int64_t runs_;
  int64_t run_depth_;
  PanelPacker packer_;
  int64_t padded_columns_;
  bool prepacked_;
  bool slim_;
  bool on_matrix_unit_;
  std::vector<Panel> panels_;
  size_t matrix_bytes_;
  WeightStore::Packed packed_;  // The matrices, and for bytes then the sums of their columns.
  WeightStore::Packed columns_;
};

}  // namespace rp::cpu
