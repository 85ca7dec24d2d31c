#include <cstring>

#include "run/results.h"

namespace cli {
namespace {

Json shortest(double value) { return static_cast<float>(value); }

template <class T>
Json exact_value(const Array& array, size_t index) {
  T value;
  std::memcpy(&value, &array.bytes[index * sizeof value], sizeof value);
  return value;
}

Json value_json(const Output& output, size_t index) {
  const double value = output.values[index];
  if (output.quantized) return shortest(value);
  switch (output.array.type) {
    case REDPOLL_BOOL: return value != 0;
    case REDPOLL_INT64: return exact_value<int64_t>(output.array, index);
    case REDPOLL_UINT64: return exact_value<uint64_t>(output.array, index);
    case REDPOLL_FLOAT64: return value;
    default: return is_integer(output.array.type) ? Json(static_cast<int64_t>(value)) : Json(shortest(value));
  }
}

Json output_json(const Output& output) {
  const Array& array = output.array;
  Json values = array.strings;
  for (size_t i = 0; i < output.values.size(); ++i) values.add(value_json(output, i));
  if (array.type != REDPOLL_STRING && !is_real(array.type)) values = {};
  return Json::object(
      {{"name", output.name}, {"type", redpoll_type_name(array.type)}, {"shape", array.dims}, {"values", values}});
}

Json class_json(const Class& what) {
  return Json::object({{"index", what.index},
                       {"label", what.label.empty() ? Json() : Json(what.label)},
                       {"score", shortest(what.score)}});
}

Json detection_json(const Detection& detection) {
  Json json = class_json(detection.what);
  json.add("box", Json::object({{"left", shortest(detection.left)},
                                {"top", shortest(detection.top)},
                                {"right", shortest(detection.right)},
                                {"bottom", shortest(detection.bottom)}}));
  return json;
}

}  // namespace

Json to_json(const Results& results) {
  Json json = Json::object({{"inputs", results.files}});
  if (results.classes) json.add("classes", Json::list(*results.classes, class_json));
  if (results.detections) json.add("detections", Json::list(*results.detections, detection_json));
  json.add("outputs", Json::list(results.outputs, output_json));
  return json;
}

}  // namespace cli
