#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/status.h"

namespace rp::tflite {

class OperatorReader;

inline constexpr int32_t kCustomCode = 32;

struct OperatorEntry {
  int32_t code;
  const char* name;
  Status (*read)(OperatorReader& r) = nullptr;  // Null for an operator that is known only by name.
  int32_t newest_version = 1;                   // A later one announces a feature that the reader would overlook.
};

// The builtin operators in the order of their codes, then the custom ones.
std::span<const OperatorEntry> operator_table();

// Empty for an unknown one. It knows those that a selective build leaves out too.
std::string_view builtin_name(int32_t code);

// Null for an unknown one. Only a custom operator is found by its name.
const OperatorEntry* find_operator(int32_t code, std::string_view name);

}  // namespace rp::tflite
