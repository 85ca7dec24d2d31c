#pragma once

#include "base/function_ref.h"
#include "base/status.h"
#include "redpoll/redpoll.h"

namespace rp {

class Watch;

// Makes a call under the watch's limits. Fails at once if the watch is in another call.
Status watched(Watch& watch, FunctionRef<Status()> call);

// Turns a Status into the C API's, keeping its message for redpoll_last_error().
redpoll_status report(const Status& status);

void clear_last_error();

// For a required pointer argument of `function` that is null.
redpoll_status report_null(const char* function);

}  // namespace rp
