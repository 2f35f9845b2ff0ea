#!/usr/bin/env python3
"""Holds `warpsim capture` against a Hopper GPU. Needs nvcc and ncu on PATH, and PyTorch, Triton and torchvision."""

import csv
import json
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WARPSIM = Path(sys.argv.pop(1) if len(sys.argv) > 1 else HERE.parent.parent / "build" / "warpsim").resolve()
SCRATCH = tempfile.TemporaryDirectory()
BUILDS = {
    "paths": ["paths.cu", "-arch=sm_90", "-lineinfo"],
    "hopper": ["hopper.cu", "-gencode=arch=compute_90a,code=sm_90a"],
    "launches": ["launches.cu", "-arch=sm_90"],
    "ptx": ["launches.cu", "-gencode=arch=compute_80,code=compute_80"],
    "linked": ["linked.cu", "-arch=sm_90", "-rdc=true"],
}
STEP: tuple[str | Path, ...] = ("--profile-from-start", "off", "--", sys.executable, HERE / "steps.py")
# How often these poll depends on timing, and a trace keeps one poll.
WAITING = (
    "gridSync",
    "DeviceScanKernel",
    "tensorPipeline",
    "clusters",
    "Onesweep",
    "nvjet",
    "cudnn",
    "product",
)


def run(*words: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words,
        input=text,
        capture_output=True,
        text=True,
        cwd=SCRATCH.name,
        timeout=300,
        check=False,
        start_new_session=True,  # A program may interrupt its whole group.
    )


def setUpModule() -> None:
    def build(name: str) -> None:
        source, *options = BUILDS[name]
        run("nvcc", "-std=c++17", HERE / source, *options, "-o", name).check_returncode()

    with ThreadPoolExecutor() as pool:
        list(pool.map(build, BUILDS))


class Capture:
    def __init__(self, *words: str | Path, text: str = "") -> None:
        self.folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
        done = run(WARPSIM, "capture", "--json", "-o", self.folder, *words, text=text)
        self.status, self.messages = done.returncode, done.stderr
        self.kernels: list[dict[str, Any]] = json.loads(done.stdout)["kernels"]
        self.grids = [kernel["grid"][0] for kernel in self.kernels]

    def counted_instructions(self) -> list[int]:
        with (self.folder / "counters.csv").open() as file:
            return [int(row["smsp__inst_executed.sum"]) for row in list(csv.DictReader(file))[1:]]

    def replay(self) -> dict[str, Any]:
        document: dict[str, Any] = json.loads(run(WARPSIM, "run", "--json", self.folder).stdout)
        return document


