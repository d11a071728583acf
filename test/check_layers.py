#!/usr/bin/env python3
"""Holds the table of folders in docs/design.md against the includes of the daemon and the shim.

A row of the table reads

    | `daemon/search/stages/` | its job | `search/running/`, `corpus/` |

The last column names the folders that this one may include, relative to daemon/ or, in a row of
the shim, to instrument/shim/. That top folder itself is `./`. A folder may also include whatever
those may include. A subfolder counts as a folder of its own. Rows of folders that have no C or
C++ file are ignored, and so are includes of files outside the two trees, such as ijon.h.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = Path("docs/design.md")
TREES = (Path("daemon"), Path("instrument/shim"))
INCLUDE_PATH = (Path("daemon"), Path("instrument"), Path("include"))
SOURCE_SUFFIXES = (".c", ".cpp", ".h")
MOST_FILES_IN_FOLDER = 30
# Meson writes these into the build folder.
GENERATED = ("search/stages/stage_list.h",)

# For each folder, the folders that its row names. All paths are relative to the project's root.
Table = dict[Path, set[Path]]


def tree_of(path: Path) -> Path | None:
    return next((tree for tree in TREES if path.is_relative_to(tree)), None)


def folders_in(cell: str) -> list[str]:
    return re.findall(r"`([^`]*/)`", cell)


def read_table(root: Path, source_folders: set[Path]) -> Table:
    table: Table = {}
    for line in (root / TABLE).read_text("utf-8").splitlines():
        if not line.startswith("|"):
            continue
        cells = line.rstrip().removesuffix("|").split("|")[1:] or [""]
        for folder in map(Path, folders_in(cells[0])):
            tree = tree_of(folder)
            if tree is not None and folder in source_folders:
                table.setdefault(folder, set()).update(tree / name for name in folders_in(cells[-1]))
    return table


def usable_from(folder: Path, table: Table) -> set[Path]:
    usable = {folder}
    waiting = [folder]
    while waiting:
        new = table.get(waiting.pop(), set()) - usable
        usable |= new
        waiting += new
    return usable


def table_faults(table: Table, source_folders: set[Path]) -> Iterator[str]:
    for folder in sorted(source_folders - table.keys()):
        yield f"{TABLE}: {folder}/ has no row"
    for folder, named in sorted(table.items()):
        for unknown in sorted(named - source_folders):
            yield f"{TABLE}: the row of {folder}/ names {unknown}/, which has no source file"
    try:
        graphlib.TopologicalSorter(table).prepare()
    except graphlib.CycleError as error:
        yield f"{TABLE}: the table has a cycle: " + " uses ".join(f"{folder}/" for folder in reversed(error.args[1]))


def find_included(root: Path, source: Path, name: str) -> Path | None:
    """Looks where the compiler does: beside the source, and then along the include path."""
    for folder in (source.parent, *INCLUDE_PATH):
        if (root / folder / name).is_file():
            return (root / folder / name).resolve().relative_to(root)
    return None


def include_faults(root: Path, source: Path, table: Table) -> Iterator[str]:
    usable = usable_from(source.parent, table)
    for number, line in enumerate((root / source).read_text("utf-8").splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*"([^"]+)"', line)
        if not include or include[1] in GENERATED:
            continue
        included = find_included(root, source, include[1])
        if included is None:
            yield f'{source}:{number}: cannot find "{include[1]}"'
        elif tree_of(included) is not None and included.parent not in usable:
            yield f"{source}:{number}: {TABLE} does not let {source.parent}/ use {included.parent}/"


def size_faults(files: list[Path]) -> Iterator[str]:
    for folder in sorted({file.parent for file in files}):
        count = sum(file.parent == folder for file in files)
        if count > MOST_FILES_IN_FOLDER:
            yield f"{folder}/ has {count} files; split it, so that no folder has over {MOST_FILES_IN_FOLDER}"


def find_faults(root: Path) -> list[str]:
    root = root.resolve()
    files = sorted(file.relative_to(root) for tree in TREES for file in (root / tree).rglob("*") if file.is_file())
    sources = [file for file in files if file.suffix in SOURCE_SUFFIXES]
    source_folders = {source.parent for source in sources}
    table = read_table(root, source_folders)
    faults = [*table_faults(table, source_folders), *size_faults(files)]
    for source in sources:
        if source.parent in table:  # A missing row is one fault, and not one for each include.
            faults += include_faults(root, source, table)
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(__file__).resolve().parent.parent)) or None)
