#include "import/tflite/packed_files.h"

#include <cstdint>

namespace rp::tflite {
namespace {

// One of the archive's records. Whatever lies beyond the model's end reads as empty, or as zero.
class Record {
 public:
  Record(std::string_view model, uint64_t start) : bytes_(model), start_(start) {}

  std::string_view text(uint64_t offset, uint64_t size) const {
    return start_ + offset + size <= bytes_.size() ? bytes_.substr(start_ + offset, size) : std::string_view();
  }

  uint64_t number(uint64_t offset, uint64_t size) const {
    uint64_t value = 0;
    const std::string_view digits = text(offset, size);
    for (size_t i = 0; i < digits.size(); ++i) value |= uint64_t{static_cast<uint8_t>(digits[i])} << (8 * i);
    return value;
  }

 private:
  std::string_view bytes_;
  uint64_t start_;
};

// Signatures, sizes and field offsets from PKWARE's description of the format.
namespace end_record {
constexpr std::string_view kSignature = "PK\5\6";
constexpr size_t kSize = 22, kLongestComment = 0xFFFF;
constexpr size_t kEntries = 10, kDirectorySize = 12, kDirectoryOffset = 16, kCommentSize = 20;
}  // namespace end_record

namespace directory_entry {
constexpr std::string_view kSignature = "PK\1\2";
constexpr size_t kSize = 46;
constexpr size_t kMethod = 10, kFileSize = 24, kNameSize = 28, kExtraSize = 30, kCommentSize = 32, kHeaderOffset = 42;
}  // namespace directory_entry

namespace file_header {
constexpr std::string_view kSignature = "PK\3\4";
constexpr size_t kSize = 30;
constexpr size_t kNameSize = 26, kExtraSize = 28;
}  // namespace file_header

// The model's size where there is none.
size_t find_end_record(std::string_view model) {
  using namespace end_record;
  for (size_t comment = 0; comment <= kLongestComment && kSize + comment <= model.size(); ++comment) {
    const Record record(model, model.size() - kSize - comment);
    if (record.text(0, 4) == kSignature && record.number(kCommentSize, 2) == comment)
      return model.size() - kSize - comment;
  }
  return model.size();
}

Status damaged() { return invalid_model("the zip archive at the model's end is damaged; pack its files again"); }

Status read_file(const Record& header, uint64_t size, std::string_view& content) {
  using namespace file_header;
  content = header.text(kSize + header.number(kNameSize, 2) + header.number(kExtraSize, 2), size);
  return header.text(0, 4) == kSignature && content.size() == size ? Status() : damaged();
}

}  // namespace

Status find_packed_file(Bytes model, std::string_view name, std::string_view& content) {
  content = {};
  const std::string_view bytes(reinterpret_cast<const char*>(model.data()), model.size());
  const size_t end_position = find_end_record(bytes);
  const Record end(bytes, end_position);
  const uint64_t directory_size = end.number(end_record::kDirectorySize, 4);
  const uint64_t directory_offset = end.number(end_record::kDirectoryOffset, 4);
  if (directory_size + directory_offset > end_position) return damaged();
  // Offsets count from the model's start or from the archive's, depending on the tool that appended it.
  const uint64_t origin = end_position - directory_size - directory_offset;

  using namespace directory_entry;
  uint64_t position = origin + directory_offset;
  for (uint64_t left = end.number(end_record::kEntries, 2); left > 0; --left) {
    const Record entry(bytes, position);
    if (entry.text(0, 4) != kSignature) return damaged();
    const uint64_t name_size = entry.number(kNameSize, 2);
    position += kSize + name_size + entry.number(kExtraSize, 2) + entry.number(kCommentSize, 2);
    if (entry.text(kSize, name_size) != name) continue;
    if (entry.number(kMethod, 2) != 0) {
      return unsupported("the packed file {} is compressed; pack it again uncompressed, as with `zip -0`",
                         Quoted{name});
    }
    return read_file(Record(bytes, origin + entry.number(kHeaderOffset, 4)), entry.number(kFileSize, 4), content);
  }
  return {};
}

}  // namespace rp::tflite
