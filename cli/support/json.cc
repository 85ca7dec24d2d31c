#include "support/json.h"

#include <fmt/core.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

namespace cli {

Json::Json(std::string_view text)
    : text_(nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace)) {}

Json::Json(double value) : text_(nlohmann::json(value).dump()) {}

Json::Json(float value) : Json(std::strtod(fmt::format("{}", value).c_str(), nullptr)) {}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json result;
  result.text_ = "{}";
  for (const auto& [key, value] : members) result.add(key, value);
  return result;
}

Json Json::list() {
  Json result;
  result.text_ = "[]";
  return result;
}

void Json::add(const Json& item) { insert(item.text_); }

void Json::add(std::string_view key, const Json& value) { insert(Json(key).text_ + ':' + value.text_); }

void Json::print() const { fmt::print("{}\n", text_); }

void Json::insert(std::string_view item) {
  if (text_.size() > 2) text_.insert(text_.size() - 1, 1, ',');
  text_.insert(text_.size() - 1, item);
}

}  // namespace cli
