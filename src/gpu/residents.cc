#include "gpu/residents.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/integer.h"

namespace rp::gpu {
namespace {

constexpr size_t kVectorBytes = 16;

// A tensor as shaders/convert.comp sees it.
struct Planes {
  int64_t images = 1, pixels = 1, channels = 1;

  explicit Planes(const Shape& shape) {
    if (shape.rank() > 0) images = shape[0];
    if (shape.rank() > 1) channels = shape.last();
    if (shape.rank() > 2) pixels = shape.product(1, shape.rank() - 1);
  }
  int64_t vectors() const { return images * pixels * ceil_div<int64_t>(channels, 4); }
};

Binding in_whole_vectors(Binding binding) {
  return {binding.buffer, binding.offset, round_up(binding.bytes, kVectorBytes)};
}

}  // namespace

struct Residents::View {
  Binding binding;
  DataType type = DataType::kUnknown;
  bool planar = false;
};

struct Residents::Conversion {
  Specialization specialization;
  Parameters parameters;
  std::shared_ptr<const Pipeline> pipeline;
  SharedBuffer uniforms;
};

class Residents::Value final : public DeviceValue {
 public:
  enum class Home : uint8_t { kOwn, kArena, kForeign };

  explicit Value(Residents& made_by) : residents(&made_by) {}

  Status request(void* host) override {
    if (residents != nullptr) {
      Entered entered(*residents->device_.device);
      RP_TRY(entered.take_status());
      if (home == Home::kForeign) RP_TRY(residents->move_out(*this));
      return residents->queue_.download(view.binding, host);
    }
    if (rescued.data() == nullptr) {
      return error(Code::kIoError, "a value was lost with the GPU; reset the state, or create another runner");
    }
    std::memcpy(host, rescued.data(), tensor.bytes());
    return {};
  }

  Status await() override { return residents != nullptr ? residents->queue_.finish() : Status(); }
  const void* owner() const override { return residents; }

