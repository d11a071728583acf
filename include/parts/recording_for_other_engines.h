/* ---- Recording for libFuzzer and AFL++ --------------------------------------------------------
 * Either engine clears a map of bytes before each run, and keeps an input that brings a cell into
 * one of eight buckets for the first time. */

#ifndef IJON_MAP_BITS
#define IJON_MAP_BITS 16
#endif
#if IJON_MAP_BITS < 8 || IJON_MAP_BITS > 20
#error "IJON_MAP_BITS must be from 8 to 20"
#endif

enum { IJON_ENGINE_SLOTS = 1 << 14 };
#define IJON_KNOWN_FILES_ 256

struct ijon_engine_slot {
  uint64_t key;
  uint64_t best;
  uint64_t run; /* the last run that marked a cell for this slot */
  uint8_t* cell;
  uint8_t covered; /* what that cell held before */
};

#define IJON_ENGINE_HISTORIES_ 64

/* The state of recording, shared by all modules. It is in shared memory, since otherwise each
 * forked run would forget the best values so far. */
struct ijon_engine {
  /* Points to AFL++'s pointer to its map, because the map can move. */
  uint8_t* const* map;
  const uint32_t* places; /* where each cell is in it */
  uint8_t* cells;         /* libFuzzer's map */
  uint64_t mask;
  uint64_t run;
  uint32_t disabled;
  struct ijon_state state;
  struct ijon_engine_slot slots[IJON_ENGINE_SLOTS];
  struct {
    uint64_t run, bytes;
  } histories[IJON_ENGINE_HISTORIES_]; /* of IJON_RECENT, by the hash of its site */
};

struct ijon_module_memory {
  struct ijon_engine* engine;
  /* A cache of file names. An entry has the hash of a name in its high half, and the low 32 bits of
   * the name's address in its low half. */
  uint64_t files[IJON_KNOWN_FILES_] __attribute__((aligned(8)));
};

/* Modules find each other's memory through an ELF note, because a linker's version script can hide
 * a symbol but not a note. The note and the memory are defined in assembler for two reasons: a weak
 * variable would take up room once for each source file, and the compiler pass of AFL++ renames any
 * C declaration of its runtime's symbols. */
struct ijon_elf_note {
  uint32_t name_size, size, type;
  char name[4];
  int32_t memory, first, last; /* each is an address, counted from that field */
};
#define IJON_DEFINE_(name) ".weak " #name "\n.hidden " #name "\n" #name ":\n"
#ifdef IJON_FOR_AFL_
#define IJON_NOTE_TYPE_ 1
#define IJON_ENGINE_SECTION_ ".data.ijon_engine"
#define IJON_ENGINE_DATA_ ".dc.a __afl_area_ptr, __sanitizer_cov_trace_pc_guard_init\n"
#else
#define IJON_NOTE_TYPE_ 2
#define IJON_ENGINE_SECTION_ "__libfuzzer_extra_counters"
#define IJON_ENGINE_DATA_ ".zero 1 << (" IJON_TEXT_(IJON_MAP_BITS) ")\n"
#endif
/* clang-format off */
__asm__(".ifndef ijon_engine_first\n"
        ".pushsection " IJON_ENGINE_SECTION_ ",\"awG\",%progbits,ijon_engine_first,comdat\n"
        ".balign 64\n"
        IJON_DEFINE_(ijon_engine_first) IJON_ENGINE_DATA_ IJON_DEFINE_(ijon_engine_last)
        ".popsection\n"
        ".pushsection .bss.ijon_engine,\"awG\",%nobits,ijon_engine_first,comdat\n"
        ".balign 8\n"
        IJON_DEFINE_(ijon_engine_module) ".zero 8 + 8 * " IJON_TEXT_(IJON_KNOWN_FILES_) "\n"
        ".popsection\n"
        ".pushsection .note.ijon,\"a\",%note\n"
        ".balign 4\n"
        ".long 4, 12, " IJON_TEXT_(IJON_NOTE_TYPE_) "\n"
        ".asciz \"ijn\"\n"
        ".long ijon_engine_module - ., ijon_engine_first - ., ijon_engine_last - .\n"
        ".popsection\n"
        ".endif\n");
