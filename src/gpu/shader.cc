#include "gpu/shader.h"

#include <algorithm>

#include "base/fingerprint.h"
#include "base/format.h"
#include "gpu/format.h"
#include "primitives/opcode.h"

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

std::array<int32_t, Specialization::kCount + 3> Specialization::constants() const {
  static_assert(kOpcodeCount <= 64);
  std::array<int32_t, kCount + 3> all{};
  std::ranges::copy(values, all.begin());
  // A bit for each size of an element, each kind, quantisation and a lack of alignment. Copies find tensors in a table.
  int32_t& formats = all[kCount] = shader == "copy" ? -1 : 0;
  for (size_t i = kFormats; i < kTerms; ++i) {
    const int32_t format = values[i];
    if (format == 0) continue;
    formats |= 1 << (format & 15) | 256 << (format >> 4 & 7) | ((format & kQuantized) != 0 ? 1 << 14 : 0) |
               ((format & kAligned) == 0 ? 1 << 15 : 0);
  }
  for (size_t t = 0; t < static_cast<size_t>(values[kTermCount]); ++t) {
    const int32_t opcode = values[kTerms + t] & 255;
    all[kCount + 1 + static_cast<size_t>(opcode / 32)] |= 1 << opcode % 32;
  }
  return all;
}

bool has_shader(std::string_view shader) {
  return std::ranges::find(kFiles, format("{}.comp", shader), &File::name) != std::end(kFiles);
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
  const auto constants = specialization.constants();
  std::string text;
  const auto define = [&](const char* letter, size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) {
      // The least integer has no literal.
      const int32_t value = constants[i];
      text += format(value == INT32_MIN ? "#define {}{} (-2147483647 - 1)\n" : "#define {}{} ({})\n", letter, i - first,
                     value);
    }
  };
  define("V", 0, S::kFormats);
  define("F", S::kFormats, S::kTerms);
  define("B", S::kSizes, S::kOffsets);
  define("O", S::kOffsets, S::kCount);
  define("U", S::kCount, constants.size());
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
