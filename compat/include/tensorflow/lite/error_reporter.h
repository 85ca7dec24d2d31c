// Where the C++ classes send their errors.
#pragma once

#include <cstdarg>
#include <cstdio>

namespace tflite {

class ErrorReporter {
 public:
  virtual ~ErrorReporter() = default;
  virtual int Report(const char* format, va_list args) = 0;

  int Report(const char* format, ...) {
    va_list args;
    va_start(args, format);
    const int result = Report(format, args);
    va_end(args);
    return result;
  }
};

struct StderrReporter : ErrorReporter {
  using ErrorReporter::Report;
  int Report(const char* format, va_list args) override {
    std::fputs("ERROR: ", stderr);
    const int length = std::vfprintf(stderr, format, args);
    std::fputc('\n', stderr);
    return length;
  }
};

inline ErrorReporter* DefaultErrorReporter() {
  static auto* const reporter = new StderrReporter;
  return reporter;
}

namespace detail {

inline ErrorReporter* or_default(ErrorReporter* reporter) {
  return reporter != nullptr ? reporter : DefaultErrorReporter();
}

inline void report_to(void* reporter, const char* format, va_list args) {
  static_cast<ErrorReporter*>(reporter)->Report(format, args);
}

}  // namespace detail
}  // namespace tflite

#define TF_LITE_REPORT_ERROR(reporter, ...) static_cast<::tflite::ErrorReporter*>(reporter)->Report(__VA_ARGS__)
