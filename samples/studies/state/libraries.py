"""The three libraries: how each is compiled, and the edits that plant its bugs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    """Replaces the first `old` that follows the first `after` in a file."""

    file: str
    after: str
    old: str
    new: str  # OLD stands for the old text, and BUG for whether this bug is selected


@dataclass(frozen=True)
class Library:
    name: str  # of Debian's source package, of our folder, and of the typed test
    version: str
    sources: tuple[str, ...]  # patterns
    left_out: str  # a regular expression, for the names that those should not match
    flags: tuple[str, ...]
    adaptations: tuple[Edit, ...]  # these apply whichever bug is selected
    bugs: dict[str, Edit]  # numbered from 1; each has a witness of its name
    empty_headers: tuple[str, ...] = ()  # in place of those that its configure would write


MDB = "libraries/liblmdb/mdb.c"

LMDB = Library(
    "lmdb", "0.9.24", (MDB, "libraries/liblmdb/midl.c"), "", (),
    # Otherwise most of a short run goes into clearing a list of 2 MiB.
    (Edit("libraries/liblmdb/midl.h", "MDB_IDL_LOGN", "16", "12"),),
    {
        "reader-overlooked": Edit(MDB, "\nmdb_find_oldest(", "--i >= 0", "--i >= BUG"),
        "parent-overwritten": Edit(MDB, "\nmdb_cursor_put(", "(level > 1)", "(!BUG && level > 1)"),
        "cursor-left-behind": Edit(MDB, "\nmdb_page_split(", "m3->mc_ki[ptop]++", "m3->mc_ki[ptop] += 1 - BUG"),
        "run-with-a-gap": Edit(MDB, "\nmdb_page_alloc(", "mop[i-n2] == pgno+n2", "BUG ? mop[i-n2] >= pgno+n2 : OLD"),
    })

LEVELDB = Library(
    "leveldb", "1.23", ("db/*.cc", "table/*.cc", "util/*.cc", "helpers/memenv/*.cc"),
    r".*test.*|.*windows.*|(c|bloom|dumpfile|histogram|leveldbutil|repair)\.cc",
    ("-std=c++17", "-I.", "-Iinclude", "-DLEVELDB_PLATFORM_POSIX"),
    # Compaction runs at once in the caller's thread, so that an input always does the same.
    (Edit("db/db_impl.cc", "::MaybeScheduleCompaction(", "env_->Schedule(&DBImpl::BGWork, this);",
          "mutex_.Unlock(); BackgroundCall(); mutex_.Lock();"),),
    {
        "wrong-snapshot": Edit("db/db_impl.cc", "::DoCompactionWork(", "snapshots_.oldest()",
                               "(BUG ? snapshots_.newest() : OLD)"),
        "deletion-dropped": Edit("db/version_set.cc", "::IsBaseLevelForKey(", ">= 0", ">= BUG"),
        "overlap-missed": Edit("db/version_set.cc", "::GetOverlappingInputs(", "user_begin = file_start;",
                               "OLD if (BUG) continue;"),
        "turn-skips-a-table": Edit("table/merger.cc", "void Next()", "child != current_",
                                   "OLD && (!BUG || child->Valid())"),
    })

GDBM = Library(
    "gdbm", "1.23", ("src/*.c",), r"(base64|debug|mmap|version|gdbm(dump|load|exp|imp))\.c",
    ("-Isrc", "-DSIZEOF_OFF_T=8", "-DGDBM_THREAD_LOCAL=__thread", "-DHAVE_FSYNC", "-DHAVE_FTRUNCATE",
     "-DHAVE_FLOCK", "-DHAVE_STRING_H", "-DHAVE_SYS_FILE_H"),
    (),
    {
        "directory-unwritten": Edit("src/bucket.c", "\n_gdbm_split_bucket", "directory_changed = TRUE",
                                    "directory_changed = 1 - BUG"),
        "header-unwritten": Edit("src/falloc.c", "\n_gdbm_alloc", "header_changed = TRUE", "header_changed |= 1 - BUG"),
        "space-in-both-halves": Edit("src/bucket.c", "\n_gdbm_split_bucket", "index = 1;", "index = 1 - BUG;"),
        "stack-not-popped": Edit("src/falloc.c", "\npop_avail_block", "dbf->avail->next_block = new_blk",
                                 "if (!BUG) OLD"),
    },
    ("src/autoconf.h",))

LIBRARIES = [LMDB, LEVELDB, GDBM]