class CaptureTest(unittest.TestCase):
    def check_exact(self, *program: str | Path) -> None:
        capture = Capture("--", *program)
        self.assertEqual(capture.status, 0, capture.messages)
        self.assertNotIn("no counters", capture.messages)
        self.assertIn(run(*program).stdout, capture.messages)
        for kernel, counted in zip(capture.kernels, capture.counted_instructions(), strict=True):
            with self.subTest(kernel["name"][:80]):
                self.assertNotIn("settled", " ".join(kernel["approximations"]))
                if not any(word in kernel["name"] for word in (*WAITING, "prints")):
                    # Under recursion the hardware's lanes do not always meet where the code says.
                    allowed = 0.03 if kernel["name"].startswith("calls") else 0.01
                    self.assertAlmostEqual(kernel["warp_instructions"] / counted, 1, delta=allowed)
        replay = run(WARPSIM, "run", capture.folder)
        self.assertEqual(replay.returncode, 0, replay.stderr)

    def test_results_are_unchanged_and_instructions_match_the_counter(self) -> None:
        for program in ("./paths", "./hopper", "./linked", "./ptx ranges", "./launches graph"):
            with self.subTest(program):
                self.check_exact(*program.split())

    def test_pytorch_and_triton(self) -> None:
        self.check_exact(sys.executable, HERE / "model.py")

    def test_both_runs_select_the_same_launches(self) -> None:
        for options, program, grids in [
            ("--nvtx step", "./launches ranges", [3, 4]),
            ("--profile-from-start off", "./launches ranges", [2, 3, 4]),
            ("--unique", "./launches graph", [2, 3, 4, 9]),
            ("--kernel ^bump --skip 2 --count 3", "./launches ranges; ./launches graph", [3, 2, 9]),
        ]:
            with self.subTest(options):
                capture = Capture(*options.split(), "--", "sh", "-c", program)
                self.assertEqual(capture.grids, grids)
                self.assertNotIn("no counters", capture.messages)

    def test_kernels_that_are_left_out_compute_the_same_beside_traced_ones(self) -> None:
        for pattern, program, grids in [
            ("^bump", "./launches graph", [2, 9, 2, 2]),
            ("^bump", "./ptx timed", [1, 2]),
            ("tensorPipeline", "./hopper", [3]),
            ("nothing", "./launches graph", []),
        ]:
            with self.subTest(f"{pattern} {program}"):
                capture = Capture("--no-counters", "--kernel", pattern, "--", *program.split())
                self.assertEqual((capture.status, capture.grids), (0, grids), capture.messages)
                self.assertIn(run(*program.split()).stdout, capture.messages)

    def test_unique_merges_only_the_same_work(self) -> None:
        capture = Capture("--unique", "--", "./launches", "repeats")
        kept = {kernel["launch"]: kernel["weight"] for kernel in capture.kernels}
        self.assertEqual(kept, {0: 3, 2: 1, 3: 2, 4: 1, 6: 1})
        measured = capture.replay()["totals"]["measured"]
        self.assertEqual(measured["warp_instructions"], sum(capture.counted_instructions()))

    def test_unique_pairs_kernels_of_one_name_and_shape(self) -> None:
        capture = Capture("--unique", *STEP, "transforms")
        self.assertTrue(any(kernel["weight"] > 1 for kernel in capture.kernels))
        self.assertTrue(all("measured" in kernel for kernel in capture.replay()["kernels"]), capture.messages)

    def test_unique_keeps_the_totals_of_a_training_step(self) -> None:
        for model in ("language_model", "resnet"):
            whole, unique = Capture(*STEP, model), Capture("--unique", *STEP, model)
            self.assertLess(len(unique.kernels), 0.6 * len(whole.kernels))
            totals = [capture.replay()["totals"] for capture in (whole, unique)]
            for kind in ("simulated", "measured"):
                with self.subTest(f"{model} {kind}"):
                    without, merged = (total[kind]["duration_ns"] for total in totals)
                    print(f"{model}, {kind}: {without:.0f} ns in {len(whole.kernels)} launches,", end=" ")
                    print(f"{merged:.0f} ns in {len(unique.kernels)}")
                    self.assertAlmostEqual(merged / without, 1, delta=0.02)

    def test_a_kernel_in_a_graphs_loop_is_refused(self) -> None:
        capture = Capture("--no-counters", "--", "./launches", "loop")
        self.assertEqual(["error" in kernel for kernel in capture.kernels], [False, True])
        self.assertIn("ran more than once", capture.messages)

    def test_threads_and_streams(self) -> None:
        self.assertEqual(
            sorted(Capture("--no-counters", "--", "./launches", "threads").grids), [2, 2, 2, 3, 3, 3]
        )

    def test_a_pushed_range_leaves_other_threads_out_and_says_so(self) -> None:
        capture = Capture("--nvtx", "step", "--", "./launches", "backward")
        self.assertEqual((capture.status, capture.grids), (0, [1]))
        self.assertIn("another thread", capture.messages)

    def test_input_and_status_pass_through(self) -> None:
        capture = Capture("--", "./launches", "input", text="3")
        self.assertEqual((capture.status, capture.grids, capture.counted_instructions()), (7, [3], [36]))

    def test_a_crash_or_a_fault_loses_nothing_that_had_finished(self) -> None:
        self.assertEqual(Capture("--no-counters", "--", "./launches", "crash").grids, [1, 2])
        fault = Capture("--no-counters", "--", "./launches", "fault")
        self.assertEqual(["error" in kernel for kernel in fault.kernels], [False, True])

    def test_ctrl_c_loses_only_the_running_launch(self) -> None:
        capture = Capture("--no-counters", "--", "./launches", "interrupt")
        self.assertEqual((capture.status, capture.grids), (130, [1, 2]))
        replay = run(WARPSIM, "run", capture.folder)
        self.assertEqual(replay.returncode, 0, replay.stderr)


if __name__ == "__main__":
    unittest.main()
