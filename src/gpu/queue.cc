#include "gpu/queue.h"

#include <algorithm>
#include <cstring>

#include "base/integer.h"

namespace rp::gpu {
namespace {

// Staging memory doubles whenever a run's copies overflow it, up to the last of these.
constexpr size_t kLeastStaging = size_t{64} << 10;
constexpr size_t kStagingForWeights = size_t{4} << 20;
constexpr size_t kMostStaging = size_t{32} << 20;

}  // namespace

Status Queue::fault_record(Binding& record) {
  if (!fault_record_) {
    std::unique_ptr<DeviceBuffer> made;
    RP_TRY(device_.make_buffer(sizeof(Fault), made));
    fault_record_ = std::move(made);
    if (Status status = clear_fault_record(); !status.ok()) {
      settle();
      fault_record_.reset();
      return status;
    }
  }
  record = {fault_record_.get(), 0, sizeof(Fault)};
  return {};
}

Status Queue::clear_fault_record() {
  if (!fault_record_) return {};
  return fill({fault_record_.get(), 0, sizeof(Fault)}, [](std::byte* to) { std::memset(to, 0, sizeof(Fault)); });
}

Status Queue::pin(size_t bytes, std::shared_ptr<HostBuffer>& memory) {
  std::unique_ptr<HostBuffer> made;
  RP_TRY(device_.make_host_buffer(bytes, made));
  memory = std::move(made);
  std::erase_if(pinned_, [](const auto& buffer) { return buffer.expired(); });
  pinned_.push_back(memory);
  return {};
}

Status Queue::stage(size_t bytes, size_t wanted, size_t& offset) {
  bytes = round_up(bytes, kBindingAlignment);
  const size_t capacity = staging_ ? staging_->memory.size() : 0;
  if (staged_ + bytes > capacity) {
    if (staged_ != 0) RP_TRY(drain());
    if (wanted = std::max({bytes, wanted, kLeastStaging}); wanted > capacity) {
      staging_.reset();
      std::unique_ptr<HostBuffer> made;
      RP_TRY(device_.make_host_buffer(wanted, made));
      staging_ = std::move(made);
    }
  }
  offset = std::exchange(staged_, staged_ + bytes);
  busy_ = true;
  return {};
}

Status Queue::upload(const void* host, Binding to) {
  counters_.bytes_to_device += to.bytes;
  for (size_t i = 0; inputs_steady_ && i < pinned_.size(); ++i) {
    const std::shared_ptr<HostBuffer> buffer = pinned_[i].lock();
    if (!buffer || buffer->memory.data() != host) continue;
    busy_ = reads_pinned_ = true;
    return device_.upload(*buffer, 0, to);
  }
  size_t offset = 0;
  RP_TRY(stage(to.bytes, std::min(2 * (staged_ + to.bytes), kMostStaging), offset));
  std::memcpy(&staging_->memory[offset], host, to.bytes);
  return device_.upload(*staging_, offset, to);
}

Status Queue::fill(Binding to, FunctionRef<void(std::byte*)> write) {
  size_t offset = 0;
  RP_TRY(stage(to.bytes, std::min(4 * (staged_ + to.bytes), kStagingForWeights), offset));
  write(&staging_->memory[offset]);
  return device_.upload(*staging_, offset, to);
}

Status Queue::trim() {
  RP_TRY(drain());
  if (staging_ && staging_->memory.size() > kStagingForWeights / 4) staging_.reset();
  return {};
}

Status Queue::download(Binding from, void* host) {
  counters_.bytes_to_host += from.bytes;
  return read(from, host);
}

Status Queue::read(Binding from, void* host) {
  size_t offset = 0;
  RP_TRY(stage(from.bytes, std::min(2 * (staged_ + from.bytes), kMostStaging), offset));
  RP_TRY(device_.download(from, *staging_, offset));
  arrivals_.push_back({&staging_->memory[offset], host, from.bytes});
  return {};
}

Status Queue::copy(Binding from, Binding to) {
  busy_ = true;
  return device_.copy(from, to);
}

void Queue::note(size_t dispatches, const Suspect* suspect) {
  busy_ = has_dispatches_ = true;
  counters_.dispatches += dispatches;
  if (suspect != nullptr && std::ranges::count(suspects_, suspect) == 0) suspects_.push_back(suspect);
}

Status Queue::dispatch(const Dispatch& dispatch) {
  note(1, nullptr);
  return device_.dispatch(dispatch);
}

Status Queue::enqueue(const CommandList& list, size_t dispatches, const Suspect* suspect) {
  note(dispatches, suspect);
  return device_.enqueue(list);
}

Status Queue::measure(std::span<const Dispatch> dispatches, const Suspect* suspect, std::span<double> seconds) {
  RP_TRY(drain());
  note(dispatches.size(), suspect);
  return device_.measure(dispatches, seconds);
}

Status Queue::submit() {
  if (!busy_) return {};
  counters_.submissions += std::exchange(has_dispatches_, false) ? 1 : 0;
  return device_.submit();
}

Status Queue::drain() {
  if (!std::exchange(busy_, false)) return {};
  counters_.submissions += std::exchange(has_dispatches_, false) ? 1 : 0;
  Entered entered(device_);
  Status status = entered.take_status();
  if (status.ok()) status = device_.finish();
  for (const auto& [staged, host, bytes] : arrivals_) {
    if (status.ok()) std::memcpy(host, staged, bytes);
  }
  arrivals_.clear();
  staged_ = 0;
  reads_pinned_ = false;
  return status;
}

Status Queue::finish() {
  if (!may_have_fault()) return drain();
  Entered entered(device_);
  Fault fault;
  Status status = entered.take_status();
  if (status.ok()) status = read({fault_record_.get(), 0, sizeof(Fault)}, &fault);
  if (Status drained = drain(); status.ok()) status = std::move(drained);
  if (status.ok() && fault.mark != 0) status = clear_fault_record();
  for (const Suspect* suspect : suspects_) {
    if (status.ok() && fault.mark != 0) status = suspect->explain(fault);
  }
  suspects_.clear();
  return deferred_.ok() ? std::move(status) : std::exchange(deferred_, {});
}

void Queue::settle() {
  deferred_ = finish();
  static_cast<void>(drain());
}

}  // namespace rp::gpu
