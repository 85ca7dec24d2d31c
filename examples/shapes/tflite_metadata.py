"""Writes the part of TensorFlow Lite's metadata that describes a classifier: normalisation and labels."""

import io
import zipfile
from collections.abc import Mapping, Sequence

import flatbuffers
import numpy as np

ENTRY_NAME = "TFLITE_METADATA"
_NORMALIZATION_OPTIONS = 1
_TENSOR_AXIS_LABELS = 2
_AUDIO_PROPERTIES = 4


def describe(
    mean: Sequence[float], std: Sequence[float], label_file: str, *, name: str = "", sample_rate: int = 0
) -> bytes:
    """The buffer for the model's ENTRY_NAME, for its first input and its first output."""
    builder = flatbuffers.Builder()

    def table(offsets: Mapping[int, int], enums: Mapping[int, int] | None = None) -> int:
        """Both map a field's number in the metadata schema to its value."""
        builder.StartObject(8)
        for field, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(field, offset, 0)
        for field, value in (enums or {}).items():
            builder.PrependUint8Slot(field, value, 0)
        return int(builder.EndObject())

    def list_of(offset: int) -> int:
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return int(builder.EndVector())

    def floats(values: Sequence[float]) -> int:
        return int(builder.CreateNumpyVector(np.array(values, np.float32)))

    process_unit = table({1: table({0: floats(mean), 1: floats(std)})}, {0: _NORMALIZATION_OPTIONS})
    associated_file = table({0: builder.CreateString(label_file)}, {2: _TENSOR_AXIS_LABELS})
    content = {}
    if sample_rate:
        builder.StartObject(1)
        builder.PrependUint32Slot(0, sample_rate, 0)
        content[3] = table({1: builder.EndObject()}, {0: _AUDIO_PROPERTIES})
    input_tensor, output_tensor = table({4: list_of(process_unit)} | content), table({6: list_of(associated_file)})
    subgraph = table({2: list_of(input_tensor), 3: list_of(output_tensor)})
    builder.Finish(table({0: builder.CreateString(name), 3: list_of(subgraph)}), file_identifier=b"M001")
    return bytes(builder.Output())


def pack_files(model: bytes, files: Mapping[str, bytes], compression: int = zipfile.ZIP_STORED) -> bytes:
    """Appends the zip archive that holds the files which the metadata names."""
    content = io.BytesIO(model)
    with zipfile.ZipFile(content, "a") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)  # ZipInfo's fixed date keeps this repeatable.
    return content.getvalue()
