#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

std::string read_file(const std::string& path);

// The first few bytes of a regular file, and nothing for anything else: it never fails, and leaves a pipe unread.
std::string file_start(const std::string& path);

// Whether anything but a folder has this name.
bool is_file(const std::string& path);

// Refuses a `target`, given with `flag`, that is one of the files that the command reads.
void check_target(const char* flag, const std::optional<std::string>& target, const std::vector<std::string>& sources);

// Afterwards the file is either whole or as it was before.
void write_file(const std::string& path, std::string_view content);

}  // namespace cli