/* clang-format on */
extern struct ijon_module_memory ijon_engine_module __attribute__((visibility("hidden")));

IJON_INLINE_ uint8_t* ijon_noted_address(const int32_t* field) {
  return (uint8_t*)((uintptr_t)field + (uintptr_t)(intptr_t)*field);
}

struct ijon_search {
  int objects;
  const struct ijon_elf_note* of_program; /* null if only libraries include this header */
  struct ijon_engine* engine;
};

IJON_INLINE_ void ijon_read_notes(uintptr_t at, uint64_t size, struct ijon_search* search) {
  const uintptr_t end = at + size;
  while (at + sizeof(struct ijon_elf_note) <= end) {
    const struct ijon_elf_note* note = (const struct ijon_elf_note*)at;
    if (note->type == IJON_NOTE_TYPE_ && ijon_memdist(note->name, "ijn", 4) == 4) {
      const void* memory = ijon_noted_address(&note->memory);
      if (!search->objects) search->of_program = note;
      if (!search->engine) search->engine = ((const struct ijon_module_memory*)memory)->engine;
    }
    at += 12 + ((note->name_size + 3) & ~3U) + ((note->size + 3) & ~3U);
  }
}

IJON_FUNCTION_(int, ijon_search_in, (struct ijon_loaded_object * object, size_t size, void* data)) {
  struct ijon_search* search = (struct ijon_search*)data;
  (void)size;
  for (int header = 0; header < object->header_count; header++) {
    const struct ijon_program_header* part = &object->headers[header];
    if (part->type == 4 && part->alignment == 4) /* notes */
      ijon_read_notes(object->base + part->address, part->size, search);
  }
  search->objects++;
  return 0;
}

/* Zeroed memory that outlives the module. */
IJON_INLINE_ void* ijon_allocate(size_t size, int shared) {
  const long may_read_write = 3, anonymous = 0x20;
  const long address = ijon_libc_syscall(IJON_SYS_MMAP_, 0L, size, may_read_write,
                                         anonymous | (shared ? 1 : 2), -1L, 0L);
  if (address == -1) __builtin_trap();
  return (void*)address;
}

#ifdef IJON_FOR_AFL_
struct ijon_afl_runtime {
  uint8_t* const* map;
  void (*number_edges)(uint32_t*, uint32_t*);
};
extern struct ijon_afl_runtime ijon_engine_first __attribute__((visibility("hidden")));

/* Gets room in the map of AFL++ by registering our cells as if they were the edges of another
 * module. */
IJON_INLINE_ void ijon_claim_cells(struct ijon_engine* engine, const struct ijon_elf_note* note) {
  const size_t count = (size_t)1 << (IJON_MAP_BITS);
  uint32_t* places = (uint32_t*)ijon_allocate(count * sizeof *places, 0);
  (void)note;
  ijon_engine_first.number_edges(places, places + count);
  engine->map = ijon_engine_first.map;
  engine->places = places;
  engine->mask = count - 1;
}

IJON_INLINE_ uint8_t* ijon_cell(const struct ijon_engine* engine, uint64_t index) {
  return *engine->map + engine->places[index];
}
#else
extern void ijon_add_counters(uint8_t*, uint8_t*) __asm__("__sanitizer_cov_8bit_counters_init")
    __attribute__((weak));
extern void ijon_add_addresses(const uintptr_t*,
                               const uintptr_t*) __asm__("__sanitizer_cov_pcs_init")
    __attribute__((weak));

/* libFuzzer reads extra counters only from the main program. If only libraries include this header
 * there are none, so our cells are registered as if they were the edges of another module, which
 * has one function. */
IJON_INLINE_ void ijon_claim_cells(struct ijon_engine* engine, const struct ijon_elf_note* note) {
  size_t count = (size_t)1 << (IJON_MAP_BITS);
  if (note) {
    engine->cells = ijon_noted_address(&note->first);
    count = (size_t)(ijon_noted_address(&note->last) - engine->cells);
  } else {
    uintptr_t* addresses = (uintptr_t*)ijon_allocate(2 * count * sizeof *addresses, 0);
    addresses[0] = (uintptr_t)ijon_search_in;
    addresses[1] = 1;
    engine->cells = (uint8_t*)ijon_allocate(count, 0);
    if (ijon_add_counters) ijon_add_counters(engine->cells, engine->cells + count);
    if (ijon_add_addresses) ijon_add_addresses(addresses, addresses + 2 * count);
  }
  engine->mask = count - 1;
}

