"""warpsim beside Accel-Sim: whole processes on the same launches, each reading its own format."""

import json
import re
import shutil
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from launches import LAUNCHES, Launch
from measure import Bench, run_once, table


@dataclass(frozen=True)
class Peer:
    program: Path | None
    configurations: list[Path]
    saved: Path | None


@dataclass(frozen=True)
class PeerRun:
    instructions: int
    cpu_s: float
    peak_mib: float
    cycles: int


def last_statistic(name: str, output: str) -> int:
    # Accel-Sim also exits with status 0 when it refuses a trace.
    values = re.findall(rf"^{name} = (\d+)", output, re.MULTILINE)
    if not values:
        raise SystemExit(f"Accel-Sim printed no {name}. It ended with:\n{output[-500:]}")
    return int(values[-1])


def time_peer(bench: Bench, peer: Peer, launch: Launch) -> PeerRun:
    if peer.program is None:
        raise SystemExit(f"no time of Accel-Sim's is saved for {launch.name}: give --accelsim")
    text = launch.export(bench, "--sass", "80")
    options = [word for path in peer.configurations for word in ("-config", str(path))]
    run = run_once([peer.program, "-trace", text / "kernelslist.g", *options], text)
    shutil.rmtree(text)
    instructions = last_statistic("gpgpu_n_tot_w_icount", run.output)
    return PeerRun(instructions, run.cpu_s, run.peak_mib, last_statistic("gpu_tot_sim_cycle", run.output))


def peer_run(bench: Bench, peer: Peer, launch: Launch) -> PeerRun:
    saved = json.loads(peer.saved.read_text()) if peer.saved and peer.saved.exists() else {}
    if launch.name not in saved:
        saved[launch.name] = asdict(time_peer(bench, peer, launch))
        if peer.saved:
            peer.saved.write_text(json.dumps(saved, indent=2) + "\n")
    return PeerRun(**saved[launch.name])


def compare(bench: Bench, peer: Peer) -> str:
    rows, ratios = [], []
    for launch in LAUNCHES:
        theirs = peer_run(bench, peer, launch)
        ours = bench.run("run", launch.trace(bench), "--json", "--jobs", 1, repeats=5)
        count = ours.instructions()
        if count != theirs.instructions:
            raise SystemExit(f"{launch.name}: {count} instructions here, {theirs.instructions} in Accel-Sim")
        ratios.append(theirs.cpu_s / ours.cpu_s)
        times = [f"{theirs.cpu_s:.1f}", f"{ours.cpu_s:.3f}", f"{ratios[-1]:,.0f}"]
        peaks = [f"{theirs.peak_mib:,.0f}", f"{ours.peak_mib:,.0f}"]
        rows.append([f"{launch.kind} (`{launch.name}`)", f"{count:,}", *times, *peaks])
    rows.append(["geometric mean", "", "", "", f"**{statistics.geometric_mean(ratios):,.0f}**", "", ""])
    headings = ["kernel", "warp instructions", "Accel-Sim, CPU s", "warpsim, CPU s", "ratio"]
    return table([*headings, "Accel-Sim, MiB", "warpsim, MiB"], rows)
