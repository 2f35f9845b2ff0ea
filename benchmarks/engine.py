"""Measures the engine: its threads, how smoothly it answers a small change, and what it says binds a launch."""

import json
import os
import statistics
from pathlib import Path
from typing import Any

from measure import CORPUS, Bench, table
from sections import captures, tiles

SMALL_GAINS = [
    "chip.sms=133",
    "l1.bytes=1.01x",
    "l2.bytes=1.01x",
    "l2.read_bytes_per_cycle=1.01x",
    "l2.write_bytes_per_cycle=1.01x",
    "dram.bytes_per_cycle=1.01x",
    "dispatch.blocks_per_cycle=1.01x",
    "clock.sm_mhz=1.01x",
    "clock.l2_mhz=1.01x",
]
# The causes for which a sweep has no row, since only the kernel can change them.
OWN_CAUSES = {"small_grid", "tail", "warp_imbalance", "latency"}


def threads(bench: Bench) -> str:
    cores = len(os.sched_getaffinity(0))
    counts = [count for count in (2, 4, 8, 16) if count <= cores]
    launches: dict[str, tuple[Path, int]] = {
        "tiles, 20 times the grid": (tiles(bench, 20), 0),
        "streaming": (CORPUS / "bandwidth", 0),
        "transposition": (CORPUS / "bandwidth", 5),
        "random access": (CORPUS / "bandwidth", 6),
        "stencil": (CORPUS / "bandwidth", 8),
    }
    rows = []
    for name, (path, launch) in launches.items():
        one, *many = [
            bench.run("run", path, "--launch", launch, "--json", "--jobs", jobs, repeats=3)
            for jobs in (1, *counts)
        ]
        if any(run.kernels() != one.kernels() for run in many):
            raise SystemExit(f"the result of {name} depends on --jobs")
        gains = [f"{one.wall_s / run.wall_s:.1f}" for run in many]
        rows.append([name, f"{one.instructions():,}", f"{one.wall_s:.2f}", *gains])
    return table(["launch", "warp instructions", "1 thread, s", *map(str, counts)], rows)


def durations(bench: Bench, *options: str) -> dict[str, float]:
    return {
        f"{folder.name}/{kernel['launch']}": kernel["simulated"]["duration_ns"]
        for folder in captures()
        for kernel in bench.run("run", folder, "--json", *options).kernels()
    }


def smoothness(bench: Bench) -> str:
    before = durations(bench)
    rows = []
    for setting in SMALL_GAINS:
        costs = {
            name: 100 * (ns / before[name] - 1) for name, ns in durations(bench, "--set", setting).items()
        }
        worst = max(costs, key=costs.__getitem__)
        over = sum(cost > 3 for cost in costs.values())
        mean = statistics.mean(costs.values())
        rows.append([f"`{setting}`", f"{mean:+.2f}", str(over), f"{costs[worst]:+.1f}", worst])
    return table(["change", "mean change of time, %", "launches over +3%", "worst, %", "launch"], rows)


def is_borne_out(cause: str, ranking: list[dict[str, Any]]) -> bool:
    gains = {row["id"]: row["doubled_speedup"] or 1 for row in ranking if row.get("id")}
    # Halving a latency is what relieves it.
    gains |= {
        row["id"]: row["halved_speedup"]
        for row in ranking
        if row.get("id") in ("turnover", "launch_overhead")
    }
    if cause in OWN_CAUSES:
        return all(gain < 1.15 for name, gain in gains.items() if name != "launch_overhead")
    # These rows include the one that was named.
    wider = (
        "issue"
        if cause in ("arithmetic", "tensor")
        else "occupancy_limits"
        if cause.endswith("_limit")
        else ""
    )
    best = max(gain for name, gain in gains.items() if name != wider)
    return bool(gains[cause.replace("barriers", "blocks")] >= 0.95 * best)


def binding(bench: Bench) -> str:
    rows = []
    for folder in captures():
        kernels = bench.run("run", folder, "--json").kernels()
        missed = []
        for kernel in kernels:
            sweep = bench.run("sweep", folder, "--launch", kernel["launch"], "--sensitivity", "--json")
            if not is_borne_out(kernel["bound_by"], json.loads(sweep.output)["sensitivity"]):
                missed.append(str(kernel["launch"]))
        rows.append([folder.name, str(len(kernels)), str(len(kernels) - len(missed)), ", ".join(missed)])
    return table(["capture", "launches", "borne out", "the others"], rows)
