// What operators ask of their inputs, whether they are being lowered or run. `position` is for the message.
#pragma once

#include "base/tensor.h"

namespace rp {

Status check_rank(const Tensor& input, size_t position, int least, int most);
Status check_type(const Tensor& input, size_t position, DataType type);
// That it is there and holds numbers: integers if `integers`, and exactly one if `single`.
Status check_numbers(const Tensor* input, size_t position, bool integers, bool single);
// The integers of an input that passed check_numbers(): at most kMaxRank of them, of either sign.
Status read_dimensions(const Tensor& input, size_t position, Shape& values);

}  // namespace rp