IJON_INLINE_ uint8_t* ijon_cell(const struct ijon_engine* engine, uint64_t index) {
  return engine->cells + index;
}
#endif

IJON_FUNCTION_(void, ijon_attach, (void)) {
  struct ijon_search search = {0, NULL, NULL};
  if (ijon_engine_module.engine) return;
  ijon_libc_each_object(ijon_search_in, &search);
  if (!search.engine) {
    search.engine = (struct ijon_engine*)ijon_allocate(sizeof *search.engine, 1);
    ijon_claim_cells(search.engine, search.of_program);
  }
  ijon_engine_module.engine = search.engine;
}

/* This constructor has a high priority, because AFL++ fixes the size of its map in a constructor of
 * ordinary priority. */
static void ijon_announce(void) IJON_SYMBOL_(ijon_announce);
static __attribute__((constructor(101), IJON_UNWATCHED_)) void ijon_announce(void) {
  ijon_attach();
}

/* Returns the engine, and resets its state if a new run has begun. Neither engine announces a run,
 * but both clear the map before it. So cell 0 is kept at 1, and finding it 0 means a new run. */
IJON_INLINE_ struct ijon_engine* ijon_running_engine(void) {
  struct ijon_engine* engine;
  if (__builtin_expect(!ijon_engine_module.engine, 0)) ijon_attach();
  engine = ijon_engine_module.engine;
  if (__builtin_expect(!*ijon_cell(engine, 0), 0)) {
    *ijon_cell(engine, 0) = 1;
    engine->run++;
    engine->disabled = engine->state.context = 0;
    engine->state.salt = engine->state.word = 0;
  }
  return engine;
}

/* A site's id. It comes from the text of the file's name and not from its address, so that it is
 * the same after a restart. */
IJON_INLINE_ uint64_t ijon_site_id(const char* file, uint64_t tag) {
  const uint64_t index = (uintptr_t)file * 0x9e3779b97f4a7c15U >> 56;
  uint64_t known = __atomic_load_n(&ijon_engine_module.files[index], __ATOMIC_RELAXED);
  if (__builtin_expect((uint32_t)known != (uint32_t)(uintptr_t)file, 0)) {
    known = (uint64_t)ijon_hashstr(0, file) << 32 | (uint32_t)(uintptr_t)file;
    __atomic_store_n(&ijon_engine_module.files[index], known, __ATOMIC_RELAXED);
  }
  return ijon_simple_hash((known >> 32 << 32) + tag);
}

IJON_INLINE_ uint8_t* ijon_cell_of(const struct ijon_engine* engine, uint64_t hash) {
  const uint64_t index = hash & engine->mask;
  return ijon_cell(engine, index ? index : 1);
}

/* The byte to store in a cell whose hits are not counted. The hash picks one of the engine's eight
 * buckets, so one cell can tell eight values apart. */
IJON_INLINE_ uint8_t ijon_bucket_of(uint64_t hash) {
  return (uint8_t)(0x8020100804030201U >> 8 * (hash >> 61));
}

IJON_INLINE_ void ijon_count_cell(const char* file, uint64_t tag, uint64_t word) {
  const struct ijon_engine* engine = ijon_running_engine();
  const uint64_t hash = ijon_simple_hash(word ^ (ijon_site_id(file, tag) + engine->state.salt));
  uint8_t* cell = ijon_cell_of(engine, hash);
  if (engine->disabled) return;
  *cell = (uint8_t)tag == IJON_KIND_INC ? (uint8_t)(*cell + (*cell < 255)) : ijon_bucket_of(hash);
}

IJON_NOTE_FUNCTION_(ijon_note_cell) {
  ijon_count_cell(file, tag, ijon_word_of_tuple(a, b, c));
  return 0;
}

