#include "support/files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/failure.h"

namespace cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestStream = size_t{1} << 30;  // Stops an endless one before it exhausts memory.

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

bool write_all(const File& file, std::string_view content) {
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fflush(file.get()) == 0;
}

[[noreturn]] void fail_to_write(const std::string& path, int error) {
  fail("can't write {}: {}; choose another place", path, std::strerror(error));
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::error_code ignored;
  const bool is_stream = !fs::is_regular_file(path, ignored);
  std::string content;
  char block[1 << 16];
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    const size_t size = std::fread(block, 1, sizeof block, file.get());
    if (is_stream && size > kLongestStream - content.size()) {
      fail("{} is a stream of more than 1 GiB; save it as a file", path);
    }
    content.append(block, size);
  }
  if (!file || std::ferror(file.get())) fail("can't read {}: {}; check the path", path, std::strerror(errno));
  return content;
}

std::string file_start(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  const File file(std::fopen(path.c_str(), "rb"));
  char start[16];
  return {start, file ? std::fread(start, 1, sizeof start, file.get()) : 0};
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored);
}

void check_target(const char* flag, const std::optional<std::string>& target, const std::vector<std::string>& sources) {
  for (const std::string& source : sources) {
    std::error_code ignored;
    if (target && fs::equivalent(source, *target, ignored)) {
      fail<UsageError>("{} would overwrite {}; choose another", flag, source);
    }
  }
}

void write_file(const std::string& path, std::string_view content) {
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    // A rename would replace the pipe or the device itself.
    const File file(std::fopen(path.c_str(), "wb"));
    if (!write_all(file, content)) fail_to_write(path, errno);
    return;
  }
  const fs::path target = fs::weakly_canonical(path, error);  // Writes through a symbolic link.
  if (error) fail_to_write(path, error.value());
  const fs::path draft = target.parent_path() / fmt::format(".redpoll-{}.tmp", getpid());
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!write_all(file, content) || fsync(fileno(file.get())) != 0 || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    if (file) fs::remove(draft, error);
    fail_to_write(path, cause);
  }
}

}  // namespace cli
