#!/usr/bin/env python3
"""Assembles include/ijon.h and include/ijon/test.h, which users copy alone, from their parts.

Each is an outline.h with each line `#include "PART"` replaced by the text of that part.
The parts are fragments: each relies on those before it, and few compile alone.
"""

import argparse
import re
import sys
from pathlib import Path

PARTS = Path(__file__).resolve().parent
HEADERS = {"ijon.h": PARTS, "ijon/test.h": PARTS / "typed"}


def assemble(folder: Path) -> str:
    outline = (folder / "outline.h").read_text("utf-8")
    return re.sub(r'^#include "(.+)"\n', lambda line: (folder / line[1]).read_text("utf-8"), outline, flags=re.M)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a header is out of date")
    check = parser.parse_args().check
    for name, folder in HEADERS.items():
        header = PARTS.parent / name
        text = assemble(folder)
        if header.exists() and header.read_text("utf-8") == text:
            continue  # Writing it again would make all that includes it rebuild.
        if check:
            sys.exit(f"include/{name} differs from its parts: make the change in include/parts/, then run ./dev header")
        header.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
