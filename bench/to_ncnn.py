"""Loads a float .tflite image classifier into ncnn, with the fusions that ncnn's own optimiser makes."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
SAME_PADDING = -233
# By the file's activation, or by the operator that follows.
FUSED = {0: "", 1: "9=1", 3: "9=3 -23310=2,0.0,6.0", "LOGISTIC": "9=4", "HARD_SWISH": "9=6 -23310=2,0.16666667,0.5"}
UNFUSED = {1: ("ReLU", ""), 3: ("Clip", "0=0.0 1=6.0")}


class Converter:
    def __init__(self, path: Path) -> None:
        self.model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
        self.graph = self.model.subgraphs[0]
        self.layers: list[tuple[str, list[str], list[str], str]] = [("Input", [], [f"t{self.graph.inputs[0]}"], "")]
        self.weights: list[bytes] = []
        self.pending = list(self.graph.operators)
        while self.pending:
            self.convert(self.pending.pop(0))

    def name(self, op: Any) -> str:
        return str(NAMES[self.model.operatorCodes[op.opcodeIndex].builtinCode])

    def constant(self, index: int, dtype: Any = np.float32) -> Any:
        tensor = self.graph.tensors[index]
        data = self.model.buffers[tensor.buffer].data
        return None if data is None else np.frombuffer(bytes(data), dtype).reshape(tensor.shape)

    def convert(self, op: Any) -> None:
        name, options, inputs, output = self.name(op), op.builtinOptions, [op.inputs[0]], op.outputs[0]
        activation = getattr(options, "fusedActivationFunction", 0)
        readers = [other for other in self.pending if output in other.inputs]
        if name in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"):
            if not activation and len(readers) == 1 and self.name(readers[0]) in FUSED:
                activation, output = self.name(readers[0]), readers[0].outputs[0]
                self.pending.remove(readers[0])
            kind, settings = self.linear(name, op)
            settings, activation = f"{settings} {FUSED[activation]}", 0
        elif name == "LOGISTIC":  # Any other is fused.
            kind, settings, output = "Swish", "", readers[0].outputs[0]
            self.pending.remove(readers[0])
        elif name in ("ADD", "MUL"):
            kind, settings, factor = "BinaryOp", f"0={2 * (name == 'MUL')}", self.constant(op.inputs[1])
            settings, inputs = (
                (settings, op.inputs) if factor is None else (f"{settings} 1=1 2={factor.item():e}", inputs)
            )
        elif name == "PAD":
            (top, bottom), (left, right) = self.constant(op.inputs[1], np.int32)[1:3]
            kind, settings = "Padding", f"0={top} 1={bottom} 2={left} 3={right}"
        elif name == "MAX_POOL_2D":
            kind, settings = "Pooling", f"0=0 1={options.filterWidth} 2={options.strideW} 5={2 - options.padding}"
        else:
            kind, settings = {"MEAN": ("Pooling", "0=1 4=1"), "RESHAPE": ("Flatten", "")}[name]
        self.layers.append((kind, [f"t{i}" for i in inputs], [f"{'u' if activation else 't'}{output}"], settings))
        if activation:
            self.layers.append((UNFUSED[activation][0], [f"u{output}"], [f"t{output}"], UNFUSED[activation][1]))

    def linear(self, name: str, op: Any) -> tuple[str, str]:
        weights, options = self.constant(op.inputs[1]), op.builtinOptions
        if weights.ndim == 4:
            weights = weights.transpose((0, 3, 1, 2) if name == "CONV_2D" else (3, 0, 1, 2))
        has_bias = len(op.inputs) > 2 and op.inputs[2] >= 0
        bias = self.constant(op.inputs[2]) if has_bias else np.zeros(len(weights), np.float32)
        self.weights += [bytes(4), weights.tobytes(), bias.tobytes()]  # The zeros say float32.
        if name == "FULLY_CONNECTED" or list(self.graph.tensors[op.inputs[0]].shape[1:3]) == [1, 1]:
            return "InnerProduct", f"0={len(weights)} 1=1 2={weights.size}"
        padding = SAME_PADDING if options.padding == schema.Padding.SAME and weights.shape[3] > 1 else 0
        settings = f"0={len(weights)} 1={weights.shape[3]} 3={options.strideW} 4={padding} 5=1 6={weights.size}"
        return (
            ("Convolution", settings) if name == "CONV_2D" else ("ConvolutionDepthWise", f"{settings} 7={len(weights)}")
        )

    def text(self) -> str:
        """In ncnn a result has one reader, and a Split stands before several."""
        lines: list[str] = []
        copies: dict[str, list[str]] = {}
        for kind, inputs, (output,), settings in self.layers:
            taken = " ".join(copies[name].pop() if name in copies else name for name in inputs)
            lines.append(f"{kind} l{len(lines)} {len(inputs)} 1 {taken} {output} {settings}")
            if (count := sum(layer[1].count(output) for layer in self.layers)) > 1:
                copies[output] = [f"{output}_{i}" for i in range(count)]
                lines.append(f"Split l{len(lines)} 1 {count} {output} {' '.join(copies[output])}")
        return "\n".join(["7767517", f"{len(lines)} {sum(int(line.split()[3]) for line in lines)}", *lines, ""])


def load(net: Any, path: Path) -> tuple[str, str]:
    """Returns the names of the input and the output."""
    converter = Converter(path)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "param").write_text(converter.text())
        Path(folder, "bin").write_bytes(b"".join(converter.weights))
        if net.load_param(f"{folder}/param") or net.load_model(f"{folder}/bin"):
            raise RuntimeError(f"ncnn can't load {path.name}")
    return f"t{converter.graph.inputs[0]}", f"t{converter.graph.outputs[0]}"
