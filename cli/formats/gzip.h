#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/limits.h"

namespace cli {

inline constexpr std::string_view kGzipMagic = "\x1F\x8B";

// `path` is for messages.
std::string gunzip(std::string_view bytes, const std::string& path, const Limits& limits);

// A Deflate stream that should give `size` bytes, or nothing if it is damaged. More may follow it in `stream`.
std::optional<std::string> inflate(std::string_view stream, uint64_t size, const std::string& path,
                                   const Limits& limits);

}  // namespace cli
