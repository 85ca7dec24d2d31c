// Rewrites that hold for every input shape. They run once, when a model is loaded.
#pragma once

#include "graph/graph.h"

namespace rp {

// All of the below, in order, on a validated module.
void optimize(Module& module);

// Hands float16 constants straight to the operators that take them, so that their float32 copies are never made.
void keep_float16_weights(Graph& graph);

// Computes the nodes whose inputs are all constants. One that fails, or whose result is far larger than its inputs,
// is left for the run.
void fold_constants(Graph& graph);

// Lets a slice whose start comes from data, but whose shape doesn't, read that start as it runs. One plan then serves
// every turn of a loop such as `x[i]`.
void move_slices_at_run_time(Graph& graph);

// Drops the nodes that neither reach an output nor have effects, and the constants that only they used.
void remove_dead_nodes(Graph& graph);

// Gives each output a slot of its own, by adding copies. An entry graph's outputs are all written by planned steps, so
// that their addresses are stable; another graph may also pass input i through as output i.
void separate_outputs(Graph& graph, bool is_entry);

}  // namespace rp
