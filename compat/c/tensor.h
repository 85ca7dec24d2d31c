// Between TfLiteTensor and redpoll_tensor.
#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "redpoll/redpoll.h"
#include "tensorflow/lite/c/common.h"

namespace compat {

// Memory with TensorFlow Lite's alignment, which moves only to grow.
class Block {
 public:
  // Zeroed where it is new; null where there is no memory.
  void* reserve(size_t bytes);

 private:
  struct Free {
    void operator()(void* data) const { std::free(data); }
  };
  std::unique_ptr<void, Free> data_;
  size_t capacity_ = 0;
};

inline std::span<const int> span_of(const TfLiteIntArray* array) {
  return array != nullptr ? std::span(array->data, static_cast<size_t>(array->size)) : std::span<const int>();
}
TfLiteIntArray* make_array(std::span<const int> values);
std::string spell(std::span<const int> dims);

inline bool owns_data(const TfLiteTensor& tensor) {
  return tensor.allocation_type == kTfLiteDynamic || tensor.allocation_type == kTfLitePersistentRo;
}
inline const char* name_of(const TfLiteTensor& tensor) { return tensor.name != nullptr ? tensor.name : ""; }
inline std::vector<int64_t> wide_dims(const TfLiteTensor& tensor) {
  const std::span<const int> dims = span_of(tensor.dims);
  return {dims.begin(), dims.end()};
}

// 0 for a type that has no fixed size.
size_t bits_of(TfLiteType type);
// False where a dimension is negative or the size overflows.
bool byte_size(TfLiteType type, std::span<const int> dims, size_t& bytes);

// Fills in all but the data of an empty struct.
void describe(const redpoll_tensor* source, TfLiteTensor& tensor);
bool same_shape(const redpoll_tensor* source, const TfLiteTensor& tensor);
// Brings the type, the dimensions and, but for strings, the size up to date. `dims` moves only for a new rank.
void follow_shape(const redpoll_tensor* source, TfLiteTensor& tensor);

// Gives `tensor` data of its own that holds these strings. False where they are too long.
bool write_strings(std::span<const redpoll_string> strings, TfLiteTensor& tensor);
bool write_strings(const redpoll_tensor* source, TfLiteTensor& tensor);
// They point into the tensor. False where its bytes are no list of strings.
bool read_strings(const TfLiteTensor& tensor, std::vector<redpoll_string>& strings);

}  // namespace compat
