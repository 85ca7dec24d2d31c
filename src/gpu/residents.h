// Tensors that stay on the device from one plan to the next, and those in the application's buffers.
#pragma once

#include "gpu/memory.h"
#include "gpu/pipelines.h"

namespace rp::gpu {

// A plan's results are left where they are, in its arena. Only those that a slot still holds when the arena is needed
// again move to memory of their own.
class Residents {
 public:
  Residents(const OpenDevice& device, Queue& queue, DeviceMemory& memory, PipelineStore& pipelines);
  Residents(const Residents&) = delete;
  Residents& operator=(const Residents&) = delete;
  // Values that slots still hold, such as variables, go to the host.
  ~Residents();

  // Says that the slot's contents are at this place of an arena, and only there.
  void leave_in_arena(Slot& slot, const SharedBuffer& arena, size_t offset);
  // Before an arena is written.
  Status vacate_arenas();

  // Says that the slot's contents are in the application's buffer, and only there.
  Status attach(Slot& slot, const ForeignBuffer& buffer);
  // Before the application may change its buffers.
  Status vacate_foreign_buffers();

  // Both take the slot's contents from wherever they are. With `keeps`, those from the host stay on the device, too.
  Status place(Slot& slot, Binding to, bool keeps);
  Status deliver(Slot& slot, const ForeignBuffer& buffer);

 private:
  class Value;
  struct View;
  struct Conversion;

  Value* value_of(const Slot& slot) const;
  std::shared_ptr<Value> unused_value(const Tensor& tensor, bool needs_memory);
  Status give_memory(Value& value);
  Status upload(Slot& slot);
  Status move_out(Value& value);
  Status vacate(bool foreign);
  Status view_of(const ForeignBuffer& buffer, const Tensor& tensor, std::unique_ptr<DeviceBuffer>& name, View& view);
  Status convert(const Tensor& tensor, const View& from, const View& to);
  Status find_conversion(const Specialization& specialization, const Parameters& parameters, const Conversion*& found);

  const OpenDevice& device_;
  Queue& queue_;
  DeviceMemory& memory_;
  PipelineStore& pipelines_;
  std::vector<std::shared_ptr<Value>> values_;  // One that nothing else holds is free.
  std::vector<Conversion> conversions_;
  std::unique_ptr<DeviceBuffer> output_name_;
};

}  // namespace rp::gpu
