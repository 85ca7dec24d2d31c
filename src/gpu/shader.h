// What the host and the shaders agree on. shaders/tensor.glsl and gpu.cmake have the other side.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace rp::gpu {

// A shader with the values that are compiled into it.
struct Specialization {
  // Where each group of `values` starts, with the names that shaders know them by.
  static constexpr size_t kThreads =
      0;  // V0 to V15, of which the first four and the last mean the same in every shader.
  static constexpr size_t kSharedVectors = 1;
  static constexpr size_t kBaked = 2;
  static constexpr size_t kTermCount = 3;
  static constexpr size_t kVariants = 4;
  static constexpr size_t kRoundsHalves = 15;
  static constexpr size_t kFormats = 16;   // F0 to F15.
  static constexpr size_t kTerms = 32;     // C0 to C31.
  static constexpr size_t kSizes = 64;     // B0 to B47, which are read only if kBaked is set.
  static constexpr size_t kOffsets = 112;  // O0 to O15, likewise.
  static constexpr size_t kCount = 128;

  std::string_view shader;  // The name of a file in shaders/, without ".comp".
  std::array<int32_t, kCount> values{};

  // The values, and three summaries of them: FORMATS, LOW_OPCODES and HIGH_OPCODES.
  std::array<int32_t, kCount + 3> constants() const;

  // Before version 17, libc++ has no <=> for arrays.
  bool operator==(const Specialization&) const = default;
  bool operator<(const Specialization& other) const {
    return shader != other.shader ? shader < other.shader : values < other.values;
  }
  // With the first `count` values.
  std::string text(size_t count = kCount) const;
};

// What a dispatch reads at run time.
struct Parameters {
  static constexpr size_t kFaultMark = 79;  // The size that names the dispatch in a Fault.

  std::array<std::array<int32_t, 4>, 16> tensors{};
  std::array<int32_t, 80> sizes{};
  std::array<std::array<int32_t, 4>, 32> terms{};

  bool operator==(const Parameters&) const = default;
};

// What a shader reports of a value that fails the run.
struct Fault {
  uint32_t mark = 0;  // 0 for none.
  int32_t bound = 0;
  int64_t value = 0;
};

// A selective build lacks some.
bool has_shader(std::string_view shader);

// For drivers that compile text, which is these three in order: the constants, the API's prelude, and the shader.
std::string shader_names(const Specialization& specialization);
std::string shader_file(std::string_view name);
std::string shader_body(const Specialization& specialization);

// Changes with any shader file.
uint64_t shaders_fingerprint();

}  // namespace rp::gpu
