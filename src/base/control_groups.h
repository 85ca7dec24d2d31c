// What Linux's control groups allow this process. `root` stands before /proc and /sys, for tests.
#pragma once

#include <cstdint>
#include <string>

namespace rp {

// Each is INT64_MAX where there is no limit.
int64_t processor_quota(const char* root);  // In whole processors, rounded up.
int64_t memory_quota(const char* root);     // In bytes.

// The number that a file of /proc or /sys starts with, or 0.
int64_t read_number(const std::string& path);

}  // namespace rp
