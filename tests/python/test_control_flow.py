"""Loops, branches, state and random numbers in .tflite models."""

import math

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter as LiteRT
from flatbuffers import flexbuffers
from numpy.testing import assert_allclose, assert_array_equal

from graph_builder import GraphBuilder, node_def
from model_builder import ModelBuilder, fill, schema
from model_function import load
from recurrent_models import Lstm
from redpoll import Interpreter

F, INT = np.float32, np.int32


class Builder(ModelBuilder):
    def apply(self, name, inputs, dtype=F, options=None):
        """An operator with one output. Inputs that aren't tensors become constants."""
        inputs = [x if type(x) is int else self.constant(x) for x in inputs]
        return self.op(name, inputs, self.tensor(name.lower(), dtype, [1]), options)

    def variable(self, name="v"):
        return self.apply("VAR_HANDLE", [], "RESOURCE", fill(schema.VarHandleOptionsT(), sharedName=name))

    def read(self, dtype=F):
        return self.apply("READ_VARIABLE", [self.variable()], dtype)

    def assign(self, value):
        self.op("ASSIGN_VARIABLE", [self.variable(), value], [])

    def initialise(self, graph):
        self.op("CALL_ONCE", [], [], fill(schema.CallOnceOptionsT(), initSubgraphIndex=graph))

    def loop(self, initial, types):
        options = fill(schema.WhileOptionsT(), condSubgraphIndex=1, bodySubgraphIndex=2)
        return self.op("WHILE", initial, [self.tensor("last", dtype, [1]) for dtype in types], options)

    def callee(self, *types):
        self.start_graph()
        return [self.input("argument", dtype, [1]) for dtype in types]


@pytest.mark.parametrize("options", [{}, {"backend": "reference"}, {"experimental_preserve_all_tensors": True}])
@pytest.mark.parametrize("form", [Lstm.keras, Lstm.dynamic_rnn])
def test_lstm_loops_of_changing_length(form, options):
    lstm = Lstm(features=5, units=7)
    run = load(form(lstm), **options)
    for length in (3, 40, 1, 3):
        frames = F(np.random.default_rng(length).normal(size=(length, 1, 5)))
        assert_allclose(run(frames)[0], lstm.expected(frames), atol=1e-5)


@pytest.mark.parametrize("step", [1, 2], ids=["counted", "tested"])
def test_loop_variables_that_swap_stay_or_go_unused(step):
    types = [INT, INT, F, F, F, F]
    b = Builder()
    start, end, x = b.input("start", INT, []), b.input("end", INT, []), b.input("x", F, [2])
    last = b.loop([start, end, x, x, x, x], types)
    b.outputs([last[0], last[2], b.apply("NEG", [last[4]])])
    i, end, *_ = b.callee(*types)
    b.outputs([b.apply("GREATER", [end, i], bool)])
    i, end, p, q, fixed, unused = b.callee(*types)
    run = load(
        b.finish([b.apply("ADD", [i, INT(step)], INT), end, q, b.apply("ADD", [p, q]), fixed, b.apply("EXP", [unused])])
    )
    for first, turns in [(0, 6), (-3, 1), (5, 0), (2**31 - 9, 4)]:
        fibonacci = [1, 1, 2, 3, 5, 8, 13][turns]
        count, p, fixed = run(first, first + turns * step - (turns == 0), [1, 2])
        assert (count, p.tolist(), fixed.tolist()) == (first + turns * step, [fibonacci, 2 * fibonacci], [-1, -2])


def test_case_and_composite():
    b = Builder()
    index, x = b.input("index", INT, []), b.input("x", F, [1])
    chosen = b.apply(
        "STABLEHLO_CASE", [index, x], F, fill(schema.StablehloCaseOptionsT(), branchSubgraphIndices=[1, 2])
    )
    composite = fill(schema.StableHLOCompositeOptionsT(), name="double", decompositionSubgraphIndex=2)
    b.outputs([b.apply("STABLEHLO_COMPOSITE", [chosen], F, composite)])
    b.outputs(b.callee(F))
    (x,) = b.callee(F)
    run = load(b.finish([b.apply("ADD", [x, x])]))
    assert [run(index, [3])[0][0] for index in (0, 1, 2, -1)] == [6, 12, 12, 12]


def cache_model(returns_old):
    """Writes x at a place of a variable, and returns the variable and one of its elements."""
    b = Builder()
    x, place, pick = b.input("x", F, [1]), b.input("place", INT, [1]), b.input("pick", INT, [])
    b.initialise(1)
    old = b.read()
    b.assign(b.apply("DYNAMIC_UPDATE_SLICE", [old, x, place]))
    b.outputs([b.apply("NEG", [old if returns_old else b.read()]), b.apply("GATHER", [b.read(), pick])])
    b.start_graph()
    b.assign(b.constant(F([0, 0, 0])))
    return b.finish([])


