#pragma once

#include <vector>

#include "import/tflite/flatbuffer.h"

namespace rp::tflite {

struct OperatorEntry;

struct OperatorCode {
  int32_t code = 0;
  int32_t version = 1;
  std::string name;
  const OperatorEntry* entry = nullptr;  // Null if this library doesn't know it.
};

// The parts of a .tflite file that all its graphs share.
class ModelFile {
 public:
  explicit ModelFile(Bytes bytes);

  bool damaged() const { return flatbuffer_.damaged(); }
  const Table& root() const { return root_; }
  const std::vector<Table>& subgraphs() const { return subgraphs_; }

  Status find_code(const Table& op, const OperatorCode*& code) const;
  // Empty where the buffer has no data.
  Status find_buffer(uint32_t index, Bytes& data) const;
  // Data that follows the FlatBuffer. Empty for the offsets 0 and 1, which mean that there is none.
  Status find_range(uint64_t offset, uint64_t size, Bytes& data) const;

 private:
  Bytes bytes_;
  FlatBuffer flatbuffer_;
  Table root_;
  std::vector<Table> subgraphs_;
  std::vector<Table> buffers_;
  std::vector<OperatorCode> codes_;
};

}  // namespace rp::tflite
