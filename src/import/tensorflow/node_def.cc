#include "import/tensorflow/node_def.h"

#include <bit>

#include "import/tensorflow/tensor_proto.h"

namespace rp::tensorflow {
namespace {

struct NodeField {
  enum { kName = 1, kOp, kInput, kDevice, kAttribute };
};
// The members of a list have the same numbers, except for functions.
struct AttributeField {
  enum { kList = 1, kText, kInteger, kReal, kFlag, kType, kShape, kTensor, kListedFunction, kFunction };
};

std::vector<std::string_view> all_texts(Message message, uint32_t number) {
  std::vector<std::string_view> texts;
  for (const Field& field : message) {
    if (field.number == number) texts.push_back(field.bytes);
  }
  return texts;
}

std::vector<int64_t> listed_numbers(Message value, uint32_t number, size_t width) {
  std::vector<int64_t> values;
  Numbers numbers(value.child(AttributeField::kList), number, width);
  for (uint64_t bits = 0; numbers.next(bits);) values.push_back(static_cast<int64_t>(bits));
  return values;
}

float as_real(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

int64_t cut_off(int64_t number) { return std::clamp(number, -(int64_t{1} << 60), int64_t{1} << 60); }

}  // namespace

NodeDef::NodeDef(std::string_view bytes) : message_(bytes) {
  name = message_.text(NodeField::kName);
  op = message_.text(NodeField::kOp);
}

std::vector<std::string_view> NodeDef::inputs() const { return all_texts(message_, NodeField::kInput); }

Message NodeDef::value_of(std::string_view attribute) const {
  for (const Field& field : message_) {
    const Message entry(field.bytes);
    if (field.number == NodeField::kAttribute && entry.text(kMapKey) == attribute) return entry.child(kMapValue);
  }
  return Message();
}

int64_t NodeDef::integer(std::string_view attribute, int64_t fallback) const {
  return has(attribute) ? cut_off(exact_integer(attribute)) : fallback;
}

int64_t NodeDef::exact_integer(std::string_view attribute) const {
  return value_of(attribute).integer(AttributeField::kInteger);
}

float NodeDef::real(std::string_view attribute, float fallback) const {
  return has(attribute) ? as_real(value_of(attribute).find(AttributeField::kReal).bits) : fallback;
}

bool NodeDef::flag(std::string_view attribute, bool fallback) const {
  return has(attribute) ? value_of(attribute).integer(AttributeField::kFlag) != 0 : fallback;
}

std::string_view NodeDef::text(std::string_view attribute, std::string_view fallback) const {
  return has(attribute) ? value_of(attribute).text(AttributeField::kText) : fallback;
}

DataType NodeDef::type(std::string_view attribute, DataType fallback, size_t index) const {
  const Message value = value_of(attribute);
  if (const int64_t code = value.integer(AttributeField::kType); code != 0) return data_type_of(code);
  const std::vector<int64_t> codes = listed_numbers(value, AttributeField::kType, 0);
  return index < codes.size() ? data_type_of(codes[index]) : fallback;
}

bool NodeDef::shape(std::string_view attribute, Shape& dims, size_t index) const {
  const Message value = value_of(attribute);
  if (const Field one = value.find(AttributeField::kShape); one.number != 0) {
    return read_shape(Message(one.bytes), dims);
  }
  const std::vector<std::string_view> listed = all_texts(value.child(AttributeField::kList), AttributeField::kShape);
  return index < listed.size() && read_shape(Message(listed[index]), dims);
}

Status NodeDef::tensor(std::string_view attribute, Value& value) const {
  return read_tensor(value_of(attribute).child(AttributeField::kTensor), value);
}

std::vector<int64_t> NodeDef::integers(std::string_view attribute) const {
  std::vector<int64_t> numbers = listed_numbers(value_of(attribute), AttributeField::kInteger, 0);
  for (int64_t& number : numbers) number = cut_off(number);
  return numbers;
}

std::vector<float> NodeDef::reals(std::string_view attribute) const {
  std::vector<float> values;
  for (const int64_t bits : listed_numbers(value_of(attribute), AttributeField::kReal, sizeof(float))) {
    values.push_back(as_real(static_cast<uint64_t>(bits)));
  }
  return values;
}

std::vector<std::string_view> NodeDef::texts(std::string_view attribute) const {
  return all_texts(value_of(attribute).child(AttributeField::kList), AttributeField::kText);
}

std::vector<std::string_view> NodeDef::functions(std::string_view attribute) const {
  constexpr uint32_t kFunctionName = 1;
  const Message value = value_of(attribute);
  std::vector<std::string_view> names = all_texts(value, AttributeField::kFunction);
  if (names.empty()) names = all_texts(value.child(AttributeField::kList), AttributeField::kListedFunction);
  for (std::string_view& function : names) function = Message(function).text(kFunctionName);
  return names;
}

int64_t NodeDef::count(std::string_view attribute) const {
  return std::max<int64_t>(integer(attribute),
                           std::ssize(listed_numbers(value_of(attribute), AttributeField::kType, 0)));
}

}  // namespace rp::tensorflow
