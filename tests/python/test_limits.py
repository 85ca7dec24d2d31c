"""The limits of docs/reliability.md, running out of memory, and memory over time."""

import concurrent.futures
import multiprocessing
import subprocess
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import resource_use
import small_models
from graph_builder import GraphBuilder
from model_builder import ModelBuilder, fill, schema
from model_function import load
from paths import BUILD, DEMO_MODEL
from recurrent_models import Lstm

F = np.float32


def nested_branches(depth, calls_each=1):
    """Each graph runs the next as both sides of an IF, and the last negates."""
    b = ModelBuilder()
    for graph in range(depth):
        value = b.input("x", F, [1])
        options = fill(schema.IfOptionsT(), thenSubgraphIndex=graph + 1, elseSubgraphIndex=depth)
        for _ in range(calls_each):
            value = b.op("IF", [b.constant(True), value], b.tensor("y", F, [1]), options)
        b.outputs([value])
        b.start_graph()
    return b.finish([b.op("NEG", [b.input("x", F, [1])], b.tensor("y", F, [1]))])


def nested_conditionals(depth):
    g = GraphBuilder()

    def negate(x, p, depth):
        if depth == 0:
            return g.op("Neg", [x], T=F)
        return g.cond(p, lambda enter: negate(enter(x), g.op("LogicalOr", [enter(p)] * 2), depth - 1), lambda e: e(x))

    p = g.op("Greater", [x := g.placeholder("x", F, [1]), 0.0], T=F)
    g.op("Identity", [negate(x, p, depth)], T=F)
    return g.finish()


def on_a_small_stack(function):
    previous = threading.stack_size(512 << 10)
    try:
        with concurrent.futures.ThreadPoolExecutor() as thread:
            return thread.submit(function).result()
    finally:
        threading.stack_size(previous)


@pytest.mark.parametrize("build", [nested_branches, nested_conditionals])
def test_nesting(build):
    assert load(build(32))([1]) == [-1]
    with pytest.raises(ValueError, match=r"more than 32 deep.*max_nesting"):
        load(build(33))
    deepest = build(128)
    assert on_a_small_stack(lambda: load(deepest, max_nesting=128)([1])) == [-1]
    with pytest.raises(ValueError, match="up to 128"):
        load(deepest, max_nesting=129)


@pytest.mark.parametrize("build", [lambda nodes: small_models.chain(*["NEG"] * nodes), small_models.graphdef_chain])
def test_a_long_graph_needs_no_deep_stack_and_may_be_refused(build):
    model = build(6001)
    assert_array_equal(on_a_small_stack(lambda: load(model)([1, 2, 3, 4]))[0], [-1, -2, -3, -4])
    with pytest.raises(ValueError, match=r"more than 10000 operators and tensors.*max_nodes"):
        load(model, max_nodes=10_000)


def test_each_call_counts_its_graph_again():
    with pytest.raises(ValueError, match="max_nodes"):
        load(nested_branches(30, calls_each=2))


def test_constants_past_the_folding_limit_are_left_for_the_run():
    b = ModelBuilder()
    value = b.constant(F([1]))
    for _ in range(7):
        value = b.op("TILE", [value, b.constant(np.int32([8]))], b.tensor("tiled", F, [1]))
    model = b.finish([b.op("SUM", [value, b.constant(np.int32([0]))], b.tensor("y", F, []), schema.ReducerOptionsT())])
    for limit, runs in [(None, False), (1, True)]:
        run = load(model, max_folded_mb=limit)
        assert run() == [8**7]
        assert (run.interpreter.get_statistics()["arena_bytes"] >= 4 * 8**7) == runs


def fail_allocations(how, model, folder):
    (folder / "model").write_bytes(model)
    result = subprocess.run([BUILD / "bin" / "fail_allocations", how, folder / "model"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return int(result.stdout)


@pytest.mark.parametrize(
    "build",
    [DEMO_MODEL.read_bytes, small_models.detector, small_models.loop_until_zero, Lstm(2, 2, steps=2).dynamic_rnn],
    ids=["demo", "detector", "loop", "GraphDef"],
)
def test_each_allocation_may_fail(build, tmp_path):
    assert fail_allocations("each", build(), tmp_path) > 100


@pytest.mark.parametrize("build", [DEMO_MODEL.read_bytes, lambda: small_models.graphdef_chain(8000)])
def test_the_address_space_may_run_out(build, tmp_path):
    assert fail_allocations("squeeze", build(), tmp_path) > 10


def alone(measure, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, arguments)


def test_memory_is_flat():
    assert alone(resource_use.growth_over_runs, small_models.convolutions(), 5000) < 200_000
    assert alone(resource_use.growth_over_loads, DEMO_MODEL, 1000) < 200_000


def test_clones_share_weights_but_not_state(tmp_path):
    (tmp_path / "model").write_bytes(small_models.convolutions(channels=512, layers=2))
    taken, weights, _ = alone(resource_use.memory_of_clones, tmp_path / "model", 8)
    assert weights < taken < 1.5 * weights

    first = load(small_models.accumulator()).interpreter
    for interpreter in (first, first.clone(), first.clone()):
        interpreter.allocate_tensors()
        for total in (2, 4):
            interpreter.set_tensor(0, F([[2]]))
            interpreter.invoke()
            assert interpreter.get_tensor(interpreter.get_output_details()[0]["index"]) == total
