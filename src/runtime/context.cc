#include "runtime/context.h"

#include "selection/kept.h"

namespace rp {

int64_t ResourceTable::index_of(std::string_view name) {
  if (!kKeeps<Part::kHostSteps>) return 0;  // The linker keeps every virtual function.
  if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
  states_.emplace_back();
  return indices_[std::string(name)] = static_cast<int64_t>(states_.size()) - 1;
}

std::unique_ptr<State>* ResourceTable::find(int64_t index) {
  return index >= 0 && index < static_cast<int64_t>(states_.size()) ? &states_[static_cast<size_t>(index)] : nullptr;
}

void ResourceTable::reset() {
  for (const std::unique_ptr<State>& state : states_) {
    if (state) state->reset();
  }
}

}  // namespace rp
