#include "base/format.h"

#include <cinttypes>
#include <cstdio>

namespace rp {

void append_text(std::string& out, Quoted quoted) {
  constexpr size_t kLongest = 200;
  out += '"';
  for (const char c : quoted.text.substr(0, kLongest)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\x%02x", byte);
      out += escape;
    } else {
      out += c;
    }
  }
  out += quoted.text.size() > kLongest ? "...\"" : "\"";
}

void FormatArg::append_integer(std::string& out, const FormatArg& arg) {
  char digits[24];
  std::snprintf(digits, sizeof digits, "%" PRId64, arg.integer_);
  out += digits;
}

void FormatArg::append_real(std::string& out, const FormatArg& arg) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%g", arg.real_);
  out += digits;
}

void FormatArg::append_terminated(std::string& out, const FormatArg& arg) {
  out += static_cast<const char*>(arg.object_);
}

std::string format_list(const char* pattern, std::initializer_list<FormatArg> args) {
  std::string out;
  const FormatArg* next = args.begin();
  for (const char* p = pattern; *p != '\0'; ++p) {
    if (p[0] == '{' && p[1] == '}' && next != args.end()) {
      (next++)->append_to(out);
      ++p;
    } else {
      out += *p;
    }
  }
  return out;
}

}  // namespace rp
