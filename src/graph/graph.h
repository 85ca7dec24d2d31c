// A model as the importers leave it: operators that hold for any input shape. It knows no file format and no back end.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/mapped_file.h"
#include "base/tensor.h"

namespace rp {

class Op;

using ValueId = int32_t;
inline constexpr ValueId kNoValue = -1;

// A tensor of a Graph, written once. For a constant, `data` is set and aligned for its type. For any other value the
// shape is a hint, which an entry graph's inputs start with, and the type may be unknown unless it is such an input.
struct Value : Tensor {
  std::string name;
  Shape declared_shape;             // With -1 for open dimensions.
  std::shared_ptr<Buffer> storage;  // Of a constant that is not in the model's bytes.
  int32_t file_index = -1;          // The tensor of the file that it stands for, if any.

  bool constant() const { return data != nullptr; }
};

// Gives `value` zeroed memory of its own, for its type and shape.
Status allocate_storage(Value& value);

struct Node {
  std::shared_ptr<const Op> op;
  std::vector<ValueId> inputs;  // kNoValue for an omitted one.
  std::vector<ValueId> outputs;
  int source = -1;  // Into Graph::sources.
};

// An operator as the file has it, so that errors and reports speak in the user's terms.
struct SourceOperator {
  std::string name;
  std::vector<int32_t> inputs;  // The file's tensor indices.
  std::vector<int32_t> outputs;
  std::string label;  // The node's own name, in a format that has them.
};

// Nodes are in an order in which they can run. Passes never renumber values.
struct Graph {
  std::string name;
  std::vector<Value> values;
  size_t file_values = 0;  // The first this many values are the file's tensors, by their indices there.
  std::vector<Node> nodes;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<SourceOperator> sources;
  bool incomplete = false;  // It, or a graph that it calls, needs one of Module::missing.

  Value& value(ValueId id) { return values[static_cast<size_t>(id)]; }
  const Value& value(ValueId id) const { return values[static_cast<size_t>(id)]; }
  ValueId add_value(Value value);

  // As in: node 12 (SPACE_TO_DEPTH, output "stem/s2d").
  std::string describe_source(int source) const;
};

struct Signature {
  struct Port {
    std::string name;
    size_t position;  // In the graph's inputs or outputs.
  };
  std::string key;
  size_t graph = 0;
  std::vector<Port> inputs;  // Sorted by name, as are the outputs.
  std::vector<Port> outputs;
};

// A kind of operator that the model uses and this library can't run.
struct MissingOperator {
  std::string name;
  std::string detail;  // Such as the version or the type that is lacking; may be empty.
  enum class Origin : uint8_t { kBuiltin, kCustom, kTensorFlow } origin = Origin::kBuiltin;
};

struct MetadataEntry {
  std::string name;
  Bytes content;
};

// Graph 0 is the main graph. Incomplete graphs can be inspected, but lack some nodes and are not validated.
struct Module {
  std::vector<Graph> graphs;
  std::vector<Signature> signatures;
  std::vector<MetadataEntry> metadata;
  std::vector<MissingOperator> missing;
  const char* first_remedy = "";  // For those, ahead of the usual ones.
};

}  // namespace rp
