#include "gpu/memory.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/integer.h"
#include "base/processors.h"
#include "base/thread_pool.h"
#include "base/watch.h"

namespace rp::gpu {
namespace {

size_t room_for(const ConstantBlock& block) { return round_up(block.bytes, kBindingAlignment); }

// Packs in ordinary memory, so that other threads can do it while this one has the device.
class Packer {
 public:
  explicit Packer(FunctionRef<Status()> meanwhile) : meanwhile_(meanwhile) {}

  const std::byte* data() const { return memory_.data(); }

  Status pack(std::span<const ConstantBlock* const> blocks, size_t bytes) {
    constexpr size_t kLeastShared = size_t{1} << 20;
    constexpr int kMostThreads = 4;
    RP_TRY(memory_.reserve(bytes));
    std::vector<size_t> offsets{0};
    for (const ConstantBlock* block : blocks) offsets.push_back(offsets.back() + room_for(*block));
    ThreadPool pool;
    if (bytes >= kLeastShared) RP_TRY(pool.start(std::min(available_processors(), kMostThreads)));
    Status status;
    const auto call_once = [&] {
      if (!std::exchange(has_called_, true)) status = meanwhile_();
    };
    pool.run(std::ssize(blocks), [&](int64_t task, int thread) {
      if (thread == 0) call_once();
      const auto i = static_cast<size_t>(task);
      std::byte* to = memory_.data() + offsets[i];
      std::memset(to, 0, room_for(*blocks[i]));
      for (const ConstantBlock::Piece& piece : blocks[i]->pieces) piece.fill(to + piece.offset);
    });
    RP_TRY(check_interrupt());
    call_once();
    return status;
  }

 private:
  FunctionRef<Status()> meanwhile_;
  bool has_called_ = false;
  Buffer memory_;
};

}  // namespace

Status DeviceMemory::allocate(size_t bytes, SharedBuffer& buffer) {
  if (bytes > info_.max_buffer_bytes) {
    return unsupported("it needs a buffer of {} bytes, and the device allows {}", bytes, info_.max_buffer_bytes);
  }
  std::unique_ptr<DeviceBuffer> made;
  RP_TRY(device_.make_buffer(bytes, made));
  bytes_held_ += bytes;
  buffer = SharedBuffer(made.release(), [this, bytes](const DeviceBuffer* unused) {
    bytes_held_ -= bytes;
    delete unused;
  });
  return {};
}

Status DeviceMemory::arena(size_t bytes, SharedBuffer& buffer) {
  buffer = arena_.lock();
  if (buffer && bytes <= arena_bytes_) return {};
  RP_TRY(allocate(bytes, buffer));
  arena_ = buffer;
  arena_bytes_ = bytes;
  return {};
}

Status DeviceMemory::upload(std::span<const ConstantBlock* const> blocks, std::span<const std::byte> packed,
                            SharedBuffer& buffer) {
  constexpr size_t kBytesAtOnce = size_t{1} << 20;
  RP_TRY(allocate(packed.size(), buffer));
  for (size_t done = 0; done < packed.size(); done += kBytesAtOnce) {
    const size_t bytes = std::min(kBytesAtOnce, packed.size() - done);
    RP_TRY(queue_.fill({buffer.get(), done, bytes}, [&](std::byte* to) { std::memcpy(to, &packed[done], bytes); }));
    RP_TRY(check_interrupt());
  }
  size_t offset = 0;
  for (const ConstantBlock* block : blocks)
    stored_[block->key] = {buffer, std::exchange(offset, offset + room_for(*block))};
  return {};
}

Status DeviceMemory::constants(std::span<const Launch> launches, FunctionRef<Status()> meanwhile,
                               std::vector<Place>& places) {
  constexpr size_t kUsualBuffer = size_t{16} << 20;
  std::erase_if(stored_, [](const auto& entry) { return entry.second.buffer.expired(); });
  Packer packer(meanwhile);
  std::vector<SharedBuffer> fresh;
  std::set<std::string_view> seen;
  std::vector<const ConstantBlock*> waiting;
  size_t bytes = 0;
  for (size_t i = 0; i < launches.size(); ++i) {
    const ConstantBlock& block = launches[i].constants;
    if (block.bytes != 0 && !stored_.contains(block.key) && seen.insert(block.key).second) {
      waiting.push_back(&block);
      bytes += room_for(block);
    }
    if (bytes < kUsualBuffer && i + 1 < launches.size()) continue;
    Status status = packer.pack(waiting, bytes);
    if (status.ok() && bytes != 0) status = upload(waiting, {packer.data(), bytes}, fresh.emplace_back());
    if (!status.ok()) {
      queue_.settle();  // Before the buffers go.
      return status;
    }
    waiting.clear();
    bytes = 0;
  }
  for (const Launch& launch : launches) {
    const auto found = stored_.find(launch.constants.key);
    places.push_back(found != stored_.end() ? Place{found->second.buffer.lock(), found->second.offset} : Place{});
  }
  return {};
}

}  // namespace rp::gpu
