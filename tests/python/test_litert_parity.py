"""Every test here runs on LiteRT's Interpreter too, so what it expects is LiteRT's behaviour."""

import gc
import inspect

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from numpy.testing import assert_array_equal

import redpoll
import small_models
from model_builder import ModelBuilder
from paths import DEMO_MODEL

X, ONE, SUM, Y = 0, 1, 2, 4
ROW = np.float32([[1, 2, 3, 4]])


@pytest.fixture(params=[redpoll, litert], ids=["redpoll", "litert"])
def engine(request):
    return request.param


@pytest.fixture
def fresh(engine):
    return engine.Interpreter(model_content=small_models.affine())


@pytest.fixture
def ready(fresh):
    fresh.allocate_tensors()
    return fresh


def run(interpreter, value):
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], value)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def assert_same(ours, theirs):
    """Equal in type too, all the way down."""
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        assert_same(list(ours.values()), list(theirs.values()))
    elif isinstance(theirs, (list, tuple)):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(theirs, np.ndarray):
        assert_array_equal(ours, theirs, strict=True)
    else:
        assert ours == theirs


@pytest.mark.parametrize("name", [name for name in dir(litert.Interpreter) if name[0] != "_"] + ["__init__"])
def test_members_take_the_same_arguments(name):
    ours, theirs = getattr(redpoll.Interpreter, name), getattr(litert.Interpreter, name)
    if isinstance(theirs, property):
        assert isinstance(ours, property)
        return
    ours, theirs = (
        [(p.name, str(p.default)) for p in inspect.signature(f).parameters.values() if p.kind != p.KEYWORD_ONLY]
        for f in (ours, theirs)
    )
    assert ours == theirs


@pytest.mark.parametrize(
    "content",
    [DEMO_MODEL.read_bytes(), small_models.affine(), small_models.two_signatures(), small_models.passthrough("S", [2])],
    ids=["quantised", "float", "signatures", "strings"],
)
@pytest.mark.parametrize(
    "method",
    [
        "get_input_details",
        "get_output_details",
        "get_tensor_details",
        "get_signature_list",
        "num_subgraphs",
        "_get_ops_details",
    ],
)
def test_descriptions_are_the_same(content, method):
    assert_same(*(getattr(module.Interpreter(model_content=content), method)() for module in (redpoll, litert)))


def test_signature_details_are_the_same():
    ours, theirs = (
        module.Interpreter(model_content=small_models.two_signatures()).get_signature_runner("negate")
        for module in (redpoll, litert)
    )
    assert_same(ours.get_input_details(), theirs.get_input_details())
    assert_same(ours.get_output_details(), theirs.get_output_details())


def test_loads_from_a_path_object(engine, tmp_path):
    path = tmp_path / "mod\u00e8le 1.tflite"
    path.write_bytes(small_models.affine())
    interpreter = engine.Interpreter(path, num_threads=2)
    interpreter.allocate_tensors()
    assert_same(run(interpreter, ROW), (ROW + 1) * 2)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"model_path": "no such file.tflite"},
        {"model_content": b"not a model at all"},
        {"model_content": b""},
        {"model_content": small_models.chain(9999)},
        {"model_path": DEMO_MODEL, "model_content": b"both"},
        {"model_path": DEMO_MODEL, "num_threads": 0},
        {"model_path": DEMO_MODEL, "num_threads": 1.5},
        {"model_path": DEMO_MODEL, "experimental_op_resolver_type": "fast"},
    ],
)
def test_constructor_refuses(engine, arguments):
    with pytest.raises(ValueError, match=r"\w"):
        engine.Interpreter(**arguments)


def test_custom_operator_fails_at_allocation(engine):
    interpreter = engine.Interpreter(model_content=small_models.chain("HomeMade"))
    assert interpreter.get_input_details()[0]["name"] == "x"
    with pytest.raises(RuntimeError, match="HomeMade"):
        interpreter.allocate_tensors()


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (RuntimeError, lambda i: i.invoke()),
        (ValueError, lambda i: i.set_tensor(X, ROW)),
        (ValueError, lambda i: i.get_tensor(Y)),
        (ValueError, lambda i: i.tensor(X)()),
    ],
)
def test_refusals_before_allocation(fresh, error, call):
    with pytest.raises(error):
        call(fresh)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda i: i.set_tensor(X, ROW.astype(np.float64))),
        (ValueError, lambda i: i.set_tensor(X, ROW.view(np.int32))),
        (ValueError, lambda i: i.set_tensor(X, ROW.tolist())),
        (ValueError, lambda i: i.set_tensor(X, ROW[0])),
        (ValueError, lambda i: i.set_tensor(X, ROW.T)),
        (ValueError, lambda i: i.set_tensor(X, np.float32(1))),
        (ValueError, lambda i: i.set_tensor(99, ROW)),
        (ValueError, lambda i: i.get_tensor(99)),
        (ValueError, lambda i: i.get_tensor(-1)),
        (TypeError, lambda i: i.get_tensor("y")),
        (ValueError, lambda i: i.get_tensor_details(1)),
        (ValueError, lambda i: i.get_signature_runner()),
        (ValueError, lambda i: i.get_signature_runner("absent")),
        (ValueError, lambda i: i.resize_tensor_input(X, [[1, 4]])),
        (RuntimeError, lambda i: i.resize_tensor_input(X, [1, 5], strict=True)),
        (RuntimeError, lambda i: i.resize_tensor_input(X, [4], strict=True)),
    ],
)
def test_refusals_leave_it_usable(ready, error, call):
    with pytest.raises(error):
        call(ready)
    ready.allocate_tensors()
    assert_same(run(ready, ROW), (ROW + 1) * 2)


