#!/usr/bin/env python3
"""Runs the commands in the manual's console blocks, and puts their output under them.

Only pages that name this script in a comment are touched. With --check nothing is written, and a
stale page is an error.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MARK = "<!-- docs/refresh.py writes the output in the console blocks. -->"
BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ (.*\n(?:> .*\n)*)", re.MULTILINE)


def run_block(block: str, build: Path) -> str:
    environment = {**os.environ, "PATH": f"{build}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C"}
    text = ""
    for command in COMMAND.finditer(block):
        script = command[1].replace("\n> ", "\n")
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=ROOT,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        text += command[0] + done.stdout
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only say what is stale")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder that holds warpsim")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    if not (build / "warpsim").is_file():
        parser.error(f"{build} holds no warpsim")
    stale = False
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        old = page.read_text(encoding="utf-8")
        if MARK not in old:
            continue
        new = BLOCK.sub(lambda block: run_block(block[0], build), old)
        if new != old and arguments.check:
            stale = True
            lines = difflib.unified_diff(old.splitlines(), new.splitlines(), page.name, "now", lineterm="")
            print("\n".join(lines), "Run docs/refresh.py, and read the text around the changes.", sep="\n")
        elif new != old:
            page.write_text(new, encoding="utf-8")
            print(f"refreshed {page.name}")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
