"""How each engine builds a source and fuzzes it, and how a corpus's edges are counted."""

import argparse
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

HERE = Path(__file__).resolve().parent
MAX_LEN = 4096
CRASH_FOUND = 3  # ijond's exit status under --stop-on-crash

Command = list[str | Path]
Environment = dict[str, str]


@dataclass
class Outcome:
    seconds: float
    execs: int
    crashed: bool
    corpus: Path


class Engine(Protocol):
    def build(self, source: Path, binary: Path, args: argparse.Namespace) -> None:
        """Compiles the source for this engine."""

    def run(self, binary: Path, work: Path, seed: int, args: argparse.Namespace) -> Outcome:
        """Fuzzes once, from the inputs in work/seeds."""


def compile_with(command: Command, env: Environment | None = None) -> None:
    done = subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"build failed: {' '.join(map(str, command))}\n{done.stderr[-2000:]}")


def run_pinned(command: Command, work: Path, args: argparse.Namespace,
               env: Environment | None = None) -> tuple[int, float, str]:
    """Returns the exit status, the wall seconds and the output of an engine held to one core."""
    log = work / "log"
    started = time.monotonic()
    with log.open("wb") as sink:
        engine = subprocess.Popen(
            command, cwd=work, env={**os.environ, **(env or {})}, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink,
            start_new_session=True, preexec_fn=lambda: os.sched_setaffinity(0, {args.core}))
        signal.signal(signal.SIGALRM, lambda *_: os.killpg(engine.pid, signal.SIGKILL))
        signal.alarm(args.seconds + 20)
        status = engine.wait()
        signal.alarm(0)
    return status, time.monotonic() - started, log.read_text(errors="replace")


def read_stats(folder: Path, log: str) -> dict[str, str]:
    path = folder / "fuzzer_stats"
    if not path.exists():
        sys.exit(f"the engine left no fuzzer_stats:\n{log[-2000:]}")
    rows = (line.partition(":") for line in path.read_text().splitlines())
    return {key.strip(): value.strip() for key, _, value in rows}


def is_program(source: Path) -> bool:
    """A program has its own main and reads stdin; anything else is a libFuzzer harness."""
    return re.search(r"\bint\s+main\(", source.read_text()) is not None


def sources(source: Path, args: argparse.Namespace) -> Command:
    entry = [] if is_program(source) else ["-fsanitize=fuzzer"]
    standard = ["-std=c++17"] if source.suffix == ".cpp" else []
    sanitizer = [f"-fsanitize={args.sanitize}"] if args.sanitize else []
    defines = [f"-D{name}" for name in args.define]
    return ["-O2", "-g", *standard, *sanitizer, *defines, source, *shlex.split(args.compile_with), *entry]


def clang_plus_plus(args: argparse.Namespace) -> str:
    return str(args.clang).replace("clang", "clang++")


class Ijon:
    def tool(self, name: str, args: argparse.Namespace) -> str:
        return name

    def build(self, source: Path, binary: Path, args: argparse.Namespace) -> None:
        wrapper = self.tool("ijon-c++" if source.suffix == ".cpp" else "ijon-cc", args)
        compile_with([wrapper, *sources(source, args), "-o", binary, "-lm"],
                     {"IJON_CC": args.clang, "IJON_CXX": clang_plus_plus(args)})

    def run(self, binary: Path, work: Path, seed: int, args: argparse.Namespace) -> Outcome:
        stop = ["--stop-on-crash"] if args.race == "solve" else []
        status, seconds, log = run_pinned(
            [self.tool("ijond", args), "-i", "seeds", "-o", "out", "-j", "1", "--seed", str(seed), "--max-len",
             str(MAX_LEN), "--max-time", str(args.seconds), *stop, *shlex.split(args.ijond_flags), "--", binary],
            work, args)
        folder = work / "out/default"
        stats = read_stats(folder, log)
        crashed = status == CRASH_FOUND and any(aborts(binary, crash) for crash in folder.glob("crashes/id*"))
        return Outcome(seconds, int(stats["execs_done"]), crashed, folder / "queue")


class Release(Ijon):
    """Another version of ijon, whose programs are in the folder of --release."""

    def tool(self, name: str, args: argparse.Namespace) -> str:
        if not args.release:
            sys.exit("the engine release needs --release FOLDER")
        return str(args.release.resolve() / name)


