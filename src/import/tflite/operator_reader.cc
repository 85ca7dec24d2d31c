#include "import/tflite/operator_reader.h"

#include "import/tflite/operator_table.h"
#include "import/tflite/tensors.h"

namespace rp::tflite {

Status OperatorReader::read() {
  if (code.entry == nullptr || code.entry->read == nullptr) return report_missing();
  if (code.code != kCustomCode && code.version > code.entry->newest_version) {
    return report_missing(format("version {}; the newest known is {}", code.version, code.entry->newest_version));
  }
  return code.entry->read(*this);
}

void OperatorReader::sign_hybrid_weights(size_t index) {
  const Value* x = input_value(0);
  const Value* weights = input_value(index);
  if (x == nullptr || x->type.data != DataType::kFloat32 || weights == nullptr || !weights->constant() ||
      weights->type.data != DataType::kUint8 || weights->type.channels) {
    return;
  }
  Value mended = *weights;
  mended.type = {DataType::kInt8, weights->type.scale, 0};
  mended.file_index = -1;
  inputs[index] = graph.add_value(std::move(mended));
}

ValueId OperatorReader::replace_variable(size_t index) {
  const Value* variable = input_value(index);
  if (variable == nullptr) return graph.add_value({});
  return replacements_
      .emplace_back(Replacement{index, graph.add_value({{variable->type, variable->shape}, variable->name})})
      .value;
}

TensorType OperatorReader::intermediate_type(size_t index) const {
  const auto ids = table_.array<uint32_t>(OperatorField::kIntermediates);
  return index < ids.size() && ids[index] < graph.file_values ? graph.values[ids[index]].type : TensorType();
}

Table OperatorReader::options(OptionsType type) const {
  const auto number = static_cast<int>(type);
  const int field = number < kSecondUnion ? OperatorField::kOptionsType : OperatorField::kSecondOptionsType;
  return table_.get<uint8_t>(field) == number % kSecondUnion ? table_.table(field + 1) : Table();
}

Status OperatorReader::custom_options(Bytes& bytes) const {
  bytes = table_.bytes(OperatorField::kCustomOptions);
  if (!bytes.empty()) return {};
  return file.find_range(table_.get<uint64_t>(OperatorField::kLargeOptionsOffset),
                         table_.get<uint64_t>(OperatorField::kLargeOptionsSize), bytes);
}

Status OperatorReader::report_missing(std::string detail) {
  using Origin = MissingOperator::Origin;
  return report_missing({code.name, std::move(detail), code.code == kCustomCode ? Origin::kCustom : Origin::kBuiltin});
}

Clamp activation_range(int code) {
  enum { kRelu = 1, kReluN1To1, kRelu6 };
  switch (code) {
    case kRelu: return {.min = 0};
    case kReluN1To1: return {-1, 1};
    case kRelu6: return {0, 6};
    default: return {};
  }
}

}  // namespace rp::tflite
