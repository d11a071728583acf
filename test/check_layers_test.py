#!/usr/bin/env python3
"""Shows on a small project that check_layers.py finds each kind of fault. The lint runs it."""

import tempfile
import unittest
from pathlib import Path

from check_layers import find_faults

TABLE = """\
| Folder | Job | May use |
|---|---|---|
| `daemon/low/` | is used by `top/` | |
| `daemon/top/` | a job | `top/inner/` |
| `daemon/top/inner/` | a job | `low/` |
| `daemon/packaging/` | has no source | `anything/` |
| `instrument/shim/base/` | a job | `protocol.h` |
| `instrument/shim/runs/` | a job | `base/` |
"""
PROJECT = {
    "docs/design.md": TABLE,
    "daemon/low/low.h": '#include "protocol.h"',
    "daemon/top/top.h": '#include "low/low.h"\n#include "top/inner/inner.h"',
    "daemon/top/inner/inner.h": '#include "low/low.h"',
    "daemon/packaging/generate": "",
    "instrument/protocol.h": "",
    "instrument/shim/base/base.h": '#include "../../protocol.h"',
    "instrument/shim/runs/runs.h": '#include "shim/base/base.h"',
}


def faults_with(changes: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, text in (PROJECT | changes).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text, "utf-8")
        return find_faults(Path(root))


class CheckLayersTest(unittest.TestCase):
    def test_direct_and_indirect_uses_pass(self) -> None:
        self.assertEqual(faults_with({}), [])

    def test_wrong_include_fails_however_it_is_spelled(self) -> None:
        for name in ("top/top.h", "../top.h"):
            self.assertEqual(
                faults_with({"daemon/top/inner/inner.h": f'\n#include "{name}"'}),
                ["daemon/top/inner/inner.h:2: docs/design.md does not let daemon/top/inner/ use daemon/top/"])

    def test_wrong_include_in_the_shim_fails(self) -> None:
        [fault] = faults_with({"instrument/shim/base/base.c": '#include "shim/runs/runs.h"'})
        self.assertIn("does not let instrument/shim/base/ use instrument/shim/runs/", fault)

    def test_missing_file_fails(self) -> None:
        self.assertEqual(faults_with({"daemon/low/low.h": '#include "gone.h"'}),
                         ['daemon/low/low.h:1: cannot find "gone.h"'])

    def test_folder_without_a_row_fails(self) -> None:
        self.assertEqual(faults_with({"daemon/new/new.cpp": ""}), ["docs/design.md: daemon/new/ has no row"])

    def test_unknown_folder_in_a_row_fails(self) -> None:
        [fault] = faults_with({"docs/design.md": TABLE.replace("| |", "| `gone/` |")})
        self.assertIn("names daemon/gone/", fault)

    def test_cycle_fails(self) -> None:
        [fault] = faults_with({"docs/design.md": TABLE.replace("| |", "| `top/` |")})
        self.assertIn("daemon/low/ uses daemon/top/", fault)

    def test_thirty_files_are_the_most(self) -> None:
        files = {f"daemon/low/{number}.h": "" for number in range(29)}
        self.assertEqual(faults_with(files), [])
        [fault] = faults_with(files | {"daemon/low/meson.build": ""})
        self.assertIn("daemon/low/ has 31 files", fault)


if __name__ == "__main__":
    unittest.main()
