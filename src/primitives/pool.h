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
  // A quantised average that is halfway between two steps goes away from this one, counted from the zero point. With
  // four cells that is every fourth result, so pool() sets it to TensorFlow Lite's choice: the stored value 0.
  int32_t tie_origin = 0;

  Status run(const Instruction& instruction, void* scratch) const override;
};

Operand* pool(Builder& b, Pool attributes, Operand* x, const TensorType& type);

}  // namespace rp
