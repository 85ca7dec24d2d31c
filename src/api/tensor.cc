#include "api/tensor.h"

#include <cstring>

#include "api/report.h"
#include "selection/kept.h"
#include "selection/require.h"

static_assert(sizeof(redpoll_string) == sizeof(rp::Text) && offsetof(redpoll_string, size) == offsetof(rp::Text, size));

rp::Status redpoll_tensor::ensure_data() {
  if (slot->data != nullptr) return {};
  RP_TRY(slot->allocate(slot->type, slot->shape));
  if (!in_host_buffer()) std::memset(slot->data, 0, slot->bytes());
  return {};
}

rp::Status redpoll_tensor::keep_text() {
  if (present().type.data != rp::DataType::kString || slot == nullptr || slot->data == nullptr) return {};
  RP_REQUIRE(rp::Part::kString);
  spare_text.clear();  // Not `text`, which the strings may be in.
  RP_TRY(spare_text.keep_text(slot->span<rp::Text>()));
  std::swap(text, spare_text);
  return {};
}

void redpoll_tensor::release() {
  slot->release();
  text.release();
  spare_text.release();
}

namespace rp {
namespace {

Status expect_input(const redpoll_tensor& tensor) {
  if (tensor.is_input) return {};
  return invalid_argument("tensor {} is not an input; only inputs can be written or resized",
                          Quoted{tensor.value->name});
}

Status resize(redpoll_tensor& tensor, const Shape& shape) {
  RP_TRY(expect_input(tensor));
  if (const Status valid = shape.validate(); !valid.ok()) {
    return invalid_argument("input {} can't be resized: {}", Quoted{tensor.value->name}, valid.message());
  }
  if (shape == tensor.slot->shape) return {};
  if (shape.elements() < tensor.slot->elements() && tensor.watch->budget()->tight()) {
    tensor.release();
    tensor.has_shrunk = true;
  }
  tensor.slot->declare(tensor.slot->type, shape);
  return {};
}

Status write(redpoll_tensor& tensor, redpoll_type type, const Shape& shape, const void* data) {
  RP_TRY(expect_input(tensor));
  Slot& slot = *tensor.slot;
  const bool same_type = static_cast<int>(type) == static_cast<int>(slot.type.data);
  if (!same_type || shape != slot.shape) {
    return invalid_argument("input {} is {}, but was given {}{}; {}", Quoted{tensor.value->name}, tensor.present(),
                            redpoll_type_name(type), shape,
                            same_type ? "reshape the data, or resize the input first" : "convert the data first");
  }
  if (data == nullptr && slot.bytes() != 0)
    return invalid_argument("input {} was given a null pointer", Quoted{tensor.value->name});
  RP_TRY(slot.allocate(slot.type, slot.shape));
  if (slot.bytes() != 0) std::memmove(slot.data, data, slot.bytes());
  return tensor.keep_text();
}

Status read(const redpoll_tensor& tensor, redpoll_type type, void* data, size_t size) {
  const Tensor& present = tensor.present();
  const Quoted name{tensor.value->name};
  if (present.data == nullptr) {
    return invalid_argument(
        "tensor {} has no data; {}", name,
        tensor.slot != nullptr ? "run the model first" : "set the option preserve_tensors to keep it");
  }
  if (static_cast<int>(type) != static_cast<int>(present.type.data) || size != present.bytes()) {
    return invalid_argument("tensor {} is {} ({} bytes), but was read as {} bytes of {}", name, present,
                            present.bytes(), size, redpoll_type_name(type));
  }
  if (size != 0) std::memcpy(data, present.data, size);
  return {};
}

redpoll_status report_watched(const redpoll_tensor& tensor, FunctionRef<Status()> call) {
  return report(tensor.watch != nullptr ? watched(*tensor.watch, call) : call());
}

}  // namespace
}  // namespace rp

const char* redpoll_tensor_name(const redpoll_tensor* tensor) {
  return tensor != nullptr ? tensor->value->name.c_str() : nullptr;
}

size_t redpoll_tensor_index(const redpoll_tensor* tensor) {
  return tensor != nullptr ? static_cast<size_t>(tensor->value->file_index) : 0;
}

redpoll_type redpoll_tensor_type(const redpoll_tensor* tensor) {
  return tensor != nullptr ? static_cast<redpoll_type>(tensor->present().type.data) : REDPOLL_NO_TYPE;
}

redpoll_quantization redpoll_tensor_quantization(const redpoll_tensor* tensor) {
  if (tensor == nullptr || !tensor->value->type.quantized()) return {};
  const rp::TensorType& type = tensor->value->type;
  if (!type.channels) return {1, &type.scale, &type.zero_point, 0, 0};
  const rp::ChannelQuantization& channels = *type.channels;
  return {channels.scales.size(), channels.scales.data(), channels.zero_points.data(), channels.axis,
          channels.block_size};
}

size_t redpoll_tensor_rank(const redpoll_tensor* tensor) {
  return tensor != nullptr ? static_cast<size_t>(tensor->present().rank()) : 0;
}

const int64_t* redpoll_tensor_dims(const redpoll_tensor* tensor) {
  return tensor != nullptr ? tensor->present().shape.begin() : nullptr;
}

const int64_t* redpoll_tensor_declared_dims(const redpoll_tensor* tensor, size_t* rank) {
  if (rank != nullptr) *rank = tensor != nullptr ? static_cast<size_t>(tensor->value->declared_shape.rank()) : 0;
  return tensor != nullptr ? tensor->value->declared_shape.begin() : nullptr;
}

void* redpoll_tensor_data(const redpoll_tensor* tensor) { return tensor != nullptr ? tensor->present().data : nullptr; }

size_t redpoll_tensor_byte_size(const redpoll_tensor* tensor) {
  return tensor != nullptr ? tensor->present().bytes() : 0;
}

redpoll_status redpoll_tensor_resize(redpoll_tensor* tensor, const int64_t* dims, size_t rank) {
  if (tensor == nullptr || (dims == nullptr && rank != 0)) return rp::report_null(__func__);
  return rp::report_watched(*tensor, [&] { return rp::resize(*tensor, rp::Shape(std::span(dims, rank))); });
}

redpoll_status redpoll_tensor_write(redpoll_tensor* tensor, redpoll_type type, const int64_t* dims, size_t rank,
                                    const void* data) {
  if (tensor == nullptr || (dims == nullptr && rank != 0)) return rp::report_null(__func__);
  return rp::report_watched(*tensor, [&] { return rp::write(*tensor, type, rp::Shape(std::span(dims, rank)), data); });
}

redpoll_status redpoll_tensor_read(const redpoll_tensor* tensor, redpoll_type type, void* data, size_t size) {
  if (tensor == nullptr || (data == nullptr && size != 0)) return rp::report_null(__func__);
  return rp::report_watched(*tensor, [&] { return rp::read(*tensor, type, data, size); });
}
