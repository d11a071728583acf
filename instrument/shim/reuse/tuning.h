/* The numbers that steer a reused process. */
#ifndef IJON_SHIM_REUSE_TUNING_H
#define IJON_SHIM_REUSE_TUNING_H

enum {
  /* Writable pages that a program may have at `main`: 256 MiB. To look through more of them would
   * take as long as a fork. */
  IJON_MOST_WRITABLE_PAGES = 1 << 16,
  /* A mapping of more pages than this is vast, and does not count there. */
  IJON_MOST_DENSE_PAGES = 1 << 10,
  /* Those of them that may have been written by then: 16 MiB. Each new process copies them, and it
   * should cost no more than a few forks. */
  IJON_MOST_INITIAL_PAGES = 1 << 12,
  /* The copies in all, with those of the pages that runs write. Then the process is replaced. */
  IJON_MOST_COPIES = 1 << 13,
  /* A page that one run has written is put back after all later ones. A process with more of them
   * than this, which is some 50 microseconds of copying, is replaced after so many runs. */
  IJON_MANY_WRITTEN_PAGES = 512,
  IJON_RUNS_WITH_MANY_PAGES = 128,

  /* A trapped call takes about two microseconds, so this many in a run cost as much as a fork. A
   * program goes back to forks when its runs have passed that by the debt in all, but no single run
   * counts for more than the most. */
  IJON_TRAPS_PER_FORK = 128,
  IJON_MOST_COUNTED_TRAPS = 1024,
  IJON_MOST_TRAP_DEBT = 16384,

  /* The shim's own descriptors start here. That is above those of most programs, whose numbers then
   * stay as in a fork, and below the usual limit of 1,024. */
  IJON_FIRST_SPARE = 500
};

#endif