IJON_FUNCTION_(uint32_t, ijon_note_measure, (const char* file, uint64_t tag, uint32_t measure)) {
  ijon_count_cell(file, tag, measure);
  return measure;
}

/* Finds or adds the key's slot. If eight probes find no room, the key shares another key's slot. */
IJON_INLINE_ struct ijon_engine_slot* ijon_slot_of(struct ijon_engine* engine, uint64_t key) {
  for (uint64_t probe = 0; probe < 8; probe++) {
    struct ijon_engine_slot* slot = &engine->slots[(key + probe) % IJON_ENGINE_SLOTS];
    if (!slot->key) slot->key = key;
    if (slot->key == key) return slot;
  }
  return &engine->slots[key % IJON_ENGINE_SLOTS];
}

/* A run that equals or beats a slot's best value marks one cell, chosen by that value, which the
 * engine sees as new coverage. If the run improves on it again, the earlier mark is undone. A
 * second run of the same input would not make that mark, so the input would look unstable. */
IJON_NOTE_FUNCTION_(ijon_note_goal) {
  struct ijon_engine* engine = ijon_running_engine();
  struct ijon_engine_slot* slot;
  struct ijon_score score;
  uint64_t hash;
  uint8_t* cell;
  if (!ijon_score_goal(tag, a, b, c, &score)) return 0;
  if (!score.below_limit) score.value = ~(uint64_t)0;
  slot = ijon_slot_of(engine, ijon_simple_hash(score.slot ^ ijon_site_id(file, tag)));
  if (score.value < slot->best) return 0;
  if (slot->run == engine->run && slot->cell) *slot->cell = slot->covered;
  hash = ijon_simple_hash(score.value ^ slot->key);
  cell = ijon_cell_of(engine, hash);
  slot->best = score.value;
  slot->cell = cell;
  slot->covered = *cell;
  slot->run = engine->run;
  *cell = ijon_bucket_of(hash);
  return 0;
}

/* The engine's edge coverage cannot be split by virtual state. Instead, each new state marks a
 * cell, as a new value does. */
IJON_INLINE_ void ijon_change_state(struct ijon_engine* engine, uint64_t word, uint32_t context) {
  const uint64_t salt = ijon_simple_hash(ijon_simple_hash(word) + context);
  engine->state.salt = salt;
  engine->state.word = word;
  engine->state.context = context;
  if (salt && !engine->disabled) *ijon_cell_of(engine, salt) = ijon_bucket_of(salt);
}

IJON_NOTE_FUNCTION_(ijon_note_state) {
  struct ijon_engine* engine = ijon_running_engine();
  const uint8_t kind = (uint8_t)tag;
  (void)file, (void)b, (void)c;
  if (kind == IJON_KIND_DISABLE || kind == IJON_KIND_ENABLE)
    engine->disabled = kind == IJON_KIND_DISABLE;
  else
    ijon_change_state(engine, ijon_next_state(kind, engine->state.word, a), engine->state.context);
  return 0;
}

/* Returns the context to go back to, plus one. */
IJON_FUNCTION_(uint32_t, ijon_enter_context, (const char* file, uint64_t tag)) {
  struct ijon_engine* engine = ijon_running_engine();
  const uint32_t outer = engine->state.context;
  ijon_change_state(engine, engine->state.word, (uint32_t)(ijon_site_id(file, tag) >> 33));
  return outer + 1;
}

IJON_FUNCTION_(void, ijon_leave_context, (const uint32_t* outer)) {
  struct ijon_engine* engine = ijon_running_engine();
  if (*outer) ijon_change_state(engine, engine->state.word, *outer - 1);
}

IJON_FUNCTION_(uint64_t, ijon_recent, (const char* file, int line, uint64_t value, int length)) {
  struct ijon_engine* engine = ijon_running_engine();
  const uint64_t index = ijon_site_id(file, (uint64_t)line) % IJON_ENGINE_HISTORIES_;
  if (engine->histories[index].run != engine->run) engine->histories[index].bytes = 0;
  engine->histories[index].run = engine->run;
  return ijon_add_to_history(&engine->histories[index].bytes, value, length);
}
