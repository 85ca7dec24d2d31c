// State that lasts from run to run and that all graphs of a runner share by name.
#pragma once

#include <string>

#include "graph/op.h"

namespace rp::ops {

// The handle of a variable or a table.
struct ResourceHandle : HostOpOf<ResourceHandle> {
  static constexpr OpTraits kTraits{.min_inputs = 0, .max_inputs = 0, .runs_in_planning = true};
  std::string name;

  explicit ResourceHandle(std::string shared_name) : name(std::move(shared_name)) {}
  static ResourceHandle of_variable(std::string_view container, std::string_view shared_name) {
    return ResourceHandle(format("variable {}:{}{}", container.size(), container, shared_name));
  }
  Status run(HostCall& call) const override;
};

struct ReadResource : HostOpOf<ReadResource> {
  static constexpr OpTraits kTraits{};
  // Anything but a copy is for share_variables() to choose.
  enum class Access : uint8_t {
    kCopy,
    kBorrow,  // The variable is not assigned while the result is in use.
    kUpdate,  // All that happens to the result is an update, which is then assigned back.
  };
  Access access = Access::kCopy;

  Status run(HostCall& call) const override;
};

// Inputs: the handle and the value, which may have a new shape.
struct AssignResource : HostOpOf<AssignResource> {
  static constexpr OpTraits kTraits{
      .min_inputs = 2, .max_inputs = 2, .min_outputs = 0, .max_outputs = 0, .has_effects = true, .passes_slots = true};
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
