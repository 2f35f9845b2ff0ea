#!/usr/bin/env python3
"""Times warpsim through the commands that users call, and prints Markdown tables."""

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import engine
import explain
import sections
from measure import REPOSITORY, Bench
from peer import Peer, compare

# A child's peak memory reads no lower than this process's, so those that make it grow come last.
SECTIONS: dict[str, Callable[[Bench], str]] = {
    "startup": sections.startup,
    "corpus": sections.corpus,
    "commands": sections.commands,
    "convert": sections.convert,
    "sweep": sections.sweep,
    "threads": engine.threads,
    "smoothness": engine.smoothness,
    "binding": engine.binding,
    "scale": sections.scale,
    "sizes": sections.sizes,
    "pictures": explain.pictures,
    "explain": explain.profiles,
}


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"peer, {', '.join(SECTIONS)}; by default, all")
    add("--warpsim", type=absolute, default=REPOSITORY / "build" / "warpsim", metavar="PROGRAM")
    add("--accelsim", type=absolute, metavar="PROGRAM", help="a built accel-sim.out")
    add("--config", type=absolute, action="append", default=[], metavar="FILE", help="each of Accel-Sim's")
    add(
        "--peer-times", type=absolute, metavar="FILE", help="reuse Accel-Sim's times from here; save new ones"
    )
    add("--write", type=absolute, metavar="PAGE", help="also replace the tables in docs/benchmarks.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - {"peer", *SECTIONS}:
        parser.error(f"no section is called {unknown.pop()}")
    return arguments


def replace_table(page: Path, name: str, table: str) -> None:
    pattern = rf"(<!-- {name} -->\n\n)(\|.*\n)*"
    text, count = re.subn(pattern, lambda found: found[1] + table, page.read_text())
    if count != 1:
        raise SystemExit(f"{page} must have one <!-- {name} --> before its table")
    page.write_text(text)


def main() -> None:
    arguments = parse_arguments()
    peer = Peer(arguments.accelsim, arguments.config, arguments.peer_times)
    known = {"peer": lambda bench: compare(bench, peer), **SECTIONS}
    for name in arguments.sections or (known if peer.program or peer.saved else SECTIONS):
        with tempfile.TemporaryDirectory() as scratch:
            table = known[name](Bench(arguments.warpsim, Path(scratch)))
        print(f"## {name}\n\n{table}", flush=True)
        if arguments.write:
            replace_table(arguments.write, name, table)


if __name__ == "__main__":
    main()
