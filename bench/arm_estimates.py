"""Estimates how near the Arm kernels' inner loops come to each core's peak, since emulated time means nothing.

Reads the objects of the `aarch64` and `armv7` presets, and gives each innermost loop to llvm-mca. The peak is what the
same model makes of the loop's multiplications alone. Caches are not modelled.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MULTIPLY = re.compile(r"(fmla|vmla|smlal|sdot|usdot|usmmla)")
ROUNDS = 200
MCA = os.environ.get("LLVM_MCA", "llvm-mca")


@dataclass
class Core:
    name: str
    preset: str
    model: str  # LLVM has none of its own for some cores.
    byte_tier: str

    @property
    def triple(self) -> str:
        return "arm-linux-gnueabihf" if self.preset == "armv7" else "aarch64-linux-gnu"


CORES = [
    Core("Cortex-A7", "armv7", "cortex-a9", "neon"),
    Core("Cortex-A53", "aarch64", "cortex-a53", "neon"),
    Core("Cortex-A55", "aarch64", "cortex-a55", "dotprod"),
    Core("Cortex-A76", "aarch64", "neoverse-n1", "dotprod"),
]

# The title, whether it multiplies bytes, its source, and its functions.
KERNELS = [
    ("float GEMM", False, "gemm", r"multiply_rows<\(rp::cpu::Arithmetic\)0"),
    ("int8 GEMM", True, "gemm", r"multiply_rows<\(rp::cpu::Arithmetic\)1"),
    ("float depthwise 3x3", False, "depthwise", r"convolve_floats<3, 1>"),
    ("int8 depthwise 3x3", True, "depthwise", r"convolve_bytes<3, 1>"),
]


def multiplications(loop: list[str]) -> list[str]:
    return [line for line in loop if MULTIPLY.match(line)]


def straight_loops(core: Core, tier: str, source: str, function: str) -> Iterator[list[str]]:
    """The loops without further branches, less the branch that closes each."""
    path = Path(f"build/{core.preset}/src/CMakeFiles/redpoll_engine.dir/tiers/{tier}_{source}.cc.o")
    listing = subprocess.check_output([f"{core.triple}-objdump", "-dC", "--no-show-raw-insn", path], text=True)
    for block in listing.split("\n\n"):
        if not re.search(function, block.partition("\n")[0]):
            continue
        code = [(int(at, 16), text.strip()) for at, text in re.findall(r"^ *(\w+):\t([^@;\n]*)", block, re.MULTILINE)]
        for end, text in code:
            if branch := re.match(r"b\S*\s+(\w+) <", text):
                body = [line for at, line in code if int(branch[1], 16) <= at < end]
                if not any("<" in line for line in body):
                    yield body


def cycles(core: Core, loop: list[str]) -> float:
    triple = "thumbv7a-linux-gnueabihf" if core.preset == "armv7" else core.triple
    command = [MCA, f"-mtriple={triple}", f"-mcpu={core.model}", "-mattr=+neon", f"-iterations={ROUNDS}"]
    report = subprocess.check_output(command, input="\n".join(loop), text=True)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / ROUNDS


def main() -> None:
    print("| Core | Kernel | Multiplications | Loads | Vector spills | Share of peak |\n|---|---|--:|--:|--:|--:|")
    for core in CORES:
        for title, has_bytes, source, function in KERNELS:
            loops = straight_loops(core, core.byte_tier if has_bytes else "neon", source, function)
            loop = max(loops, key=lambda body: len(multiplications(body)))
            loads = sum(2 if "ldp" in line else 1 for line in loop if re.match(r"vld|ld[pr1]\s+[q{]", line))
            spills = sum(bool(re.match(r"vst|st[pr]\s+q", line)) for line in loop)
            share = cycles(core, multiplications(loop)) / cycles(core, loop)
            print(f"| {core.name} | {title} | {len(multiplications(loop))} | {loads} | {spills} | {share:.0%} |")


if __name__ == "__main__":
    main()
