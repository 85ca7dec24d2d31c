// How loading and planning ask for what a selective build may have left out. Needs hears of each request.
#pragma once

#include "base/status.h"
#include "selection/parts.h"

namespace rp {

bool is_selective_build();

// Fails, naming them, if any of these are left out.
Status require(const Parts& needed);

// For an operator that is in its table. `kind` is the first word of its line in a selection.
void note_operator(std::string_view kind, std::string_view name);

// `what` is as a selection spells it.
Status left_out(std::string_view what);

}  // namespace rp

// Returns the failure, in a way that lets the compiler drop the code after it. It needs selection/kept.h.
#define RP_REQUIRE(part) \
  if (::rp::Status lacking = ::rp::require(part); !::rp::kKeeps<part> || !lacking.ok()) return lacking
