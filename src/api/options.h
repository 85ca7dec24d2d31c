#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "import/import.h"
#include "redpoll/redpoll.h"

struct redpoll_options {
  enum class Backend : uint8_t { kCpu, kReference, kGpu, kVulkan, kOpenCl, kGles };
  enum class Precision : uint8_t { kUnset, kFp32, kFp16 };
  enum class Priority : uint8_t { kMaxPrecision, kMinMemoryUsage, kMinLatency };
  enum class Usage : uint8_t { kFastSingleAnswer, kSustainedSpeed };

  Backend backend = Backend::kCpu;
  int threads = 1;  // 0 for all.
  bool preserve_tensors = false;
  std::optional<size_t> device;
  bool fallback = true;
  Precision precision = Precision::kUnset;
  std::vector<std::string> fp32_operators;
  std::array<Priority, 3> priorities{Priority::kMaxPrecision, Priority::kMinMemoryUsage, Priority::kMinLatency};
  Usage usage = Usage::kFastSingleAnswer;
  std::string cache_dir;
  uint32_t deadline_ms = 0;
  uint32_t memory_limit_mb = 0;
  // The application's own device, of the API that `backend` names. OpenCL has only the queue, and OpenGL ES nothing.
  std::optional<redpoll_vulkan_device> adopted;
  rp::ImportOptions import;
};

namespace rp {

// The value of a runner's option, as redpoll_options_set() takes it. Fails for any other name.
Status get_option(const redpoll_options& options, std::string_view name, std::string& value);

const char* backend_name(redpoll_options::Backend backend);

}  // namespace rp
