// Builds messages from "{}" patterns without iostreams, and without a template expansion at each call.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace rp {

// Text that came from a model or a caller: printed in quotes, with control characters escaped and its length bounded.
struct Quoted {
  std::string_view text;
};

void append_text(std::string& out, Quoted quoted);

// One argument of a pattern. A type joins in by declaring append_text(std::string&, const T&).
class FormatArg {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::integral T>
  FormatArg(T value) : integer_(static_cast<int64_t>(value)), append_(&append_integer) {}
  FormatArg(double value) : real_(value), append_(&append_real) {}
  FormatArg(const char* text) : object_(text), append_(&append_terminated) {}
  FormatArg(const std::string& text) : object_(&text), append_(&append_string<std::string>) {}
  FormatArg(const std::string_view& text) : object_(&text), append_(&append_string<std::string_view>) {}
  template <class T>
  requires requires(std::string& out, const T& value) { append_text(out, value); }
  FormatArg(const T& value)
      : object_(&value),
        append_([](std::string& out, const FormatArg& arg) { append_text(out, *static_cast<const T*>(arg.object_)); }) {
  }
  // NOLINTEND(google-explicit-constructor)

  void append_to(std::string& out) const { append_(out, *this); }

 private:
  static void append_integer(std::string& out, const FormatArg& arg);
  static void append_real(std::string& out, const FormatArg& arg);
  static void append_terminated(std::string& out, const FormatArg& arg);
  template <class T>
  static void append_string(std::string& out, const FormatArg& arg) {
    out += *static_cast<const T*>(arg.object_);
  }

  union {
    int64_t integer_;
    double real_;
    const void* object_;
  };
  void (*append_)(std::string&, const FormatArg&);
};

std::string format_list(const char* pattern, std::initializer_list<FormatArg> args);

// An argument of a standard type also brings std::format into view, and `const Args&` would make the call ambiguous.
template <class... Args>
std::string format(const char* pattern, Args&&... args) {
  return format_list(pattern, {FormatArg(args)...});
}

}  // namespace rp
