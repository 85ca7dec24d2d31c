#include "gpu/shader.h"

#include <algorithm>

#include "base/fingerprint.h"
#include "base/format.h"

namespace rp::gpu {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};
constexpr File kFiles[] = {
#include "texts.inc"
};

}  // namespace

std::string Specialization::text(size_t count) const {
  std::string text(shader);
  for (size_t i = 0; i < count; ++i) text += format(" {}", values[i]);
  return text + ";";
}

std::string shader_file(std::string_view name) {
  constexpr std::string_view kInclude = "#include \"";
  std::string_view text = std::ranges::find(kFiles, name, &File::name)->text;
  std::string expanded;
  for (size_t at = 0; (at = text.find(kInclude)) != std::string_view::npos;) {
    const size_t start = at + kInclude.size();
    const size_t end = text.find('"', start);
    expanded.append(text.substr(0, at)).append(shader_file(text.substr(start, end - start)));
    text.remove_prefix(end + 1);
  }
  return expanded.append(text);
}

std::string shader_names(const Specialization& specialization) {
  using S = Specialization;
  std::string text;
  const auto define = [&](const char* letter, size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) {
      // The least integer has no literal.
      const int32_t value = specialization.values[i];
      text += format(value == INT32_MIN ? "#define {}{} (-2147483647 - 1)\n" : "#define {}{} ({})\n", letter, i - first,
                     value);
    }
  };
  define("V", 0, S::kFormats);
  define("F", S::kFormats, S::kTerms);
  define("B", S::kSizes, S::kOffsets);
  define("O", S::kOffsets, S::kCount);
  text += "#define FOR_EACH_TERM(APPLY)";
  for (size_t t = 0; t < static_cast<size_t>(specialization.values[S::kTermCount]); ++t) {
    text += format(" APPLY({}, {})", t, specialization.values[S::kTerms + t]);
  }
  return text + "\n" + shader_file("names.glsl");
}

std::string shader_body(const Specialization& specialization) {
  return shader_file(format("{}.comp", specialization.shader));
}

uint64_t shaders_fingerprint() {
  uint64_t combined = 0;
  for (const File& file : kFiles) combined = combined * 31 + fingerprint64(file.text);
  return combined;
}

}  // namespace rp::gpu
