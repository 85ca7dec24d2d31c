#include "gpu/vulkan/spirv.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace rp::gpu::vulkan {
namespace {

// cmake/pack_spirv.cmake has the format.
struct Module {
  std::string_view name;
  std::span<const uint16_t> packed;
};
#include "modules.inc"

std::vector<uint32_t> unpack(std::span<const uint16_t> packed) {
  std::vector<uint32_t> words;
  words.reserve(packed.size());
  for (size_t i = 0; i < packed.size(); ++i) {
    uint32_t word = packed[i];
    if (word == 0xffff) {
      word = uint32_t{packed[i + 1]} << 16 | packed[i + 2];
      i += 2;
    } else if (word >= 0x8000) {
      word = (word & 0x7f00) << 8 | (word & 0xff);
    }
    words.push_back(word);
  }
  return words;
}

// clang-format off
enum Op : uint32_t {
  kUndef = 1, kEntryPoint = 15, kTypeVoid = 19, kConstantTrue = 41, kConstantFalse = 42, kConstant = 43,
  kSpecConstantOp = 52, kFunction = 54, kFunctionCall = 57, kDecorate = 71, kLogicalOr = 166,
  kLogicalAnd = 167, kLogicalNot = 168, kEqual = 170, kNotEqual = 171, kGreater = 173, kLess = 177, kShiftRight = 195,
  kBitwiseAnd = 199, kPhi = 245, kLabel = 248, kBranch = 249, kBranchConditional = 250,
};
// clang-format on

// Leaves the control flow as it is, and only empties dead blocks of their calls. It relies on two habits of glslang and
// one of the shaders: a block comes after those that lead to it, loops have no phis, and there is no switch.
class Pruner {
 public:
  Pruner(std::span<const uint32_t> module, std::span<const int32_t> constants)
      : constants_(constants), ids_(module[3]), head_(module.begin(), module.begin() + kHeaderWords) {
    for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> 16)
      read(module.subspan(at, module[at] >> 16));
  }

  std::vector<uint32_t> finish() {
    keep(entry_);
    return std::move(head_);
  }

 private:
  using Words = std::span<const uint32_t>;
  using Value = std::optional<int32_t>;
  static constexpr size_t kHeaderWords = 5;

  struct Id {
    Value value;
    bool live = false;           // Of a block.
    std::vector<uint32_t> code;  // Of a function, as is the next.
    std::vector<uint32_t> callees;
  };

  Value evaluate(uint32_t op, Words operands) const {
    if (op < kLogicalOr || op > kBitwiseAnd) return {};
    const Value a = ids_[operands[0]].value;
    const Value b = ids_[operands.back()].value;
    if (op == kLogicalAnd && (a == 0 || b == 0)) return 0;
    if (op == kLogicalOr && (a == 1 || b == 1)) return 1;
    if (!a || !b) return {};
    switch (op) {
      case kLogicalOr: return 0;
      case kLogicalAnd: return 1;
      case kLogicalNot: return *a == 0;
      case kEqual: return *a == *b;
      case kNotEqual: return *a != *b;
      case kGreater: return *a > *b;
      case kLess: return *a < *b;
      case kShiftRight: return *a >> (*b & 31);
      case kBitwiseAnd: return *a & *b;
      default: return {};
    }
  }

  Value merge(Words pairs) const {
    Value merged;
    for (size_t i = 0; i < pairs.size(); i += 2) {
      if (!ids_[pairs[i + 1]].live) continue;
      const Value value = ids_[pairs[i]].value;
      if (!value || (merged && merged != value)) return {};
      merged = value;
    }
    return merged;
  }

  void follow(uint32_t op, Words words) {
    constexpr uint32_t kSpecId = 1;
    switch (op) {
      case kEntryPoint: entry_ = words[2]; break;
      case kTypeVoid: void_ = words[1]; break;
      case kDecorate:
        if (words[2] == kSpecId) ids_[words[1]].value = constants_[words[3]];
        break;
      case kConstantTrue:
      case kConstantFalse: ids_[words[2]].value = op == kConstantTrue; break;
      case kConstant: ids_[words[2]].value = static_cast<int32_t>(words[3]); break;
      case kSpecConstantOp: ids_[words[2]].value = evaluate(words[3], words.subspan(4)); break;
      case kPhi: ids_[words[2]].value = merge(words.subspan(3)); break;
      case kFunctionCall: ids_[function_].callees.push_back(words[3]); break;
      case kBranch: ids_[words[1]].live = true; break;
      case kBranchConditional:
        ids_[words[2]].live |= ids_[words[1]].value != 0;
        ids_[words[3]].live |= ids_[words[1]].value != 1;
        break;
      default:
        if (op >= kLogicalOr && op <= kBitwiseAnd) ids_[words[2]].value = evaluate(op, words.subspan(3));
    }
  }

  void read(Words words) {
    const uint32_t op = words[0] & 0xffff;
    if (op == kFunction) function_ = words[2];
    if (op == kLabel) live_ = ids_[words[1]].live |= std::exchange(at_start_, false);
    at_start_ |= op == kFunction;
    if (live_) follow(op, words);
    std::vector<uint32_t>& code = function_ != 0 ? ids_[function_].code : head_;
    if (live_ || op != kFunctionCall) {
      code.insert(code.end(), words.begin(), words.end());
    } else if (words[1] != void_) {
      code.insert(code.end(), {3 << 16 | kUndef, words[1], words[2]});
    }
  }

  void keep(uint32_t function) {
    const std::vector<uint32_t> code = std::move(ids_[function].code);
    head_.insert(head_.end(), code.begin(), code.end());
    for (const uint32_t callee : std::exchange(ids_[function].callees, {})) keep(callee);
  }

  std::span<const int32_t> constants_;
  std::vector<Id> ids_;
  std::vector<uint32_t> head_;  // All that comes before the functions.
  uint32_t entry_ = 0;
  uint32_t void_ = 0;
  uint32_t function_ = 0;
  bool at_start_ = false;  // Of a function, before its first block.
  bool live_ = true;
};

}  // namespace

bool has_spirv(std::string_view shader) { return std::ranges::count(kModules, shader, &Module::name) != 0; }

std::vector<uint32_t> spirv_of(std::string_view shader, std::span<const int32_t> constants) {
  return Pruner(unpack(std::ranges::find(kModules, shader, &Module::name)->packed), constants).finish();
}

}  // namespace rp::gpu::vulkan
