// What the back ends need of the operating system.
#pragma once

#include <initializer_list>

#include "base/mapped_file.h"

namespace rp {

#if defined(__ANDROID__)
inline constexpr bool kAndroid = true;
#else
inline constexpr bool kAndroid = false;
#endif

// A shared library that stays loaded until the process ends, since few GPU drivers survive being unloaded.
class SharedLibrary {
 public:
  // Opens the first of these that loads.
  bool open(std::initializer_list<const char*> names);
  // Null if it has no such symbol.
  void* find(const char* symbol) const;

 private:
  void* handle_ = nullptr;
};

// Has the system use huge pages for the first `bytes` of a large Buffer, and small ones for the rest.
void limit_huge_pages(std::span<std::byte> memory, size_t bytes);

// Address space that is never touched, and so takes no memory. Null if there is none left.
void* reserve_addresses(size_t bytes);
void release_addresses(void* start, size_t bytes);

// Tells the user, on standard error and on Android in logcat.
void warn(std::string_view message);

// Makes the folder and those above it, where they are missing.
Status make_folders(const std::string& path);

// Readers see the old file or the whole new one.
Status replace_file(const std::string& path, std::string_view content);

}  // namespace rp
