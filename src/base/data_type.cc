#include "base/data_type.h"

namespace rp {
namespace {

enum Family : uint8_t { kOther, kFloat, kSigned, kUnsigned };

struct TypeInfo {
  char name[14];
  uint8_t bits;
  Family family;
};

constexpr TypeInfo kTypes[kDataTypeCount] = {
    {"unknown", 0, kOther},      {"float32", 32, kFloat},      {"int32", 32, kSigned},
    {"uint8", 8, kUnsigned},     {"int64", 64, kSigned},       {"string", 8 * sizeof(Text), kOther},
    {"bool", 8, kOther},         {"int16", 16, kSigned},       {"complex64", 64, kOther},
    {"int8", 8, kSigned},        {"float16", 16, kFloat},      {"float64", 64, kFloat},
    {"complex128", 128, kOther}, {"uint64", 64, kUnsigned},    {"resource", 64, kOther},
    {"variant", 64, kOther},     {"uint32", 32, kUnsigned},    {"uint16", 16, kUnsigned},
    {"int4", 4, kSigned},        {"bfloat16", 16, kFloat},     {"int2", 2, kSigned},
    {"uint4", 4, kUnsigned},     {"float8_e4m3fn", 8, kOther}, {"float8_e5m2", 8, kOther},
};

const TypeInfo& info(DataType type) { return kTypes[static_cast<int>(type)]; }

}  // namespace

const char* type_name(DataType type) { return info(type).name; }

void append_text(std::string& out, DataType type) { out += type_name(type); }

int element_bits(DataType type) { return info(type).bits; }

bool is_float(DataType type) { return info(type).family == kFloat; }

bool is_integer(DataType type) { return info(type).family >= kSigned && info(type).bits >= 8; }

IntegerRange integer_range(DataType type) {
  const int bits = element_bits(type);
  if (info(type).family == kSigned) {
    const int64_t max = INT64_MAX >> (64 - bits);
    return {-max - 1, max};
  }
  if (info(type).family == kUnsigned) return {0, bits == 64 ? INT64_MAX : (int64_t{1} << bits) - 1};
  return {0, 1};
}

}  // namespace rp
