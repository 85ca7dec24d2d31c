#include "import/tflite/importer.h"

#include <map>

#include "import/tflite/model_file.h"
#include "import/tflite/schema.h"
#include "import/tflite/subgraph.h"

namespace rp::tflite {
namespace {

constexpr uint32_t kSchemaVersion = 3;

// `tensors` are the file's indices of a graph's inputs or outputs.
Status read_ports(const std::vector<Table>& entries, const std::vector<int32_t>& tensors,
                  std::vector<Signature::Port>& ports) {
  enum { kName, kTensor };
  std::map<int32_t, size_t> positions;
  for (size_t position = 0; position < tensors.size(); ++position) positions.emplace(tensors[position], position);
  std::multimap<std::string_view, size_t> sorted;
  for (const Table& entry : entries) {
    const std::string_view name = entry.text(kName);
    const auto found = positions.find(entry.get<int32_t>(kTensor));
    if (found == positions.end()) {
      return invalid_model("{} is not an input or output of its graph; export the model again", Quoted{name});
    }
    sorted.emplace(name, found->second);
  }
  for (const auto& [name, position] : sorted) ports.push_back({std::string(name), position});
  return {};
}

Status read_signature(const ModelFile& file, const Table& table, Signature& signature) {
  enum { kInputs, kOutputs, kSignatureKey, kDeprecatedTag, kSubgraph };
  signature.key = table.text(kSignatureKey);
  signature.graph = table.get<uint32_t>(kSubgraph);
  if (signature.graph >= file.subgraphs().size()) {
    return invalid_model("its graph {} does not exist; export the model again", signature.graph);
  }
  const Table& graph = file.subgraphs()[signature.graph];
  RP_TRY(read_ports(table.tables(kInputs), graph.array<int32_t>(SubgraphField::kInputs).to_vector(), signature.inputs));
  return read_ports(table.tables(kOutputs), graph.array<int32_t>(SubgraphField::kOutputs).to_vector(),
                    signature.outputs);
}

// No result depends on metadata, so a bad entry doesn't stop the model.
void read_metadata(const ModelFile& file, Module& module) {
  enum { kName, kBuffer };
  for (const Table& table : file.root().tables(ModelField::kMetadata)) {
    MetadataEntry entry{std::string(table.text(kName))};
    if (file.find_buffer(table.get<uint32_t>(kBuffer), entry.content).ok()) module.metadata.push_back(std::move(entry));
  }
}

Status read_module(const ModelFile& file, const ImportOptions& options, Module& module) {
  if (const auto version = file.root().get<uint32_t>(ModelField::kVersion); version != kSchemaVersion) {
    return invalid_model("it has version {} of the .tflite format, not {}; convert the model again", version,
                         kSchemaVersion);
  }
  if (file.subgraphs().empty()) return invalid_model("it has no graph; export the model again");
  uint64_t nodes = 0;
  for (const Table& graph : file.subgraphs()) {
    nodes += 1 + graph.count(SubgraphField::kTensors) + graph.count(SubgraphField::kOperators);
  }
  RP_TRY(options.limits.admit_nodes(nodes));
  module.graphs.resize(file.subgraphs().size());
  for (size_t index = 0; index < module.graphs.size(); ++index) RP_TRY(read_subgraph(file, options, index, module));
  for (const Table& table : file.root().tables(ModelField::kSignatures)) {
    Signature& signature = module.signatures.emplace_back();
    if (Status status = read_signature(file, table, signature); !status.ok()) {
      return std::move(status).within(format("signature {}", Quoted{signature.key}));
    }
  }
  read_metadata(file, module);
  return {};
}

}  // namespace

bool is_model(Bytes bytes) { return bytes.size() >= 8 && std::memcmp(&bytes[4], "TFL3", 4) == 0; }

Status import_model(Bytes bytes, const ImportOptions& options, Module& module) {
  const ModelFile file(bytes);
  Status status = read_module(file, options, module);
  // Whatever else went wrong followed from the damage.
  if (!file.damaged()) return status;
  return invalid_model("this .tflite model of {} bytes is truncated or damaged; download or export it again",
                       bytes.size());
}

}  // namespace rp::tflite
