#pragma once

#include <cstdarg>
#include <string>

#include "tensorflow/lite/c/c_api_types.h"

namespace compat {

[[gnu::format(printf, 1, 2)]] std::string text(const char* format, ...);
std::string text_of(const char* format, va_list args);

// Where errors go: to the application's function, or else to standard error.
struct Reporter {
  void (*function)(void* user_data, const char* format, va_list args) = nullptr;
  void* user_data = nullptr;

  // Returns kTfLiteError.
  TfLiteStatus fail(const std::string& message) const;
};

// Whether none of a function's required pointers is null. Reports it otherwise.
template <class... Pointers>
bool given(const char* function, Pointers... pointers) {
  if (((pointers != nullptr) && ...)) return true;
  Reporter().fail(text("%s was given a null pointer; check that what should have made it succeeded", function));
  return false;
}

void warn(const char* message);

}  // namespace compat
