import io
import json
import subprocess

import numpy as np
import pytest
from PIL import Image

from paths import COMMAND


class Command:
    """Runs `redpoll run` in a folder of its own. An argument that is bytes, an array or a picture becomes a file."""

    def __init__(self, folder):
        self.folder = folder
        self.files = 0

    def file(self, content, name=None, **save_options):
        if not isinstance(content, bytes):
            stream = io.BytesIO()
            if isinstance(content, Image.Image):
                content.save(stream, **{"format": "PNG"} | save_options)
            else:
                np.save(stream, content)
            content = stream.getvalue()
        self.files += 1
        name = name or f"file{self.files}"
        (self.folder / name).write_bytes(content)
        return name

    def __call__(self, *arguments, status=0):
        arguments = [self.file(a) if isinstance(a, (bytes, np.ndarray, Image.Image)) else a for a in arguments]
        result = subprocess.run([COMMAND, "run", *arguments], cwd=self.folder, capture_output=True, timeout=60)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode == status, result.stderr
        self.messages = result.stderr
        return result.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def arrays(self, *arguments):
        self(*arguments, "--output", "out.npz")
        with np.load(self.folder / "out.npz") as archive:
            return dict(archive)

    def array(self, *arguments):
        (array,) = self.arrays(*arguments).values()
        return array

    def error(self, *arguments, status=1):
        assert self(*arguments, status=status) == ""
        last = self.messages.splitlines()[-1]
        assert last.startswith("error: "), self.messages
        return last


@pytest.fixture
def run(tmp_path):
    return Command(tmp_path)
