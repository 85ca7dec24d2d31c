#pragma once

// A model file as a tree of fields, so that it can be changed and still be well formed.
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

using Random = std::mt19937_64;

enum class Kind : uint8_t { kNumber, kArray, kText, kRecord, kList };

struct Tree {
  Kind kind = Kind::kRecord;
  uint32_t role = 0;  // The same for fields that mean the same.
  bool present = true;
  bool real = false;
  uint8_t width = 0;   // In bytes, of a number or an array's elements; 0 for a varint.
  uint32_t field = 0;  // In Protocol Buffers.
  uint64_t number = 0;
  std::string bytes;
  std::vector<Tree> children;  // Those of a record have fixed places.
};

// Readers make what they can of damage.
Tree read_tflite(std::string_view file);
std::string write_tflite(const Tree& model);
// Gives each constant as many bytes as its shape and type need.
void fit_buffers(Tree& model);

Tree read_protobuf(std::string_view file);
std::string write_protobuf(const Tree& message);

// Changes a few fields of a .tflite file or a GraphDef. Some new values come from `donor`, which may be empty.
std::string change_fields(std::string_view file, std::string_view donor, Random& random);

}  // namespace fuzz
