#pragma once

#include <vector>

#include "graph/builder.h"
#include "graph/graph.h"
#include "graph/op.h"

namespace rp {

// A Builder with the operands of the node that is being lowered.
class Lowering : public Builder {
 public:
  Lowering(Program& program, const Graph& graph) : Builder(program), graph_(graph) {}

  // Lowers a TensorOp's node. Afterwards outputs() are its results, in the types that the graph declares.
  Status lower(const Node& node, std::vector<Operand*> inputs);
  const std::vector<Operand*>& outputs() const { return outputs_; }

  const std::vector<Operand*>& inputs() const { return inputs_; }
  // Null where the input is omitted or the node has fewer.
  Operand* in(size_t index) const { return index < inputs_.size() ? inputs_[index] : nullptr; }

  size_t output_count() const { return outputs_.size(); }
  // What the graph declares, with its quantisation, or `fallback` where it declares nothing.
  TensorType output_type(size_t index, const TensorType& fallback) const;
  // A result of the declared data type is reinterpreted with the declared quantisation, so that an operator which only
  // moves elements need not care about it.
  void set_output(size_t index, Operand* result) { outputs_[index] = result; }
  // The stored values of `x` in the declared quantisation of output 0, for an operator that picks among them.
  Operand* as_output(Operand* x);
  // The end of most lowerings: `return b.finish(result);`.
  Status finish(Operand* result) {
    set_output(0, result);
    return {};
  }

  Status expect_rank(size_t input, int rank) const { return expect_rank(input, rank, rank); }
  Status expect_rank(size_t input, int least, int most) const;
  Status expect_type(size_t input, DataType type) const;

  // The values of an input that is named in OpTraits::reads_values.
  Status read_integer(size_t input, int64_t& value) const;
  Status read_real(size_t input, double& value) const;
  Status read_integers(size_t input, std::vector<int64_t>& values) const;
  // At most kMaxRank of them, of either sign.
  Status read_integers(size_t input, Shape& values) const;
  // A tensor [count, 2], such as the padding before and after each axis.
  Status read_pairs(size_t input, int count, Shape& firsts, Shape& seconds) const;
  // Axes may count from the end. In `axes`, bit i stands for axis i.
  Status read_axis(size_t input, int rank, int& axis) const;
  Status read_axes(size_t input, int rank, uint32_t& axes) const;

 private:
  Status expect_values(size_t input, bool integers, bool single) const;
  Status adopt_declared_types();

  const Graph& graph_;
  const Node* node_ = nullptr;
  std::vector<Operand*> inputs_;
  std::vector<Operand*> outputs_;
};

}  // namespace rp
