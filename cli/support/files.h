#pragma once

#include <string>
#include <string_view>

namespace cli {

std::string read_file(const std::string& path);

// Whether `path` is a regular file that starts with `prefix`. It never fails, and consumes nothing from a pipe.
bool file_starts_with(const std::string& path, std::string_view prefix);

bool same_file(const std::string& a, const std::string& b);

// Afterwards the file is either whole or as it was before.
void write_file(const std::string& path, std::string_view content);

}  // namespace cli
