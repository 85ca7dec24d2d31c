#include "runtime/weight_store.h"

#include <algorithm>

#include "base/integer.h"
#include "base/system.h"
#include "base/watch.h"

namespace rp {
namespace {

Status allocate_alone(size_t bytes, WeightStore::Packed& memory) {
  auto buffer = std::make_shared<Buffer>();
  RP_TRY(buffer->reserve(bytes));
  memory = WeightStore::Packed(buffer, buffer->data());
  return {};
}

}  // namespace

// Unless a model is small, its entries follow each other in slabs of huge pages. What a slab doesn't use
// is never touched, and so takes no memory; for that, a last huge page that would stay part empty is left small.
Status WeightStore::allocate_lasting(size_t bytes, Packed& memory) {
  constexpr size_t kSmallModel = size_t{1} << 20;
  constexpr size_t kSlab = size_t{16} << 20;
  constexpr size_t kHuge = size_t{2} << 20;
  bytes = round_up(bytes, kAlignment);
  total_bytes_ += bytes;
  const Watch* watch = Watch::current();
  const bool tight = watch != nullptr && watch->budget()->limit < 16 * kSlab;  // A budget counts the whole slab.
  if (total_bytes_ + unpacked_bytes_ < kSmallModel || bytes > kSlab / 2 || tight) return allocate_alone(bytes, memory);
  if (!slab_ || slab_used_ + bytes > slab_->capacity()) {
    auto slab = std::make_shared<Buffer>();
    RP_TRY(slab->reserve(kSlab));
    slab_ = std::move(slab);
    slab_used_ = 0;
    slab_huge_bytes_ = kSlab;
  }
  const size_t foreseen = std::min(slab_used_ + bytes + std::min(unpacked_bytes_, kSlab), kSlab);
  const size_t huge_bytes = foreseen / kHuge * kHuge;
  if (std::exchange(slab_huge_bytes_, huge_bytes) != huge_bytes) limit_huge_pages({slab_->data(), kSlab}, huge_bytes);
  memory = Packed(slab_, slab_->data() + std::exchange(slab_used_, slab_used_ + bytes));
  return {};
}

// The system maps a file's pages in large groups, so reading one small constant brings evicted weights back.
void WeightStore::evict_packed_file() {
  const std::lock_guard lock(mutex_);
  if (file_ != nullptr && unpacked_bytes_ < file_->bytes().size() / 4) file_->evict(file_->bytes());
}

size_t WeightStore::bytes_after(Bytes first, Bytes second) {
  constexpr uintptr_t kWidestGap = 32 << 10;  // For what goes with the weights, such as biases.
  const uintptr_t gap =
      reinterpret_cast<uintptr_t>(second.data()) - reinterpret_cast<uintptr_t>(first.data()) - first.size();
  return gap <= kWidestGap ? gap + second.size() : 0;
}

Status WeightStore::get(const Operand& source, const Layout& layout, size_t bytes, FunctionRef<void(std::byte*)> pack,
                        Packed& packed) {
  if (source.role != Operand::Role::kModelConstant) {
    RP_TRY(allocate_alone(bytes, packed));
    pack(const_cast<std::byte*>(packed.get()));
    return {};
  }
  const std::lock_guard lock(mutex_);
  auto [entry, end] = entries_.equal_range(source.data);
  if (entry == end) unpacked_bytes_ -= std::min(unpacked_bytes_, source.bytes());
  for (; entry != end; ++entry) {
    if (entry->second.type != source.type || entry->second.layout != layout) continue;
    packed = entry->second.packed;
    return {};
  }
  RP_TRY(allocate_lasting(bytes, packed));
  pack(const_cast<std::byte*>(packed.get()));
  entries_.emplace(source.data, Entry{source.type, layout, packed});
  if (file_ != nullptr) file_->evict({source.as<std::byte>(), source.bytes()});
  return {};
}

}  // namespace rp
