#pragma once

#include <array>
#include <type_traits>

namespace rp {

// The entries of `kAll` that `Filter::keeps`. The rest never reach the object file, nor does what only they name.
template <const auto& kAll, class Filter>
constexpr auto kept_entries() {
  constexpr size_t kCount = [] {
    size_t count = 0;
    for (const auto& entry : kAll) count += Filter::keeps(entry);
    return count;
  }();
  std::array<std::remove_cvref_t<decltype(kAll[0])>, kCount> entries{};
  auto next = entries.begin();
  for (const auto& entry : kAll) {
    if (Filter::keeps(entry)) *next++ = entry;
  }
  return entries;
}

}  // namespace rp