@pytest.mark.parametrize("returns_old", [False, True])
def test_a_cache_survives_a_failed_run(returns_old):
    run = load(cache_model(returns_old))
    assert_array_equal(run([1], [0], 0)[0], [0, 0, 0] if returns_old else [-1, 0, 0])
    with pytest.raises(RuntimeError, match=r"GATHER.*index 3"):
        run([2], [1], 3)
    run([2], [1], 1)
    cache, picked = run([3], [2], 2)
    assert (cache.tolist(), picked) == ([-1, -2, 0 if returns_old else -3], 3)


def test_a_read_keeps_its_value_while_a_loop_assigns():
    b = Builder()
    b.assign(b.input("x", F, [1]))
    b.loop([b.constant(INT(0))], [INT])
    before = b.read()
    b.loop([b.constant(INT(0))], [INT])
    b.outputs([before, b.read()])
    b.outputs([b.apply("LESS", [*b.callee(INT), INT(3)], bool)])
    (i,) = b.callee(INT)
    b.assign(b.apply("MUL", [b.read(), F(2)]))
    assert_array_equal(load(b.finish([b.apply("ADD", [i, INT(1)], INT)]))([1]), [[8], [64]])


def test_a_variable_keeps_text_from_run_to_run():
    b = Builder()
    b.initialise(1)
    b.outputs([b.read(object)])
    b.assign(b.input("x", object, [-1]))
    b.start_graph()
    b.assign(b.constant([b"first"]))
    run = load(b.finish([]))
    assert [run(x)[0].tolist() for x in ([b"a", b"bc"], [b"d"], [b"e"])] == [[b"first"], [b"a", b"bc"], [b"d"]]


def flex_node(op, **attributes):
    options = flexbuffers.Builder()
    with options.Vector():
        options.String(op)
        options.Blob(node_def(op, **attributes))
    return options.Finish()


def flex(b, op, inputs, dtype, /, **attributes):
    return b.apply(f"Flex{op}", inputs, dtype, flex_node(op, **attributes))


def test_a_list_does_not_outlast_its_run():
    b = Builder()
    b.initialise(1)
    b.outputs([flex(b, "TensorListLength", [b.read("VARIANT")], INT)])
    b.start_graph()
    b.assign(flex(b, "TensorListReserve", [INT(-1), INT(4)], "VARIANT", element_dtype=F))
    run = load(b.finish([]))
    assert run() == [4]
    with pytest.raises(RuntimeError, match=r"FlexTensorListLength.*not a list of this run"):
        run()


def test_variables_that_the_converter_left_to_tensorflow():
    b = Builder()
    x = b.input("x", F, [2])
    v = flex(b, "VarHandleOp", [], "RESOURCE", shared_name="v", dtype=F)

    def update(op, *operands, **attributes):
        b.op(
            f"Flex{op}",
            [v, *(o if type(o) is int else b.constant(o) for o in operands)],
            [],
            flex_node(op, **attributes),
        )

    update("AssignVariableOp", F([[1, 2], [3, 4], [5, 6]]))
    update("ResourceStridedSliceAssign", INT([-1]), INT([0]), INT([1]), x, shrink_axis_mask=1)
    before = flex(b, "ReadVariableOp", [v], F)
    update("ResourceScatterNdUpdate", INT([[0, 1]]), F([7]))
    update("ResourceScatterSub", INT([1, 1]), F([[1, 1], [0, 5]]))
    update("AssignAddVariableOp", np.ones([3, 2], F))
    b.outputs([before, flex(b, "ResourceGather", [v, INT([2, 1, 0])], F)])
    run = load(b.finish())
    for first in (8, -8):
        assert_array_equal(run([first, 9]), [[[1, 2], [3, 4], [first, 9]], [[first + 1, 10], [3, -1], [2, 8]]])


@pytest.mark.parametrize("order", [("infer", "save"), ("save", "infer")])
def test_a_signature_runs_though_another_lacks_an_operator(order):
    b = Builder()
    for key in order:
        x = b.input("x", F, [1])
        y = (
            b.apply("NEG", [x])
            if key == "infer"
            else b.apply("IF", [np.True_, x], F, fill(schema.IfOptionsT(), thenSubgraphIndex=2, elseSubgraphIndex=2))
        )
        b.outputs([y])
        b.signature(key, {"x": x}, {"y": y})
        b.start_graph()
    b.outputs([flex(b, "Save", [b.input("x", F, [1])], F)])
    interpreter = Interpreter(model_content=b.finish())
    with pytest.raises(RuntimeError, match='TensorFlow "Save"'):
        interpreter.get_signature_runner("save")(x=F([2]))
    assert interpreter.get_signature_runner("infer")(x=F([2]))["y"] == [-2]


