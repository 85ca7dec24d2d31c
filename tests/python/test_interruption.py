"""Cancellation, deadlines, Ctrl-C, the memory limit and fork(). A call that ignores them would hang its test."""

import multiprocessing
import signal
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from graph_builder import GraphBuilder
from model_builder import ModelBuilder, schema
from redpoll import Interpreter
from small_models import loop_until_zero

F, INT = np.float32, np.int32


def square(side=-1):
    b = ModelBuilder()
    x = b.input("x", F, [side, side])
    return b.finish([b.op("BATCH_MATMUL", [x, x], b.tensor("y", F, [side, side]), schema.BatchMatMulOptionsT())])


def run(interpreter, value):
    interpreter.resize_tensor_input(0, value.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, value)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def test_a_deadline_ends_an_endless_loop():
    interpreter = Interpreter(model_content=loop_until_zero(), deadline_ms=200)
    with pytest.raises(RuntimeError, match=r"WHILE.*deadline of 200 ms; raise deadline_ms"):
        run(interpreter, INT([1]))
    assert run(interpreter, INT([6])) == 0


@pytest.mark.parametrize("options", [{}, {"num_threads": 2}, {"backend": "reference"}])
def test_a_deadline_ends_a_long_kernel(options):
    interpreter = Interpreter(model_content=square(), **options)
    side = 2000 if "backend" in options else 6000
    interpreter.resize_tensor_input(0, [side, side])
    interpreter.allocate_tensors()
    interpreter.set_options(deadline_ms=30)
    with pytest.raises(RuntimeError, match=r"BATCH_MATMUL.*deadline"):
        interpreter.invoke()
    interpreter.set_options(deadline_ms=None)
    assert_array_equal(run(interpreter, np.ones((300, 300), F)), 300)


def moving_average(size, stride=1):
    g = GraphBuilder()
    x = g.placeholder("x", F, [1, -1, -1, 4])
    g.op("AvgPool", [x], T=F, ksize=[1, 1, size, 1], strides=[1, 1, stride, 1], padding="VALID")
    return g.finish()


def test_a_deadline_ends_a_kernel_within_one_line():
    interpreter = Interpreter(model_content=moving_average(3_000_000), deadline_ms=1000)
    with pytest.raises(RuntimeError, match="deadline"):
        run(interpreter, np.zeros((1, 1, 6_000_000, 4), F))


@pytest.mark.parametrize("stride", [1, 2])
def test_a_line_that_is_cut_up_for_that_comes_out_right(stride):
    x = np.random.default_rng(0).random((1, 2, 20_000, 4), F)
    sums = np.cumsum(np.pad(x, [(0, 0), (0, 0), (1, 0), (0, 0)]), axis=2, dtype=float)
    result = run(Interpreter(model_content=moving_average(2000, stride), num_threads=2), x)
    assert_allclose(result, (sums[:, :, 2000:] - sums[:, :, :-2000])[:, :, ::stride] / 2000, rtol=1e-4)


def test_a_deadline_ends_the_import_of_one_huge_node():
    g = GraphBuilder()
    count = 100_000  # Each output looks through all the attributes, which takes minutes.
    g.op("Unpack", [g.placeholder("x", F, [count])], num=count, **{f"a{i}": 1 for i in range(count)}, T=F)
    with pytest.raises(ValueError, match="deadline"):
        Interpreter(model_content=g.finish(), deadline_ms=500)


@pytest.mark.parametrize("op", ["StringSplitV2", "Unique", "UnicodeDecode"])
def test_a_deadline_ends_work_on_long_strings(op):
    g = GraphBuilder()
    x = g.placeholder("x", object, [1])
    if op == "StringSplitV2":
        g.op(op, [x, np.array(b"a" * 4_000_000 + b"b", object)])
    else:
        g.op(op, [g.op("Tile", [x, [1_000_000]])], input_encoding="UTF-8")
    with pytest.raises(RuntimeError, match="deadline"):
        run(Interpreter(model_content=g.finish(), deadline_ms=500), np.array([b"a" * 10_000_000], object))


