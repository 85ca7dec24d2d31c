// Tools for rewriting a Program.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "graph/builder.h"

namespace rp {

// Who writes and who reads each operand, through views. A pass keeps it true by dropping and adding instructions here.
class Dataflow {
 public:
  explicit Dataflow(Program& program);

  // Null for an input or a constant.
  Instruction* producer(const Operand* operand) const { return facts(operand).producer; }
  // The producer of `operand`, if that is the whole of its only output, in the same type, and only `reader` needs it.
  Instruction* private_producer(const Operand* operand, const Instruction& reader) const;

  void add(Instruction& instruction);
  void drop(Instruction& instruction);
  // Drops an instruction and marks it for erase_removed().
  void remove(Instruction& instruction);
  void erase_removed();

 private:
  struct Facts {
    Instruction* producer = nullptr;
    int reads = 0;  // Being an output of the program counts as one.
  };
  Facts& facts(const Operand* operand) const;

  Program& program_;
  mutable std::vector<Facts> facts_;
};

// Passes each instruction through `replace`, which returns true if it has emitted others in its place.
Status rewrite_instructions(Program& program, FunctionRef<bool(Builder&, Instruction&)> replace);

// Emits a conversion into an existing operand.
void convert_into(Program& program, Operand* from, Operand* to, int source);

}  // namespace rp
