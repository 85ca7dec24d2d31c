"""Runs the tools that build and look into binaries."""

import subprocess


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def exported_by(library):
    return sorted(
        output_of("nm", "--dynamic", "--defined-only", "--extern-only", "--format=just-symbols", library).split()
    )
