#!/usr/bin/env python3
"""Write models of single operators into a folder, for bench/models.py: shapes that the whole networks lack."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from model_builder import fill, schema
from seeded_model import SeededModel, options

IMAGE = [1, 56, 56, 64]
Recipe = Callable[[Any], Any]


def four_bit_layers(m: Any, rows: int, layers: int, block: int | None, side: int = 2048) -> Any:
    x = m.input("float32", [rows, side])
    for _ in range(layers):
        stored = m.rng.bytes(side * side // 2)
        if block is None:
            weights = m.declare("INT4", [side, side], scale=m.rng.uniform(0.002, 0.008, side), data=stored)
        else:
            scales = m.fixed(m.rng.uniform(0.002, 0.008, [side, side // block]), "float16")
            weights = m.declare("INT4", [side, side], data=stored)
            m.builder.graph.tensors[weights.index].quantization = fill(
                schema.QuantizationParametersT(),
                detailsType=schema.QuantizationDetails.BlockwiseQuantization,
                details=fill(schema.BlockwiseQuantizationT(), scales=scales.index, zeroPoints=-1, blockSize=block),
            )
        x = m.op("FULLY_CONNECTED", [x, weights, None], options("FullyConnected"), shape=x.shape)
    return x


def elementwise(name: str, kind: str, *shapes: list[int]) -> Recipe:
    return lambda m: m.op(name, [m.input(kind, shape) for shape in shapes], kind=kind, shape=shapes[0])


def products(kind: str, count: int, rows: int, depth: int, columns: int) -> Recipe:
    return lambda m: m.op(
        "BATCH_MATMUL",
        [m.input(kind, [count, rows, depth]), m.input(kind, [count, depth, columns])],
        options("BatchMatMul"),
        shape=[count, rows, columns],
    )


def along_rows(name: str, kind: str, rows: int, length: int) -> Recipe:
    if name == "ARG_MAX":
        table = options("ArgMax", outputType=schema.TensorType.INT32)
        return lambda m: m.op(name, [m.input(kind, [rows, length]), m.fixed(1)], table, "int32", [rows])
    return lambda m: m.op(name, [m.input(kind, [rows, length]), m.fixed([1])], options("Reducer"), shape=[rows])


RECIPES: dict[str, Recipe] = {
    "int4_blocks_1_row": lambda m: four_bit_layers(m, 1, 16, 32),
    "int4_blocks_32_rows": lambda m: four_bit_layers(m, 32, 2, 32),
    "int4_channels_1_row": lambda m: four_bit_layers(m, 1, 16, None),
    "int4_channels_32_rows": lambda m: four_bit_layers(m, 32, 2, None),
    "add_int8": elementwise("ADD", "q8", IMAGE, IMAGE),
    "mul_by_pixel_int8": elementwise("MUL", "q8", IMAGE, [*IMAGE[:3], 1]),
    "mul_by_pixel_float": elementwise("MUL", "float32", IMAGE, [*IMAGE[:3], 1]),
    "tanh_float": elementwise("TANH", "float32", IMAGE),
    "sin_float": elementwise("SIN", "float32", IMAGE),
    "gelu_float": elementwise("GELU", "float32", IMAGE),
    "products_3x3_float": products("float32", 4000, 3, 3, 3),
    "products_3x3_int8": products("q8", 4000, 3, 3, 3),
    "products_8x8_float": products("float32", 1000, 8, 8, 8),
    "cached_values_float": products("float32", 12, 1, 512, 64),
    "dot_products_float": products("float32", 1000, 1, 64, 1),
    "dot_products_int8": products("q8", 1000, 1, 64, 1),
    "row_max_float": along_rows("REDUCE_MAX", "float32", 1000, 200),
    "row_mean_float": along_rows("MEAN", "float32", 1000, 200),
    "arg_max_of_2_int8": along_rows("ARG_MAX", "q8", 65536, 2),
    "arg_max_of_21_float": along_rows("ARG_MAX", "float32", 16384, 21),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, recipe in RECIPES.items():
        model = SeededModel(0)
        (folder / f"{name}.tflite").write_bytes(model.finish(recipe(model)).content)


if __name__ == "__main__":
    main()
