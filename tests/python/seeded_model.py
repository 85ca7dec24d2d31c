"""Models with seeded weights and inputs, and the comparison of two engines on them."""

from dataclasses import dataclass, replace

import numpy as np
from ai_edge_litert import interpreter as litert

import redpoll
from model_builder import ModelBuilder, fill, schema

# A kind is the name of a NumPy type, or one of these for a quantised type.
QUANTISED = {"q8": "int8", "qu8": "uint8", "q16": "int16"}
RUNS = 2


@dataclass(frozen=True)
class Type:
    dtype: str
    scale: float | None = None
    zero_point: int = 0

    def holding(self, reach):
        """The same type, with room for numbers `reach` times as large."""
        return replace(self, scale=self.scale * reach) if self.scale else self


@dataclass(frozen=True)
class Tensor:
    index: int
    type: Type
    shape: tuple


def options(table, **fields):
    return fill(getattr(schema, f"{table}OptionsT")(), **fields)


def read(interpreter, detail):
    """LiteRT refuses to give an empty tensor."""
    empty = 0 in detail["shape"]
    return np.empty(detail["shape"], detail["dtype"]) if empty else np.array(interpreter.get_tensor(detail["index"]))


class SeededModel:
    """Real numbers are within about ±2. Each input has other values in each run, unless they are given."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.builder = ModelBuilder()
        self.feeds = []

    def between(self, least, most, count=None):
        return (
            self.rng.integers(least, most + 1, count).tolist() if count is not None else self.between(least, most, 1)[0]
        )

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def flag(self):
        return self.pick(False, True)

    def shape(self, least_rank=1, most_rank=4, most=6):
        return self.between(1, most, self.between(least_rank, most_rank))

    def type(self, kind):
        if isinstance(kind, Type):
            return kind
        if kind not in QUANTISED:
            return Type(kind)
        if kind == "q16":
            return Type("int16", self.rng.uniform(2, 3) / 32768)
        return Type(QUANTISED[kind], self.rng.uniform(2, 3) / 128, self.between(-20, 20) + 128 * (kind == "qu8"))

    def values(self, type_, shape, least=-2.0, most=2.0):
        reals = self.rng.uniform(least, most, shape)
        if type_.dtype == "str":
            return np.array([b"w" * int(3 + x) for x in np.ravel(reals)], "S").reshape(shape)
        if type_.dtype == "bool":
            return np.array(reals > 0)
        dtype = np.dtype(type_.dtype)
        if dtype.kind == "c":
            return np.array(reals + 1j * self.rng.uniform(least, most, shape), dtype)
        if dtype.kind == "f":
            return np.array(reals, dtype)
        stored = np.round(reals / (type_.scale or 0.25)) + type_.zero_point
        return np.array(np.clip(stored, np.iinfo(dtype).min, np.iinfo(dtype).max), dtype)

    def declare(self, kind, shape=(), **details):
        type_ = self.type(kind)
        details = {"scale": type_.scale, "zero_point": type_.zero_point} | details
        name = f"t{len(self.builder.graph.tensors)}"
        return Tensor(self.builder.tensor(name, type_.dtype, list(shape), **details), type_, tuple(shape))

    def input(self, kind, shape, *limits):
        tensor = self.declare(kind, shape)
        self.builder.graph.inputs.append(tensor.index)
        self.feeds.append([self.values(tensor.type, shape, *limits) for _ in range(RUNS)])
        return tensor

    def fed(self, *runs, dtype="int32"):
        """An input with the given values, which repeat if there are more runs."""
        tensor = self.input(dtype, np.shape(runs[0]))
        self.feeds[-1] = [np.array(runs[run % len(runs)], dtype) for run in range(RUNS)]
        return tensor

    def fixed(self, values, dtype="int32", **details):
        values = np.array(values, dtype)
        return Tensor(self.builder.constant(values, **details), Type(dtype), values.shape)

    def parameter(self, values, dtype="int32"):
        """An axis, a size or the like: sometimes a constant, sometimes an input."""
        return self.pick(self.fed, self.fixed)(values, dtype=dtype)

    def constant(self, kind, shape, *limits):
        type_ = self.type(kind)
        values = self.values(type_, shape, *limits)
        return Tensor(
            self.builder.constant(values, scale=type_.scale, zero_point=type_.zero_point), type_, tuple(shape)
        )

    def weights_and_bias(self, x, shape, axis=0, *, hybrid=False, by_channel=True):
        """For a product with `x` that keeps its magnitude. `axis` is that of the output channels."""
        channels = shape[axis]
        reach = (np.prod(shape) / channels) ** -0.5
        if not x.type.scale and not hybrid:
            return self.constant(x.type, shape, -reach, reach), self.constant(x.type, [channels], -0.5, 0.5)
        unsigned = x.type.dtype == "uint8"
        scales = np.float32(self.rng.uniform(0.5, 1, channels if by_channel and not unsigned else 1) * reach / 127)
        zero_point = self.between(120, 135) * unsigned
        stored = self.rng.integers(-120, 121, shape) + zero_point
        weights = self.fixed(stored, "uint8" if unsigned else "int8", scale=scales, zero_point=zero_point, axis=axis)
        if hybrid:
            return weights, self.constant(x.type, [channels], -0.5, 0.5)
        steps = scales * np.float32(x.type.scale)
        bias = self.rng.uniform(-0.5, 0.5, channels) / steps
        return weights, self.fixed(bias, "int64" if x.type.dtype == "int16" else "int32", scale=steps)

    def ops(self, name, inputs, table, kinds, shapes=None):
        outputs = [self.declare(kind, shapes[i] if shapes else ()) for i, kind in enumerate(kinds)]
        indices = [x.index if x else -1 for x in inputs], [y.index for y in outputs]
        self.builder.op(name, *indices, table, version=2 if name == "BROADCAST_TO" else 1)  # It has no version 1.
        return outputs

    def op(self, name, inputs, table=None, kind=None, shape=()):
        """The output has the type of the first input unless `kind` is given. Its declared shape is only a hint."""
        return self.ops(name, inputs, table, [kind or inputs[0].type], [shape])[0]

    def finish(self, outputs):
        self.outputs = outputs if isinstance(outputs, list) else [outputs]
        self.content = self.builder.finish([y.index for y in self.outputs])
        return self

    def run(self, interpreter):
        """The outputs of all runs, in one list."""
        interpreter.allocate_tensors()
        results = []
        for run in range(RUNS):
            for detail, feed in zip(interpreter.get_input_details(), self.feeds, strict=True):
                interpreter.set_tensor(detail["index"], feed[run])
            interpreter.invoke()
            results += [read(interpreter, d) for d in interpreter.get_output_details()]
        return results

    def on_redpoll(self, backend="cpu", **settings):
        return self.run(redpoll.Interpreter(model_content=self.content, backend=backend, **settings))

    def on_litert(self, kernels="BUILTIN_WITHOUT_DEFAULT_DELEGATES"):
        resolver = litert.OpResolverType[kernels]
        return self.run(litert.Interpreter(model_content=self.content, experimental_op_resolver_type=resolver))

    def assert_close(self, results, expected, share=0.0):
        """Floats may be off by 1e-4 of their range, and quantised numbers by a step (32 in int16); or else by `share`.

        A share of None demands equality.
        """
        for got, want, output in zip(results, expected, self.outputs * RUNS, strict=True):
            assert (got.dtype, got.shape) == (want.dtype, want.shape)
            if share is None or not (output.type.scale or want.dtype.kind in "fc"):
                np.testing.assert_array_equal(got, want)
            elif output.type.scale:
                steps = max(32 if want.dtype == np.int16 else 1, share * 256**want.itemsize)
                np.testing.assert_allclose(got.astype(float), want, rtol=0, atol=steps)
            else:
                reach = np.abs(want[np.isfinite(want)]).max(initial=1)
                least = 2e-3 if want.dtype == np.float16 else 1e-4
                np.testing.assert_allclose(got, want, rtol=0, atol=max(least, share) * float(reach))
