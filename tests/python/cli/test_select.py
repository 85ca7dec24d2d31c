import numpy as np

from model_builder import ModelBuilder, fill, schema
from paths import DEMO_MODEL
from recurrent_models import Lstm
from small_models import chain, loop_until_zero, two_signatures


def lines(select, *models):
    heading, *rest = select(*models).splitlines()
    assert heading.startswith("# Redpoll selection")
    assert rest == sorted(set(rest)) == select.json(*models)["selection"]
    return set(rest)


def test_a_model_needs_only_its_own(select):
    needs = lines(select, DEMO_MODEL)
    assert {"importer tflite", "operator CONV_2D", "kernel gemm_u8", "type int8", "shader gemm"} <= needs
    assert not {"importer graphdef", "operator ADD", "kernel gemm_f32", "kernel sort", "shader sort"} & needs
    assert select.messages == ""


def test_several_models_and_signatures_add_up(select):
    needs = lines(select, chain("TANH"), two_signatures())
    assert {line for line in needs if line.startswith("function ")} == {
        f"function {name}" for name in ("tanh", "add", "sub", "neg")
    }


def test_a_trial_run_reaches_the_body_of_a_loop(select):
    needs = lines(select, Lstm(4, 4).dynamic_rnn())
    assert {"importer graphdef", "tensorflow MatMul", "feature control_flow", "function logistic"} <= needs
    assert not {"importer tflite", "kernel conv"} & needs


def test_an_open_size_grows_until_a_window_fits(select):
    b = ModelBuilder()
    x, y = b.input("x", np.float32, [1, -1, 1, 1]), b.tensor("y", np.float32, [1, -1, 1, 1])
    window = {"filterHeight": 1000, "filterWidth": 1, "strideH": 1, "strideW": 1, "padding": schema.Padding.VALID}
    b.op("MAX_POOL_2D", [x], y, fill(schema.Pool2DOptionsT(), **window))
    needs = lines(select, b.finish([y]))
    assert "kernel max_pool" in needs
    assert "kernel sort" not in needs


def test_blending_bytes_needs_the_kernel_that_widens_them(select):
    b = ModelBuilder()
    x, y = b.input("x", np.uint8, [1, 2, 2, 1], scale=1), b.tensor("y", np.uint8, [1, 4, 4, 1], scale=1)
    b.op("RESIZE_BILINEAR", [x, b.constant(np.int32([4, 4]))], y, schema.ResizeBilinearOptionsT())
    assert {"kernel resize", "kernel formulas"} <= lines(select, b.finish([y]))


def branch_on_seven():
    b = ModelBuilder()
    n = b.input("n", np.int32, [1])
    is_seven = b.op("EQUAL", [n, b.constant(np.int32([7]))], b.tensor("is_seven", bool, [1]))
    options = fill(schema.IfOptionsT(), thenSubgraphIndex=1, elseSubgraphIndex=2)
    b.outputs([b.op("IF", [is_seven, n], b.tensor("y", np.int32, [1]), options)])
    for name in ("ABS", "NEG"):
        b.start_graph()
        result = b.op(name, [b.input("n", np.int32, [1])], b.tensor("y", np.int32, [1]))
        b.outputs([result])
    return b.finish([result])


def test_a_branch_that_no_trial_takes_keeps_every_kernel(select):
    assert {"function abs", "kernel sort"} <= lines(select, branch_on_seven())
    assert "all kernels stay" in select.messages


def test_a_trial_that_never_ends_is_cut_short(select):
    assert "function sub" in select(loop_until_zero())


def test_a_custom_operator_keeps_the_calls_that_register_it(select):
    assert "extra custom_operators" in lines(select, chain("Mine"))


def test_a_model_that_no_build_runs_is_refused(select):
    assert "STABLEHLO_CBRT" in select.error(DEMO_MODEL, chain("STABLEHLO_CBRT"))
