#include "api/buffers.h"

#include "api/report.h"
#include "selection/kept.h"

namespace rp {
namespace {

// By redpoll_memory.
constexpr const char* kBackendOfMemory[] = {"", "gles", "opencl", "vulkan"};
constexpr const char* kCallForMemory[] = {"", "gl_context", "opencl_queue", "vulkan_device"};

bool is_on_device(const redpoll_tensor& tensor) { return tensor.buffer && !tensor.in_host_buffer(); }

ForeignBuffer foreign(const redpoll_buffer& buffer) {
  return {static_cast<DataType>(buffer.type), buffer.layout == REDPOLL_LAYOUT_DHWC4, buffer.handle, buffer.offset,
          buffer.size};
}

Status about_buffer(const redpoll_tensor& tensor, Status status) {
  if (status.ok()) return {};
  return std::move(status).within(
      format("the buffer of {} {}", tensor.is_input ? "input" : "output", Quoted{tensor.value->name}));
}

Status check_room(const redpoll_tensor& tensor) {
  if (tensor.slot->bytes() <= tensor.buffer->size) return {};
  return invalid_argument("it has {} bytes, but {} needs {}; bind a larger one", tensor.buffer->size, tensor.present(),
                          tensor.slot->bytes());
}

Status check_type(const redpoll_buffer& buffer, const TensorType& own) {
  if (own.data == DataType::kString || own.data == DataType::kResource || own.data == DataType::kVariant) {
    return invalid_argument("{} can't be bound; write and read the tensor instead", own.data);
  }
  const bool same = static_cast<int>(buffer.type) == static_cast<int>(own.data);
  if (buffer.memory == REDPOLL_MEMORY_HOST) {
    return same && buffer.layout == REDPOLL_LAYOUT_BHWC
               ? Status()
               : invalid_argument("host memory must hold {} as BHWC", own.data);
  }
  if (!kKeepsGpu) return {};  // A run refuses it.
  if (element_bits(own.data) < 8)
    return invalid_argument("GPUs can't hold {}; write and read the tensor instead", own.data);
  if (buffer.layout == REDPOLL_LAYOUT_DHWC4 && element_bits(own.data) > 32)
    return invalid_argument("DHWC4 can't hold {}; use BHWC", own.data);
  const bool is_float32_or_16 = buffer.type == REDPOLL_FLOAT32 || buffer.type == REDPOLL_FLOAT16;
  const bool converts = own.data == DataType::kFloat32 || own.data == DataType::kFloat16 || own.scale != 0;
  if (same || (is_float32_or_16 && converts)) return {};
  return invalid_argument("it holds {}, but the tensor is {}; use that{}", redpoll_type_name(buffer.type), own.data,
                          converts ? ", float32 or float16" : "");
}

Status check_description(const redpoll_buffer& buffer, const TensorType& own) {
  constexpr uint64_t kHostAlignment = 16;
  constexpr uint64_t kOffsetAlignment = 256;
  if (static_cast<unsigned>(buffer.memory) >= std::size(kBackendOfMemory) ||
      static_cast<unsigned>(buffer.layout) > REDPOLL_LAYOUT_DHWC4) {
    return invalid_argument("its memory or layout is unknown; use the constants of redpoll.h");
  }
  if (buffer.handle == 0) return invalid_argument("its handle is 0; pass NULL to unbind");
  if (buffer.offset % kOffsetAlignment != 0)
    return invalid_argument("its offset is {}; use a multiple of 256", buffer.offset);
  if (buffer.memory == REDPOLL_MEMORY_HOST && buffer.handle % kHostAlignment != 0) {
    return invalid_argument("its address is not a multiple of 16; use aligned memory");
  }
  if (buffer.offset > SIZE_MAX / 2 || buffer.size > SIZE_MAX / 2)
    return invalid_argument("its offset or size is too large");
  return check_type(buffer, own);
}

Status bind(redpoll_tensor& tensor, const redpoll_buffer* buffer) {
  if (!tensor.is_input && !tensor.is_output) {
    return invalid_argument("tensor {} is no input or output; only those can be bound", Quoted{tensor.value->name});
  }
  if (buffer != nullptr) RP_TRY(about_buffer(tensor, check_description(*buffer, tensor.slot->type)));
  if (tensor.in_host_buffer()) tensor.slot->lodge_in({});
  tensor.buffer = buffer != nullptr ? std::optional(*buffer) : std::nullopt;
  if (!tensor.in_host_buffer()) return {};
  auto* address = reinterpret_cast<std::byte*>(static_cast<uintptr_t>(buffer->handle + buffer->offset));
  tensor.slot->lodge_in({address, static_cast<size_t>(buffer->size)});
  return tensor.slot->bytes() <= buffer->size ? tensor.ensure_data() : Status();
}

}  // namespace

void pin_input(redpoll_tensor& input, Accelerator& accelerator) {
  // Below this a copy costs less than a microsecond or two. Above that, the shape may be one that the caller will
  // change.
  constexpr size_t kLeast = size_t{32} << 10;
  constexpr size_t kMost = size_t{64} << 20;
  Slot& slot = *input.slot;
  if (slot.data != nullptr || input.buffer || slot.bytes() < kLeast || slot.bytes() > kMost ||
      slot.bytes() <= input.pinned.memory.size())
    return;
  PinnedMemory pinned = accelerator.pin(slot.bytes());
  if (pinned.memory.empty()) return;
  slot.lodge_in(pinned.memory);
  input.pinned = std::move(pinned);
}

Status check_buffer(const redpoll_tensor& tensor, const Accelerator* accelerator) {
  if (!is_on_device(tensor))
    return tensor.buffer && tensor.is_input ? about_buffer(tensor, check_room(tensor)) : Status();
  const redpoll_memory memory = tensor.buffer->memory;
  if (accelerator != nullptr && accelerator->is_foreign() &&
      std::string_view(accelerator->name()) == kBackendOfMemory[memory])
    return {};
  return about_buffer(tensor,
                      invalid_argument("the runner is not on its device; set options with redpoll_options_use_{}()",
                                       kCallForMemory[memory]));
}

Status attach_input(redpoll_tensor& input, Accelerator* accelerator) {
  return kKeepsGpu && is_on_device(input)
             ? about_buffer(input, accelerator->attach(*input.slot, foreign(*input.buffer)))
             : Status();
}

Status deliver_output(redpoll_tensor& output, Accelerator* accelerator) {
  Slot& slot = *output.slot;
  if (kKeepsGpu && is_on_device(output))
    return about_buffer(output, accelerator->deliver(slot, foreign(*output.buffer)));
  if (output.buffer && !slot.lodges()) {
    // A host operator has handed over memory of its own.
    RP_TRY(about_buffer(output, check_room(output)));
    RP_TRY(slot.move_to_lodging());
  }
  return kKeepsGpu && slot.only_on_device() ? slot.device_value()->request(slot.data) : Status();
}

}  // namespace rp

redpoll_status redpoll_tensor_bind(redpoll_tensor* tensor, const redpoll_buffer* buffer) {
  if (tensor == nullptr) return rp::report_null(__func__);
  const auto bind = [&] { return rp::bind(*tensor, buffer); };
  return rp::report(tensor->watch != nullptr ? rp::watched(*tensor->watch, bind) : bind());
}
