/* ---- Layout ------------------------------------------------------------------------------------
 * Nothing from here on is for programs to use. These structures are what annotations write, at the
 * start of the memory segment that ijond shares with the program. All state lives in the segment,
 * so each module (the program or a shared library) finds it without the help of another. */

enum ijon_kind {
  IJON_KIND_EDGE, /* site 0: edges outside any virtual state */
  IJON_KIND_SET,
  IJON_KIND_INC,
  IJON_KIND_CMP,
  IJON_KIND_STRDIST,
  IJON_KIND_MEMDIST,
  IJON_KIND_BITS,
  IJON_KIND_MAX,
  IJON_KIND_MIN,
  IJON_KIND_DIST,
  IJON_KIND_STACK_MAX,
  IJON_KIND_STACK_MIN,
  IJON_KIND_MAX_UNTIL,
  IJON_KIND_STATE,
  IJON_KIND_STATE_SET,
  IJON_KIND_STATE_PUSH,
  IJON_KIND_CTX,
  IJON_KIND_DISABLE,
  IJON_KIND_ENABLE,
  IJON_KIND_COUNT
};

/* How to read an argument's 64 bits. A narrow integer has been widened and is signed. */
enum ijon_type { IJON_TYPE_NARROW, IJON_TYPE_SIGNED, IJON_TYPE_UNSIGNED, IJON_TYPE_REAL };

enum {
  IJON_MAGIC = 0x4e4f4a49,
  IJON_MOST_SITES = 4096,
  IJON_MOST_NAME_BYTES = 1 << 16,
  IJON_MOST_RECORDS = 1 << 21
};

/* Bits of ijon_log.overflow. */
enum { IJON_FULL_OF_SITES = 1, IJON_FULL_OF_RECORDS = 2 };

struct ijon_site {
  uint64_t id; /* from the file's name and the fields below */
  uint32_t line;
  uint32_t file; /* where its name starts in ijon_log.names */
  uint8_t kind;
  uint8_t types; /* two bits for each of three arguments, the first lowest */
  /* Set by ijond to switch the site off. */
  uint8_t muted;
  uint8_t unused[5];
};

/* One cell or one slot that a run touched.
 *
 *   site's kind   key            value                              count
 *   SET, INC      hash           x, with y above it, 32 bits each   occurrences
 *   other maps    hash           the measure                        occurrences
 *   goals         the slot       best so far; greater is better     1 once at its limit
 *   edge, state   hash           the edge (see protocol.h)          hits */
struct ijon_record {
  uint64_t key;
  uint64_t value;
  uint32_t count;
  uint32_t site;
};

struct ijon_state {
  uint64_t salt;    /* mixed into every key; 0 outside any state */
  uint64_t word;    /* what IJON_STATE and its siblings hold */
  uint32_t context; /* the site of the innermost IJON_CTX, or 0 */
  uint32_t site;    /* the site that last changed `word` */
};

struct ijon_log {
  /* These four keep their place in every version. */
  uint32_t magic;
  uint32_t version;
  /* Set once a module that was built with this version has loaded. */
  uint32_t header_seen;
  /* If a module that was built with another version has loaded, that version. */
  uint32_t other_version;

  uint32_t ignored;    /* annotations are to do nothing */
  uint32_t per_thread; /* the shim holds the state, one for each thread */
  uint32_t disabled;
  uint32_t overflow;
  struct ijon_state state;

  /* The current run's records are the `used` ones that start at records[first]. `table` is a hash
   * table that finds them by key. An entry holds `serial` plus the record's number within the run,
   * and an entry outside that range counts as empty. So raising `serial` empties the table without
   * writing to it. */
  uint32_t first;
  uint32_t used;
  uint32_t serial;
  uint32_t mask;
  uint32_t capacity; /* records that have memory behind them; `table` has twice as many entries */

  uint32_t lock;
  uint32_t site_count;
  uint32_t name_bytes;
  struct ijon_site sites[IJON_MOST_SITES];
  char names[IJON_MOST_NAME_BYTES];
  uint32_t table[2 * IJON_MOST_RECORDS];
  struct ijon_record records[IJON_MOST_RECORDS];
};
