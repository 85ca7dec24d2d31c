#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "graph/limits.h"

namespace rp {

class NodeWriter;

// Stands in for the operators of a .tflite file that have its name.
struct CustomReader {
  std::string name;

  virtual ~CustomReader() = default;
  virtual Status read(NodeWriter& writer, Bytes options) const = 0;
};

struct ImportOptions {
  // Of a GraphDef. Left empty, they are its placeholders and the nodes that nothing reads.
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
  std::vector<std::shared_ptr<const CustomReader>> custom_readers;
  GraphLimits limits;
};

// Reads a model in any supported format. `bytes` must outlive the module, and be aligned to 4.
// Where they are something else, the error says what.
Status import_model(Bytes bytes, const ImportOptions& options, Module& module);

}  // namespace rp
