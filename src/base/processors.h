// How many threads are worth starting.
#pragma once

namespace rp {

// `root` stands before /proc and /sys, for tests.

// The processors in the calling thread's affinity mask, but no more than its control groups' quota pays for.
int available_processors(const char* root = "");

// The same without the little cores, where there are big and little ones.
int fast_processors(const char* root = "");

}  // namespace rp
