"""Writes tensorflow_cases.npz: small GraphDefs, with inputs and TensorFlow's results. Needs the tensorflow package.

Run it with TF_ENABLE_ONEDNN_OPTS=1, without which TensorFlow refuses NCHW on a CPU.
The keys are CASE/graph, CASE/names, CASE/RUN/in/I and CASE/RUN/out/I.
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2 as freeze

v1, raw, nn, linalg, strings = tf.compat.v1, tf.raw_ops, tf.nn, tf.linalg, tf.strings
random = np.random.default_rng(0)
integer = np.int32
arrays = {}

# TensorFlow 1's frames; a tf.function as it is traced; and that frozen, without and with lowering to frames.
EVERY_FORM = ("v1", "traced", "frozen", "lowered")


def normal(*shape):
    return np.float32(random.normal(size=shape))


def uniform(*shape):
    return np.float32(random.uniform(size=shape))


def spec_of(values):
    shape = [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*map(np.shape, values), strict=True)]
    return tf.TensorSpec(shape, tf.constant(values[0]).dtype)


def trace(function, runs, form):
    specs = [spec_of(values) for values in zip(*runs, strict=True)]
    if form == "v1":
        v1.disable_control_flow_v2()
        with tf.Graph().as_default() as graph, v1.Session() as session:
            inputs = [v1.placeholder(spec.dtype, spec.shape) for spec in specs]
            outputs = [tf.identity(output) for output in tf.nest.flatten(function(*inputs))]
            session.run(v1.tables_initializer())
            results = [session.run(outputs, dict(zip(inputs, run, strict=True))) for run in runs]
        v1.enable_control_flow_v2()
        return graph, inputs, outputs, results
    traced = tf.function(lambda *x: tf.nest.flatten(function(*x)), autograph=False).get_concrete_function(*specs)
    results = [[output.numpy() for output in traced(*map(tf.constant, run))] for run in runs]
    if form != "traced":
        traced = freeze(traced, lower_control_flow=form == "lowered")
    return traced.graph, traced.inputs, traced.outputs, results


def case(*runs, forms=("v1",)):
    def record(function):
        for form in forms:
            graph, inputs, outputs, results = trace(function, runs, form)
            name = f"{function.__name__}-{form}"
            arrays[f"{name}/graph"] = np.frombuffer(graph.as_graph_def().SerializeToString(), np.uint8)
            arrays[f"{name}/names"] = np.array([",".join(x.name for x in side) for side in (inputs, outputs)], "S")
            for run, sides in enumerate(zip(runs, results, strict=True)):
                for side, values in zip(("in", "out"), sides, strict=True):
                    for i, value in enumerate(map(np.asarray, values)):
                        arrays[f"{name}/{run}/{side}/{i}"] = value.astype("S") if value.dtype == object else value

    return record


WEIGHTS, FILTER = normal(4, 4), normal(3, 2, 4, 6)


@case([normal(2, 4), integer(5)], [normal(3, 4), integer(0)], forms=EVERY_FORM)
def branches_in_loops(x, n):
    def step(y, k):
        inner = tf.while_loop(lambda j, z: j < k, lambda j, z: (j + 1, tf.sin(z @ WEIGHTS + x)), (0, y))[1]
        return tf.cond(k % 2 > 0, lambda: tf.cond(tf.reduce_sum(y) > 0, lambda: inner, lambda: -y), lambda: y + x)

    return tf.while_loop(lambda k, y: k < n, lambda k, y: (k + 1, step(y, k)), (0, x))


@case([normal(2, 4), True], [normal(3, 4), False], forms=EVERY_FORM)
def one_predicate(x, p):
    for _ in range(2):
        x = tf.cond(p, lambda x=x: x * 2, lambda x=x: x) @ WEIGHTS
    return (
        tf.cond(p, lambda: tf.cond(p, lambda: x + 1, lambda: x + 2), lambda: x + 3),
        tf.cond(p, lambda: tf.constant([1.0, 2]), lambda: tf.zeros([3])),
        tf.cond(
            p, lambda: tf.while_loop(lambda y, c: tf.norm(y) > 1, lambda y, c: (y / 2, c + 1), (x, 0))[1], lambda: -1
        ),
    )


@case([normal(3), normal(3)], forms=EVERY_FORM)
def loop_in_condition(a, b):
    def again(k, *_):
        evens = tf.while_loop(lambda j, c: j < k, lambda j, c: (j + 2, c + 1), (0, 0))[1]
        return tf.cond(k < 2, lambda: True, lambda: evens < 4)

    return tf.while_loop(again, lambda k, a, b, c: (k + 1, b, a + b, a), (0, a, b, a), maximum_iterations=20)


@case(*([normal(2), integer(k)] for k in (0, 1, 2, -1)), forms=EVERY_FORM)
def switches(x, k):
    by_index = tf.switch_case(k, [lambda: x + 1, lambda: x * 2, lambda: -x])
    return by_index, tf.case([(k < 1, lambda: x), (k < 2, lambda: x * 3)], lambda: x - 5)


@case([normal(3, 5)], [normal(4, 2)], forms=EVERY_FORM)
def scans(x):
    with tf.control_dependencies([v1.assert_less(x, 100.0)]):
        return tf.map_fn(lambda row: tf.scan(lambda a, b: a / 2 + b, row, reverse=True), x)


@case([normal(3, 2)], [normal(5, 2)], forms=("v1", "traced"))
def ragged_arrays(x):
    n = tf.shape(x)[0]
    empty = tf.TensorArray(tf.float32, 0, dynamic_size=True, infer_shape=False, clear_after_read=False)
    grown = tf.while_loop(lambda k, _: k < n, lambda k, array: (k + 1, array.write(k, x[: k + 1])), (0, empty))[1]
    halves = tf.TensorArray(tf.float32, 2, infer_shape=False).split(x, [1, n - 1])
    holed = tf.TensorArray(tf.float32, 4, element_shape=[2]).write(1, x[0])
    return grown.concat(), grown.size(), grown.read(1), halves.read(1), holed.stack()


@case([normal(3, 2)], [normal(4, 2)], forms=["traced"])
def list_versions(x):
    details = {"element_shape": [2], "element_dtype": tf.float32}
    first = raw.TensorListFromTensor(tensor=x, element_shape=[2])
    changed = raw.TensorListSetItem(input_handle=first, index=0, item=x[1] * 3)
    pushed = raw.TensorListPushBack(input_handle=first, tensor=x[0])
    popped, last = raw.TensorListPopBack(input_handle=changed, **details)
    lists = [raw.TensorListPushBack(input_handle=popped, tensor=-last), first, pushed, changed, popped]
    lists += [raw.TensorListResize(input_handle=pushed, size=size) for size in (1, 7)]
    return [raw.TensorListStack(input_handle=version, **details) for version in lists]


@case([normal(5)], forms=["traced"])
def calls(x):
    inner = tf.function(lambda x: (nn.top_k(x, 2), tf.unique(tf.cast(x, tf.int32))), autograph=False)
    return inner(x), inner(x * 3)


@case([np.float32([-0.9, -0.3, 0.2, 0.6])], [np.float32([0, 1e-9, -1e-9, 1, -1, 2, 30, -30, np.inf, -np.inf, np.nan])])
def functions(x):
    names = "reciprocal log1p expm1 tan asin acos atan sinh cosh asinh acosh atanh erfc softplus softsign"
    return [getattr(tf.math, name)(x) for name in [*names.split(), "is_nan", "is_inf", "is_finite"]]


@case(*([normal(3, 4), integer([size, 0, 8, 1])] for size in (3, 5)))
def assorted(x, k):
    return [
        nn.selu(x),
        nn.leaky_relu(x),
        nn.l2_loss(x),
        raw.ClipByValue(t=x, clip_value_min=-0.5, clip_value_max=0.7),
        raw.Mod(x=x, y=-0.7),
        tf.truncatemod(k - 5, 3),
        tf.math.divide_no_nan(x, nn.relu(x)),
        tf.math.xlogy(nn.relu(x), x),
        tf.bitwise.invert(k),
        raw.OnesLike(x=k),
        raw.Size(input=x),
        raw.ShapeN(input=[x, x[0]]),
        tf.argmin(x, 1, tf.int32),
        tf.quantization.fake_quant_with_min_max_vars(x, -1, 2),
        tf.concat([x, x], k[3]),
        tf.linspace(0.0, x[0, 0], 5),
        tf.argsort(x),
        tf.boolean_mask(x, x > 0),
        tf.repeat(k, k),
        tf.sequence_mask(k),
        tf.eye(k[0]),
        tf.roll(x, [-7, 1], [0, 1]),
        tf.as_string(x, 2, scientific=True),
        tf.as_string(k, width=4, fill="0"),
        tf.as_string(k > 2),
        strings.to_number(tf.as_string(x)),
        strings.to_number(tf.as_string(k), tf.int64),
        raw.RandomUniform(shape=k[:1], dtype=tf.float32, seed=3, seed2=4),
        raw.RandomStandardNormal(shape=k[:1], dtype=tf.float32, seed=3, seed2=4),
        raw.RandomUniformInt(shape=k[:1], minval=2, maxval=50, seed=1, seed2=9),
    ]


@case([normal(2, 3, 3), normal(3, 3, 2)])
def einsums(a, b):
    pairs = ["abc,cde->abde", "abc,bda->adc", "abc,def->", "a...,...b->b...a"]
    results = [raw.Einsum(inputs=[a, b], equation=equation) for equation in pairs]
    return (
        results,
        raw.Einsum(inputs=[a], equation="abb->ba"),
        raw.Einsum(inputs=[a[:, None], b], equation="...ij,...jk->...ik"),
    )


@case([normal(2, 3, 5)])
def spectra(x):
    z, s = tf.complex(x, x * x), tf.signal
    real = (
        s.rfft(x, [7]),
        s.rfft2d(x, [4, 9]),
        s.irfft(z, [11]),
        s.irfft(z, [8]),
        s.irfft2d(s.rfft2d(x, [3, 6]), [3, 6]),
    )
    return real, s.fft(z), s.ifft2d(z), s.fft3d(z), z / (z + 1), -z, tf.exp(z), tf.math.angle(z)


@case([normal(2, 4, 4), normal(2, 4, 2)])
def matrices(a, b):
    positive = a @ linalg.matrix_transpose(a) + tf.eye(4)
    return [
        linalg.inv(positive),
        linalg.solve(a, b, adjoint=True),
        linalg.det(a),
        linalg.slogdet(a),
        linalg.cholesky(positive),
        linalg.triangular_solve(positive, b, lower=False, adjoint=True),
        linalg.band_part(a, 1, -1),
        linalg.diag_part(b),
        linalg.set_diag(a, a[:, 0]),
    ]


@case([normal(5, 2), integer([0, 0, 2, 2, 4])])
def segments(x, ids):
    m = tf.math
    return [
        m.segment_max(x, ids),
        m.segment_mean(x, ids),
        m.segment_prod(x, ids),
        m.unsorted_segment_min(x, ids // 2, 3),
        tf.sparse.segment_sqrt_n(x, ids % 3, ids),
        tf.dynamic_partition(x, ids % 3, 3),
        tf.dynamic_stitch([[1, 3], [0, 2, 4]], [x[:2], x[2:]]),
        m.bincount(ids),
        raw.DenseBincount(input=tf.stack([ids, ids // 2]), size=4, weights=tf.transpose(x)),
        m.invert_permutation(tf.argsort(x[:, 0])),
        tf.tensor_scatter_nd_sub(x, ids[:, None], x),
    ]


@case([normal(1, 5, 4, 4)])
def layers(x):
    volume = x[..., None]
    return [
        nn.conv2d(x, FILTER, [1, 2, 1, 1], [[0, 0], [1, 2], [0, 1], [0, 0]]),
        nn.conv2d(x, FILTER, 1, "SAME", dilations=2),
        nn.depthwise_conv2d(x, FILTER, [1, 2, 2, 1], "SAME"),
        nn.conv2d(x, normal(3, 3, 2, 6), 1, "VALID"),
        nn.conv2d_transpose(x, normal(3, 3, 1, 4), [1, 10, 8, 1], 2, "SAME"),
        nn.lrn(x),
        tf.image.extract_patches(x, [1, 2, 3, 1], [1, 2, 2, 1], [1, 1, 2, 1], "SAME"),
        nn.avg_pool3d(volume, [2, 3, 2], [2, 1, 2], "SAME"),
        nn.conv3d(volume, normal(2, 3, 2, 1, 2), [1, 2, 1, 1, 1], "SAME"),
        nn.conv3d_transpose(volume, normal(2, 3, 2, 1, 1), [1, 10, 4, 4, 1], [2, 1, 1], "SAME"),
        v1.nn.fused_batch_norm(x, normal(4), normal(4), normal(4), uniform(4), exponential_avg_factor=0.3),
        v1.image.resize_bilinear(tf.cast(tf.abs(x * 50), tf.uint8), [3, 3], align_corners=True),
    ]


@case([normal(2, 3), normal(2, 2), integer([4, 1])])
def old_operators(x, state, k):
    levels = tf.constant(np.uint8([0, 7, 255]), tf.quint8)
    cell = {"x": x, "cs_prev": state * 3, "h_prev": state, "w": normal(5, 8), "b": normal(8), "cell_clip": 1.5}
    cell |= {name: normal(2) for name in ("wci", "wcf", "wco")}
    return [
        [raw.LSTMBlockCell(**cell, use_peephole=peephole) for peephole in (False, True)],
        [raw.Dequantize(input=levels, min_range=-1.3, max_range=2, mode=m) for m in ("MIN_FIRST", "MIN_COMBINED")],
        raw.ListDiff(x=[5, 4, 0, 1, 0], y=k),
        raw.LinSpace(start=x[0, 0], stop=2.0, num=k[0]),
        raw.LinSpace(start=1.0, stop=2.0, num=k[1]),
        raw.SpaceToBatch(input=x[None, ..., None], paddings=[[0, 0], [1, 0]], block_size=2),
    ]


@case([normal(2, 4, 5, 4)])
def channels_first(x):
    y = nn.bias_add(nn.conv2d(x, FILTER, [1, 1, 2, 1], "SAME", "NCHW"), normal(6), "NCHW")
    y = v1.nn.fused_batch_norm(y, normal(6), normal(6), normal(6), uniform(6), is_training=False, data_format="NCHW")[0]
    return y, nn.max_pool2d(y, [2, 3], [1, 2], "SAME", "NCHW"), nn.avg_pool2d(y, 2, 2, "VALID", "NCHW")


@case([normal(2, 3, 4, 4), integer([1, 5])], [normal(1, 3, 4, 4), integer([0])])
def gradients(x, labels):
    weights, bias = tf.constant(FILTER), tf.constant(normal(6))
    y = tf.reduce_mean(nn.elu(nn.relu6(nn.bias_add(nn.conv2d(x, weights, 2, "SAME"), bias)) - 1), [1, 2])
    loss = nn.sparse_softmax_cross_entropy_with_logits(labels, tf.tanh(y) * tf.sigmoid(y + bias))
    return tf.gradients(loss, [weights, bias, x])


@case([uniform(2, 12, 3, 4) * 1.2 - 0.1, uniform(2, 12, 3), normal(2, 9, 6, 1)])
def detections(boxes, scores, images):
    m, first, owners = tf.image, boxes[0, :, 0], tf.range(12) % 2
    return [
        m.non_max_suppression(first, scores[0, :, 0], 7, 0.3),
        m.non_max_suppression(first[:0], scores[0, :0, 0], 7),
        m.non_max_suppression_with_scores(first, scores[0, :, 1], 9, 1.0, 0.2, 0.5),
        m.combined_non_max_suppression(boxes, scores, 4, 15, 0.3, 0.4),
        m.combined_non_max_suppression(boxes[:, :, :1], scores, 3, 20, 0.3, 0.1, pad_per_class=True, clip_boxes=False),
        m.crop_and_resize(images, first, owners, [3, 1], extrapolation_value=2.0),
        m.crop_and_resize(images, first, owners, [2, 3], "nearest"),
        m.crop_and_resize(images, first[:0], owners[:0], [2, 2]),
    ]


@case([normal(20, 3, 5), integer([20, 12, 2])], forms=["traced"])
def ctc(logits, lengths):
    inputs = {"inputs": logits, "sequence_length": lengths}
    beams = [raw.CTCBeamSearchDecoder(**inputs, beam_width=w, top_paths=2, merge_repeated=w == 3) for w in (3, 50)]
    return beams, raw.CTCGreedyDecoder(**inputs, merge_repeated=True, blank_index=0)


LINES = ["Hello,  World! ", "", "  ÀÉÎ straße ΟΔΟΣ Привет", "a.b..c", "x1 22 333y " * 9, "aaa\nbab"]
REPLACEMENTS = [
    (r"\s+", "_"),
    (r"(\w+) (\w+)", r"\2-\1"),
    ("a*", "X"),
    ("[[:punct:]]", r" \0 "),
    (r"(?i)hello|\d{2,}?", "#"),
    ("^.|.$", ""),
    (r"(?m)^b|\bx", r"\\"),
    (r"[^a-z\d]+?", "."),
    ("(a|ab)(c|bcd)?(b*)", r"[\3]"),
    ("", "-"),
]


@case([np.array([line.encode() for line in LINES], object)])
def text(s):
    words = strings.split(s)
    entries = tf.lookup.KeyValueTensorInitializer(["a.b..c", ""], tf.constant([4, 9], tf.int64))
    return [
        [strings.regex_replace(s, *pair) for pair in REPLACEMENTS],
        strings.regex_full_match(s, r"a(\.+[bc])*"),
        strings.lower(s),
        strings.lower(s, "utf-8"),
        strings.upper(s, "utf-8"),
        strings.strip(s),
        strings.length(s, "UTF8_CHAR"),
        strings.substr(s + "abc", -3, 2),
        strings.substr(s + "abc", 3, 4, unit="UTF8_CHAR"),
        strings.reduce_join(tf.reshape(s, [2, 3]), separator="|"),
        strings.reduce_join(tf.reshape(s, [2, 3]), 0, True),
        [raw.StringSplitV2(input=s, sep=sep, maxsplit=most) for sep in ("", ".", ",  ") for most in (-1, 1)],
        [raw.StringSplit(input=s, delimiter=" .", skip_empty=skip) for skip in (False, True)],
        words.to_tensor("?", shape=[8, 2]),
        strings.split(words, "a").to_tensor(),
        strings.ngrams(words, [1, 2]).to_tensor(),
        strings.ngrams(words, 3, pad_values=("<", ">")).to_tensor(),
        strings.ngrams(words, 4, preserve_short_sequences=True).to_tensor(),
        strings.to_hash_bucket_fast(strings.substr([LINES[4] * 2] * 150, [0] * 150, tf.range(150)), 2**62),
        tf.where(strings.length(s) > 7, s[:, None], "short"),
        tf.lookup.StaticHashTable(entries, -1).lookup(s),
    ]


@case([uniform(2, 7, 9, 3), np.float32(0.3)], [uniform(1, 20, 4, 3).round(1), np.float32(-0.8)], forms=["traced"])
def pictures(x, amount):
    m, methods = tf.image, ["area", "bicubic", "gaussian", "lanczos3", "lanczos5", "mitchellcubic"]
    return [
        [m.resize(x, size, method) for method in methods for size in ([3, 5], [11, 13])],
        [m.resize(x, [3, 11], method, antialias=True) for method in [*methods, "bilinear"]],
        [v1.image.resize_bicubic(x, [5, 12], corners) for corners in (False, True)],
        v1.image.resize_area(x, [5, 3], True),
        raw.ScaleAndTranslate(images=x, size=[6, 6], scale=[0.7, 1.6], translation=[1.5, -2.0], kernel_type="box"),
        m.rgb_to_hsv(x),
        m.hsv_to_rgb(x),
        m.adjust_hue(x, amount),
        m.adjust_saturation(x, amount + 1.2),
        m.adjust_contrast(x, amount),
    ]


@case([normal(4, 3), normal(4, 3), integer([3, 0, 3, 2])], forms=["traced"])
def searches_and_ragged_rows(x, y, rows):
    z, ranges = tf.complex(x, y), tf.ragged.range(rows)
    nested = tf.RaggedTensor.from_row_lengths(tf.RaggedTensor.from_row_lengths(x, [1, 0, 3]), [2, 0, 0, 1])
    sparse = nested.to_sparse()
    return [
        linalg.cross(x, y),
        tf.transpose(z, conjugate=True),
        tf.matmul(z[None], z[None] + 1, adjoint_a=True),
        tf.reduce_sum(z, 1),
        tf.reduce_mean(z, 0, True),
        [tf.searchsorted(tf.sort(tf.round(x)), tf.round(y), side) for side in ("left", "right")],
        tf.unique_with_counts(rows),
        ranges.to_tensor(-1),
        tf.ragged.range(x[0], y[0] + 3, 0.7).to_tensor(),
        tf.gather(ranges, rows).to_tensor(-1),
        tf.gather(nested, rows).to_tensor(),
        [sparse.indices, sparse.values, sparse.dense_shape],
    ]


@case([np.array([*(line.encode() for line in LINES), b"a\xff\xe2\x82b\xf0\x9f\x90\xa6"], object)], forms=["traced"])
def unicode(s):
    codes, offsets = strings.unicode_decode_with_offsets(s, "UTF-8")
    return [
        codes.to_tensor(-1),
        offsets.to_tensor(-1),
        strings.unicode_encode(codes + 1, "UTF-8"),
        strings.unicode_split(s, "UTF-8").to_tensor(),
        strings.unsorted_segment_join(s, [2, 0, 2, 0, 0, 3, 2], 5, "+"),
    ]


@case([normal(4, 3, 5), integer([2, 0])], forms=["traced"])
def updates(x, rows):
    with tf.GradientTape() as tape:
        tape.watch(x)
        picked = [x[1:, ::-2], x[None, -1, ..., 1:4], x[::2], x[2:2]]
    return [
        [tape.gradient(picked, x, picked)],
        raw.TensorStridedSliceUpdate(input=x, begin=[3, 1], end=[0, 3], strides=[-2, 1], value=x[:2, :2] * 2),
        raw.TensorStridedSliceUpdate(input=x, begin=[1], end=[2], strides=[1], value=x[0, 0], shrink_axis_mask=1),
        raw.Empty(shape=rows + 1, dtype=tf.int32, init=True),
        raw.MaxPoolV2(input=x[None], ksize=[1, 3, 2, 1], strides=[1, 2, 1, 1], padding="SAME"),
        tf.math.reduce_euclidean_norm(x, [0, 2], True),
        raw.ApproximateEqual(x=x[0], y=x[1], tolerance=0.7),
        raw.FakeQuantWithMinMaxVarsPerChannel(
            inputs=x, min=[-1, 0, -3, 0.2, -0.4], max=[1.5, 2, -1, 0.9, 0.7], num_bits=4
        ),
        raw.FakeQuantWithMinMaxVars(inputs=x, min=tf.reduce_min(x[0]), max=tf.reduce_max(x[0]), narrow_range=True),
        tf.matmul(tf.cast(rows[None], tf.int64) + 2**53 + 1, tf.constant([[3], [-3]], tf.int64)),
        tf.matmul(rows[None] + 2**30, [[5], [2]]),
        strings.format("{} and {}, {}: {} {}", [rows, x, x[0, 0, 0], "text", tf.constant(["a", "b"])], summarize=2),
    ]


@case([np.int64([[3, 1], [0, 2], [3, 0], [1, 5]]), normal(4), normal(6, 5)], forms=["traced"])
def sparse_tensors(positions, values, dense):
    x = tf.SparseTensor(positions, values, [5, 6])
    return [
        raw.SparseFillEmptyRows(indices=positions, values=values, dense_shape=[5, 6], default_value=9.0),
        raw.SparseReshape(input_indices=positions, input_shape=[5, 6], new_shape=[2, -1, 5]),
        tf.sparse.sparse_dense_matmul(x, dense),
        tf.sparse.sparse_dense_matmul(x, dense, adjoint_a=True, adjoint_b=True),
        nn.safe_embedding_lookup_sparse(dense, tf.SparseTensor(positions, positions[:, 1], [5, 6])),
    ]


np.savez_compressed(Path(__file__).with_name("tensorflow_cases.npz"), **arrays)
