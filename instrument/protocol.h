/* The segment that ijond shares with a target, and how the two take turns in it.
 *
 * Start. ijond names the segment in IJON_SEGMENT and starts the target. The shim maps it, lets the
 * program initialise, then becomes the fork server and says so by raising `answer` to 1.
 *
 * A batch. ijond writes the inputs, clears `done` and the list ends, and raises `request`. The
 * server forks a child for an input; a harness's child stays, and takes the next inputs itself.
 * After each run the child, or the server if the child has ended, appends the run's edges to
 * `edges`, fills in its result and raises `done`. When the batch is over, `stop` is set or a list
 * is half full, it sets `answer` to `request`. Both are futexes, so a target may close any file.
 *
 * Counters live in the segment, mapped over each module's own section, so they outlast any death
 * of the child. ijond watches the time and the memory, and kills the child to end a run.
 *
 * The segment is sparse. ijond puts memory behind the first `capacity` items of each list, and
 * adds more when a run reports an overflow. It trusts nothing that it reads here.
 *
 * A 32-bit target shares these structures with the 64-bit ijond. So they hold no pointer, and any
 * padding before or after a 64-bit field is written out, since i386 would not add it.
 *
 * A release that changes a layout or its meaning, here or in ijon.h, has a new IJON_LAYOUT_VERSION.
 * ijond asks for a rebuild of any program that has another. */
#ifndef IJON_PROTOCOL_H
#define IJON_PROTOCOL_H

#include <ijon.h>

#include "parts/typed/layout.h"
#include "protocol/faults.h"
#include "protocol/probes.h"
#include "protocol/reuse.h"

#if defined(__x86_64__) || defined(__i386__)
#define IJON_PAGE 4096
#else
#define IJON_PAGE 65536
#endif

enum {
  IJON_MOST_EDGES = 1 << 24,
  IJON_MOST_MODULES = 256,
  IJON_MOST_INPUTS = 4096,
  IJON_MOST_SNAPSHOTS = 32,
  IJON_MOST_COMPARISONS = 1 << 14,
  IJON_MOST_DATA_BYTES = 3 << 26,
  IJON_OPERAND_BYTES = 32,
  IJON_PATH_BYTES = 472,
  IJON_STACK_BYTES = 1 << 14
};

/* Bits of ijon_control.modes, fixed before the target starts. */
enum {
  IJON_MODE_EARLY = 1,    /* fork before the constructors, since a fork would lose their threads */
  IJON_MODE_COMPARE = 2,  /* record comparisons; otherwise their hooks are patched out */
  IJON_MODE_DIAGNOSE = 4, /* leave stderr open, and record the stack of a crash */
  IJON_MODE_COUNT_START = 8 /* a process's first run also has the edges of its start */
};

/* Bits of ijon_control.traits, which the shim sets. */
enum {
  IJON_TRAIT_SHIM = 1,
  IJON_TRAIT_THREADS = 2, /* there were other threads when the server started */
  IJON_TRAIT_PERSISTENT = 4,
  IJON_TRAIT_IN_MEMORY = 8, /* the program takes inputs from the shim, not from a file */
  IJON_TRAIT_MUTATOR = 16,
  IJON_TRAIT_CROSSOVER = 32,
  IJON_TRAIT_LEAKS = 1 << 18,  /* the program's sanitizer can check for leaks */
  IJON_TRAIT_HARNESS = 1 << 19 /* a run must not exit */
};

/* ijon_control.trouble: why the shim gave up. */
enum ijon_trouble {
  IJON_TROUBLE_NONE,
  IJON_TROUBLE_EDGES,
  IJON_TROUBLE_MODULES,
  IJON_TROUBLE_MEMORY,
  IJON_TROUBLE_FORK,
  IJON_TROUBLE_INPUT,
  IJON_TROUBLE_COUNT
};

/* A further bit of ijon_log.overflow. */
enum { IJON_FULL_OF_EDGES = 4 };

enum ijon_phase { IJON_PHASE_IDLE, IJON_PHASE_STARTING, IJON_PHASE_RUNNING };

