// A JSON value, held as its text. This keeps nlohmann-json, which is slow to compile, in one file.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cli {

// The text is ASCII on one line. NaN and infinities become null, and bytes that aren't UTF-8 become U+FFFD.
class Json {
 public:
  Json() = default;
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(double value);
  Json(float value);  // The shortest decimal that gives it back: 0.1, not 0.10000000149011612.
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <class T>
  Json(const std::vector<T>& items) : Json(list(items, [](const T& item) { return item; })) {}

  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
  static Json list();
  template <class Range, class Convert>
  static Json list(const Range& items, Convert convert) {
    Json result = list();
    for (const auto& item : items) result.add(convert(item));
    return result;
  }

  void add(const Json& item);                         // To a list.
  void add(std::string_view key, const Json& value);  // To an object.

  const std::string& text() const { return text_; }
  void print() const;

 private:
  void insert(std::string_view item);

  std::string text_ = "null";
};

}  // namespace cli
