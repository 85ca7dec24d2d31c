#include "selection/require.h"

#include "selection/kept.h"
#include "selection/needs.h"

namespace rp {

bool is_selective_build() { return kSelective; }

Status require(const Parts& needed) {
  if (!kSelective && Needs::current() != nullptr) Needs::current()->add(needed);
  if (!kSelective || kKeptParts.has(needed)) return {};
  std::string list;
  for (size_t index = 0; index < Parts::kCount; ++index) {
    if (needed.has_index(index) && !kKeptParts.has_index(index))
      list += format(list.empty() ? "{}" : ", {}", line_of(kPartNames, index));
  }
  return left_out(list);
}

void note_operator(std::string_view kind, std::string_view name) {
  if (!kSelective && Needs::current() != nullptr) Needs::current()->add(kind, name);
}

Status left_out(std::string_view what) {
  return unsupported("this build of Redpoll leaves out {}; rebuild it with this model in -DREDPOLL_MODELS", what);
}

}  // namespace rp
