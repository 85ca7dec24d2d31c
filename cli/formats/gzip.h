#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cli {

inline constexpr std::string_view kGzipMagic = "\x1F\x8B";

// `path` is for messages.
std::vector<char> gunzip(std::string_view bytes, const std::string& path);

}  // namespace cli
