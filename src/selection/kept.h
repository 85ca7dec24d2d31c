// What this build keeps, as constants. Whatever includes this is compiled again for each selection, so only tables and
// dispatch do; the linker then drops what they no longer name.
#pragma once

#include <algorithm>

#include "selection/parts.h"

namespace rp {

// Defines kKeepsGpu, and kSelection: an empty line, and then the sorted lines of the selection, if there is one.
#include "selection.inc"

inline constexpr bool kSelective = std::size(kSelection) > 1;

// Whether the line `kind` + `name` is selected.
constexpr bool keeps_line(std::string_view kind, std::string_view name) {
  const auto before = [&](std::string_view line) {
    return line.starts_with(kind) ? line.substr(kind.size()) < name : line < kind;
  };
  const std::string_view* line = std::partition_point(std::begin(kSelection), std::end(kSelection), before);
  return !kSelective || (line != std::end(kSelection) && line->starts_with(kind) && line->substr(kind.size()) == name);
}

inline constexpr Parts kKeptParts = [] {
  Parts parts;
  std::string_view names = kPartNames;
  for (size_t index = 0; index < Parts::kCount; ++index) {
    const std::string_view name = line_of(names, 0);
    if (keeps_line("", name)) parts.add_index(index);
    names.remove_prefix(name.size() + 1);
  }
  return parts;
}();

// Whether it keeps all of these, or any: each is a Part or an Opcode.
template <auto... kParts>
inline constexpr bool kKeeps = kKeptParts.has({Parts(kParts)...});
template <auto... kParts>
inline constexpr bool kKeepsAny = (kKeeps<kParts> || ...);

// An entry of a table, or else an empty one.
template <class Entry>
constexpr Entry only_if(bool kept, Entry entry) {
  return kept ? entry : Entry{};
}

}  // namespace rp
