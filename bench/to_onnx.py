"""Writes a float .tflite image classifier as ONNX, with channels first, as ONNX Runtime's optimisers expect."""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
PLAIN = {"ADD": "Add", "MUL": "Mul", "LOGISTIC": "Sigmoid", "HARD_SWISH": "HardSwish", "RESHAPE": "Flatten"}


class Converter:
    def __init__(self, path: Path) -> None:
        self.onnx = importlib.import_module("onnx")
        self.model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
        self.graph = self.model.subgraphs[0]
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.names = {self.graph.inputs[0]: "input"}
        for op in self.graph.operators:
            result = self.convert(NAMES[self.model.operatorCodes[op.opcodeIndex].builtinCode], op)
            activation = getattr(op.builtinOptions, "fusedActivationFunction", 0)
            if activation == schema.ActivationFunctionType.RELU6:
                result = self.node("Clip", result, self.constant(np.float32(0)), self.constant(np.float32(6)))
            elif activation:
                result = self.node("Relu", result)
            self.names[op.outputs[0]] = result

    def value(self, index: int, dtype: Any = np.float32) -> Any:
        tensor = self.graph.tensors[index]
        return np.frombuffer(bytes(self.model.buffers[tensor.buffer].data), dtype).reshape(tensor.shape)

    def constant(self, value: Any) -> str:
        self.constants.append(self.onnx.numpy_helper.from_array(np.array(value), f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def operand(self, index: int) -> str:
        return self.names.get(index) or self.constant(self.value(index))

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(self.onnx.helper.make_node(kind, inputs, [f"t{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def window(self, op: Any, size: tuple[int, ...]) -> dict[str, Any]:
        strides = [op.builtinOptions.strideH, op.builtinOptions.strideW]
        before, after = (self.graph.tensors[ports[0]].shape[1:3] for ports in (op.inputs, op.outputs))
        padding = np.maximum((after - 1) * strides + size - before, 0)
        return {"kernel_shape": size, "strides": strides, "pads": np.r_[padding // 2, padding - padding // 2].tolist()}

    def convert(self, name: str, op: Any) -> str:
        x = self.operand(op.inputs[0])
        if name in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"):
            weights, bias = self.value(op.inputs[1]), [self.operand(i) for i in op.inputs[2:] if i >= 0]
            if name == "FULLY_CONNECTED":
                return self.node("Gemm", self.node("Flatten", x), self.constant(weights), *bias, transB=1)
            weights = weights.transpose((0, 3, 1, 2) if name == "CONV_2D" else (3, 0, 1, 2))
            groups = 1 if name == "CONV_2D" else len(weights)
            window = self.window(op, weights.shape[2:])
            return self.node("Conv", x, self.constant(weights), *bias, group=groups, **window)
        if name == "PAD":
            return self.node(
                "Pad", x, self.constant(self.value(op.inputs[1], np.int32)[[0, 3, 1, 2]].T.ravel().astype(np.int64))
            )
        if name == "MAX_POOL_2D":
            size = (op.builtinOptions.filterHeight, op.builtinOptions.filterWidth)
            return self.node("MaxPool", x, **self.window(op, size))
        if name == "MEAN":
            return self.node("GlobalAveragePool", x)
        return self.node(PLAIN[name], x, *([self.operand(op.inputs[1])] if name in ("ADD", "MUL") else []))


def convert(path: Path) -> bytes:
    """The input is named "input"."""
    converter = Converter(path)
    helper, graph = converter.onnx.helper, converter.graph
    shape = graph.tensors[graph.inputs[0]].shape[[0, 3, 1, 2]].tolist()
    ports = [
        [helper.make_tensor_value_info(name, converter.onnx.TensorProto.FLOAT, extents)]
        for name, extents in (("input", shape), (converter.names[graph.outputs[0]], None))
    ]
    body = helper.make_graph(converter.nodes, path.stem, *ports, converter.constants)
    return bytes(helper.make_model(body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString())
