// A Conv or a MatMul as one kind of problem: for each image and group, windows of pixels times a matrix of weights.
// A MatMul's images are its batches, each one line of pixels under a 1x1 window.
#pragma once

#include <vector>

#include "cpu/panels.h"
#include "graph/program.h"
#include "primitives/linear.h"
#include "primitives/window.h"

namespace rp::cpu {

struct GemmGeometry {
  int64_t images = 1;
  int64_t height = 1;
  int64_t width = 1;
  int64_t out_height = 1;
  int64_t out_width = 1;
  Window window;
  int64_t groups = 1;
  int64_t depth = 1;    // Input channels of a group.
  int64_t columns = 1;  // Output channels of a group.
  Clamp activation;
  DynamicQuantization dynamic = DynamicQuantization::kNone;
  bool quantizes_rows = false;  // Dynamically, each pixel alone; otherwise each image.

  // For each image of the output, which of the input's images and which of the weights' matrices it takes. Empty
  // where these are its own image and the only matrix.
  std::vector<int64_t> input_images;
  std::vector<int64_t> weight_matrices;
  int64_t matrices = 1;  // With one for each group.
  WeightMatrix first_matrix;

  explicit GemmGeometry(const Instruction& instruction);

  int64_t channels() const { return groups * depth; }
  int64_t pixels() const { return out_height * out_width; }
  int64_t input_image(int64_t image) const {
    return input_images.empty() ? image : input_images[static_cast<size_t>(image)];
  }
  int64_t matrix_of(int64_t image, int64_t group) const {
    return weight_matrices.empty() ? group : weight_matrices[static_cast<size_t>(image)];
  }
  WeightMatrix matrix(int64_t index) const;
  // Whether any window reaches past the image.
  bool reads_padding() const;
};

}  // namespace rp::cpu
