"""Debian's source packages, as the studies fetch, edit and compile them."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLANG = {"IJON_CC": "clang-19", "IJON_CXX": "clang++-19"}
# The wrappers define it, and a library may test it. So a plain build that is to do the same needs it too.
FUZZING_MACRO = "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"


@dataclass(frozen=True)
class Edit:
    """Replaces the first `old` that follows the first `after` in a file."""

    file: str
    after: str
    old: str
    new: str  # OLD stands for the old text

    def applied_to(self, text: str) -> str:
        before, after, rest = text.partition(self.after)
        if self.old not in rest:
            sys.exit(f"study: {self.file} has no {self.old!r} after {self.after!r}")
        return before + after + rest.replace(self.old, self.new.replace("OLD", self.old), 1)


@dataclass(frozen=True, kw_only=True)
class Package:
    name: str
    version: str
    sources: tuple[str, ...]  # patterns
    left_out: str = ""  # a regular expression, for the names that those should not match
    flags: tuple[str, ...] = ()
    configure: str = ""  # a shell command that writes the headers which the sources need
    seed: bytes = b"a"

    @property
    def harness(self) -> Path:
        return next((HERE / "harnesses").glob(f"{self.name}.c*"))

    def fetch(self, folder: Path) -> Path:
        """Returns the configured source, which stays in the folder."""
        original, unpacked = folder / "original", folder / "unpacked"
        if not original.exists():
            shutil.rmtree(unpacked, ignore_errors=True)
            folder.mkdir(parents=True, exist_ok=True)
            script = 'fail() { echo "$1"; exit 1; }; folder=$PWD source=$1; . "$0"; debian_source "$2" "$3"'
            call(["bash", "-ec", script, HERE / "common/debian_source.sh", unpacked, self.name, self.version], folder)
            call(["bash", "-ec", self.configure], unpacked)
            unpacked.rename(original)
        return original

    def sources_in(self, tree: Path) -> list[Path]:
        return sorted(file.relative_to(tree) for pattern in self.sources for file in tree.glob(pattern)
                      if not re.fullmatch(self.left_out, file.name))


def call(command: Sequence[object], folder: Path, given: str | None = None, check: bool = True) -> str:
    done = subprocess.run([str(word) for word in command], cwd=folder, env={**os.environ, **CLANG}, input=given,
                          text=True, errors="surrogateescape", capture_output=True)
    if check and done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr[-4000:]}\nstudy: in {folder}, this failed: {' '.join(map(str, command))}")
    return done.stdout


@dataclass(frozen=True)
class Build:
    """One way to compile a package and its harness."""

    name: str
    c: str
    cpp: str
    flags: tuple[str, ...]

    def compile(self, package: Package, tree: Path, files: Sequence[Path], objects: Path) -> list[Path]:
        """An object that is there already is kept."""
        def compile_one(file: Path) -> Path:
            output = objects / f"{file.name}.o"
            if not output.exists():
                call([self.c if file.suffix == ".c" else self.cpp, "-g", "-w", *self.flags, *package.flags, "-c", file,
                      "-o", output], tree)
            return output

        objects.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(pool.map(compile_one, files))

    def program(self, package: Package, folder: Path, name: str = "", edits: Sequence[Edit] = (),
                link: Sequence[str | Path] = ("-fsanitize=fuzzer",)) -> Path:
        """Builds it, unless it is there already. With edits, their tree is beside it, in NAME.source."""
        program, original = folder / (name or self.name), package.fetch(folder)
        if program.exists():
            return program
        edited = sorted({Path(edit.file) for edit in edits})
        files = [file for file in package.sources_in(original) if file not in edited]
        parts = self.compile(package, original, [*files, package.harness], folder / f"objects-{self.name}")
        if edits:
            tree = program.with_suffix(".source")
            shutil.rmtree(tree, ignore_errors=True)
            shutil.copytree(original, tree, copy_function=os.link, symlinks=True)
            for edit in edits:
                text = edit.applied_to((tree / edit.file).read_text(errors="surrogateescape"))
                (tree / edit.file).unlink()
                (tree / edit.file).write_text(text, errors="surrogateescape")
            parts += self.compile(package, tree, edited, tree / "objects")
        call([self.cpp, *self.flags, *link, *parts, "-lm", "-o", program], folder)
        return program


LIBYAML = Package(
    name="libyaml", version="0.2.5", sources=("src/*.c",), seed=b"a: [b, 'c']\n",
    flags=("-Iinclude", "-DYAML_VERSION_MAJOR=0", "-DYAML_VERSION_MINOR=2", "-DYAML_VERSION_PATCH=5",
           '-DYAML_VERSION_STRING="0.2.5"'))

MUJS = Package(name="mujs", version="1.3.2", sources=("*.c",), left_out=r"(main|one|pp)\.c", flags=("-I.",),
               seed=b"var a = [1, 'b']; a.length + 2;")

EXPAT = Package(
    name="expat", version="2.5.0", sources=("expat/lib/xml*.c",), left_out=r"xmltok_.*",
    flags=("-I.", "-Iexpat/lib", "-DBYTEORDER=1234", "-DXML_NS", "-DXML_DTD", "-DXML_GE=1", "-DXML_CONTEXT_BYTES=1024",
           "-DXML_DEV_URANDOM"),
    configure="touch expat_config.h", seed=b"<a b='c'>d</a>")

HTTP_PARSER = Package(name="http-parser", version="2.9.4", sources=("http_parser.c",), flags=("-I.",),
                      seed=b"GET /a HTTP/1.1\r\nb: c\r\n\r\n")

YAML_CPP = Package(name="yaml-cpp", version="0.7.0+dfsg", sources=("src/*.cpp",), left_out=r"(emit|binary|ostream).*",
                   flags=("-Iinclude",), seed=b"a: [b, 'c']\n")

# Its parser and its trees. It is built with no network code, and its harness loads no other file.
LIBXML2 = Package(
    name="libxml2", version="2.9.14+dfsg",
    sources=tuple(f"{name}.c" for name in """SAX2 buf chvalid dict encoding entities error globals hash list parser
                  parserInternals threads tree uri valid xmlIO xmlmemory xmlstring""".split()),
    flags=("-I.", "-Iinclude", "-DHAVE_CONFIG_H"),
    configure="./configure --with-minimum --without-python --without-zlib --without-lzma --without-iconv",
    seed=b"<a b='c'>d</a>")
