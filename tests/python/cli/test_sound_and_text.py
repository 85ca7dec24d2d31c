import io
import wave

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tflite_metadata
from graph_builder import GraphBuilder
from small_models import passthrough, two_signatures


def wav(frames, width=2, channels=1, rate=16000):
    with wave.open(stream := io.BytesIO(), "wb") as sound:
        sound.setparams((channels, width, rate, 0, "NONE", ""))
        sound.writeframes(frames)
    return stream.getvalue()


def float_wav(samples):
    content = wav(samples.tobytes())
    return content[:20] + b"\3\0" + content[22:34] + bytes([8 * samples.itemsize, 0]) + content[36:]


def tone(pitch, rate):
    return 0.4 * np.sin(2 * np.pi * pitch * np.arange(rate // 10) / rate)


MONO = wav(np.int16([16384, -32768]).tobytes())
STEREO = wav(np.int16([16384, 0, -32768, -32768]).tobytes(), channels=2)


@pytest.mark.parametrize(
    ("sound", "dtype", "shape", "expected", "note"),
    [
        (MONO, np.float32, [-1, -1], [[0.5, -1]], "16000 Hz"),
        (MONO, np.float32, [3, 1], [[0.5], [-1], [0]], "padded with silence to 3"),
        (MONO, np.int16, [2], [16384, -32768], "16000 Hz"),
        (wav(b"\xc0\x00\x80", width=1), np.float32, [2], [0.5, -1], "cut to 2"),
        (wav(b"\x00\x00\x40\x00\x00\x80", width=3), np.float32, [2], [0.5, -1], "16000 Hz"),
        (float_wav(np.float32([0.5, -1])), np.float32, [2], [0.5, -1], "--sample-rate"),
        (float_wav(np.float64([0.5, -1])), np.float32, [2], [0.5, -1], "16000 Hz"),
        (STEREO, np.float32, [1, -1], [[0.25, -1]], "mixed to mono"),
        (STEREO, np.float32, [-1, 2], [[0.5, 0], [-1, -1]], "16000 Hz"),
    ],
)
def test_sound(run, sound, dtype, shape, expected, note):
    assert_array_equal(run.array(passthrough(dtype, shape), sound), expected)
    assert note in run.messages


@pytest.mark.parametrize(
    ("sound", "shape", "message"), [(MONO, [1, 49, 10], "not a waveform"), (MONO[:30], [2], "damaged")]
)
def test_bad_sound(run, sound, shape, message):
    run(passthrough(np.float32, shape), sound, status=1)
    assert message in run.messages


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
@pytest.mark.parametrize("in_metadata", [False, True])
def test_sound_is_resampled_without_aliases(run, rate, in_metadata):
    metadata = tflite_metadata.describe([0], [1], "", sample_rate=16000) if in_metadata else None
    levels = tone(440, rate) + (tone(11000, rate) if rate > 22000 else 0)
    sound = wav(np.round(levels * 32768).astype(np.int16).tobytes(), rate=rate)
    flags = [] if in_metadata else ["--sample-rate", "16000"]
    heard = run.array(passthrough(np.float32, [-1], metadata=metadata), sound, *flags)
    assert_allclose(heard[100:-100], tone(440, 16000)[100:-100], atol=2e-4)  # The filter runs in at both ends.
    assert f"resampled from {rate} to 16000 Hz" in run.messages


def test_text_is_an_argument_or_a_file(run):
    model = passthrough(object, [-1])
    assert run.array(model, "two words").tolist() == [b"two words"]
    assert run.array(model, b"RIFF\x00\xff").tolist() == [b"RIFF\x00\xff"]
    run(passthrough(object, [2]), "one", status=1)
    assert "not one string" in run.messages


def test_signature(run):
    results = run.arrays(two_signatures(), np.float32([5]), np.float32([2]), "--signature", "arithmetic")
    assert results == {"sum": [7], "difference": [3]}
    assert_array_equal(run.arrays(two_signatures(), np.float32([1, 2]), "--signature", "negate")["y"], [[-1, -2]])
    run(two_signatures(), "--signature", "other", status=1)
    assert '"arithmetic", "negate"' in run.messages


def test_graphdef_names(run):
    g = GraphBuilder()
    x = g.placeholder("x", np.float32, [])
    g.op("Square", [g.op("Neg", [x], "negative", T=np.float32)], "square")
    assert run.arrays(g.finish(), np.array(np.float32(3))) == {"square": 9}
    names = ["--inputs", "negative", "--outputs", "square,negative"]
    assert run.arrays(g.finish(), np.array(np.float32(4)), *names) == {"square": 16, "negative": 4}
