#include "delegates/reporter.h"

#include <algorithm>
#include <cstdio>

#if defined(__ANDROID__)
#include <android/log.h>
#endif

namespace compat {
namespace {

// An Android app's standard error goes nowhere.
void print(const char* prefix, const char* message) {
#if defined(__ANDROID__)
  __android_log_print(ANDROID_LOG_WARN, "redpoll", "%s%s", prefix, message);
#endif
  std::fprintf(stderr, "%s%s\n", prefix, message);
}

void call(const Reporter& reporter, const char* format, ...) {
  va_list args;
  va_start(args, format);
  reporter.function(reporter.user_data, format, args);
  va_end(args);
}

}  // namespace

std::string text_of(const char* format, va_list args) {
  va_list counted;
  va_copy(counted, args);
  std::string result(static_cast<size_t>(std::max(std::vsnprintf(nullptr, 0, format, counted), 0)), '\0');
  va_end(counted);
  std::vsnprintf(result.data(), result.size() + 1, format, args);
  return result;
}

std::string text(const char* format, ...) {
  va_list args;
  va_start(args, format);
  std::string result = text_of(format, args);
  va_end(args);
  return result;
}

TfLiteStatus Reporter::fail(const std::string& message) const {
  if (function == nullptr) {
    print("ERROR: ", message.c_str());
    return kTfLiteError;
  }
  // The whole message goes as the format, because Unity's and Go's reporters can't expand arguments.
  std::string format;
  for (const char c : message) format.append(c == '%' ? 2 : 1, c);
  call(*this, format.c_str());
  return kTfLiteError;
}

void warn(const char* message) { print("redpoll: warning: ", message); }

}  // namespace compat
