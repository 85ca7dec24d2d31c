#pragma once

#include <span>
#include <string_view>

#include "import/tensorflow/node_def.h"

namespace rp::tensorflow {

class NodeReader;

// What a node is to the structure of a GraphDef.
enum class Role : uint8_t {
  kOperator,
  kConstant,
  kPlaceholder,
  kVariable,  // Has no value in a file.
  kNothing,   // Only gathers control edges.
  kAlias,     // Output i is input i.
  kCall,
  kIf,
  kCase,
  kWhile,
  // TensorFlow 1's control flow.
  kSwitch,
  kMerge,
  kEnter,
  kExit,
  kNextIteration,
  kLoopCondition,
  kLoopVariable,  // A Merge with a NextIteration among its inputs.
};

struct OperatorEntry {
  const char* name;
  Status (*read)(NodeReader& r) = nullptr;  // Null for what only a GraphDef can hold.
  // The outputs, each as [NAME:]TYPE[*COUNT]. Functions refer to an output by NAME, which a single one doesn't need.
  // TYPE is a type's name, or an attribute with an optional "=DEFAULT". COUNT is the attribute with a list's length.
  const char* outputs = "T";
  Role role = Role::kOperator;
};

std::span<const OperatorEntry> operator_table();
// Null for an unknown one.
const OperatorEntry* find_operator(std::string_view name);

}  // namespace rp::tensorflow
