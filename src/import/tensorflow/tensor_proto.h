// TensorFlow's types, shapes and constants.
#pragma once

#include "graph/graph.h"
#include "import/tensorflow/protobuf.h"

namespace rp::tensorflow {

// Unknown where this library has no such type.
DataType data_type_of(int64_t code);

// With -1 for unknown sizes. False if the rank is unknown.
bool read_shape(Message shape, Shape& dims);

// The value points into the message's bytes where it can.
Status read_tensor(Message tensor, Value& value);

}  // namespace rp::tensorflow
