// The two differences between the shaders' GLSL and OpenCL C that macros can't bridge: constructors are casts, and
// buffers are not global, so each function takes them as a first argument.
#include <algorithm>
#include <set>

#include "gpu/opencl/library.h"

namespace rp::gpu::opencl {
namespace {

constexpr std::string_view kTypes[] = {"void", "bool",  "int",   "uint",  "float", "vec2",
                                       "vec4", "ivec4", "uvec2", "uvec4", "bvec4", "Tensor"};

bool is_type(std::string_view word) { return std::ranges::find(kTypes, word) != std::end(kTypes); }

bool is_letter(char c) { return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

// A function is declared where a type and a name stand before a parenthesis. `functions` gains those.
std::string rewrite(std::string_view text, std::set<std::string_view>& functions) {
  std::string result;
  std::string_view previous;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && is_letter(text[at])) ++at;
    const std::string_view word = text.substr(start, at - start);
    const std::string_view next = text.substr(at, 1);
    const std::string_view type = std::exchange(previous, next == " " ? word : "");
    const bool declares = is_type(type);
    if (next == "(" && declares && !word.empty()) {
      functions.insert(word);
      result.insert(result.size() - type.size() - 1, "static ");  // So that only those in use are compiled.
    }
    if (next == "(" && functions.contains(word)) {
      // The prefix keeps names such as `load` and `store` clear of a driver's own.
      result += format("shader_{}({}context{}", word, declares ? "Context " : "", text[at + 1] == ')' ? "" : ", ");
    } else {
      result += format(next == "(" && is_type(word) ? "({}){}" : "{}{}", word, next);
    }
  }
  return result;
}

}  // namespace

std::string translate(const Specialization& specialization) {
  std::set<std::string_view> functions;
  const std::string body = shader_body(specialization);
  const std::string translated = rewrite(body, functions);
  return rewrite(shader_names(specialization), functions) + shader_file("opencl_prelude.glsl") + translated;
}

}  // namespace rp::gpu::opencl
