#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "run/results.h"

namespace cli {
namespace {

using Json = nlohmann::ordered_json;

// The shortest decimal that gives the same float32: 0.1, not 0.10000000149011612.
double shortest(double value) { return std::strtod(fmt::format("{}", static_cast<float>(value)).c_str(), nullptr); }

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
  for (size_t i = 0; i < output.values.size(); ++i) values.push_back(value_json(output, i));
  if (array.type != REDPOLL_STRING && !is_real(array.type)) values = nullptr;
  return {{"name", output.name},
          {"type", redpoll_type_name(array.type)},
          {"shape", array.dims},
          {"values", std::move(values)}};
}

Json class_json(const Class& what) {
  return {{"index", what.index},
          {"label", what.label.empty() ? Json() : Json(what.label)},
          {"score", shortest(what.score)}};
}

Json detection_json(const Detection& detection) {
  Json json = class_json(detection.what);
  json["box"] = {{"left", shortest(detection.left)},
                 {"top", shortest(detection.top)},
                 {"right", shortest(detection.right)},
                 {"bottom", shortest(detection.bottom)}};
  return json;
}

template <class T>
Json list_json(const std::vector<T>& items, Json (*convert)(const T&)) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace

std::string to_json(const Results& results) {
  Json json;
  json["inputs"] = results.files;
  if (results.classes) json["classes"] = list_json(*results.classes, class_json);
  if (results.detections) json["detections"] = list_json(*results.detections, detection_json);
  json["outputs"] = list_json(results.outputs, output_json);
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace cli