class LibFuzzer:
    def __init__(self, *flags: str) -> None:
        self.flags = flags

    def build(self, source: Path, binary: Path, args: argparse.Namespace) -> None:
        compiler = clang_plus_plus(args) if source.suffix == ".cpp" else args.clang
        compile_with([compiler, f"-I{HERE / 'peer'}", *sources(source, args), "-o", binary, "-lm"])

    def run(self, binary: Path, work: Path, seed: int, args: argparse.Namespace) -> Outcome:
        _, seconds, log = run_pinned(
            [binary, f"-seed={seed}", f"-max_len={MAX_LEN}", f"-max_total_time={args.seconds}",
             "-print_final_stats=1", "-verbosity=0", "-symbolize=0", *self.flags, "seeds"], work, args,
            {"UBSAN_OPTIONS": "symbolize=0"})
        execs = re.search(r"number_of_executed_units: (\d+)", log)
        return Outcome(seconds, int(execs[1]) if execs else 0, any(work.glob("crash-*")), work / "seeds")


class AflPlusPlus:
    ENV = {"AFL_NO_UI": "1", "AFL_NO_AFFINITY": "1", "AFL_SKIP_CPUFREQ": "1", "AFL_QUIET": "1",
           "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1", "AFL_FAST_CAL": "1"}

    def __init__(self, cmplog: bool) -> None:
        self.cmplog = cmplog

    def build(self, source: Path, binary: Path, args: argparse.Namespace) -> None:
        compiler = "afl-clang-fast++" if source.suffix == ".cpp" else "afl-clang-fast"
        command: Command = [compiler, f"-I{HERE / 'peer'}", *sources(source, args), "-lm"]
        if "<ijon.h>" in source.read_text():
            compile_with(["clang", "-c", HERE / "peer/afl_map.c", "-o", f"{binary}.map.o"])
            command.append(f"{binary}.map.o")
        command.append("-o")
        # The default pass of AFL++ 4.04c skips every function with a std::string in its signature.
        env = {"AFL_LLVM_INSTRUMENT": "LLVMNATIVE"} if source.suffix == ".cpp" else {}
        compile_with([*command, binary], env)
        if self.cmplog:
            compile_with([*command, f"{binary}.cmplog"], {**env, "AFL_LLVM_CMPLOG": "1"})

    def run(self, binary: Path, work: Path, seed: int, args: argparse.Namespace) -> Outcome:
        cmplog = ["-c", f"{binary}.cmplog"] if self.cmplog else []
        stop = {"AFL_BENCH_UNTIL_CRASH": "1"} if args.race == "solve" else {}
        _, seconds, log = run_pinned(
            ["afl-fuzz", "-i", "seeds", "-o", "out", "-s", str(seed), "-G", str(MAX_LEN), "-V", str(args.seconds),
             "-t", "1000", *cmplog, "--", binary], work, args, {**self.ENV, **stop})
        folder = work / "out/default"
        stats = read_stats(folder, log)
        # AFL++ pauses while it starts, so a crash is timed by its own clock.
        times = [int(re.findall(r"time:(\d+)", crash.name)[0]) / 1000 for crash in folder.glob("crashes/id*")]
        seconds = min(times) if times and stop else min(seconds, args.seconds)
        return Outcome(seconds, int(stats["execs_done"]), bool(times), folder / "queue")


ENGINES: dict[str, Engine] = {
    "ijon": Ijon(),
    "release": Release(),
    "libfuzzer": LibFuzzer(),
    "libfuzzer-vp": LibFuzzer("-use_value_profile=1"),
    "afl++": AflPlusPlus(cmplog=False),
    "afl++-cmplog": AflPlusPlus(cmplog=True),
}


def aborts(binary: Path, crash: Path) -> bool:
    """Whether the saved input kills the target on its own, with no daemon."""
    with crash.open("rb") as data:
        done = subprocess.run([binary, crash], stdin=data, capture_output=True, timeout=20)
    return done.returncode == -signal.SIGABRT


def edges_reached(judge: Path, corpus: Path, work: Path) -> int:
    """Counts every engine's corpus with the same libFuzzer build; -merge survives inputs that crash."""
    (work / "merged").mkdir()
    done = subprocess.run([judge, "-merge=1", "-timeout=5", "merged", corpus], cwd=work, capture_output=True,
                          text=True, errors="replace")
    edges = re.search(r"(\d+) new coverage edges", done.stderr)
    if not edges:
        sys.exit(f"the corpus could not be counted:\n{done.stderr[-2000:]}")
    return int(edges[1])