enum ijon_module_kind {
  IJON_MODULE_COUNTERS, /* clang, inline */
  IJON_MODULE_GUARDS,   /* clang, a call for each edge */
  IJON_MODULE_BLOCKS,   /* gcc, which numbers no edges, so each is logged as a record */
  IJON_MODULE_HINTS     /* not edges, but a harness's indirect calls and the depth of its stack */
};

/* Why some or all of a module's feedback does not reach ijond. */
enum ijon_loss {
  IJON_LOSS_NONE,
  IJON_LOSS_UNFENCED, /* its counters are copied at the end of a run, so a crash or _exit loses them
                       */
  IJON_LOSS_CUT_OFF   /* it is a library, and the program does not export the shim's symbols */
};

/* An edge's number is its counter's index. Numbers depend on the order of loading, so an edge's
 * lasting key is ijon_edge_key(module id + number - first_edge, state's salt). */
struct ijon_module {
  uint64_t id;
  uint64_t base; /* where it was last loaded */
  uint64_t code_end;
  uint32_t kind;
  uint32_t first_edge;
  uint32_t edge_count;
  uint32_t loss;
  char path[IJON_PATH_BYTES];
};

IJON_CONSTANT_ uint64_t ijon_edge_key(uint64_t identity, uint64_t salt) {
  return ijon_simple_hash(identity ^ salt);
}

/* The value of an edge's record is the edge's number. For gcc it is the sum of this bit, the
 * module's index times 2^32, and the offset in the module to which the block's hook returns. */
#define IJON_BLOCK_BIT ((uint64_t)1 << 63)

struct ijon_input {
  uint32_t offset; /* in `data` */
  uint32_t size;
};

/* Bits of ijon_result.flags. */
enum {
  IJON_RESULT_FIRST = 1,       /* its process had run no other input */
  IJON_RESULT_REJECTED = 2,    /* the harness returned -1 */
  IJON_RESULT_SURPLUS = 4,     /* it allocated more blocks than it freed; `fault` says how many */
  IJON_RESULT_MODIFIED = 8,    /* the harness wrote to its input */
  IJON_RESULT_CAUSE_SHIFT = 24 /* the bits from this one on are an ijon_cause */
};

/* In each list, a run's items lie between the previous result's `_end` and its own. */
struct ijon_result {
  uint64_t ticks; /* of any steady clock; only their ratios count */
  uint32_t edge_end;
  uint32_t record_end;
  uint32_t comparison_end;
  uint32_t status; /* as from wait; 0 when the process lives on */
  uint32_t flags;
  uint32_t fault; /* a hash of the stack of a crash */
};

enum ijon_comparison_kind {
  IJON_COMPARISON_INTEGERS,
  IJON_COMPARISON_CONSTANT, /* integers, of which `b` is a constant */
  IJON_COMPARISON_CASE,     /* a switch's value and one of its cases */
  IJON_COMPARISON_REALS,
  IJON_COMPARISON_MEMORY,
  IJON_COMPARISON_STRINGS, /* a size includes the final zero, if the record reaches it */
  IJON_COMPARISON_SEARCH,  /* `b` was sought in `a` */
  IJON_COMPARISON_WIDE     /* numbers of more than eight bytes */
};

/* Numbers are in the machine's byte order. */
struct ijon_comparison {
  uint64_t place; /* the address to which the hook returned */
  uint8_t kind;
  uint8_t a_size;
  uint8_t b_size;
  uint8_t unused[5];
  uint8_t a[IJON_OPERAND_BYTES];
  uint8_t b[IJON_OPERAND_BYTES];
};

/* While this is the watched place, the shim records no comparisons. It lists the stretches of the
 * input that the program takes instead, each as an ijon_draw in the `a` of an ijon_comparison. */
enum { IJON_PLACE_OF_DRAWS = 1 };

/* The name of a draw that is a whole record. Any other stands for a place that draws one value. */
enum { IJON_DRAW_OF_RECORD = 0 };

/* The bytes from `start` up to `end` were unread before the draw, and so on for after it. */
struct ijon_draw {
  uint32_t name;
  uint32_t start_before;
  uint32_t end_before;
  uint32_t start_after;
  uint32_t end_after;
};

/* Asks a harness's own mutators for inputs, in place of a run. Input 0 is the parent, input 1 a
 * partner and the rest, up to `given`, are tokens. The shim appends `made` inputs after those. */
