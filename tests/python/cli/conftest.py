import io
import json
import re
import subprocess

import numpy as np
import pytest
from PIL import Image

from paths import COMMAND


class Command:
    """Runs a command in a folder of its own. An argument that is bytes, an array or a picture becomes a file."""

    def __init__(self, folder, *command):
        self.command = command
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
        result = subprocess.run([*self.command, *arguments], cwd=self.folder, capture_output=True, timeout=60)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode == status, result.stderr
        self.messages = result.stderr
        return result.stdout

    def json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--json", status=status))

    def page(self, *arguments):
        """The data in the page that --html writes, as a browser would find it."""
        self(*arguments, "--html", "page.html")
        content = (self.folder / "page.html").read_text()
        assert content.count("<script") == content.count("</script") == 2
        assert not re.search(r"\b(src|href)=|url\(|@import", content)
        return json.loads(re.search(r'id="data">(.*?)</script', content)[1])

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
    return Command(tmp_path, COMMAND, "run")


@pytest.fixture
def inspect(tmp_path):
    return Command(tmp_path, COMMAND, "inspect")


@pytest.fixture
def bench(tmp_path):
    return Command(tmp_path, COMMAND, "bench")


@pytest.fixture
def verify(tmp_path):
    return Command(tmp_path, COMMAND, "verify")


@pytest.fixture
def select(tmp_path):
    return Command(tmp_path, COMMAND, "select")


@pytest.fixture
def benchmark_model(tmp_path):
    return Command(tmp_path, COMMAND.with_name("benchmark_model"))
