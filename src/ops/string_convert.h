// Operators between strings and numbers, element by element.
#pragma once

#include "ops/string_edit.h"

namespace rp::ops {

struct StringLength : HostOpOf<StringLength> {
  static constexpr OpTraits kTraits{};
  TextUnit unit = TextUnit::kByte;
  Status run(HostCall& call) const override;
};

// The string's fingerprint, modulo the number of buckets.
struct HashBucket : HostOpOf<HashBucket> {
  static constexpr OpTraits kTraits{};
  int64_t buckets = 0;
  Status run(HostCall& call) const override;
};

struct RegexMatches : HostOpOf<RegexMatches> {
  static constexpr OpTraits kTraits{};
  Regex regex;
  Status run(HostCall& call) const override;
};

struct ParseNumber : HostOpOf<ParseNumber> {
  static constexpr OpTraits kTraits{};
  DataType type = DataType::kFloat32;
  Status run(HostCall& call) const override;
};

// The attributes are printf's, where a negative number is an absent one.
struct PrintNumber : HostOpOf<PrintNumber> {
  static constexpr OpTraits kTraits{};
  char flag = '\0';
  int64_t width = -1;
  int64_t precision = -1;
  char conversion = 'f';  // For floats.
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