struct ijon_mutation_order {
  uint32_t wanted; /* 0: an ordinary batch */
  uint32_t given;
  uint32_t max_size;
  uint32_t seed;
  uint32_t made;
  uint32_t data_capacity;
};

/* Why a run could not become a snapshot. */
enum ijon_refusal {
  IJON_REFUSAL_NONE,
  IJON_REFUSAL_SYSTEM, /* the system allows no seccomp filter */
  IJON_REFUSAL_SEEKS,
  IJON_REFUSAL_THREADS,
  IJON_REFUSAL_PROCESSES,
  IJON_REFUSAL_COUNT
};

/* A snapshot is a run that was stopped in a read of stdin. They are numbered from 1, and 0 is none.
 * A batch that starts from one or takes one has a single input, which is given whole. */
struct ijon_snapshot_order {
  /* From ijond, which also clears the rest. */
  uint64_t kept; /* a bit for each snapshot that is to live on */
  uint32_t from;
  uint32_t into;
  uint32_t cut; /* the offset at which to take `into` */

  /* From the shim. */
  uint32_t skipped;  /* bytes that `from` had read; 0 if it was gone */
  uint32_t carried;  /* the sum of the hit counts that the run inherited from it */
  uint32_t taken_at; /* the offset of the new snapshot, at most `cut`; 0 if none was taken */
  int32_t taken;     /* the new snapshot's process */
  uint32_t refusal;

  /* Between the server and a snapshot. */
  int32_t woken; /* the snapshot that is to copy itself; it clears this */
  int32_t copy;  /* the copy that it made */
};

struct ijon_control {
  uint32_t request;
  uint32_t answer;

  /* From ijond. */
  uint32_t modes;
  uint32_t input_count;
  uint32_t stop;
  uint32_t fresh; /* the batch starts in a new child */
  int32_t cpu;    /* the core to which the target is to move, or -1 */
  uint32_t edge_capacity;
  uint64_t watched_place; /* the only comparison to record, or 0 */
  struct ijon_mutation_order order;
  struct ijon_snapshot_order snapshot;

  /* From the shim. */
  uint32_t traits;
  uint32_t trouble;
  int32_t trouble_errno;
  int32_t server;
  int32_t child;
  uint32_t phase;
  uint32_t done;
  uint32_t edge_end;
  uint32_t comparison_end;
  uint32_t module_count;
  uint32_t run_flags; /* of the run in progress */
  uint32_t run_fault;
  uint32_t run_folded; /* some of its counters have been turned into records */
  uint32_t is_spent;   /* the program is to be started anew before the next batch */
  uint64_t run_started;
};

struct ijon_segment {
  struct ijon_log log;
  struct ijon_tests tests; /* ijon/test.h finds it here, with or without the shim */
  struct ijon_control control __attribute__((aligned(IJON_PAGE)));
  struct ijon_input inputs[IJON_MOST_INPUTS];
  struct ijon_result results[IJON_MOST_INPUTS];
  struct ijon_module modules[IJON_MOST_MODULES];
  /* A line for each frame: hexadecimal offset, space, module. The line "0 " ends a stack. */
  char stack[IJON_STACK_BYTES];
  struct ijon_comparison comparisons[IJON_MOST_COMPARISONS];
  uint8_t counters[IJON_MOST_EDGES] __attribute__((aligned(IJON_PAGE)));
  uint32_t edges[2 * IJON_MOST_EDGES]; /* the edge's number times 256, plus its count */
  uint8_t data[IJON_MOST_DATA_BYTES];
  uint8_t server[1 << 17]
      __attribute__((aligned(IJON_PAGE))); /* between a server and its supervisor */
  struct ijon_faults faults;
  struct ijon_probes probes __attribute__((aligned(IJON_PAGE)));
  struct ijon_reuse reuse __attribute__((aligned(IJON_PAGE)));
};

/* When IJON_TABLES names a file, the shim appends each of clang's tables to it as its module loads:
 * this header, then the table's words as they are in memory. */
enum ijon_table_kind { IJON_TABLE_ADDRESSES, IJON_TABLE_CONTROL_FLOW };

struct ijon_table_header {
  uint32_t kind;
  uint32_t module; /* its index in ijon_segment.modules */
  uint64_t base;
  uint64_t word_count;
};

#endif
