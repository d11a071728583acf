#!/usr/bin/env python3
"""Runs every case of some Catch2 programs, each in a process of its own, on all cores."""

import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

LIMIT_SECONDS = 1200


@dataclass
class Result:
    name: str
    passed: bool
    seconds: float
    output: str

    @property
    def verdict(self) -> str:
        """A case says "Not run" where this machine cannot run all of it."""
        if not self.passed:
            return "FAILED"
        return "skipped" if "Not run" in self.output else "ok"


def list_cases(program: str) -> list[str]:
    for flags in (["--list-test-names-only"], ["--list-tests", "--verbosity", "quiet"]):  # Catch2 2, then 3
        names = subprocess.run([program, *flags], capture_output=True, text=True).stdout.splitlines()
        if any(names):
            return [name for name in names if name]
    sys.exit(f"{program} lists no test case")


def run_case(program: str, name: str) -> Result:
    started = time.monotonic()
    exact_name = re.sub(r'([\\,\[\]*~"])', r"\\\1", name)
    try:
        done = subprocess.run([program, exact_name], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace", timeout=LIMIT_SECONDS)
        # Catch2 2 also exits with 0 when no case has the name, or when a case asserts nothing.
        passed, output = done.returncode == 0 and "All tests passed" in done.stdout, done.stdout
    except subprocess.TimeoutExpired:
        passed, output = False, f"no end after {LIMIT_SECONDS} s"
    return Result(name, passed, time.monotonic() - started, output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+")
    parser.add_argument("--match", default="", help="run only the cases with this text in their name")
    options = parser.parse_args()
    cases = [(program, name) for program in options.programs for name in list_cases(program) if options.match in name]
    if not cases:
        sys.exit(f'no test case has "{options.match}" in its name')

    names: dict[str, list[str]] = {"ok": [], "skipped": [], "FAILED": []}
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        for future in as_completed([pool.submit(run_case, *case) for case in cases]):
            result = future.result()
            print(f"{result.verdict:7} {result.seconds:6.1f} s  {result.name}", flush=True)
            names[result.verdict].append(result.name)
            if result.verdict != "ok":
                print(result.output, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    for verdict in ("skipped", "FAILED"):
        for name in names[verdict]:
            print(f"{verdict.lower()}: {name}")
    print(f"{len(names['ok'])} passed, {len(names['skipped'])} skipped, {len(names['FAILED'])} failed")
    sys.exit(1 if names["FAILED"] or not names["ok"] else 0)


if __name__ == "__main__":
    main()
