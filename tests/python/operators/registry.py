"""The list of generators. Each takes a SeededModel, an operator's name and a kind, and returns the model's outputs."""

from dataclasses import dataclass

REAL = "float32 q8 qu8 q16"
MOVED = "float32 q8 qu8 int32 int64"
EXACT = None
HYBRID_SHARE = 0.02  # Of the output's range: a last-bit difference can move a quantised input by a whole step.


@dataclass(frozen=True)
class Case:
    generate: object
    operator: str
    kind: str
    share: float | None
    kernels: str

    def __str__(self):
        return f"{self.operator}-{self.generate.__name__}-{self.kind}"


CASES = []


def case(operators, kinds, share=0.0, kernels="BUILTIN_WITHOUT_DEFAULT_DELEGATES"):
    """`kernels` names LiteRT's kernels to compare with, and `share` is that of SeededModel.assert_close."""

    def register(generate):
        CASES.extend(Case(generate, name, kind, share, kernels) for name in operators.split() for kind in kinds.split())
        return generate

    return register
