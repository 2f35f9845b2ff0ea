#!/usr/bin/env python3
"""Times `warpsim capture` on a GPU, and prints the tables of docs/capture.md. Needs nvcc on PATH."""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import REPOSITORY, Bench, Words, bytes_in, run_once, table

UNSELECTED = {
    "long": "One long launch",
    "short": "2,000 short launches",
    "graph": "A graph's first launch: arithmetic",
    "loads": "A graph's first launch: loads",
}


def rate_row(bench: Bench, name: str, program: Words) -> list[str]:
    folder = bench.new_path("capture")
    run = bench.run("capture", "--no-counters", "--json", "-o", folder, "--", *program)
    kernels = run.kernels()
    count = sum(kernel["warp_instructions"] for kernel in kernels)
    alone = run_once(program, bench.scratch).wall_s
    size = bytes_in(folder, "*.wst", "*.wsp") / count
    return [
        name,
        f"{len(kernels):,}",
        f"{count:,}",
        f"{alone:.2f}",
        f"{run.wall_s:.2f}",
        f"{count / run.wall_s / 1e6:.0f}",
        f"{size:.4f}",
    ]


def milliseconds(*words: str | Path) -> dict[str, str]:
    lines = subprocess.run(words, capture_output=True, text=True, check=True).stderr.splitlines()
    return dict(line.removesuffix(" ms").split(": ") for line in lines if line.endswith(" ms"))


def filtered_out(bench: Bench, launches: Path) -> str:
    def selecting(pattern: str) -> dict[str, str]:
        options = ["--no-counters", "--kernel", pattern, "-o", str(bench.new_path("capture"))]
        return milliseconds(bench.warpsim, "capture", *options, "--", launches, "timed")

    runs = [milliseconds(launches, "timed"), selecting("nothing"), selecting("bump")]
    rows = [[title, *(run[key] for run in runs)] for key, title in UNSELECTED.items()]
    return table(["Not selected, ms", "alone", "none of its module selected", "one selected"], rows)


def main() -> None:
    warpsim = Path(sys.argv[1] if len(sys.argv) > 1 else REPOSITORY / "build" / "warpsim").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        bench, launches = Bench(warpsim, Path(scratch)), Path(scratch) / "launches"
        subprocess.run(
            ["nvcc", "-arch=native", REPOSITORY / "tests/gpu/launches.cu", "-o", launches], check=True
        )
        rows = [
            rate_row(bench, f"Workloads: {group}", [warpsim.with_name("warpsim-workloads"), group])
            for group in ("kinds", "causes", "applications")
        ]
        rows.append(rate_row(bench, "One long loop", [launches, "long", 20000]))
        rows.append(rate_row(bench, "Short launches", [launches, "short", 2000]))
        headings = [
            "Program",
            "launches",
            "warp instructions",
            "alone, s",
            "captured, s",
            "million per s",
            "bytes each",
        ]
        print(table(headings, rows), filtered_out(bench, launches), sep="\n")


if __name__ == "__main__":
    main()
