"""What is imported of a GraphDef, and the errors for bad graphs and bad inputs."""

import io
import random
import wave

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from graph_builder import Dims, Function, GraphBuilder
from model_function import load
from recurrent_models import Lstm
from redpoll import Interpreter

F = np.float32


def with_leftovers():
    """y = relu(x + 1), beside the remains of training."""
    g = GraphBuilder()
    total = g.op("AddV2", [g.placeholder("x", F, [-1, 2]), 1.0], "total", T=F)
    g.op("Relu", [total], "y", T=F)
    step = g.op("ApplyAdam", [g.op("VariableV2", name="weights"), g.placeholder("labels", F, [2]), total])
    g.op("NoOp", [f"^{step}"], "train")
    return g.finish()


def test_placeholders_and_sinks_are_the_default():
    run = load(with_leftovers())
    (x,), (y,) = run.interpreter.get_input_details(), run.interpreter.get_output_details()
    assert (x["name"], x["shape_signature"].tolist(), y["name"], y["dtype"]) == ("x", [-1, 2], "y", F)
    assert_array_equal(run([[-3, 4]]), [[[0, 5]]])


def test_intermediate_tensors_can_be_listed_and_kept():
    run = load(with_leftovers(), experimental_preserve_all_tensors=True)
    run([[-3, 4]])
    (total,) = (detail for detail in run.interpreter.get_tensor_details() if detail["name"] == "total")
    assert_array_equal(run.interpreter.get_tensor(total["index"]), [[-2, 5]])


def test_kept_strings_are_always_safe_to_read():
    g = GraphBuilder()
    column = g.op("Reshape", [g.placeholder("x", object, [2]), [2, 1]], "column", T=object)
    g.op("StringToNumber", [column], "y", out_type=F)
    interpreter = Interpreter(model_content=g.finish(), experimental_preserve_all_tensors=True)
    interpreter.allocate_tensors()
    index = {detail["name"]: detail["index"] for detail in interpreter.get_tensor_details()}

    def kept_after(*inputs, run):
        for texts in inputs:
            interpreter.set_tensor(index["x"], np.array(texts, object))
        if run:
            interpreter.invoke()
        return interpreter.get_tensor(index["column"]).ravel().tolist()

    assert kept_after(run=False) == [b"", b""]
    assert kept_after([b"1", b"2"], run=True) == [b"1", b"2"]
    assert kept_after([b"3", b"4"], [b"5", b"6"], run=False) == [b"1", b"2"]
    with pytest.raises((ValueError, RuntimeError), match="StringToNumber"):
        kept_after([b"7", b"eight"], run=True)
    assert kept_after(run=False) == [b"", b""]


def test_any_tensor_can_be_fed_or_fetched():
    assert_array_equal(load(with_leftovers(), input_names=["total:0"], output_names=["y", "total"])([-3]), [[0], [-3]])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"output_names": ["z"]}, 'no tensor "z" to be an output'),
        ({"output_names": ["y:1"]}, '"y" has no output 1'),
        ({"input_names": ["labels"], "output_names": ["y"]}, '"x" .*add it to the names of the inputs'),
        ({"input_names": ["x", "x:0"]}, "named twice"),
        ({"output_names": ["weights"]}, '"weights" .*isn\'t frozen'),
    ],
)
def test_wrong_names(names, message):
    with pytest.raises(ValueError, match=message):
        load(with_leftovers(), **names)


def test_missing_operators_are_listed_together():
    g = GraphBuilder()
    g.op("Zeta", [g.op("DecodeJpeg", [g.placeholder("x", object, [])]) + ":2"])
    with pytest.raises(RuntimeError, match=r'TensorFlow "DecodeJpeg", TensorFlow "Zeta"'):
        load(g.finish())(b"")


def test_a_branch_that_a_constant_rules_out_is_not_imported():
    g = GraphBuilder()
    x, training = g.placeholder("x", F, []), g.op("PlaceholderWithDefault", [False], "training", dtype=bool)
    y = g.cond(training, lambda enter: g.op("AssignSub", [enter(x)]), lambda enter: g.op("Neg", [enter(x)]))
    g.op("Identity", [y], T=F)
    assert load(g.finish())(2) == [-2]
    with pytest.raises(RuntimeError, match="AssignSub"):
        load(g.finish(), input_names=["x", "training"])(2, False)


