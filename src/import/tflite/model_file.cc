#include "import/tflite/model_file.h"

#include <algorithm>

#include "import/tflite/operator_table.h"
#include "import/tflite/schema.h"

namespace rp::tflite {
namespace {

OperatorCode read_code(const Table& table) {
  OperatorCode result;
  // Old files have only the short code, which new ones cap at 127.
  result.code =
      std::max<int32_t>(table.get<int8_t>(OperatorCodeField::kShortCode), table.get<int32_t>(OperatorCodeField::kCode));
  result.version = table.get<int32_t>(OperatorCodeField::kVersion, 1);
  if (result.code == kCustomCode) result.name = table.text(OperatorCodeField::kCustomName);
  result.entry = find_operator(result.code, result.name);
  if (result.code != kCustomCode) {
    result.name = builtin_name(result.code);
    if (result.name.empty()) result.name = format("builtin {}", result.code);
  }
  return result;
}

}  // namespace

ModelFile::ModelFile(Bytes bytes)
    : bytes_(bytes),
      flatbuffer_(bytes),
      root_(flatbuffer_.root()),
      subgraphs_(root_.tables(ModelField::kSubgraphs)),
      buffers_(root_.tables(ModelField::kBuffers)) {
  for (const Table& table : root_.tables(ModelField::kOperatorCodes)) codes_.push_back(read_code(table));
}

Status ModelFile::find_code(const Table& op, const OperatorCode*& code) const {
  const auto index = op.get<uint32_t>(OperatorField::kCodeIndex);
  if (index >= codes_.size()) {
    return invalid_model("an operator has code {}, but the file lists {}; export the model again", index,
                         codes_.size());
  }
  code = &codes_[index];
  return {};
}

Status ModelFile::find_buffer(uint32_t index, Bytes& data) const {
  data = {};
  if (index == 0) return {};
  if (index >= buffers_.size()) {
    return invalid_model("it names buffer {}, but the file has {}; export the model again", index, buffers_.size());
  }
  const Table& buffer = buffers_[index];
  data = buffer.bytes(BufferField::kData);
  if (!data.empty()) return {};
  return find_range(buffer.get<uint64_t>(BufferField::kOffset), buffer.get<uint64_t>(BufferField::kSize), data);
}

Status ModelFile::find_range(uint64_t offset, uint64_t size, Bytes& data) const {
  data = {};
  if (offset <= 1) return {};
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    return invalid_model("its {} bytes at offset {} are past the end of the file, which is truncated; copy it again",
                         size, offset);
  }
  data = bytes_.subspan(static_cast<size_t>(offset), static_cast<size_t>(size));
  return {};
}

}  // namespace rp::tflite
