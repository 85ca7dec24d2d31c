#include "c/tensor.h"

#include <algorithm>
#include <climits>
#include <cstring>

namespace compat {
namespace {

TfLiteIntArray* narrow_array(const int64_t* values, size_t count) {
  TfLiteIntArray* array = TfLiteIntArrayCreate(static_cast<int>(count));
  std::copy_n(values, count, array->data);
  return array;
}

void describe_quantization(const redpoll_quantization& source, TfLiteTensor& tensor) {
  if (source.count == 0 || source.block_size != 0) return;
  if (source.count == 1) tensor.params = {source.scales[0], source.zero_points[0]};
  auto* affine = static_cast<TfLiteAffineQuantization*>(std::malloc(sizeof(TfLiteAffineQuantization)));
  *affine = {TfLiteFloatArrayCreate(static_cast<int>(source.count)), make_array({source.zero_points, source.count}),
             source.axis};
  std::copy_n(source.scales, source.count, affine->scale->data);
  tensor.quantization = {kTfLiteAffineQuantization, affine};
}

}  // namespace

void* Block::reserve(size_t bytes) {
  constexpr size_t kAlignment = 64;
  if (data_ && bytes <= capacity_) return data_.get();
  void* data = nullptr;
  if (posix_memalign(&data, kAlignment, std::max(bytes, kAlignment)) != 0) return nullptr;
  std::memset(data, 0, bytes);
  data_.reset(data);
  capacity_ = bytes;
  return data;
}

TfLiteIntArray* make_array(std::span<const int> values) {
  TfLiteIntArray* array = TfLiteIntArrayCreate(static_cast<int>(values.size()));
  std::ranges::copy(values, array->data);
  return array;
}

std::string spell(std::span<const int> dims) {
  std::string list;
  for (const int size : dims) list.append(list.empty() ? "" : ", ").append(std::to_string(size));
  return '[' + list + ']';
}

size_t bits_of(TfLiteType type) {
  constexpr uint8_t kBits[] = {0, 32, 32, 8, 64, 0, 8, 16, 64, 8, 16, 64, 128, 64, 0, 0, 32, 16, 4, 16, 2, 4, 8, 8};
  return static_cast<size_t>(type) < std::size(kBits) ? kBits[type] : 0;
}

bool byte_size(TfLiteType type, std::span<const int> dims, size_t& bytes) {
  uint64_t bits = bits_of(type);
  for (const int size : dims) {
    if (size < 0 || __builtin_mul_overflow(bits, size, &bits)) return false;
  }
  return !__builtin_add_overflow(bits / 8, bits % 8 != 0 ? 1 : 0, &bytes);
}

void describe(const redpoll_tensor* source, TfLiteTensor& tensor) {
  tensor.name = redpoll_tensor_name(source);
  tensor.buffer_handle = kTfLiteNullBufferHandle;
  follow_shape(source, tensor);
  tensor.allocation_type = tensor.type == kTfLiteString ? kTfLiteDynamic : kTfLiteArenaRw;
  size_t rank = 0;
  const int64_t* declared = redpoll_tensor_declared_dims(source, &rank);
  tensor.dims_signature = narrow_array(declared, std::count(declared, declared + rank, -1) != 0 ? rank : 0);
  describe_quantization(redpoll_tensor_quantization(source), tensor);
}

bool same_shape(const redpoll_tensor* source, const TfLiteTensor& tensor) {
  return tensor.dims != nullptr &&
         std::ranges::equal(span_of(tensor.dims), std::span(redpoll_tensor_dims(source), redpoll_tensor_rank(source)));
}

void follow_shape(const redpoll_tensor* source, TfLiteTensor& tensor) {
  const int64_t* dims = redpoll_tensor_dims(source);
  const size_t rank = redpoll_tensor_rank(source);
  if (tensor.dims != nullptr && static_cast<size_t>(tensor.dims->size) == rank) {
    std::copy_n(dims, rank, tensor.dims->data);
  } else {
    TfLiteIntArrayFree(tensor.dims);
    tensor.dims = narrow_array(dims, rank);
  }
  tensor.type = static_cast<TfLiteType>(redpoll_tensor_type(source));
  if (tensor.type != kTfLiteString) tensor.bytes = redpoll_tensor_byte_size(source);
}

bool write_strings(std::span<const redpoll_string> strings, TfLiteTensor& tensor) {
  const uint64_t header = sizeof(int32_t) * (uint64_t{strings.size()} + 2);
  uint64_t bytes = header;
  for (const redpoll_string& string : strings) bytes += string.size;
  // New memory, since the strings may lie in the old.
  auto* data = bytes <= INT32_MAX ? static_cast<char*>(std::malloc(static_cast<size_t>(bytes))) : nullptr;
  if (data == nullptr) return false;
  auto* offsets = reinterpret_cast<int32_t*>(data);
  *offsets++ = static_cast<int32_t>(strings.size());
  char* end = data + header;
  for (const redpoll_string& string : strings) {
    *offsets++ = static_cast<int32_t>(end - data);
    end = std::copy_n(string.data, string.size, end);
  }
  *offsets = static_cast<int32_t>(bytes);
  TfLiteTensorDataFree(&tensor);
  tensor.data.raw = data;
  tensor.bytes = static_cast<size_t>(bytes);
  tensor.allocation_type = kTfLiteDynamic;
  return true;
}

bool write_strings(const redpoll_tensor* source, TfLiteTensor& tensor) {
  const auto* strings = static_cast<const redpoll_string*>(redpoll_tensor_data(source));
  return write_strings({strings, strings != nullptr ? redpoll_tensor_byte_size(source) / sizeof *strings : 0}, tensor);
}

bool read_strings(const TfLiteTensor& tensor, std::vector<redpoll_string>& strings) {
  strings.clear();
  if (tensor.data.raw == nullptr || tensor.bytes == 0) return true;
  const auto word = [&](size_t index) {
    uint32_t value = 0;
    std::memcpy(&value, tensor.data.raw + sizeof value * index, sizeof value);
    return size_t{value};
  };
  const size_t words = tensor.bytes / sizeof(int32_t);
  if (words < 2 || word(0) > words - 2) return false;
  for (size_t i = 1; i <= word(0); ++i) {
    if (word(i) > word(i + 1) || word(i + 1) > tensor.bytes) return false;
    strings.push_back({tensor.data.raw + word(i), word(i + 1) - word(i)});
  }
  return true;
}

}  // namespace compat
