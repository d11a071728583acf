"""The campaign from which the studies of changes and of the world start."""

import shutil
from pathlib import Path

from packages import Build, Package, call

PLAIN = Build("plain", "ijon-cc", "ijon-c++", ("-O2", "-fsanitize=fuzzer-no-link"))
MAX_LEN = 4096
FIRST_SECONDS = 60


def first_campaign(package: Package, folder: Path) -> Path:
    """Returns the output folder of a minute on one core from the package's seed. One that is there is kept."""
    output, unfinished = folder / "first", folder / "unfinished"
    if not output.exists():
        program = PLAIN.program(package, folder)
        (folder / "seeds").mkdir(exist_ok=True)
        (folder / "seeds/seed").write_bytes(package.seed)
        shutil.rmtree(unfinished, ignore_errors=True)
        call(["ijond", "-i", "seeds", "-o", unfinished, "-j", 1, "--seed", 1, "--max-len", MAX_LEN, "--max-time",
              FIRST_SECONDS, "--", program], folder)
        unfinished.rename(output)
    return output


def inputs_of(output: Path) -> list[Path]:
    return sorted(file for kind in ("queue", "max") for file in (output / "default" / kind).iterdir())
