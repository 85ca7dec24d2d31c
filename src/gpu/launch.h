// One dispatch as a kernel describes it, before any buffer or pipeline exists.
#pragma once

#include <functional>
#include <optional>

#include "gpu/arena.h"
#include "gpu/device.h"
#include "gpu/format.h"
#include "primitives/expression.h"

namespace rp::gpu {

// What kernels are fitted to.
struct Target {
  DeviceInfo device;
  bool half = false;                 // Float32 weights and activations are stored as float16.
  bool bake_sizes = false;           // Shapes are compiled into the shaders.
  bool reuse_memory = true;          // See Arena.
  bool tunes = false;                // See tune().
  std::optional<size_t> fixed_rank;  // For tests: tune() times nothing, and takes each layer's tiling of this rank.

  // Enough threads to keep the device busy.
  int64_t wanted_threads() const;
  // For a work group: a power of two, and no more than `most`.
  int32_t threads(int32_t most = 128) const;
};

// The constants of one dispatch, which are bound as one block. They are made only if no equal block is on the device.
struct ConstantBlock {
  struct Piece {
    size_t offset;
    std::function<void(std::byte*)> fill;  // Into zeroed memory.
  };

  std::string key;  // Equal for equal bytes.
  size_t bytes = 0;
  std::vector<Piece> pieces;
};

class Launch {
 public:
  static constexpr size_t kFirstFormulaInput = 8;

  // Slot 0 is the output; `whole_vectors` says of it what it does in read().
  Launch(const char* shader, const Instruction& instruction, const Arena& arena, const Target& target,
         bool whole_vectors = false);

  // For another of the instruction's outputs, or another view of one.
  void write(const Operand& output, bool whole_vectors = false, size_t slot = 0);
  // `whole_vectors` promises that each access to four elements starts at a multiple of four and needs them all.
  void read(size_t slot, const Operand* operand, bool whole_vectors = false);
  // For a tensor that the shader finds in a table.
  Descriptor describe(const Operand& operand);
  // A constant that is made from `source` alone, in the way that `layout` tells from all others.
  void read_packed(size_t slot, const Operand& source, std::string_view layout, DataType type, int64_t elements,
                   std::function<void(std::byte*)> pack);
  // Of 32-bit integers or floats.
  void read_table(size_t slot, std::vector<int32_t> words, DataType type, bool whole_vectors = true);

  // In the order in which the shader names them, from V4 and from S0.
  void set_variants(std::initializer_list<int64_t> values, size_t first = 0);
  void set_sizes(std::initializer_list<int64_t> values, size_t first = 0);
  void set_formula(const Expression& expression);
  void set_threads(int32_t threads, int32_t shared_vectors = 1);
  // Starts at least this many threads.
  void cover(int64_t threads);

  int32_t threads() const { return specialization.values[Specialization::kThreads]; }

  Specialization specialization;
  Parameters parameters;
  ConstantBlock constants;
  Range source;
  Range target;
  int64_t groups = 0;
  int64_t loop_rounds = 0;  // The most that one thread makes, where that grows with the shapes.
  bool can_fault = false;

 private:
  void set_tensor(size_t slot, Descriptor descriptor, bool whole_vectors);
  size_t add_constant(std::string_view key, size_t bytes, std::function<void(std::byte*)> fill);

  const Arena* arena_;
};

}  // namespace rp::gpu