def test_tensors_are_copied_both_ways(ready):
    value = ROW.copy()
    ready.set_tensor(np.int32(X), value)
    value[:] = 0
    ready.invoke()
    first = ready.get_tensor(np.int64(Y))
    run(ready, value)
    assert_same(first, (ROW + 1) * 2)
    assert first.flags.writeable
    assert_same(ready.get_tensor(ONE), np.float32([1]))


def test_takes_any_memory_layout(ready):
    strided = np.arange(8, dtype=np.float32)[None, ::-2]
    assert_same(run(ready, strided), (strided + 1) * 2)


def test_resize_needs_a_new_allocation(ready):
    for rows in (3, 1, 3, 200):
        ready.resize_tensor_input(X, [rows, 4], strict=True)
        assert_same(ready.get_input_details()[0]["shape"], np.int32([rows, 4]))
        with pytest.raises(RuntimeError):
            ready.invoke()
        ready.allocate_tensors()
        assert_same(ready.get_output_details()[0]["shape"], np.int32([rows, 4]))
        assert_same(ready.get_output_details()[0]["shape_signature"], np.int32([-1, 4]))
        value = np.arange(rows * 4, dtype=np.float32).reshape(rows, 4)
        assert_same(run(ready, value), (value + 1) * 2)


def test_outputs_may_be_resized_along_with_inputs(ready):
    output = ready.get_output_details()[0]
    ready.resize_tensor_input(X, [3, 4])
    ready.resize_tensor_input(output["index"], [3, *output["shape"][1:]])
    ready.allocate_tensors()
    ready.invoke()
    assert len(ready.get_tensor(output["index"])) == 3


def test_redundant_resize_and_allocation_keep_the_input(ready):
    ready.set_tensor(X, ROW)
    ready.resize_tensor_input(X, [1, 4])
    ready.allocate_tensors()
    ready.invoke()
    assert_same(ready.get_tensor(Y), (ROW + 1) * 2)


@pytest.mark.parametrize(
    ("action", "total"),
    [
        (lambda i: None, 3),
        (lambda i: i.resize_tensor_input(1, [1]), 3),
        (lambda i: i.resize_tensor_input(1, [2]), 1),
        (lambda i: i.reset_all_variables(), 1),
    ],
    ids=["redundant allocation", "redundant resize", "real resize", "reset"],
)
def test_what_resets_state(engine, action, total):
    interpreter = engine.Interpreter(model_content=small_models.accumulator())
    interpreter.allocate_tensors()
    one = np.float32([[1]])
    assert [run(interpreter, one).item() for _ in range(2)] == [1, 2]
    action(interpreter)
    interpreter.allocate_tensors()
    assert run(interpreter, one).item() == total


def test_output_shape_may_follow_the_data(engine):
    builder = ModelBuilder()
    x, shape = builder.input("x", np.float32, [6]), builder.input("shape", np.int32, [2])
    y = builder.op("RESHAPE", [x, shape], builder.tensor("y", np.float32, [-1, -1]))
    interpreter = engine.Interpreter(model_content=builder.finish([y]))
    interpreter.allocate_tensors()
    value = np.arange(6, dtype=np.float32)
    for dims in ([2, 3], [3, 2], [2, 3]):
        interpreter.set_tensor(shape, np.int32(dims))
        assert_same(run(interpreter, value), value.reshape(dims))
    interpreter.set_tensor(shape, np.int32([4, 4]))
    with pytest.raises(RuntimeError):
        interpreter.invoke()


