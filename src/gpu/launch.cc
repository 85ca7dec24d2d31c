#include "gpu/launch.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fingerprint.h"
#include "base/integer.h"

namespace rp::gpu {
namespace {

std::string identify(const void* data, size_t bytes) {
  return format("#{}", fingerprint64({static_cast<const char*>(data), bytes}));
}

// A model's constants are known by their addresses, so that no weights are read to find that they are there already.
std::string identify(const Operand& constant) {
  if (constant.role != Operand::Role::kModelConstant) return identify(constant.data, constant.bytes());
  return format("@{}", reinterpret_cast<uintptr_t>(constant.data));
}

}  // namespace

int64_t Target::wanted_threads() const {
  return device.kind == DeviceKind::kDiscrete ? 65536 : device.kind == DeviceKind::kIntegrated ? 4096 : 256;
}

int32_t Target::threads(int32_t most) const {
  return static_cast<int32_t>(std::bit_floor(static_cast<uint64_t>(std::min<int64_t>(most, device.max_threads))));
}

Launch::Launch(const char* shader, const Instruction& step, const Arena& arena, const Target& fit, bool whole_vectors)
    : source(arena.hull(step.inputs)), target(arena.hull(step.outputs)), arena_(&arena) {
  specialization.shader = shader;
  specialization.values[Specialization::kBaked] = fit.bake_sizes ? 1 : 0;
  specialization.values[Specialization::kRoundsHalves] = fit.device.rounds_halves ? 1 : 0;
  set_threads(fit.threads());
  write(*step.outputs[0], whole_vectors);
}

void Launch::set_tensor(size_t slot, Descriptor descriptor, bool whole_vectors) {
  if (whole_vectors && descriptor[0] % 4 == 0) descriptor[1] |= kAligned;
  parameters.tensors[slot] = descriptor;
  specialization.values[Specialization::kFormats + slot] = descriptor[1];
  if (specialization.values[Specialization::kBaked] != 0)
    specialization.values[Specialization::kOffsets + slot] = descriptor[0];
}

void Launch::write(const Operand& output, bool whole_vectors, size_t slot) {
  set_tensor(slot, descriptor_of(output.type, arena_->offset(output) - target.begin, kInTarget), whole_vectors);
}

void Launch::read(size_t slot, const Operand* operand, bool whole_vectors) {
  if (operand != nullptr) set_tensor(slot, describe(*operand), whole_vectors);
}

Descriptor Launch::describe(const Operand& operand) {
  if (!operand.constant()) return descriptor_of(operand.type, arena_->offset(operand) - source.begin, 0);
  const auto copy = [data = operand.data, bytes = operand.bytes()](std::byte* to) { std::memcpy(to, data, bytes); };
  return descriptor_of(operand.type, add_constant(identify(operand), operand.bytes(), copy), kInConstants);
}

void Launch::read_packed(size_t slot, const Operand& from, std::string_view layout, DataType type, int64_t elements,
                         std::function<void(std::byte*)> pack) {
  const std::string key = format("{} {} {} {}", identify(from), from.type.data, type, layout);
  const size_t offset = add_constant(key, byte_size(type, elements), std::move(pack));
  set_tensor(slot, descriptor_of(type, offset, kInConstants), true);
}

void Launch::read_table(size_t slot, std::vector<int32_t> words, DataType type, bool whole_vectors) {
  const size_t bytes = words.size() * sizeof(int32_t);
  const std::string key = identify(words.data(), bytes);
  const auto copy = [bytes, kept = std::move(words)](std::byte* to) { std::memcpy(to, kept.data(), bytes); };
  set_tensor(slot, descriptor_of(type, add_constant(key, bytes, copy), kInConstants), whole_vectors);
}

size_t Launch::add_constant(std::string_view key, size_t bytes, std::function<void(std::byte*)> fill) {
  constants.key += format("{}/{};", key, bytes);
  constants.pieces.push_back({constants.bytes, std::move(fill)});
  return std::exchange(constants.bytes, constants.bytes + round_up(bytes, kAlignment));
}

void Launch::set_variants(std::initializer_list<int64_t> values, size_t first) {
  for (const int64_t value : values)
    specialization.values[Specialization::kVariants + first++] = static_cast<int32_t>(value);
}

void Launch::set_sizes(std::initializer_list<int64_t> values, size_t first) {
  for (const int64_t value : values) {
    const size_t baked = Specialization::kSizes + first;
    parameters.sizes[first++] = static_cast<int32_t>(value);
    if (specialization.values[Specialization::kBaked] != 0 && baked < Specialization::kOffsets) {
      specialization.values[baked] = static_cast<int32_t>(value);
    }
  }
}

void Launch::set_formula(const Expression& expression) {
  specialization.values[Specialization::kTermCount] = static_cast<int32_t>(expression.terms.size());
  for (size_t t = 0; t < expression.terms.size(); ++t) {
    const Term& term = expression.terms[t];
    specialization.values[Specialization::kTerms + t] =
        static_cast<int>(term.op) | term.a << 8 | term.b << 16 | term.c << 24;
    parameters.terms[t] = {bits_of(term.value), bits_of(term.range.min), bits_of(term.range.max)};
  }
}

void Launch::set_threads(int32_t count, int32_t shared_vectors) {
  specialization.values[Specialization::kThreads] = count;
  specialization.values[Specialization::kSharedVectors] = shared_vectors;
}

void Launch::cover(int64_t count) { groups = ceil_div<int64_t>(count, threads()); }

}  // namespace rp::gpu
