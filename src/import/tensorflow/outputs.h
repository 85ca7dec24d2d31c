// What OperatorEntry::outputs says of one node.
#pragma once

#include "import/tensorflow/operator_table.h"

namespace rp::tensorflow {

int64_t output_count(const OperatorEntry& entry, const NodeDef& node);
// The position of the first tensor of the output with this name.
int64_t output_position(const OperatorEntry& entry, const NodeDef& node, std::string_view name);
// Unknown if the node doesn't say.
DataType output_type(const OperatorEntry& entry, const NodeDef& node, int64_t position);

}  // namespace rp::tensorflow
