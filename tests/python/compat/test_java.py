"""Runs tests/java and the example against the jar that `make java` builds."""

import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from paths import DEMO_PICTURE, ROOT, SHARED

JAR = ROOT / "build/java/redpoll.jar"
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
JUNIT = ["junit-jupiter-api", "junit-jupiter-engine", "apiguardian-api", "opentest4j", "picocli"]
JUNIT += [f"junit-platform-{part}" for part in ("commons", "console", "engine", "launcher", "reporting")]

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="no JDK")


def unpack_recorded_case(folder):
    """Java can't read NumPy's archives."""
    model = SHARED / "cases/scenarios/graphdef/dynamic_rnn_basic.pb"
    if not model.exists():
        return
    facts = {"model": model}
    for name, array in np.load(model.with_suffix(".npz")).items():
        (folder / name).write_bytes(array.tobytes())
        values = array if name.endswith("names") else array.ravel()[:1] if "tol" in name else array.shape
        facts[name] = ",".join(map(str, values))
    (folder / "recorded.properties").write_text("".join(f"{name}={value}\n" for name, value in facts.items()))


def test_junit(run, models, tmp_path):
    unpack_recorded_case(models)
    include = Path(shutil.which("javac")).resolve().parents[1] / "include"
    native = tmp_path / "libnative.so"
    flags = ["-shared", "-fPIC", f"-I{include}", f"-I{include}/linux"]
    run("cc", *flags, ROOT / "tests/java/native.c", "-lEGL", "-lGLESv2", "-ldl", "-o", native)
    path = ":".join([str(JAR), str(tmp_path), *(f"/usr/share/java/{name}.jar" for name in JUNIT)])
    run("javac", "-J-XX:TieredStopAtLevel=1", "-cp", path, "-d", tmp_path, *ROOT.glob("tests/java/*.java"))
    launcher = ["org.junit.platform.console.ConsoleLauncher", "--select-package=redpoll", "--fail-if-no-tests"]
    report = run(*JAVA, "-Xcheck:jni", f"-Dtest.library={native}", "-cp", path, *launcher, "--disable-ansi-colors")
    assert "in native method" not in report  # What -Xcheck:jni finds.


def test_the_example(run):
    assert run(*JAVA, "-cp", JAR, ROOT / "examples/Classify.java", "shapes.tflite", DEMO_PICTURE) == "star\n"


def test_the_jar_is_java_8_and_keeps_to_packages_that_android_has():
    with zipfile.ZipFile(JAR) as jar:
        classes = [jar.read(name) for name in jar.namelist() if name.endswith(".class")]
    assert {content[6:8] for content in classes} == {bytes([0, 52])}
    packages = {name.decode() for content in classes for name in re.findall(rb"(javax?/[a-z/]+)/[A-Z]", content)}
    assert packages == {f"java/{name}" for name in ("io", "lang", "lang/reflect", "net", "nio", "nio/charset", "util")}
