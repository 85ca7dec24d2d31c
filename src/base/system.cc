#include "base/system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__ANDROID__)
#include <android/log.h>
#endif

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace rp {

void limit_huge_pages([[maybe_unused]] std::span<std::byte> memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(memory.data(), bytes, MADV_HUGEPAGE);
  madvise(memory.data() + bytes, memory.size() - bytes, MADV_NOHUGEPAGE);
#endif
}

void* reserve_addresses(size_t bytes) {
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return mapping != MAP_FAILED ? mapping : nullptr;
}

void release_addresses(void* start, size_t bytes) { munmap(start, bytes); }

void warn(std::string_view message) {
#if defined(__ANDROID__)
  __android_log_print(ANDROID_LOG_WARN, "redpoll", "%.*s", static_cast<int>(message.size()), message.data());
#endif
  std::fprintf(stderr, "redpoll: warning: %.*s\n", static_cast<int>(message.size()), message.data());
}

Status make_folders(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const std::string folder = path.substr(0, end);
    const int failure = mkdir(folder.c_str(), 0700) == 0 ? 0 : errno;
    if (!is_directory(folder.c_str())) {
      return error(Code::kIoError, "could not make the folder {}: {}; choose another", Quoted{folder},
                   std::strerror(failure));
    }
  }
  return {};
}

Status replace_file(const std::string& path, std::string_view content) {
  std::string temporary = path + ".XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  bool written = descriptor >= 0;
  while (written && !content.empty()) {
    const ssize_t count = write(descriptor, content.data(), content.size());
    written = count > 0;
    if (written) content.remove_prefix(static_cast<size_t>(count));
  }
  if (descriptor >= 0 && close(descriptor) == 0 && written && rename(temporary.c_str(), path.c_str()) == 0) return {};
  Status status = error(Code::kIoError, "could not write {}: {}; check the folder", Quoted{path}, std::strerror(errno));
  if (descriptor >= 0) unlink(temporary.c_str());
  return status;
}

}  // namespace rp
