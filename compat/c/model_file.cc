#include "c/model_file.h"

#include <algorithm>

namespace compat {
namespace {

// The numbers of the fields, by table.
enum { kModelCodes = 1, kModelGraphs = 2, kModelBuffers = 4, kModelMetadata = 6 };
enum { kCodeOld = 0, kCodeVersion = 2, kCode = 3 };
enum { kGraphTensors = 0, kGraphInputs = 1, kGraphOutputs = 2, kGraphOperators = 3, kGraphName = 4 };
enum { kOperatorCode = 0, kOperatorOptions = 4, kOperatorSecondOptions = 12 };
enum { kTensorIsVariable = 5 };
enum { kMetadataName = 0, kMetadataBuffer = 1 };
enum { kBufferData = 0 };

std::vector<int> read_indices(const Table& table, int field) {
  std::vector<int> indices(table.count(field));
  if (!indices.empty()) std::memcpy(indices.data(), table.bytes(field).data(), indices.size() * sizeof(int));
  return indices;
}

}  // namespace

uint64_t Table::find(int field) const {
  const uint64_t entry = 4 + 2 * static_cast<uint64_t>(field);
  if (position_ == 0 || entry >= read<uint16_t>(vtable())) return 0;
  const auto offset = read<uint16_t>(vtable() + entry);
  return offset != 0 ? position_ + offset : 0;
}

bool Table::has_fields() const { return position_ != 0 && read<uint16_t>(vtable()) > 4; }

std::string_view Table::bytes(int field) const {
  const uint64_t at = follow(find(field));
  if (at == 0 || at + 4 + read<uint32_t>(at) > file_.size()) return {};
  return {file_.data() + at + 4, read<uint32_t>(at)};
}

size_t Table::count(int field) const {
  const uint64_t at = follow(find(field));
  return at != 0 && at + 4 + uint64_t{4} * read<uint32_t>(at) <= file_.size() ? read<uint32_t>(at) : 0;
}

Table Table::element(int field, size_t index) const {
  return index < count(field) ? Table(file_, follow(follow(find(field)) + 4 + uint64_t{4} * index)) : Table();
}

ModelFile::ModelFile(const redpoll_model* model) : model_(model) {
  size_t size = 0;
  const auto* data = static_cast<const char*>(redpoll_model_bytes(model, &size));
  if (size < 8 || std::memcmp(data + 4, "TFL3", 4) != 0) return;
  uint32_t root = 0;
  std::memcpy(&root, data, sizeof root);
  root_ = Table({data, size}, root);
}

std::vector<FileOperator> ModelFile::operators() const {
  std::vector<FileOperator> found;
  for (size_t graph = 0; graph < root_.count(kModelGraphs); ++graph) {
    const Table table = root_.element(kModelGraphs, graph);
    for (size_t index = 0; index < redpoll_model_operator_count(model_, graph); ++index) {
      redpoll_operator info{};
      redpoll_model_operator(model_, graph, index, &info);
      const Table op = table.element(kGraphOperators, index);
      const Table code = root_.element(kModelCodes, op.get<uint32_t>(kOperatorCode));
      const Table options = op.table(kOperatorOptions);
      found.push_back({graph, index, info.name, std::max<int>(code.get<int8_t>(kCodeOld), code.get<int32_t>(kCode)),
                       code.get<int32_t>(kCodeVersion, 1),
                       options.has_fields() ? options : op.table(kOperatorSecondOptions)});
    }
  }
  return found;
}

std::vector<int> ModelFile::inputs(size_t graph) const {
  return read_indices(root_.element(kModelGraphs, graph), kGraphInputs);
}

std::vector<int> ModelFile::outputs(size_t graph) const {
  return read_indices(root_.element(kModelGraphs, graph), kGraphOutputs);
}

std::vector<int> ModelFile::variables(size_t graph) const {
  std::vector<int> indices;
  const Table table = root_.element(kModelGraphs, graph);
  for (size_t index = 0, count = table.count(kGraphTensors); index < count; ++index) {
    if (table.element(kGraphTensors, index).get<uint8_t>(kTensorIsVariable)) indices.push_back(static_cast<int>(index));
  }
  return indices;
}

std::string_view ModelFile::graph_name(size_t graph) const {
  return root_.element(kModelGraphs, graph).bytes(kGraphName);
}

std::string_view ModelFile::metadata(std::string_view name) const {
  for (size_t index = 0; index < root_.count(kModelMetadata); ++index) {
    const Table entry = root_.element(kModelMetadata, index);
    if (entry.bytes(kMetadataName) != name) continue;
    return root_.element(kModelBuffers, entry.get<uint32_t>(kMetadataBuffer)).bytes(kBufferData);
  }
  return {};
}

}  // namespace compat
