"""What llvm-cov counts for some inputs, in a build with no optimisation."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from packages import FUZZING_MACRO, call

FLAGS = ("-O0", FUZZING_MACRO, "-fprofile-instr-generate", "-fcoverage-mapping")

# By file and line.
Counts = dict[tuple[str, int], list[int]]


def read_tracefile(text: str, key: str) -> Counts:
    """The counts of a line's records in lcov's format: one for the key DA, and one of each way for BRDA."""
    counts: Counts = defaultdict(list)
    file = ""
    for line in text.splitlines():
        if line.startswith("SF:"):
            file = os.path.normpath(line[3:])
        elif line.startswith(f"{key}:"):
            number, *_, count = line.partition(":")[2].split(",")
            counts[file, int(number)].append(0 if count == "-" else int(count))
    return counts


def tracefile_of(program: Path, inputs: Sequence[Path]) -> str:
    """`program` is libFuzzer's build with FLAGS."""
    folder = program.parent
    call(["env", "LLVM_PROFILE_FILE=counts.raw", program, *inputs], folder)
    call(["llvm-profdata-19", "merge", "counts.raw", "-o", "counts"], folder)
    return call(["llvm-cov-19", "export", "-format=lcov", "-instr-profile", "counts", program], folder)