  Residents* residents;
  Tensor tensor;  // Its type and shape.
  View view;
  Home home = Home::kOwn;
  SharedBuffer arena;
  std::unique_ptr<DeviceBuffer> foreign_name;
  SharedBuffer memory;  // Kept for the next value.
  size_t capacity = 0;
  Buffer rescued;
};

Residents::Residents(const OpenDevice& device, Queue& queue, DeviceMemory& memory, PipelineStore& pipelines)
    : device_(device), queue_(queue), memory_(memory), pipelines_(pipelines) {}

Residents::~Residents() {
  Entered entered(*device_.device);
  const bool usable = entered.take_status().ok();
  static_cast<void>(queue_.finish());
  for (const std::shared_ptr<Value>& value : values_) {
    const bool rescued = usable && value.use_count() > 1 && value->home != Value::Home::kForeign &&
                         value->rescued.reserve(value->tensor.bytes()).ok() &&
                         value->request(value->rescued.data()).ok() && value->await().ok();
    if (!rescued) value->rescued.release();
    value->residents = nullptr;
    value->arena = value->memory = nullptr;
    value->foreign_name = nullptr;
  }
}

Residents::Value* Residents::value_of(const Slot& slot) const {
  DeviceValue* value = slot.device_value().get();
  return value != nullptr && value->owner() == this ? static_cast<Value*>(value) : nullptr;
}

// Of the free ones, that with the least memory that is enough, or else that with the most.
std::shared_ptr<Residents::Value> Residents::unused_value(const Tensor& tensor, bool needs_memory) {
  const size_t bytes = tensor.bytes();
  const auto misfit = [&](const Value& value) {
    return std::pair(value.capacity < bytes, value.capacity < bytes && needs_memory ? ~value.capacity : value.capacity);
  };
  const std::shared_ptr<Value>* best = nullptr;
  for (const std::shared_ptr<Value>& value : values_) {
    if (value.use_count() == 1 && (best == nullptr || misfit(*value) < misfit(**best))) best = &value;
  }
  std::shared_ptr<Value> value = best != nullptr ? *best : values_.emplace_back(std::make_shared<Value>(*this));
  value->tensor = {tensor.type, tensor.shape};
  return value;
}

Status Residents::give_memory(Value& value) {
  const size_t bytes = value.tensor.bytes();
  if (bytes > value.capacity) {
    if (value.memory) RP_TRY(queue_.finish());
    const size_t capacity = round_up(std::max(bytes, value.capacity + value.capacity / 2), kBindingAlignment);
    RP_TRY(memory_.allocate(capacity, value.memory));
    value.capacity = capacity;
  }
  value.view = {{value.memory.get(), 0, bytes}, value.tensor.type.data};
  value.home = Value::Home::kOwn;
  return {};
}

Status Residents::move_out(Value& value) {
  const View from = value.view;
  const bool foreign = value.home == Value::Home::kForeign;
  RP_TRY(give_memory(value));
  if (!foreign) return queue_.copy(from.binding, value.view.binding);
  return convert(value.tensor, from, {in_whole_vectors(value.view.binding), value.view.type});
}

Status Residents::vacate(bool foreign) {
  for (const std::shared_ptr<Value>& value : values_) {
    if (value->home == (foreign ? Value::Home::kForeign : Value::Home::kArena) && value.use_count() > 1) {
      RP_TRY(move_out(*value));
    }
    if (foreign || !value->arena) continue;
    if (value->arena.use_count() == 1) RP_TRY(queue_.finish());
    value->arena = nullptr;
  }
  return {};
}

Status Residents::vacate_arenas() { return vacate(false); }

Status Residents::vacate_foreign_buffers() { return vacate(true); }

void Residents::leave_in_arena(Slot& slot, const SharedBuffer& arena, size_t offset) {
  std::shared_ptr<Value> value = unused_value(slot, false);
  value->view = {{arena.get(), offset, slot.bytes()}, slot.type.data};
  value->home = Value::Home::kArena;
  value->arena = arena;
  slot.put_on_device(std::move(value), true);
}

Status Residents::attach(Slot& slot, const ForeignBuffer& buffer) {
  if (slot.bytes() == 0) return {};
  std::shared_ptr<Value> value = unused_value(slot, false);
  RP_TRY(view_of(buffer, slot, value->foreign_name, value->view));
  value->home = Value::Home::kForeign;
  slot.put_on_device(std::move(value), true);
  return {};
}

Status Residents::upload(Slot& slot) {
  RP_TRY(slot.fetch());
  std::shared_ptr<Value> value = unused_value(slot, true);
  RP_TRY(give_memory(*value));
  RP_TRY(queue_.upload(slot.data, value->view.binding));
  slot.put_on_device(std::move(value), false);
  return {};
}

Status Residents::place(Slot& slot, Binding to, bool keeps) {
  if (keeps && value_of(slot) == nullptr) RP_TRY(upload(slot));
  const Value* value = value_of(slot);
  if (value == nullptr) {
    RP_TRY(slot.fetch());
    return queue_.upload(slot.data, to);
  }
  if (value->home != Value::Home::kForeign) return queue_.copy(value->view.binding, to);
  return convert(slot, value->view, {in_whole_vectors(to), slot.type.data});
}

Status Residents::deliver(Slot& slot, const ForeignBuffer& buffer) {
  if (slot.bytes() == 0) return {};
  View to;
  RP_TRY(view_of(buffer, slot, output_name_, to));
  if (value_of(slot) == nullptr) RP_TRY(upload(slot));
  Value& value = *value_of(slot);
  if (value.home == Value::Home::kForeign) RP_TRY(move_out(value));
  return convert(slot, {in_whole_vectors(value.view.binding), value.view.type}, to);
}

Status Residents::view_of(const ForeignBuffer& buffer, const Tensor& tensor, std::unique_ptr<DeviceBuffer>& name,
                          View& view) {
  if (buffer.planar && tensor.rank() > 4)
    return invalid_argument("it is {}, but DHWC4 has at most 4 axes; use BHWC", tensor);
  const int64_t elements = buffer.planar ? 4 * Planes(tensor.shape).vectors() : tensor.elements();
  const uint64_t needed = round_up<uint64_t>(static_cast<uint64_t>(elements) * element_size(buffer.type), 4);
  uint64_t whole = buffer.offset + buffer.size;
  RP_TRY(device_.device->name_buffer(buffer.handle, name, whole));
  const uint64_t rest = whole - std::min(whole, buffer.offset);
  if (const uint64_t usable = buffer.size != 0 ? std::min(buffer.size, rest) : rest; usable < needed) {
    return invalid_argument("it has {} bytes, but {} needs {}; bind a larger one", usable, tensor, needed);
  }
  if (const uint64_t most = std::min<uint64_t>(device_.info.max_binding_bytes, INT32_MAX); needed > most) {
    return unsupported("it needs {} bytes, and the device binds at most {}; use smaller inputs", needed, most);
  }
  view = {{name.get(), static_cast<size_t>(buffer.offset), static_cast<size_t>(needed)}, buffer.type, buffer.planar};
  return {};
}

Status Residents::convert(const Tensor& tensor, const View& from, const View& to) {
  constexpr int32_t kThreads = 64;
  const size_t size = element_size(tensor.type.data);
  const int64_t words = std::max<int64_t>(static_cast<int64_t>(size) / 4, 1);
  const Planes planes(from.planar || to.planar ? tensor.shape : Shape{1, tensor.elements() * words});
  Specialization specialization{"convert"};
  Parameters parameters;
  const auto describe = [&](size_t slot, const View& view) {
    const TensorType type = from.type == to.type            ? TensorType(bits_type(size))
                            : view.type == tensor.type.data ? tensor.type
                                                            : TensorType(view.type);
    parameters.tensors[slot] = descriptor_of(type, 0, slot == 0 ? kInTarget : 0);
    if (view.planar || planes.channels % 4 == 0) parameters.tensors[slot][1] |= kAligned;
    specialization.values[Specialization::kFormats + slot] = parameters.tensors[slot][1];
  };
  describe(0, to);
  describe(1, from);
  std::ranges::copy(std::array<int32_t, 7>{kThreads, 1, 0, 0, from.planar, to.planar, from.type == to.type},
                    specialization.values.begin());
  std::ranges::copy(std::array{planes.vectors(), planes.pixels, planes.channels}, parameters.sizes.begin());
  const Conversion* conversion = nullptr;
  RP_TRY(find_conversion(specialization, parameters, conversion));

  Dispatch dispatch{conversion->pipeline.get(), kThreads};
  dispatch.start_groups(ceil_div<int64_t>(planes.vectors(), kThreads));
  std::ranges::fill(dispatch.bindings, Binding{conversion->uniforms.get(), 0, sizeof(Parameters)});
  dispatch.bindings[Dispatch::kSource] = from.binding;
  dispatch.bindings[Dispatch::kTarget] = to.binding;
  return queue_.dispatch(dispatch);
}

Status Residents::find_conversion(const Specialization& specialization, const Parameters& parameters,
                                  const Conversion*& found) {
  constexpr size_t kMostKept = 256;  // Each new shape brings some.
  for (const Conversion& conversion : conversions_) {
    found = &conversion;
    if (conversion.parameters == parameters && conversion.specialization == specialization) return {};
  }
  if (conversions_.size() == kMostKept) {
    RP_TRY(queue_.finish());
    conversions_.clear();
  }
  std::vector<std::shared_ptr<const Pipeline>> pipelines;
  RP_TRY(pipelines_.get({&specialization, 1}, pipelines));
  SharedBuffer uniforms;
  RP_TRY(memory_.allocate(sizeof(Parameters), uniforms));
  RP_TRY(queue_.fill({uniforms.get(), 0, sizeof(Parameters)},
                     [&](std::byte* to) { std::memcpy(to, &parameters, sizeof(Parameters)); }));
  found = &conversions_.emplace_back(Conversion{specialization, parameters, pipelines[0], uniforms});
  return queue_.trim();  // Also keeps the upload ahead of the dispatch that reads it.
}

}  // namespace rp::gpu
