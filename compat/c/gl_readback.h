#pragma once

#include "redpoll/redpoll.h"
#include "tensorflow/lite/c/common.h"

namespace compat {

// Fills a tensor from a GL buffer of the current context, in any layout and type that can be bound. Returns the cause
// of a failure, or null.
const char* read_gl_buffer(const redpoll_buffer& buffer, TfLiteTensor& tensor);

}  // namespace compat
