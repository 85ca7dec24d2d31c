#pragma once

#include "base/function_ref.h"
#include "gpu/device.h"
#include "runtime/accelerator.h"

namespace rp::gpu {

// What has queued dispatches that can report a Fault.
class Suspect {
 public:
  // Success if the fault is another's.
  virtual Status explain(const Fault& fault) const = 0;

 protected:
  ~Suspect() = default;
};

// A device's queue, with copies from and to any host memory. Nothing waits for the device until the host needs a value,
// so a whole run, loops included, is usually one submission.
class Queue {
 public:
  Queue(Device& device, DeviceCounters& counters) : device_(device), counters_(counters) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { settle(); }

  // Where shaders report. The first report stands until finish() has read it.
  Status fault_record(Binding& record);
  Status clear_fault_record();

  // Memory that upload() needs no copy of.
  Status pin(size_t bytes, std::shared_ptr<HostBuffer>& memory);
  // Whether the caller of upload() leaves its memory alone until the run has ended.
  void set_inputs_steady(bool steady) { inputs_steady_ = steady; }

  // These two count as traffic. `host` is written by the time that finish() returns.
  Status upload(const void* host, Binding to);
  Status download(Binding from, void* host);
  // Uploads what `write` puts at the address that it gets.
  Status fill(Binding to, FunctionRef<void(std::byte*)> write);
  // Lets go of the memory that a large fill() took.
  Status trim();

  Status copy(Binding from, Binding to);
  Status dispatch(const Dispatch& dispatch);
  // `suspect` is null, or calls settle() before it goes.
  Status enqueue(const CommandList& list, size_t dispatches, const Suspect* suspect);
  Status measure(std::span<const Dispatch> dispatches, const Suspect* suspect, std::span<double> seconds);

  Status submit();
  // Waits, and reports the first fault.
  Status finish();
  // As finish(), but keeps a failure for the next one.
  void settle();
  bool may_have_fault() const { return !suspects_.empty() || !deferred_.ok(); }
  // Whether the host has anything to learn from finish().
  bool must_finish() const {
    return may_have_fault() || !arrivals_.empty() || reads_pinned_ || !device_.may_run_ahead();
  }

 private:
  struct Arrival {
    const std::byte* staged;
    void* host;
    size_t bytes;
  };

  Status stage(size_t bytes, size_t wanted, size_t& offset);
  Status read(Binding from, void* host);
  Status drain();
  void note(size_t dispatches, const Suspect* suspect);

  Device& device_;
  DeviceCounters& counters_;
  std::unique_ptr<DeviceBuffer> fault_record_;
  std::unique_ptr<HostBuffer> staging_;
  size_t staged_ = 0;
  std::vector<std::weak_ptr<HostBuffer>> pinned_;
  std::vector<Arrival> arrivals_;
  std::vector<const Suspect*> suspects_;
  Status deferred_;
  bool busy_ = false;
  bool has_dispatches_ = false;  // That aren't submitted yet.
  bool inputs_steady_ = false;
  bool reads_pinned_ = false;
};

}  // namespace rp::gpu
