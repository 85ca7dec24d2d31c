#include "gpu/memory.h"

#include <cstring>
#include <set>

#include "base/integer.h"
#include "base/watch.h"

namespace rp::gpu {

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

Status DeviceMemory::upload(std::span<const ConstantBlock* const> blocks, size_t bytes, SharedBuffer& buffer) {
  RP_TRY(allocate(bytes, buffer));
  size_t offset = 0;
  Status status;
  for (const ConstantBlock* block : blocks) {
    const auto write = [&](std::byte* to) {
      std::memset(to, 0, block->bytes);
      for (const ConstantBlock::Piece& piece : block->pieces) piece.fill(to + piece.offset);
    };
    if (status.ok()) status = queue_.fill({buffer.get(), offset, block->bytes}, write);
    if (status.ok()) status = check_interrupt();
    stored_[block->key] = {buffer, std::exchange(offset, offset + round_up(block->bytes, kBindingAlignment))};
  }
  return status;
}

Status DeviceMemory::constants(std::span<const Launch> launches, std::vector<Place>& places) {
  constexpr size_t kUsualBuffer = size_t{16} << 20;
  std::erase_if(stored_, [](const auto& entry) { return entry.second.buffer.expired(); });
  std::vector<SharedBuffer> fresh;
  std::set<std::string_view> seen;
  std::vector<const ConstantBlock*> waiting;
  size_t bytes = 0;
  for (size_t i = 0; i < launches.size(); ++i) {
    const ConstantBlock& block = launches[i].constants;
    if (block.bytes != 0 && !stored_.contains(block.key) && seen.insert(block.key).second) {
      waiting.push_back(&block);
      bytes += round_up(block.bytes, kBindingAlignment);
    }
    if (bytes == 0 || (bytes < kUsualBuffer && i + 1 < launches.size())) continue;
    if (Status status = upload(std::exchange(waiting, {}), std::exchange(bytes, 0), fresh.emplace_back());
        !status.ok()) {
      queue_.settle();  // Before the buffers go.
      return status;
    }
  }
  for (const Launch& launch : launches) {
    const auto found = stored_.find(launch.constants.key);
    places.push_back(found != stored_.end() ? Place{found->second.buffer.lock(), found->second.offset} : Place{});
  }
  return {};
}

}  // namespace rp::gpu
