#include "model/metadata.h"

#include "support/failure.h"

namespace cli {

Labels packed_labels(const redpoll::Model& model, std::optional<size_t> output, Notes& notes) {
  if (!output) return {};
  redpoll_string file{};
  try {
    if (redpoll_model_output_labels(model.handle(), *output, &file) != REDPOLL_OK) fail("{}", redpoll_last_error());
    if (file.size > 0) return decode_labels({file.data, file.size}, "the label file in the model");
  } catch (const std::runtime_error& error) {
    notes.add("the model's own labels are not used: {}", error.what());
  }
  return {};
}

}  // namespace cli
