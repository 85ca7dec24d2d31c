"""Runs tests/csharp and the example under Mono."""

import json
import shutil

import pytest

import redpoll
from paths import BUILD, ROOT

PACKAGE = ROOT / "bindings/csharp"

pytestmark = pytest.mark.skipif(not shutil.which("mcs"), reason="no Mono")


@pytest.fixture(scope="module")
def programs(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("csharp")
    library = folder / "Redpoll.dll"
    run("mcs", "-warnaserror", "-target:library", f"-out:{library}", *PACKAGE.glob("Runtime/*.cs"))
    run("mcs", f"-r:{library}", f"-out:{folder}/tests.exe", *ROOT.glob("tests/csharp/*.cs"))
    run("mcs", f"-r:{library}", f"-out:{folder}/classify.exe", ROOT / "examples/Classify.cs")
    return folder


@pytest.mark.parametrize("suite", ["UnityClient", "PackageTests"])
def test_under_mono(run, programs, suite):
    count = (ROOT / f"tests/csharp/{suite}.cs").read_text().count("public static void")
    assert run("mono", programs / "tests.exe", suite, LD_LIBRARY_PATH=BUILD / "lib").count("PASS") == count


def test_the_example(run, programs):
    assert run("mono", programs / "classify.exe", "shapes.tflite", LD_LIBRARY_PATH=BUILD / "lib") == "square\n"


def test_the_package_has_the_librarys_version():
    assert json.loads((PACKAGE / "package.json").read_text())["version"] == redpoll.__version__