def test_other_tensorflow_files_get_advice(tmp_path):
    (tmp_path / "saved_model.pb").write_bytes(b"\x08\x01\x12\x04\x0a\x02\x22\x00")
    (tmp_path / "graph.pbtxt").write_text('# A comment\nnode {\n  name: "x"\n  op: "Placeholder"\n}\n')
    (tmp_path / "cut.pb").write_bytes(with_leftovers()[:-9])
    advice = {"": "from_saved_model", "saved_model.pb": "from_saved_model", "graph.pbtxt": "as_text=False"}
    for name, message in (advice | {"cut.pb": "truncated"}).items():
        with pytest.raises(ValueError, match=message):
            Interpreter(model_path=tmp_path / name)


def cycle(g):
    g.op("Neg", [g.op("Neg", ["y"])], "y")


def recursion(g):
    g.function("f", ["x"], lambda f, x: [f.op("PartitionedCall", [x], f=Function("f")) + ":output:0"])
    g.op("f", [1.0], "y")


def doubling_calls(g):
    g.function("f0", ["x"], lambda f, x: [x])
    for level in range(40):
        g.function(f"f{level + 1}", ["x"], lambda f, x, inner=f"f{level}": [f.op(inner, [f.op(inner, [x])])])
    g.op("f40", [1.0], "y")


def unrelated_merge(g):
    g.op("Merge", [g.placeholder("x", F, []), 1.0], "y")


def output_in_a_loop(g):
    g.while_loop(lambda enter, i: g.op("Less", [i, enter(3)]), lambda enter, i: [g.op("Neg", [i], "y")], [0])


def unicode_class(g):
    g.op("StaticRegexReplace", [b""], "y", pattern=r"\p{L}", rewrite="")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (cycle, "depends on itself"),
        (recursion, "recursively"),
        (doubling_calls, "too large once its functions are expanded"),
        (unrelated_merge, "not that of tf.cond"),
        (output_in_a_loop, "within a loop"),
        (unicode_class, "Unicode class"),
    ],
)
def test_refused_graphs(build, message):
    build(g := GraphBuilder())
    with pytest.raises(ValueError, match=message):
        load(g.finish(), output_names=["y"])


def test_a_long_chain_of_conditionals_needs_no_deep_stack():
    g = GraphBuilder()
    x, p = g.placeholder("x", F, []), g.placeholder("p", bool, [])
    for _ in range(5000):
        x = g.cond(p, lambda enter, x=x: g.op("AddV2", [enter(x), 1.0]), lambda enter, x=x: enter(x))
    g.op("Identity", [x], T=F)
    assert load(g.finish())(0, True) == [5000]


def test_a_pattern_that_makes_other_matchers_backtrack():
    g = GraphBuilder()
    g.op("StaticRegexFullMatch", [g.placeholder("x", object, [-1])], pattern="(a*)*b")
    assert_array_equal(load(g.finish())([b"a" * 100_000, b"aab"]), [[False, True]])


def list_index(g, x):
    items = g.op("TensorListFromTensor", [F([5, 6]), -1], element_dtype=F)
    return g.op("TensorListGetItem", [items, g.op("GatherV2", [x, 0, 0]), -1], "culprit")


def array_index(g, x):
    array = g.op("TensorArrayV3", [2], dtype=F)
    flow = g.op("TensorArrayWriteV3", [array, g.op("GatherV2", [x, 0, 0]), 6.0, f"{array}:1"], "culprit")
    return g.op("TensorArrayReadV3", [array, 1, flow])


def item_shape(g, x):
    items = g.op("EmptyTensorList", [[1], -1], element_dtype=np.int32)
    return g.op("TensorListLength", [g.op("TensorListPushBack", [items, x], "culprit")])


