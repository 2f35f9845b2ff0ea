"""Times `explain` and its pictures, at the sizes that a training run gives."""

import json
import random
import re
from pathlib import Path

from measure import CORPUS, Bench, table
from sections import repeated, tiles

KERNEL_LINE = re.compile(r"(?m)^(?=  \S.*, Context \d+, Stream \d+)")


def rescaled(launch: str, grid_factor: int, rng: random.Random) -> str:
    """A real launch with more waves and its own counters, so that no two are the same problem."""

    def scale(label: str, factor: float, digits: int) -> None:
        nonlocal launch
        launch = re.sub(
            rf"(?m)^(\s+{label}\s.*\s)([\d,.]+)$",
            lambda found: f"{found[1]}{float(found[2].replace(',', '')) * factor:.{digits}f}",
            launch,
        )

    launch = re.sub(r"\((\d+), 1, 1\)x", lambda grid: f"({int(grid[1]) * grid_factor}, 1, 1)x", launch)
    time_factor = grid_factor * rng.uniform(1, 1.2)
    scale("Grid Size", grid_factor, 0)
    scale("Waves Per SM", grid_factor, 2)
    scale("Elapsed Cycles", time_factor, 0)
    scale("(?:(?:Average )?SM|Average SMSP) Active Cycles", time_factor, 2)
    scale("Duration", time_factor, 2)
    scale("Achieved Occupancy", rng.uniform(0.8, 1), 2)
    return launch


def report(bench: Bench, count: int, grid_factor: int) -> Path:
    heading, *launches = KERNEL_LINE.split((CORPUS / "causes" / "ncu.txt").read_text())
    rng = random.Random(count)
    path = bench.new_path("ncu.txt")
    with path.open("w") as file:
        file.write(heading)
        for number in range(count):
            file.write(rescaled(launches[number % len(launches)], grid_factor, rng))
    return path


def pytorch_trace(bench: Bench, count: int) -> Path:
    """Steps of 200 different kernels, whose times vary by a few percent."""
    rng = random.Random(count)
    kernels = [
        (round(2 ** rng.uniform(4, 17)), rng.choice([128, 256, 512]), rng.randrange(16, 96))
        for _ in range(200)
    ]
    path = bench.new_path("trace.json")
    with path.open("w") as file:
        file.write('{"deviceProperties": [{"id": 0, "name": "h100", "computeMajor": 9}], "traceEvents": [{}')
        for number in range(count):
            grid, block, registers = kernels[number % len(kernels)]
            shape = {"grid": [grid, 1, 1], "block": [block, 1, 1], "registers per thread": registers}
            event = {"cat": "kernel", "name": f"kernel{number % len(kernels)}", "ts": number}
            timed = {
                "dur": round((4 + grid / 100) * rng.gauss(1, 0.02), 3),
                "args": shape | {"shared memory": 0},
            }
            file.write(f",\n{json.dumps(event | timed)}")
        file.write("]}")
    return path


def profiles(bench: Bench) -> str:
    cases = [
        *[("Nsight Compute", count, report(bench, count, 1)) for count in (1, 50, 10_000)],
        ("Nsight Compute, grids times 1,000", 10_000, report(bench, 10_000, 1000)),
        ("PyTorch", 100_000, pytorch_trace(bench, 100_000)),
    ]
    rows = []
    for name, count, path in cases:
        run = bench.run("explain", path, repeats=5 if count <= 50 else 1)
        if "unexplained" not in run.output and "inferred" not in run.output:
            raise SystemExit(f"explain found no causes in {path}")
        rows.append([name, f"{count:,}", f"{run.cpu_s:.2f}", f"{run.wall_s:.2f}", f"{run.peak_mib:.0f}"])
    return table(["file", "launches", "CPU s", "wall s", "peak MiB"], rows)


def pictures(bench: Bench) -> str:
    cases = {
        "one small launch": tiles(bench, 1),
        "one large launch": tiles(bench, 200),
        "10,000 launches": repeated(bench, tiles(bench, 1 / 48), 10_000),
    }
    files = {option: bench.new_path(option) for option in ("html", "svg", "dot", "timeline")}
    options = [f"--{option}={file}" for option, file in files.items()]
    rows = []
    for name, path in cases.items():
        run = bench.run("explain", path, *options)
        sizes = [f"{file.stat().st_size / 1000:,.0f}" for file in files.values()]
        rows.append([name, f"{run.cpu_s:.2f}", f"{run.wall_s:.2f}", f"{run.peak_mib:.0f}", *sizes])
    return table(
        ["`explain`", "CPU s", "wall s", "peak MiB", *[f"`--{option}`, kB" for option in files]], rows
    )
