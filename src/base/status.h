// The result of anything that can fail. A message names the cause with its values and, after a semicolon, the remedy.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/format.h"

namespace rp {

// The numbers are those of redpoll_status.
enum class Code {
  kOk = 0,
  kInvalidArgument = 1,
  kIoError = 2,
  kInvalidModel = 3,
  kUnsupported = 4,
  kUnresolvedOps = 5,
  kInvalidData = 6,
  kOutOfMemory = 7,
  kCancelled = 8,
  kDeadlineExceeded = 9,
};

// One null pointer when all is well. `return {};` is success.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Code code, const char* pattern, std::initializer_list<FormatArg> args);
  Status(Status&& other) noexcept : error_(std::exchange(other.error_, nullptr)) {}
  Status& operator=(Status&& other) noexcept {
    std::swap(error_, other.error_);
    return *this;
  }
  // Inlined even when optimising for size, because RP_TRY then needs neither of its two calls.
  [[gnu::always_inline]] ~Status() {
    if (error_ != nullptr) discard(error_);
  }

  bool ok() const { return error_ == nullptr; }
  Code code() const;
  std::string_view message() const;

  // Puts "`context`: " in front of the message.
  Status within(std::string_view context) &&;

 private:
  struct Error;
  static void discard(Error* error);
  Error* error_ = nullptr;
};

template <class... Args>
Status error(Code code, const char* pattern, const Args&... args) {
  return Status(code, pattern, {FormatArg(args)...});
}
template <class... Args>
Status invalid_argument(const char* pattern, const Args&... args) {
  return error(Code::kInvalidArgument, pattern, args...);
}
template <class... Args>
Status invalid_model(const char* pattern, const Args&... args) {
  return error(Code::kInvalidModel, pattern, args...);
}
template <class... Args>
Status invalid_data(const char* pattern, const Args&... args) {
  return error(Code::kInvalidData, pattern, args...);
}
template <class... Args>
Status unsupported(const char* pattern, const Args&... args) {
  return error(Code::kUnsupported, pattern, args...);
}

}  // namespace rp

#define RP_TRY(...)                             \
  do {                                          \
    ::rp::Status rp_try_status = (__VA_ARGS__); \
    if (!rp_try_status.ok()) [[unlikely]] {     \
      return rp_try_status;                     \
    }                                           \
  } while (false)
