"""Builds one-off .tflite models for tests.

    builder = ModelBuilder()
    x = builder.input("x", np.float32, [1, 4])
    y = builder.op("ADD", [x, builder.constant(np.float32([1, 2, 3, 4]))], builder.tensor("y", np.float32, [1, 4]),
                   schema.AddOptionsT())
    content = builder.finish([y])

Nothing is validated, and `builder.model` is the schema's own object, so a test can damage it at will.
"""

import struct

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

__all__ = ["ModelBuilder", "fill", "schema"]


def fill(table, **fields):
    """Sets fields of one of the schema's objects: `fill(schema.SoftmaxOptionsT(), beta=1.0)`."""
    for name, value in fields.items():
        assert hasattr(table, name), f"{type(table).__name__} has no field {name}"
        setattr(table, name, value)
    return table


def tensor_type(dtype):
    """`dtype` is NumPy's, or the schema's name for a type that NumPy lacks, such as "INT4"."""
    if isinstance(dtype, str) and hasattr(schema.TensorType, dtype):
        return getattr(schema.TensorType, dtype)
    dtype = np.dtype(dtype)
    return schema.TensorType.STRING if dtype.kind in "SUO" else getattr(schema.TensorType, dtype.name.upper())


def string_buffer(items):
    items = [item.encode() if isinstance(item, str) else item for item in items]
    offsets = np.cumsum([4 * (len(items) + 2), *map(len, items)])
    return struct.pack(f"<{len(items) + 2}i", len(items), *offsets) + b"".join(items)


class ModelBuilder:
    """Tensors are their indices. Calls add to the graph that was started last."""

    def __init__(self):
        self.model = fill(
            schema.ModelT(), version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()], signatureDefs=[]
        )
        self.start_graph()

    def start_graph(self):
        self.graph = fill(schema.SubGraphT(), tensors=[], operators=[], inputs=[], outputs=[])
        self.model.subgraphs.append(self.graph)
        return len(self.model.subgraphs) - 1

    def buffer(self, data):
        self.model.buffers.append(fill(schema.BufferT(), data=np.frombuffer(data, np.uint8)))
        return len(self.model.buffers) - 1

    def tensor(self, name, dtype, shape, *, scale=None, zero_point=0, axis=0, variable=False, data=None):
        """A dimension of -1 is open, and starts as 1. `scale` and `zero_point` are numbers, or lists along `axis`."""
        tensor = fill(schema.TensorT(), name=name, type=tensor_type(dtype), isVariable=variable)
        tensor.shape = [1 if size == -1 else size for size in shape]
        if -1 in shape:
            tensor.shapeSignature = list(shape)
        if scale is not None:
            scales = np.atleast_1d(np.float32(scale))
            zero_points = np.broadcast_to(np.int64(zero_point), scales.shape).copy()
            tensor.quantization = fill(
                schema.QuantizationParametersT(), scale=scales, zeroPoint=zero_points, quantizedDimension=axis
            )
        if data is not None:
            tensor.buffer = self.buffer(data)
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, name, dtype, shape, **details):
        self.graph.inputs.append(self.tensor(name, dtype, shape, **details))
        return self.graph.inputs[-1]

    def constant(self, value, name="constant", **details):
        value = np.asarray(value)
        data = string_buffer(value.ravel().tolist()) if value.dtype.kind in "SUO" else value.tobytes()
        return self.tensor(name, value.dtype, value.shape, data=data, **details)

    def op(self, name, inputs, outputs, options=None, *, version=1):
        """Adds an operator and returns `outputs`, one tensor or a list.

        `name` is a builtin's name or code; any other name is a custom operator, whose `options` are bytes.
        """
        builtin = name if isinstance(name, int) else getattr(schema.BuiltinOperator, name, None)
        code = fill(schema.OperatorCodeT(), version=version)
        if builtin is None:
            builtin, code.customCode = schema.BuiltinOperator.CUSTOM, name
        code.builtinCode, code.deprecatedBuiltinCode = builtin, min(builtin, 127)
        self.model.operatorCodes.append(code)

        operator = fill(schema.OperatorT(), inputs=list(inputs), outputs=np.atleast_1d(outputs).tolist())
        operator.opcodeIndex = len(self.model.operatorCodes) - 1
        kind = type(options).__name__.removesuffix("T")
        if isinstance(options, (bytes, bytearray)):
            operator.customOptions = list(options)
        elif hasattr(schema.BuiltinOptions, kind):
            fill(operator, builtinOptionsType=getattr(schema.BuiltinOptions, kind), builtinOptions=options)
        elif options is not None:
            fill(operator, builtinOptions2Type=getattr(schema.BuiltinOptions2, kind), builtinOptions2=options)
        self.graph.operators.append(operator)
        return outputs

    def outputs(self, tensors):
        self.graph.outputs = list(tensors)

    def signature(self, key, inputs, outputs):
        """Names the present graph's inputs and outputs; both are dicts from name to tensor."""
        inputs, outputs = (
            [fill(schema.TensorMapT(), name=name, tensorIndex=index) for name, index in side.items()]
            for side in (inputs, outputs)
        )
        signature = fill(schema.SignatureDefT(), signatureKey=key, inputs=inputs, outputs=outputs)
        signature.subgraphIndex = len(self.model.subgraphs) - 1
        self.model.signatureDefs.append(signature)

    def metadata(self, name, data):
        entry = fill(schema.MetadataT(), name=name, buffer=self.buffer(data))
        self.model.metadata = [*(self.model.metadata or []), entry]

    def finish(self, outputs=None):
        """The model's bytes. `outputs`, if given, are those of the present graph."""
        if outputs is not None:
            self.outputs(outputs)
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())
