#pragma once

#include <cstdint>

#include "import/import.h"
#include "redpoll/redpoll.h"

struct redpoll_options {
  enum class Backend : uint8_t { kCpu, kReference };
  Backend backend = Backend::kCpu;
  int threads = 1;  // 0 for all.
  bool preserve_tensors = false;
  rp::ImportOptions import;
};