def test_a_table():
    b = Builder()
    table = b.apply("HASHTABLE", [], "RESOURCE", schema.HashtableOptionsT())
    words = [b"word%d" % i for i in range(100)]
    b.op("HASHTABLE_IMPORT", [table, b.constant(words), b.constant(np.arange(100))], [])
    found = b.apply("HASHTABLE_FIND", [table, b.input("x", object, [-1]), np.int64([-1])], np.int64)
    found, size = load(b.finish([found, b.apply("HASHTABLE_SIZE", [table], np.int64)]))([*words, b"", b"word"])
    assert (found.tolist(), size.tolist()) == ([*range(100), -1, -1], [100])


def test_a_table_is_no_variable():
    b = Builder()
    table = b.apply("HASHTABLE", [], "RESOURCE", schema.HashtableOptionsT())
    b.op("ASSIGN_VARIABLE", [table, b.constant(F(1))], [])
    with pytest.raises(RuntimeError, match="not a handle to this kind of resource"):
        load(b.finish([b.apply("HASHTABLE_SIZE", [table], np.int64)]))()


DRAWS = 40_000


def drawing(name, inputs, dtype=F, seed=7):
    b = Builder()
    return load(b.finish([b.apply(name, inputs, dtype, fill(schema.RandomOptionsT(), seed=seed))]))


@pytest.mark.parametrize(
    ("name", "share_below"),
    [("RANDOM_UNIFORM", lambda x: x), ("RANDOM_STANDARD_NORMAL", lambda x: (1 + math.erf(x / math.sqrt(2))) / 2)],
)
def test_random_distributions(name, share_below):
    (values,) = drawing(name, [INT([DRAWS])])()
    shares = np.array([share_below(x) for x in np.sort(values)])
    # Kolmogorov and Smirnov's bound, which one right sample in a thousand exceeds.
    assert np.abs(shares - np.arange(DRAWS) / DRAWS).max() < 1.95 / math.sqrt(DRAWS)
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 3.3 / math.sqrt(DRAWS)


def test_multinomial_distribution():
    (classes,) = drawing("MULTINOMIAL", [F([[100, -np.inf, 100 + math.log(3)]]), INT(DRAWS)], np.int64)()
    counts = np.bincount(classes[0])
    assert counts[1] == 0
    assert_allclose(counts / DRAWS, [0.25, 0, 0.75], atol=3.3 * math.sqrt(0.25 * 0.75 / DRAWS))


@pytest.mark.parametrize(
    ("name", "inputs", "dtype"),
    [
        ("RANDOM_UNIFORM", [INT([2, 3])], F),
        ("RANDOM_STANDARD_NORMAL", [INT([7])], F),
        ("MULTINOMIAL", [F([[0, 1, 0.5], [2, 1, 2]]), INT(9)], np.int64),
    ],
)
def test_seeded_numbers_are_those_of_litert(name, inputs, dtype):
    b = Builder()
    drawn = b.apply(name, inputs, dtype, fill(schema.RandomOptionsT(), seed=7, seed2=3))
    model = b.finish([drawn])
    run, peer = load(model), LiteRT(model_content=model)
    peer.allocate_tensors()
    for _ in range(3):
        peer.invoke()
        assert_allclose(run()[0], peer.get_tensor(drawn), atol=1e-5)


def test_seeds():
    seeded, alike, free, other = (drawing("RANDOM_UNIFORM", [INT([8])], seed=seed) for seed in (7, 7, 0, 0))
    first = seeded()
    assert_array_equal(first, alike())
    assert not np.array_equal(first, seeded())
    assert not np.array_equal(free(), other())


@pytest.mark.parametrize("dtype", [np.uint8, object])
def test_positions_are_refused_in_a_type_that_cannot_hold_them(dtype):
    g = GraphBuilder()
    g.op("LowerBound", [F([[1, 2]]), F([[2]])], T=F, out_type=dtype)
    ranges = GraphBuilder()
    ranges.op("RaggedRange", [INT([0, 0]), INT([200, 200]), INT([1, 1])], T=INT, Tsplits=dtype)
    for graph in (g, ranges):
        with pytest.raises(RuntimeError, match="holds positions"):
            load(graph.finish())()


def test_sparse_values_cannot_be_packed():
    b = Builder()
    values, filler = b.input("values", "INT4", [1]), b.input("filler", "INT4", [])
    inputs = [b.constant(np.int64([[0]])), values, b.constant(np.int64([100_000])), filler]
    outputs = [b.tensor("y", dtype, [1]) for dtype in (np.int64, np.int8, bool, np.int64)]
    b.op("FlexSparseFillEmptyRows", inputs, outputs, flex_node("SparseFillEmptyRows"))
    interpreter = load(b.finish(outputs[:1])).interpreter
    interpreter.allocate_tensors()
    with pytest.raises(RuntimeError, match="don't fit"):
        interpreter.invoke()
