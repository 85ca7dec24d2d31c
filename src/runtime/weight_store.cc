#include "runtime/weight_store.h"

#include <cstring>

namespace rp {

Status WeightStore::get(const Operand& source, const Layout& layout, size_t bytes, FunctionRef<void(std::byte*)> pack,
                        Packed& packed) {
  const std::lock_guard lock(mutex_);
  Packed unshared;
  Packed& entry = source.role == Operand::Role::kModelConstant ? entries_[{source.data, layout}] : unshared;
  if (!entry) {
    auto buffer = std::make_shared<Buffer>();
    RP_TRY(buffer->reserve(bytes));
    std::memset(buffer->data(), 0, bytes);
    pack(buffer->data());
    entry = Packed(buffer, buffer->data());
    if (file_ != nullptr) file_->evict({source.as<std::byte>(), source.bytes()});
  }
  packed = entry;
  return {};
}

}  // namespace rp
