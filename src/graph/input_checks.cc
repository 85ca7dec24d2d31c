#include "graph/input_checks.h"

#include "base/elements.h"

namespace rp {

Status check_rank(const Tensor& input, size_t position, int least, int most) {
  if (input.rank() >= least && input.rank() <= most) return {};
  const std::string wanted = least == most ? format("{}", least) : format("{} to {}", least, most);
  return invalid_data("input {} has shape {}, but must have {} dimensions; check the shapes of the model's inputs",
                      position, input.shape, wanted);
}

Status check_type(const Tensor& input, size_t position, DataType type) {
  if (input.type.data == type) return {};
  return invalid_model("input {} is {}, but must be {}; export the model again", position, input.type.data, type);
}

Status check_numbers(const Tensor* input, size_t position, bool integers, bool single) {
  if (input == nullptr) return invalid_model("input {} is missing; export the model again", position);
  if ((integers ? is_integer(input->type.data) : is_real(input->type.data)) && (!single || input->elements() == 1)) {
    return {};
  }
  return invalid_data("input {} is {}, but must hold {}", position, *input,
                      !single    ? "integers"
                      : integers ? "one integer"
                                 : "one number");
}

Status read_dimensions(const Tensor& input, size_t position, Shape& values) {
  const int64_t count = input.elements();
  if (count > kMaxRank) return unsupported("input {} names {} dimensions; the limit is {}", position, count, kMaxRank);
  values = {};
  for (int64_t i = 0; i < count; ++i) values.push_back(integer_at(input, i));
  return {};
}

}  // namespace rp
