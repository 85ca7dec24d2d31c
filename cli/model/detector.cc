#include "model/detector.h"

namespace cli {

std::optional<DetectorOutputs> find_detector(const redpoll::Model& model, redpoll::Runner& runner) {
  std::vector<int64_t> origins(runner.output_count());
  for (size_t i = 0; i < origins.size(); ++i) {
    origins[i] = static_cast<int64_t>(redpoll_tensor_index(runner.output(i).value().handle()));
  }
  for (size_t index = redpoll_model_operator_count(model.handle(), 0); index-- > 0;) {
    redpoll_operator op{};
    if (redpoll_model_operator(model.handle(), 0, index, &op) != REDPOLL_OK) break;
    const std::string_view name = op.name;
    if ((name == "QUANTIZE" || name == "DEQUANTIZE") && op.input_count == 1 && op.output_count == 1) {
      std::ranges::replace(origins, op.outputs[0], op.inputs[0]);
    }
    DetectorOutputs positions{};
    if (name != "TFLite_Detection_PostProcess" || op.output_count != positions.size()) continue;
    for (size_t i = 0; i < positions.size(); ++i)
      positions[i] = std::ranges::find(origins, op.outputs[i]) - origins.begin();
    if (std::ranges::max(positions) < origins.size()) return positions;
  }
  return std::nullopt;
}

}  // namespace cli
