"""What the studies share: their options, one run of an engine, and many runs with a core each."""

import argparse
import json
import math
import os
import queue
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CRASH_FOUND = 3  # ijond's exit status under --stop-on-crash
GRACE_SECONDS = 60

Command = list[str | Path]
Row = dict[str, Any]


class Failure(Exception):
    pass


class Run(ABC):
    """One run of an engine in the folder `work`. `target` is its name in ijond's output, or None for libFuzzer."""

    def __init__(self, name: str, way: str, seed: int, seconds: int, work: Path, target: str | None) -> None:
        self.name, self.way, self.seed, self.seconds, self.work = name, way, seed, seconds, work
        self.log = work / "log"
        self.is_ours = target is not None
        self.results = work / (target or "")
        self.corpus = self.results / ("queue" if self.is_ours else "corpus")
        self.crashes = self.results / "crashes"
        self.environment: dict[str, str] = {}

    @abstractmethod
    def command(self, seconds: int, seed: int) -> Command:
        """Starts the engine, or starts it again on what it has found."""

    @abstractmethod
    def is_goal(self, crash: Path) -> bool:
        """Whether this is the fault that the study seeks."""

    @abstractmethod
    def measure(self, interrupted: threading.Event) -> Row:
        """Carries out the run."""

    def start_afresh(self) -> None:
        if self.work.exists():
            shutil.rmtree(self.work)
        self.work.mkdir(parents=True)
        if not self.is_ours:
            self.crashes.mkdir()

    def faults(self) -> list[Path]:
        return [path for path in self.crashes.glob("*") if not path.name.startswith("slow-unit")]

    def fuzz(self, interrupted: threading.Event) -> tuple[float, bool]:
        """Returns the seconds used and whether the goal was found. An engine that another fault ends starts again."""
        used, starts = 0.0, 0
        judged: set[Path] = set()
        while used + 1 <= self.seconds and not interrupted.is_set():
            left = round(self.seconds - used)
            with self.log.open("ab") as log:
                began = time.monotonic()
                engine = subprocess.Popen(self.command(left, self.seed + 1000 * starts), cwd=self.work, stdout=log,
                                          stderr=log, stdin=subprocess.DEVNULL,
                                          env={**os.environ, "UBSAN_OPTIONS": "symbolize=0", **self.environment})
                overrun = threading.Timer(left + GRACE_SECONDS, engine.kill)
                overrun.start()
                status = engine.wait()
                used += time.monotonic() - began
                overrun.cancel()
            starts += 1
            faults = set(self.faults())
            if any(map(self.is_goal, faults - judged)):
                return used, True
            judged = faults
            if status == 0:
                break
            if not faults or (self.is_ours and status != CRASH_FOUND):
                raise Failure(f"the engine ended with status {status}; see {self.log}")
        return used, False

    def executions(self) -> int:
        if self.is_ours:
            counts = re.findall(r"execs_done *: (\d+)", (self.results / "fuzzer_stats").read_text())
        else:
            counts = re.findall(r"number_of_executed_units: (\d+)", self.log.read_text(errors="replace"))
        return sum(map(int, counts))

    def row(self, seconds: float) -> Row:
        return {"study": self.name, "way": self.way, "seed": self.seed, "seconds": round(seconds, 2),
                "execs_per_s": round(self.executions() / seconds),
                "other_faults": sum(not self.is_goal(fault) for fault in self.faults())}


def medians(rows: list[Row]) -> Row:
    """Of one study and way. A run that found nothing counts as endless, and an endless median is null."""
    summary = {"study": rows[0]["study"], "way": rows[0]["way"], "median_of": len(rows)}
    for key in rows[0]:
        if key not in ("study", "way", "seed", "found"):
            summary[key] = statistics.median(row[key] for row in rows)
    if "found" in rows[0]:
        seconds = statistics.median(row["seconds"] if row["found"] else math.inf for row in rows)
        summary |= {"seconds": seconds if seconds < math.inf else None, "found": sum(row["found"] for row in rows)}
    return summary


def measure_all(runs: Sequence[Run], jobs: int) -> list[Row]:
    """Returns the rows of the runs that could be measured. One that fails does not stop the others."""
    allowed = sorted(os.sched_getaffinity(0))
    cores: queue.SimpleQueue[int] = queue.SimpleQueue()
    for job in range(jobs):
        cores.put(allowed[job % len(allowed)])
    interrupted = threading.Event()

    def on_free_core(run: Run) -> Row:
        core = cores.get()
        try:
            os.sched_setaffinity(0, {core})  # of this thread, and so of all that it starts
            return run.measure(interrupted)
        finally:
            cores.put(core)

    rows: dict[Run, Row] = {}
    with ThreadPoolExecutor(jobs) as pool:
        pending = {pool.submit(on_free_core, run): run for run in runs}
        try:
            for done in as_completed(pending):
                run = pending[done]
                try:
                    rows[run] = done.result()
                    print(json.dumps(rows[run]), flush=True)
                except (Failure, OSError) as failure:
                    print(f"study: {run.name}, {run.way}, seed {run.seed}: {failure}", file=sys.stderr)
        except KeyboardInterrupt:
            interrupted.set()
            pool.shutdown(cancel_futures=True)
    return [rows[run] for run in runs if run in rows]


def print_medians(rows: list[Row]) -> list[Row]:
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["study"], row["way"]), []).append(row)
    summaries = [medians(group) for group in groups.values()]
    for summary in summaries:
        print(json.dumps(summary))
    return summaries


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


def parse_with_shared_options(parser: argparse.ArgumentParser, ways: list[str], seconds: int,
                              seeds: int = 3, other_ways: Sequence[str] = ()) -> argparse.Namespace:
    """`ways` run by default, and `other_ways` only when they are named."""
    parser.add_argument("--seconds", type=positive, default=seconds, help="limit of one run (%(default)s)")
    parser.add_argument("--seeds", type=positive, default=seeds, help="runs of each way (%(default)s)")
    parser.add_argument("--ways", default=",".join(ways),
                        help="(%(default)s)" + "".join(f", or {way}" for way in other_ways))
    parser.add_argument("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="runs at once (the cores)")
    parser.add_argument("--folder", type=Path, default=HERE.parents[1] / "build-studies",
                        help="for the builds and the corpora (build-studies)")
    parser.add_argument("--build-only", action="store_true", help="run nothing")
    args = parser.parse_args()
    args.ways = list(dict.fromkeys(args.ways.split(",")))
    args.folder = args.folder.resolve()
    for way in args.ways:
        if way not in (*ways, *other_ways):
            parser.error(f'there is no way "{way}"; choose from {", ".join((*ways, *other_ways))}')
    return args