def test_another_thread_cancels_only_the_run_in_progress():
    interpreter = Interpreter(model_content=loop_until_zero())
    interpreter.cancel()
    assert run(interpreter, INT([6])) == 0
    ended = threading.Event()

    def keep_cancelling():
        while not ended.wait(0.02):
            interpreter.cancel()

    thread = threading.Thread(target=keep_cancelling)
    thread.start()
    try:
        with pytest.raises(RuntimeError, match="cancelled"):
            run(interpreter, INT([1]))
    finally:
        ended.set()
        thread.join()
    assert run(interpreter, INT([6])) == 0


def test_another_thread_may_not_touch_tensors_during_a_run():
    interpreter = Interpreter(model_content=loop_until_zero())
    assert run(interpreter, INT([6])) == 0
    interpreter.set_tensor(0, INT([1]))
    output = interpreter.get_output_details()[0]["index"]
    thread = threading.Thread(target=pytest.raises, args=(RuntimeError, interpreter.invoke))

    def read_until_the_run_begins():
        for _ in range(6000):
            interpreter.get_tensor(output)
            thread.join(0.01)

    thread.start()
    try:
        for touch in (read_until_the_run_begins, lambda: interpreter.set_tensor(0, INT([2])), interpreter.tensor(0)):
            with pytest.raises(RuntimeError, match="another thread"):
                touch()
    finally:
        while thread.is_alive():
            interpreter.cancel()
            thread.join(0.01)
    assert run(interpreter, INT([6])) == 0


def test_signal_handlers_run_during_a_run_and_may_end_it():
    interpreter = Interpreter(model_content=loop_until_zero())
    calls = []

    def interrupt_the_third_time(*_):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, interrupt_the_third_time)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            run(interpreter, INT([1]))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert run(interpreter, INT([2_000_000])) == 0


def test_the_memory_limit_is_named_and_leaves_the_runner_usable():
    interpreter = Interpreter(model_content=square(), memory_limit_mb=8)
    with pytest.raises(MemoryError, match=r"memory limit of 8 MB.*memory_limit_mb"):
        run(interpreter, np.ones((1100, 1100), F))
    for side in (100, 200, 50) * 20:
        assert_array_equal(run(interpreter, np.ones((side, side), F)), side)


def test_a_large_input_leaves_no_memory_behind_for_the_limit_to_count():
    b = ModelBuilder()
    x, weights = b.input("x", F, [-1, 64]), b.constant(np.ones((16384, 64), F))
    y = b.op("FULLY_CONNECTED", [x, weights, -1], b.tensor("y", F, [-1, 16384]), schema.FullyConnectedOptionsT())
    interpreter = Interpreter(model_content=b.finish([y]), memory_limit_mb=16)
    with pytest.raises(MemoryError):
        run(interpreter, np.ones((56_000, 64), F))
    assert_array_equal(run(interpreter, np.ones((1, 64), F)), 64)


def test_a_lower_limit_serves_smaller_inputs():
    interpreter = Interpreter(model_content=square())
    assert_array_equal(run(interpreter, np.ones((800, 800), F)), 800)
    interpreter.set_options(memory_limit_mb=1, deadline_ms=np.inf)
    assert_array_equal(run(interpreter, np.ones((20, 20), F)), 20)


def test_strings_that_were_refused_leave_the_input_empty():
    g = GraphBuilder()
    g.op("StringLength", [g.placeholder("x", object, [2])])
    interpreter = Interpreter(model_content=g.finish(), memory_limit_mb=16)
    with pytest.raises(MemoryError):
        run(interpreter, np.array([b"a", b"b" * 40_000_000], object))
    assert interpreter.get_tensor(0).tolist() == [b"", b""]
    assert run(interpreter, np.array([b"a", b"bb"], object)).tolist() == [1, 2]


def test_more_than_the_machine_has_is_refused_by_default():
    interpreter = Interpreter(model_content=square())
    interpreter.resize_tensor_input(0, [2**20, 2**20])
    with pytest.raises(RuntimeError, match="memory limit"):
        interpreter.allocate_tensors()


@pytest.mark.parametrize("use", [True, False], ids=["runs", "only frees"])
def test_a_forked_child_has_its_parents_runner(use):
    interpreters = [Interpreter(model_content=square(), num_threads=2)]
    ones = np.ones((300, 300), F)
    run(interpreters[0], ones)

    def child():
        if use:
            assert_array_equal(run(interpreters[0], 2 * ones), 1200)
        interpreters.clear()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    assert_array_equal(run(interpreters[0], ones), 300)
