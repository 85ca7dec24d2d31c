"""Where the tests find the sources and the build."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build" / "release"
COMMAND = Path(os.environ.get("REDPOLL_COMMAND", BUILD / "bin" / "redpoll")).absolute()
DEMO_MODEL = ROOT / "examples" / "shapes" / "shapes.tflite"
DEMO_PICTURE = ROOT / "examples" / "shapes" / "star.png"
SHARED = ROOT.parent / "shared"  # Results recorded from TensorFlow Lite, if they lie beside the checkout.