def test_views_reach_the_tensors(ready):
    source, result = ready.tensor(X), ready.tensor(Y)
    assert result().flags.writeable
    for value in (3, 5):
        source().fill(value)
        ready.invoke()
        assert result().tolist() == [[(value + 1) * 2] * 4]
    ready.resize_tensor_input(X, [5000, 4])
    ready.allocate_tensors()
    source().fill(7)
    ready.invoke()
    assert_same(result().copy(), np.full((5000, 4), 16, np.float32))


@pytest.mark.parametrize(
    "call", [lambda i: i.invoke(), lambda i: i.allocate_tensors(), lambda i: i.resize_tensor_input(X, [2, 4])]
)
def test_a_live_view_blocks(ready, call):
    parts = [ready.tensor(index)()[0][1:] for index in (X, Y, Y)]
    while parts:
        with pytest.raises(RuntimeError, match="at least 1 reference to internal data"):
            call(ready)
        parts.pop()
    call(ready)


def test_a_view_outlives_its_interpreter(engine):
    interpreter = engine.Interpreter(model_content=small_models.affine([100_000]))
    interpreter.allocate_tensors()
    run(interpreter, np.ones(100_000, np.float32))
    view = interpreter.tensor(Y)()
    del interpreter
    gc.collect()
    assert (view == 4).all()


@pytest.mark.filterwarnings("ignore:.*experimental_preserve_all_tensors")
def test_preserves_intermediate_tensors(engine):
    interpreter = engine.Interpreter(model_content=small_models.affine(), experimental_preserve_all_tensors=True)
    interpreter.allocate_tensors()
    run(interpreter, ROW)
    assert_same(interpreter.get_tensor(SUM), ROW + 1)


@pytest.mark.parametrize(
    "dtype",
    ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8"],
    ids=lambda d: np.dtype(d).name,
)
@pytest.mark.parametrize("shape", [(2, 3), ()])
def test_every_type_passes_through(engine, dtype, shape):
    interpreter = engine.Interpreter(model_content=small_models.passthrough(dtype, shape))
    interpreter.allocate_tensors()
    value = np.arange(1, 1 + np.prod(shape)).reshape(shape).astype(dtype)[()]  # Rank 0 becomes a scalar.
    assert_same(run(interpreter, value), value)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (np.array([b"a\0b", b""]), [b"a\0b", b""]),
        (np.array(["h\u00e9", "x" * 1000]), ["h\u00e9".encode(), b"x" * 1000]),
        (np.array([b"\xff\0", "text"], object), [b"\xff\0", b"text"]),
    ],
)
def test_strings(engine, given, expected):
    builder = ModelBuilder()
    x = builder.input("x", "S", [2])
    y = builder.op("RESHAPE", [x, builder.constant(np.int32([2, 1]))], builder.tensor("y", "S", [2, 1]))
    interpreter = engine.Interpreter(model_content=builder.finish([y]))
    interpreter.allocate_tensors()
    assert_same(run(interpreter, given), np.array(expected, object).reshape(2, 1))


def test_signatures_resize_and_run(engine):
    interpreter = engine.Interpreter(model_content=small_models.two_signatures())
    arithmetic, negate = interpreter.get_signature_runner("arithmetic"), interpreter.get_signature_runner("negate")
    del interpreter
    for size in (3, 3, 1, 5):
        a, b, x = np.arange(size, dtype=np.float32), np.ones(size, np.float32), np.ones((size, 2), np.float32)
        assert_same(arithmetic(b=b, a=a), {"difference": a - b, "sum": a + b})
        assert_same(negate(x=x), {"y": -x})


@pytest.mark.parametrize("inputs", [{}, {"z": ROW}, {"x": ROW, "z": ROW}, {"x": ROW.astype(np.int8)}])
def test_signature_refuses(engine, inputs):
    negate = engine.Interpreter(model_content=small_models.two_signatures()).get_signature_runner("negate")
    with pytest.raises(ValueError, match=r"\w"):
        negate(**inputs)
    assert_same(negate(x=ROW), {"y": -ROW})


def test_the_main_graphs_signature_shares_its_tensors(engine):
    interpreter = engine.Interpreter(model_content=small_models.two_signatures())
    b, a = (detail["index"] for detail in interpreter.get_input_details())
    total = interpreter.get_output_details()[0]["index"]
    for size in (2, 5000):
        ones = np.ones(size, np.float32)
        interpreter.get_signature_runner("arithmetic")(a=ones, b=ones)
        assert_same(interpreter.get_tensor(total), ones * 2)
        interpreter.set_tensor(a, ones * 2)
        interpreter.set_tensor(b, ones)
        interpreter.invoke()
        assert_same(interpreter.get_tensor(total), ones * 3)


def test_the_only_signature_needs_no_key(engine):
    runner = engine.Interpreter(DEMO_MODEL).get_signature_runner()
    assert list(runner.get_input_details()) == ["picture"]
