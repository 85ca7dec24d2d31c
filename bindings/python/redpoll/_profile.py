"""Where a run's time goes, and how much there is to do."""

from __future__ import annotations

from ctypes import POINTER, c_size_t
from typing import TypedDict

from redpoll import _library
from redpoll._handles import Runner
from redpoll._library import check, lib, text


class Step(TypedDict):
    """One kernel's part of a run, summed over the rounds of a loop."""

    kernel: str
    backend: str
    shapes: str
    graph: int
    operators: list[int]  # Indices in that graph.
    operator_names: list[str]
    calls: int
    seconds: float
    multiply_adds: int
    bytes: int


class Statistics(TypedDict):
    weight_bytes: int
    arena_bytes: int
    multiply_adds: int
    operator_multiply_adds: list[int]
    partial: bool  # The counts leave out loops, branches and shapes that depend on data.


def profile(runner: Runner) -> list[Step]:
    entries, count = POINTER(_library.Step)(), c_size_t()
    check(lib.redpoll_runner_profile(runner.handle, entries, count), RuntimeError)
    names: dict[int, list[str]] = {}
    steps: dict[int, Step] = {}
    for entry in entries[: count.value]:
        if entry.graph not in names:
            names[entry.graph] = [name for name, _, _ in runner.model.operators(entry.graph)]
        if entry.id not in steps:
            operators = entry.operators[: entry.operator_count]
            steps[entry.id] = Step(
                kernel=text(entry.kernel),
                backend=text(entry.backend),
                shapes=text(entry.shapes),
                graph=entry.graph,
                operators=operators,
                operator_names=[names[entry.graph][index] for index in operators],
                calls=0,
                seconds=0.0,
                multiply_adds=0,
                bytes=0,
            )
        step = steps[entry.id]
        step["calls"] += 1
        step["seconds"] += entry.seconds
        step["multiply_adds"] += entry.multiply_adds
        step["bytes"] += entry.bytes
    return list(steps.values())


def statistics(runner: Runner) -> Statistics:
    counted = _library.Statistics()
    check(lib.redpoll_runner_statistics(runner.handle, counted), RuntimeError)
    operators = lib.redpoll_model_operator_count(runner.model.handle, counted.graph)
    return Statistics(
        weight_bytes=counted.weight_bytes,
        arena_bytes=counted.arena_bytes,
        multiply_adds=counted.multiply_adds,
        operator_multiply_adds=counted.operator_multiply_adds[:operators],
        partial=bool(counted.partial),
    )
