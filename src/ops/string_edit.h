// Operators from strings to strings of the same shape. A result may point into its input.
#pragma once

#include <string>

#include "base/watch.h"
#include "graph/op.h"
#include "ops/regex.h"

namespace rp::ops {

// What lengths and positions count.
enum class TextUnit : uint8_t { kByte, kCharacter };

struct ChangeCase : HostOpOf<ChangeCase> {
  static constexpr OpTraits kTraits{};
  bool upper = false;
  bool unicode = false;  // Else only ASCII letters change.
  Status run(HostCall& call) const override;
};

// Drops ASCII white space from both ends.
struct Strip : HostOpOf<Strip> {
  static constexpr OpTraits kTraits{};
  Status run(HostCall& call) const override;
};

// Inputs, which broadcast: the strings, positions that may count from the end, and lengths.
struct Substring : HostOpOf<Substring> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  TextUnit unit = TextUnit::kByte;
  Status run(HostCall& call) const override;
};

struct RegexReplace : HostOpOf<RegexReplace> {
  static constexpr OpTraits kTraits{};
  Regex regex;
  std::string replacement;  // \0 to \9 stand for groups.
  bool everywhere = true;
  Status run(HostCall& call) const override;
};

// Joins its inputs element by element, with broadcasting.
struct JoinStrings : HostOpOf<JoinStrings> {
  static constexpr OpTraits kTraits{.max_inputs = OpTraits::kMany};
  std::string separator;
  Status run(HostCall& call) const override;
};

// Inputs: the strings, and the axes to join along, of which the first varies fastest.
struct JoinAlongAxes : HostOpOf<JoinAlongAxes> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  std::string separator;
  bool keep_dims = false;
  Status run(HostCall& call) const override;
};

inline constexpr std::string_view kWhiteSpace = " \t\n\v\f\r";

// Puts one string after another together in the run's heap. The first failure sticks, until finish().
class TextWriter {
 public:
  explicit TextWriter(HostCall& call) : call_(call) {}
  void append(std::string_view part);
  Status finish(Text& result);

 private:
  HostCall& call_;
  HeapVector<char> bytes_;
  Status status_;
};

// As text.find(wanted), which may take their lengths' product. Finds nothing once the call is to end.
size_t find_text(std::string_view text, std::string_view wanted, Pacer& pacer);

// Checks that input 0 holds strings, and allocates output 0 in its shape.
Status start_string_map(HostCall& call, DataType result);

}  // namespace rp::ops
