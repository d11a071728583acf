"""The three libraries: how each is compiled, and the edits that plant its bugs."""

from dataclasses import dataclass

from packages import Edit, Package


@dataclass(frozen=True, kw_only=True)
class Library(Package):
    """Its name is also that of our folder, and of the typed test."""

    adaptations: tuple[Edit, ...] = ()  # these apply whichever bug is selected
    # Numbered from 1; each has a witness of its name. BUG stands for whether that bug is selected.
    bugs: dict[str, Edit]


MDB = "libraries/liblmdb/mdb.c"

LMDB = Library(
    name="lmdb", version="0.9.24", sources=(MDB, "libraries/liblmdb/midl.c"),
    # Otherwise most of a short run goes into clearing a list of 2 MiB.
    adaptations=(Edit("libraries/liblmdb/midl.h", "MDB_IDL_LOGN", "16", "12"),),
    bugs={
        "reader-overlooked": Edit(MDB, "\nmdb_find_oldest(", "--i >= 0", "--i >= BUG"),
        "parent-overwritten": Edit(MDB, "\nmdb_cursor_put(", "(level > 1)", "(!BUG && level > 1)"),
        "cursor-left-behind": Edit(MDB, "\nmdb_page_split(", "m3->mc_ki[ptop]++", "m3->mc_ki[ptop] += 1 - BUG"),
        "run-with-a-gap": Edit(MDB, "\nmdb_page_alloc(", "mop[i-n2] == pgno+n2", "BUG ? mop[i-n2] >= pgno+n2 : OLD"),
    })

LEVELDB = Library(
    name="leveldb", version="1.23", sources=("db/*.cc", "table/*.cc", "util/*.cc", "helpers/memenv/*.cc"),
    left_out=r".*test.*|.*windows.*|(c|bloom|dumpfile|histogram|leveldbutil|repair)\.cc",
    flags=("-std=c++17", "-I.", "-Iinclude", "-DLEVELDB_PLATFORM_POSIX"),
    # Compaction runs at once in the caller's thread, so that an input always does the same.
    adaptations=(Edit("db/db_impl.cc", "::MaybeScheduleCompaction(", "env_->Schedule(&DBImpl::BGWork, this);",
                      "mutex_.Unlock(); BackgroundCall(); mutex_.Lock();"),),
    bugs={
        "wrong-snapshot": Edit("db/db_impl.cc", "::DoCompactionWork(", "snapshots_.oldest()",
                               "(BUG ? snapshots_.newest() : OLD)"),
        "deletion-dropped": Edit("db/version_set.cc", "::IsBaseLevelForKey(", ">= 0", ">= BUG"),
        "overlap-missed": Edit("db/version_set.cc", "::GetOverlappingInputs(", "user_begin = file_start;",
                               "OLD if (BUG) continue;"),
        "turn-skips-a-table": Edit("table/merger.cc", "void Next()", "child != current_",
                                   "OLD && (!BUG || child->Valid())"),
    })

GDBM = Library(
    name="gdbm", version="1.23", sources=("src/*.c",),
    left_out=r"(base64|debug|mmap|version|gdbm(dump|load|exp|imp))\.c",
    flags=("-Isrc", "-DSIZEOF_OFF_T=8", "-DGDBM_THREAD_LOCAL=__thread", "-DHAVE_FSYNC", "-DHAVE_FTRUNCATE",
           "-DHAVE_FLOCK", "-DHAVE_STRING_H", "-DHAVE_SYS_FILE_H"),
    configure="touch src/autoconf.h",
    bugs={
        "directory-unwritten": Edit("src/bucket.c", "\n_gdbm_split_bucket", "directory_changed = TRUE",
                                    "directory_changed = 1 - BUG"),
        "header-unwritten": Edit("src/falloc.c", "\n_gdbm_alloc", "header_changed = TRUE", "header_changed |= 1 - BUG"),
        "space-in-both-halves": Edit("src/bucket.c", "\n_gdbm_split_bucket", "index = 1;", "index = 1 - BUG;"),
        "stack-not-popped": Edit("src/falloc.c", "\npop_avail_block", "dbf->avail->next_block = new_blk",
                                 "if (!BUG) OLD"),
    })

LIBRARIES = [LMDB, LEVELDB, GDBM]
