// Builds graphs that call each other, from code that reads the values of enclosing graphs freely.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "graph/graph.h"

namespace rp::tensorflow {

// A value of any graph.
struct Ref {
  int graph = -1;
  ValueId id = kNoValue;
};

// One graph while it is built. A value of an enclosing graph becomes a further input on its first use.
class Scope {
 public:
  // Builds a called graph from the references to its arguments, if it has any, and appends its results.
  using Build =
      FunctionRef<Status(size_t which, Scope& scope, const std::vector<Ref>& arguments, std::vector<Ref>& results)>;

  Scope(std::deque<Graph>& graphs, std::string_view name, Scope* parent = nullptr);

  Graph& graph;

  Ref add_value(Value value);
  Status use(Ref value, ValueId& id);
  Status use(const std::vector<Ref>& values, std::vector<ValueId>& ids);
  // The nodes that follow come from this operator.
  void start_operator(std::string_view op, std::string_view name, std::vector<ValueId> inputs,
                      std::vector<ValueId> outputs);
  // Names them as TensorFlow does.
  std::vector<Ref> add_outputs(std::string_view name, size_t count);

  // Graph 0 is the condition and graph 1 the body.
  Status add_loop(std::string_view name, const std::vector<Ref>& variables, Build build, std::vector<Ref>& results);
  Status add_branch(std::string_view name, Ref selector, bool by_index, size_t sides, Build build,
                    std::vector<Ref>& results);

 private:
  Status build_callees(std::string_view name, size_t count, size_t arguments, Build build, std::vector<int>& callees,
                       std::vector<ValueId>& inputs);
  void add_call(std::string_view op_name, std::string_view name, std::shared_ptr<const Op> op,
                std::vector<ValueId> inputs, const std::vector<Ref>& results);

  std::deque<Graph>& graphs_;
  int index_;
  Scope* parent_;
  std::unordered_map<ValueId, ValueId> local_;  // By the parent's value.
  std::vector<ValueId> captured_;               // The parent's values that are no constants, in order.
};

}  // namespace rp::tensorflow
