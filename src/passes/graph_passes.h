// Rewrites that hold for every input shape. They run once, when a model is loaded.
#pragma once

#include "graph/graph.h"

namespace rp {

struct CallGraph;

// All of the below, in order, on a validated module.
Status optimize(Module& module, uint64_t most_folded_bytes);

// Puts a called graph's nodes in place of each plain call, so that they are planned together with those around them.
void inline_calls(Module& module);

// Replaces each read of a variable whose value the graph already has.
void forward_variables(Graph& graph);

// Hands float16 constants straight to the operators that take them, so that their float32 copies are never made.
void keep_float16_weights(Graph& graph);

// Computes the nodes whose inputs are all constants. One that fails, or whose result is far larger than its inputs,
// is left for the run. So are all once the results have used up `bytes_left`.
Status fold_constants(Graph& graph, uint64_t& bytes_left);

// The converter writes item i of a list as concat(list[:i], item, list[i + 1:]), which would take time quadratic in a
// loop's length and a new plan for each i. Makes that one update in place.
void set_steps_in_place(Graph& graph);

// Lets a slice whose start comes from data, but whose shape doesn't, read that start as it runs. One plan then serves
// every turn of a loop such as `x[i]`.
void move_slices_at_run_time(Graph& graph);

// Drops the nodes that neither reach an output nor have effects, and the constants that only they used.
void remove_dead_nodes(Graph& graph);

// Makes constants of the loop invariants and branch arguments that are constants in the caller, so that they fold, and
// weights are packed once.
void sink_constants(Module& module, size_t caller, const CallGraph& calls);

// Counts iterations in place of testing a condition, drops dead variables, and moves the projections of a sequence's
// steps out of the loop.
void simplify_loops(Module& module, size_t caller, const CallGraph& calls);

// Gives each output a slot of its own, by adding copies. An entry graph's outputs are all written by planned steps, so
// that their addresses are stable; another graph may also pass input i through as output i.
void separate_outputs(Graph& graph, bool is_entry);

// Reorders tensor nodes so that host nodes, which keep their order, cut them into as few stages as can be.
void group_stages(Graph& graph);

// Lets reads of variables use the variable's own memory, and update it in place, where nothing can tell. It relies on
// forward_variables() and on the final order of the nodes.
void share_variables(Graph& graph);

}  // namespace rp
