"""Measures of memory, for tests and for bench/resources.py. Each wants a process of its own."""

import ctypes
import gc
import os

import numpy as np

from redpoll import Interpreter


def resident_bytes():
    with open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[1]) * os.sysconf("SC_PAGESIZE")


def growth(step, count):
    """Of resident memory, over `count` steps that follow a tenth as many."""
    for index in range(-count // 10, count):
        if index == 0:
            before = resident_bytes()
        step(index)
    return resident_bytes() - before


def growth_over_runs(model, count, **options):
    """`model` takes float32 images of any size. There are more sizes than a runner keeps plans."""
    interpreter = Interpreter(model_content=model, **options)
    (given,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    pictures = [np.ones((1, 4 + i % 7, 4 + i // 7, given["shape"][3]), np.float32) for i in range(21)]

    def run(index):
        picture = pictures[index % len(pictures)]
        interpreter.resize_tensor_input(given["index"], picture.shape)
        interpreter.allocate_tensors()
        interpreter.set_tensor(given["index"], picture)
        interpreter.invoke()
        interpreter.get_tensor(result["index"])

    return growth(run, count)


def growth_over_loads(path, count, **options):
    def load(_):
        interpreter = Interpreter(path, **options)
        interpreter.allocate_tensors()
        interpreter.invoke()

    return growth(load, count)


def running_clones(path, count):
    first = Interpreter(path)
    clones = [first, *(first.clone() for _ in range(count - 1))]
    for clone in clones:
        clone.allocate_tensors()
        clone.invoke()
    return clones


def memory_of_clones(path, count):
    """The resident memory of that many clones, the size of the file, and one runner's arena, inputs and outputs."""
    running_clones(path, 1)  # Brings in the library's code, which is no runner's memory.
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    before = resident_bytes()
    first, *_others = running_clones(path, count)
    taken = resident_bytes() - before
    ports = first.get_input_details() + first.get_output_details()
    tensors = first.get_statistics()["arena_bytes"] + sum(first.get_tensor(port["index"]).nbytes for port in ports)
    return taken, os.path.getsize(path), tensors
