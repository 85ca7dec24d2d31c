#include "ops/resize.h"

#include "graph/lowering.h"
#include "primitives/resize.h"

namespace rp::ops {

Status ResizeImage::lower(Lowering& b) const {
  Shape size;
  RP_TRY(b.read_integers(1, size));
  if (size.rank() != 2) return invalid_data("the new size is {}, but must be a height and a width", size);
  if (bilinear && align_corners && half_pixel_centers) {
    return invalid_model("it sets both align_corners and half_pixel_centers; export the model with one of them");
  }
  Resize step;
  step.mode = bilinear ? Resize::Mode::kBilinear : Resize::Mode::kNearest;
  step.align_corners = align_corners;
  step.half_pixel_centers = half_pixel_centers;
  step.coarse_ratio = bilinear && b.in(0)->type.data == DataType::kInt16;
  return b.finish(resize(b, step, b.in(0), size[0], size[1]));
}

}  // namespace rp::ops
