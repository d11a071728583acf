#!/usr/bin/env python3
"""Assembles include/ijon.h, which users copy alone, from the files in this folder.

The result is outline.h with each line `#include "PART"` replaced by the text of that part.
The parts are fragments: each relies on those before it, and none compiles alone.
"""

import argparse
import re
import sys
from pathlib import Path

PARTS = Path(__file__).resolve().parent
HEADER = PARTS.parent / "ijon.h"


def assemble() -> str:
    outline = (PARTS / "outline.h").read_text("utf-8")
    return re.sub(r'^#include "(.+)"\n', lambda line: (PARTS / line[1]).read_text("utf-8"), outline, flags=re.M)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if ijon.h is out of date")
    check = parser.parse_args().check
    text = assemble()
    if HEADER.exists() and HEADER.read_text("utf-8") == text:
        return  # Writing it again would make the whole project rebuild.
    if check:
        sys.exit("include/ijon.h differs from its parts: make the change in include/parts/, then run ./dev header")
    HEADER.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
