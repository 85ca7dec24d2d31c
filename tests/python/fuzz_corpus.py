"""Writes the fuzzers' starting files, a folder for each: python fuzz_corpus.py FOLDER

The models are those that the tests build, and those of fuzz_models.py.
"""

import contextlib
import gzip
import hashlib
import io
import sys
import wave
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path += [str(HERE / "operators"), str(HERE.parents[1] / "examples" / "shapes")]
sys.path += [str(HERE.parents[1] / "build" / "release" / "python")]

import numpy as np  # noqa: E402
import pytest  # noqa: E402
import test_against_litert  # noqa: E402
from PIL import Image  # noqa: E402

import fuzz_models  # noqa: E402
import small_models  # noqa: E402
import test_random_graphs  # noqa: E402
import test_tensorflow_cases  # noqa: E402
import tflite_metadata  # noqa: E402
from graph_builder import Dims, GraphBuilder, field, node_def  # noqa: E402
from model_builder import ModelBuilder  # noqa: E402
from redpoll import Interpreter  # noqa: E402

LARGEST = 12_000  # A larger file is slow to try, and few changes to it matter.
TESTS_WITH_MODELS = ["test_control_flow.py", "test_graphdef.py", "operators/test_beyond_litert.py"]
TESTS_WITH_MODELS += ["operators/test_bad_operators.py", "-k", "not long_chain and not damaged and not doubling"]


def models_of_tests():
    built = []

    def keeping(finish):
        return lambda *arguments: built.append(finish(*arguments)) or built[-1]

    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as log:
        for builder in (ModelBuilder, GraphBuilder):
            patch.setattr(builder, "finish", keeping(builder.finish))
        patch.chdir(HERE)
        failed = pytest.main(TESTS_WITH_MODELS)
    assert not failed, log.getvalue()
    return built


def tflite_models():
    for case in test_against_litert.CASES:
        attempts = (test_against_litert.build(case, seed).content for seed in range(10))
        yield next((content for content in attempts if len(content) <= LARGEST), b"")
    yield from (test_random_graphs.Network(s, kind).m.content for kind in test_random_graphs.SHARES for s in range(8))
    yield from (small_models.detector(), small_models.two_signatures(), small_models.accumulator())


def further_models():
    """No test runs these, and one that is refused would start a fuzzer nowhere."""
    for content in (*fuzz_models.tflite_models(), *fuzz_models.graphdef_models()):
        assert len(content) <= LARGEST
        interpreter = Interpreter(model_content=content)
        interpreter.allocate_tensors()
        interpreter.invoke()
        yield content


def strings_in(message, number):
    """The fields with this number, in a message that has only strings and messages."""
    at = 0
    while at < len(message):
        key, size, shift = message[at], 0, 0
        while shift == 0 or message[at] >= 128:
            at += 1
            size, shift = size | (message[at] & 127) << shift, shift + 7
        at += 1 + size
        if key >> 3 == number:
            yield message[at - size : at]


def recorded_graphs():
    """A graph for each output of the recorded cases. Floats stay inputs; other inputs become constants."""
    archive = test_tensorflow_cases.ARCHIVE
    for case in (key.removesuffix("/graph") for key in archive if key.endswith("/graph")):
        graph = archive[f"{case}/graph"].tobytes()
        nodes = {next(strings_in(node, 1)).decode(): node for node in strings_in(graph, 1)}
        functions = [function for library in strings_in(graph, 2) for function in strings_in(library, 1)]
        inputs, outputs = (names.decode().split(",") for names in archive[f"{case}/names"])
        for name, value in zip(inputs, test_tensorflow_cases.series(f"{case}/0/in"), strict=True):
            name, value = name.split(":")[0], value.astype(object) if value.dtype.kind == "S" else value
            with contextlib.suppress(KeyError):  # A type that the builder lacks.
                details = {"shape": Dims(value.shape)} if value.dtype.kind == "f" else {"value": value}
                nodes[name] = node_def(
                    "Placeholder" if "shape" in details else "Const", [], name, **details, dtype=value.dtype
                )
        for output in outputs:
            needed, pending = {}, [output]
            while pending:
                name = pending.pop().lstrip("^").split(":")[0]
                if name not in needed:
                    needed[name] = nodes[name]
                    pending += [source.decode() for source in strings_in(nodes[name], 3)]
            content, called = b"".join(field(1, node) for node in needed.values()), []
            while more := [f for f in functions if f not in called and name_of(f) in content + b"".join(called)]:
                called += more
            yield content + field(2, b"".join(field(1, function) for function in called))


def name_of(function):
    signature = next(strings_in(function, 1))
    return signature[2 : 2 + signature[1]]


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def write_sound(stream, width):
    with wave.open(stream, "wb") as sound:
        sound.setparams((2, width, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(range(48)))


def other_files():
    metadata = tflite_metadata.describe([1, 2, 3], [4], "labels.txt", name="model", sample_rate=16000)
    model = small_models.passthrough(np.float32, [1, 3], metadata=metadata)
    arrays = [np.float32([[1, 2], [3, 4]]).T, np.array([1, 2], ">i8"), np.array(["ab", "\u03a3"]), np.array([b"a"])]
    picture = Image.radial_gradient("L").resize((17, 9))
    exif = Image.Exif()
    exif[0x0112] = 6
    return {
        "metadata": [
            tflite_metadata.pack_files(model, {"other": b"", "labels.txt": b"a\nb\n"}, method)
            for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        ],
        "gpu_cache": [bytes(size) for size in range(1, 120)],
        "zip": [saved(lambda s, save=save: save(s, *arrays[:2])) for save in (np.savez, np.savez_compressed)],
        "gzip": [gzip.compress(model, mtime=0), gzip.compress(b"abab", mtime=0)],
        "npy": [saved(lambda s, array=array: np.save(s, array)) for array in arrays],
        "wav": [saved(lambda s, width=width: write_sound(s, width)) for width in (1, 2, 3, 4)],
        "labels": [b"cat\r\ndog\n", b"0 cat\n2: dog\n", "cat\n\U0001f600\n".encode("utf-16")],
        "picture": [
            saved(lambda s, mode=mode, how=how: picture.convert(mode).save(s, **how))
            for mode, how in [
                ("RGB", {"format": "JPEG", "exif": exif}),
                ("L", {"format": "JPEG", "progressive": True}),
                ("RGBA", {"format": "PNG", "exif": exif}),
                ("P", {"format": "PNG"}),
            ]
        ],
    }


def main(folder):
    models = [*models_of_tests(), *tflite_models(), *recorded_graphs(), *further_models()]
    files = other_files() | {
        "tflite": [model for model in models if model[4:8] == b"TFL3"],
        "graphdef": [model for model in models if model[4:8] != b"TFL3"],
    }
    for name, contents in files.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for content in contents:
            if 0 < len(content) <= LARGEST:
                (folder / name / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
