#pragma once

#include "graph/builder.h"
#include "primitives/clamp.h"
#include "primitives/window.h"

namespace rp {

// Over [batch, height, width, channels], float or quantised. Padding takes no part: an average is that of the cells
// inside the image.
struct Pool : PrimitiveOf<PrimitiveKind::kPool> {
  enum class Mode : uint8_t { kMax, kAverage };
  Mode mode = Mode::kMax;
  Window window;
  Clamp activation;
  // Averages of quantised values often lie halfway between two steps. They then round away from this real number: the
  // one that the model stores as 0, which stays the same if a back end changes the type's signedness.
  float tie_origin = 0;

  Status run(const Instruction& instruction, void* scratch) const override;
};

Operand* pool(Builder& b, Pool attributes, Operand* x, const TensorType& type);

}  // namespace rp
