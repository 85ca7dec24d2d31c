"""What users install: the libraries, `cmake --install` and the wheel."""

import os
import re
import subprocess
import sys

import pytest

from paths import BUILD, DEMO_MODEL, DEMO_PICTURE, ROOT


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_library_exports_the_header_and_nothing_else():
    declared = re.findall(r"^REDPOLL_API [^(]*?(\w+)\(", (ROOT / "include/redpoll/redpoll.h").read_text(), re.M)
    exported = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", BUILD / "lib/libredpoll.so")
    assert sorted(exported.split()) == sorted(declared)
    assert all(name.startswith("redpoll_") for name in declared)


@pytest.mark.parametrize("binary", ["lib/libredpoll.so", "bin/redpoll"])
def test_needs_only_the_language_runtime(binary):
    needed = set(re.findall(r"NEEDED\s+(\S+?)\.so", output_of("objdump", "-p", BUILD / binary)))
    assert "libc" in needed
    assert {name for name in needed if not name.startswith("ld-")} <= {
        *("libc", "libm", "libpthread", "libdl"),
        *("libstdc++", "libgcc_s"),
    }


def test_installed_command_runs(prefix):
    assert sorted(path.name for path in prefix.iterdir()) == ["bin", "include", "lib"]
    assert "star" in output_of(prefix / "bin/redpoll", "run", DEMO_MODEL, DEMO_PICTURE, "--top=1")
    assert "Loaded model" in output_of(prefix / "bin/benchmark_model", f"--graph={DEMO_MODEL}", "--dry_run=true")


@pytest.mark.parametrize(
    ("compiler", "source", "library", "shape"),
    [
        (["cc", "-std=c99"], "classify.c", ["-lredpoll"], "circle"),
        (["cc", "-std=c99"], "classify.c", ["-l:libredpoll.a", "-lstdc++", "-lm", "-pthread"], "circle"),
        (["c++", "-std=c++20"], "classify.cc", ["-lredpoll"], "square"),
    ],
    ids=["c", "static", "c++"],
)
def test_a_program_builds_against_the_installation(prefix, tmp_path, compiler, source, library, shape):
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{prefix}/include", f"-L{prefix}/lib"]
    output_of(*compiler, *flags, ROOT / "examples" / source, *library, f"-Wl,-rpath,{prefix}/lib", cwd=tmp_path)
    assert output_of(tmp_path / "a.out", DEMO_MODEL) == f"{shape}\n"


def test_the_wheel_serves_python_and_the_command_line(tmp_path):
    pytest.importorskip("scikit_build_core")
    pip = [sys.executable, "-m", "pip"]
    # Beside the release build, with its compiler and through ccache, so that nothing is compiled twice.
    compiler = re.search(r"^CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]
    defines = ["REDPOLL_CCACHE=ON", f"CMAKE_CXX_COMPILER={compiler}"]
    settings = ["--config-settings=build-dir=build/wheel", *(f"--config-settings=cmake.define.{d}" for d in defines)]
    output_of(*pip, "wheel", "--no-deps", "--no-build-isolation", *settings, "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("redpoll-*-py3-none-*.whl")
    site = tmp_path / "site"
    output_of(*pip, "install", "--no-deps", "--no-index", "--target", site, wheel)

    assert (site / "redpoll/py.typed").exists()
    assert "star" in output_of(site / "bin/redpoll", "run", DEMO_MODEL, DEMO_PICTURE, "--top=1")
    environment = os.environ | {"PYTHONPATH": str(site)}
    assert output_of(sys.executable, ROOT / "examples/classify.py", DEMO_PICTURE, env=environment) == "star\n"
    assert output_of(sys.executable, ROOT / "examples/tflite/switch.py", DEMO_MODEL, env=environment) == "square\n"