def assertion(g, x):
    check = g.op("Assert", [g.op("All", [g.op("Less", [x, 2]), 0]), b"too big", x], "culprit")
    return g.op("Identity", [x, f"^{check}"])


def division_in_a_loop(g, x):
    def body(enter, i, quotient):
        return g.op("AddV2", [i, enter(1)]), g.op("FloorDiv", [quotient, enter(x)], "culprit")

    return g.while_loop(lambda enter, i, _: g.op("Less", [i, enter(3)]), body, [0, [8]])[1]


def fixed_batch(g, x):
    return g.op("Reshape", [x, [1, 1]], "culprit")


def ensured_shape(g, x):
    return g.op("EnsureShape", [x], "culprit", shape=Dims([1]))


@pytest.mark.parametrize(
    ("build", "bad", "message", "good"),
    [
        (list_index, [2], "index 2 is out of range for a list of 2", 6),
        (list_index, [-1], "index -1 is out of range", 6),
        (array_index, [2], "index 2 is out of range", 6),
        (item_shape, [1, 1], r"shape \[2\] doesn't fit a list of \[1\]", 1),
        (assertion, [7], r'assertion failed: \["too big"\] \[7\]', [1]),
        (division_in_a_loop, [0], "division by zero", [8]),
        (fixed_batch, [1, 1], "reshape", [[1]]),
        (ensured_shape, [1, 1], r"must have \[1\]", [1]),
    ],
)
def test_bad_input_names_the_node_and_leaves_the_runner_usable(build, bad, message, good):
    g = GraphBuilder()
    g.op("Cast", [build(g, g.placeholder("x", np.int32, [-1]))], "y", DstT=F)
    run = load(g.finish(), output_names=["y"])
    for _ in range(2):
        with pytest.raises(RuntimeError, match=f'node "culprit" .*{message}'):
            run(bad)
        assert_array_equal(run([1])[0], good)


def test_numbers_are_no_lists():
    g = GraphBuilder()
    g.op("TensorListLength", [g.placeholder("x", np.int64, [])])
    with pytest.raises(RuntimeError, match="not a list of this run"):
        load(g.finish())(1 << 31)


def test_decode_wav():
    g = GraphBuilder()
    g.op("DecodeWav", [g.placeholder("x", object, [])], "wav", desired_samples=3, desired_channels=2)
    run = load(g.finish(), output_names=["wav:0", "wav:1"])
    with wave.open(stream := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(np.int16([16384, -32768]).tobytes())
    with pytest.raises(RuntimeError, match="not a WAV file"):
        run(stream.getvalue()[:30])
    audio, rate = run(np.array(stream.getvalue(), object))
    assert (audio.tolist(), rate) == ([[0.5, 0.5], [-1, -1], [0, 0]], 8000)


def test_damaged_graphs_load_or_are_refused():
    whole, dice, refused = Lstm(1, 1).dynamic_rnn(), random.Random(0), 0
    for _ in range(2000):
        damaged = bytearray(whole)
        damaged[dice.randrange(len(whole))] = dice.choice(b"\x00\x01\x7f\xff0123456789")
        try:
            Interpreter(model_content=bytes(damaged))
        except ValueError:
            refused += 1
    assert 0 < refused < 2000


def test_integers_are_finite():
    g = GraphBuilder()
    g.op("IsFinite", [g.placeholder("x", np.int32, [2])])
    assert load(g.finish())([0, -(2**31) + 1])[0].all()


def test_the_largest_integer_is_refused_as_a_size_but_kept_as_a_modulus():
    g = GraphBuilder()
    g.op("Mfcc", [g.placeholder("x", F, [1, 2, 33]), 16000], filterbank_channel_count=2**63 - 1)
    with pytest.raises((ValueError, RuntimeError), match=f"Mfcc.*{2**60}"):
        load(g.finish())(np.ones([1, 2, 33]))

    def hashes(buckets):
        g = GraphBuilder()
        g.op("StringToHashBucketFast", [g.placeholder("x", object, [20])], num_buckets=buckets)
        return load(g.finish())([str(i).encode() for i in range(20)])[0]

    assert hashes(2**63 - 1).max() > 2**62
