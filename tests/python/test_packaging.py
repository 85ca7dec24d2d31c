"""What users install: the libraries, `cmake --install` and the wheel."""

import os
import re
import sys
import zipfile

import pytest

from paths import BUILD, DEMO_MODEL, DEMO_PICTURE, ROOT
from tools import exported_by, output_of


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_library_exports_the_header_and_nothing_else():
    declared = re.findall(r"^REDPOLL_API [^(]*?(\w+)\(", (ROOT / "include/redpoll/redpoll.h").read_text(), re.M)
    assert exported_by(BUILD / "lib/libredpoll.so") == sorted(declared)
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


def test_pkg_config_finds_the_installation(prefix, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    flags = output_of("pkg-config", "--static", "--cflags", "--libs", "redpoll", env=environment).split()
    output_of("cc", "-static", ROOT / "examples/classify.c", *flags, cwd=tmp_path)
    assert output_of(tmp_path / "a.out", DEMO_MODEL) == "circle\n"


def test_a_cmake_project_finds_the_installation(prefix, tmp_path):
    output_of("cmake", "-S", ROOT / "tests/consumer", "-B", tmp_path, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path)
    for program, shape in {"with_shared": "circle", "with_static": "circle", "with_tflite_api": "circle"}.items():
        assert output_of(tmp_path / program, DEMO_MODEL) == f"{shape}\n"


def test_the_android_archive_takes_only_libraries_for_large_pages(tmp_path):
    def pack(page_size):
        for name in ("redpoll", "tensorflowlite_jni", "tensorflowlite_gpu_jni"):
            output_of(
                "cc", "-shared", "-xc", "/dev/null", f"-zmax-page-size={page_size}", f"-olib{name}.so", cwd=tmp_path
            )
        output_of(ROOT / "bindings/java/build_aar.sh", "classes.jar", "out.aar", "arm64-v8a=.", cwd=tmp_path)

    (tmp_path / "classes.jar").touch()
    with pytest.raises(AssertionError, match="16 KB pages"):
        pack(4096)
    pack(16384)
    names = zipfile.ZipFile(tmp_path / "out.aar").namelist()
    assert {"AndroidManifest.xml", "classes.jar", "jni/arm64-v8a/libredpoll.so"} <= set(names)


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
