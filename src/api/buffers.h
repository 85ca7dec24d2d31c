// The application's own buffers at a graph's inputs and outputs.
#pragma once

#include "api/tensor.h"
#include "runtime/accelerator.h"

namespace rp {

// Gives a large input that has no data yet memory that the accelerator reads without a copy.
void pin_input(redpoll_tensor& input, Accelerator& accelerator);

// Fails unless the tensor's buffer, if it has one, suits the back end. `accelerator` may be null.
Status check_buffer(const redpoll_tensor& tensor, const Accelerator* accelerator);

// Before and after the graph runs.
Status attach_input(redpoll_tensor& input, Accelerator* accelerator);
Status deliver_output(redpoll_tensor& output, Accelerator* accelerator);

}  // namespace rp
