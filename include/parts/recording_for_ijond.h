/* ---- Recording for ijond -----------------------------------------------------------------------
 * Annotations append records to the log in the shared segment, and ijond reads them after each
 * run. */

/* Functions of the shim, the runtime that ijon-cc links in. Each is null in a program without
 * it. */
#define IJON_FROM_SHIM_ __attribute__((weak, visibility("default")))
IJON_FROM_SHIM_ struct ijon_log* ijon_shim_log(void);
IJON_FROM_SHIM_ struct ijon_state* ijon_shim_thread_state(void);
IJON_FROM_SHIM_ void ijon_shim_fold_counters(void);

enum { IJON_KNOWN_SITES = 1024 };

/* What one module remembers, to save looking it up again. */
struct ijon_module_memory {
  struct ijon_log* log;
  uint64_t has_looked;
  struct {
    const char* file;
    uint64_t tag_and_site; /* the site's number is in the top 16 bits */
  } known[IJON_KNOWN_SITES];
};
extern struct ijon_module_memory ijon_module IJON_SYMBOL_(ijon_module)
    __attribute__((weak, visibility("hidden")));
struct ijon_module_memory ijon_module;

/* Maps the start of the segment, or returns null when ijond did not start this program. The path
 * leads to ijond's own descriptor, so it holds after the program has closed all of its own. */
IJON_FUNCTION_(void*, ijon_map_segment, (size_t size)) {
  const long read_write = 2, may_read_write = 3, shared = 1;
  const char* path = ijon_libc_getenv("IJON_SEGMENT");
  const int saved_errno = *ijon_libc_errno();
  const long file = path ? ijon_libc_syscall(SYS_openat, -1L, path, read_write) : -1;
  long address = -1;
  if (file >= 0) {
    address = ijon_libc_syscall(IJON_SYS_MMAP_, 0L, size, may_read_write, shared, file, 0L);
    ijon_libc_syscall(SYS_close, file);
  }
  *ijon_libc_errno() = saved_errno;
  return address == -1 ? NULL : (void*)address;
}

IJON_FUNCTION_(struct ijon_log*, ijon_attach, (void)) {
  if (!ijon_module.has_looked) {
    struct ijon_log* log =
        ijon_shim_log ? ijon_shim_log() : (struct ijon_log*)ijon_map_segment(sizeof *log);
    if (log && log->magic == IJON_MAGIC) {
      if (log->version != IJON_LAYOUT_VERSION) {
        log->other_version = IJON_LAYOUT_VERSION;
      } else {
        log->header_seen = 1;
        if (!log->ignored) ijon_module.log = log;
      }
    }
    ijon_module.has_looked = 1;
  }
  return ijon_module.log;
}

/* Tells ijond that the header is here, even if no annotation ever runs. */
static __attribute__((constructor, IJON_UNWATCHED_)) void ijon_announce(void) { ijon_attach(); }

IJON_INLINE_ uint64_t ijon_known_index(const char* file, uint64_t tag) {
  return ((uintptr_t)file + tag) * 0x9e3779b97f4a7c15U >> 54;
}

/* Returns the number of the site with this id, which it adds if need be; 0 when there is no room.
 */
IJON_INLINE_ uint32_t ijon_register(struct ijon_log* log, const char* file, uint64_t tag) {
  const uint32_t size = (uint32_t)ijon_text_size(file) + 1;
  const uint64_t id = ijon_hash_bytes(tag, file, size);
  const uint32_t count = log->site_count;
  uint32_t name = log->name_bytes;
  for (uint32_t site = 1; site < count && site < IJON_MOST_SITES; site++)
    if (log->sites[site].id == id) return site;
  for (uint32_t site = 1; site < count && site < IJON_MOST_SITES; site++)
    if (ijon_memdist(&log->names[log->sites[site].file], file, size) == size)
      name = log->sites[site].file;
  if (count >= IJON_MOST_SITES || (uint64_t)name + size > IJON_MOST_NAME_BYTES) {
    log->overflow |= IJON_FULL_OF_SITES;
    return 0;
  }
  if (name == log->name_bytes) {
    for (uint32_t at = 0; at < size; at++) ((volatile char*)log->names)[name + at] = file[at];
    log->name_bytes += size;
  }
  log->sites[count].id = id;
  log->sites[count].line = (uint32_t)(tag >> 16);
  log->sites[count].file = name;
  log->sites[count].kind = (uint8_t)tag;
  log->sites[count].types = (uint8_t)(tag >> 8);
  __atomic_store_n(&log->site_count, count + 1, __ATOMIC_RELEASE);
  return count;
}

IJON_FUNCTION_(uint32_t, ijon_find_site, (const char* file, uint64_t tag)) {
  struct ijon_log* log = ijon_attach();
  uint64_t index = ijon_known_index(file, tag);
  uint32_t site;
  if (!log) return 0;
  for (int probe = 0; probe < 8; probe++, index = (index + 1) % IJON_KNOWN_SITES) {
    const char* known = __atomic_load_n(&ijon_module.known[index].file, __ATOMIC_ACQUIRE);
    const uint64_t entry = ijon_module.known[index].tag_and_site;
    if (!known) break;
    if (known == file && entry << 16 == tag << 16) return (uint32_t)(entry >> 48);
  }
  /* The wait is bounded, since the holder may be a process that has died. */
  for (int tries = 0; tries < 1000 && __atomic_exchange_n(&log->lock, 1, __ATOMIC_ACQUIRE); tries++)
    ijon_libc_syscall(SYS_sched_yield);
  site = ijon_register(log, file, tag);
  if (!ijon_module.known[index].file) {
    ijon_module.known[index].tag_and_site = (uint64_t)site << 48 | tag;
    __atomic_store_n(&ijon_module.known[index].file, file, __ATOMIC_RELEASE);
  }
  __atomic_store_n(&log->lock, 0, __ATOMIC_RELEASE);
  return site;
}

/* The site's number, or 0 if it is to do nothing. */
IJON_INLINE_ uint32_t ijon_live_site(const char* file, uint64_t tag) {
  const uint64_t index = ijon_known_index(file, tag);
  const char* known = __atomic_load_n(&ijon_module.known[index].file, __ATOMIC_ACQUIRE);
  const uint64_t entry = ijon_module.known[index].tag_and_site;
  uint32_t site = (uint32_t)(entry >> 48);
  if (__builtin_expect(known != file || entry << 16 != tag << 16, 0)) {
    if (ijon_module.has_looked && !ijon_module.log) return 0;
    site = ijon_find_site(file, tag);
  }
  return site && !ijon_module.log->sites[site].muted ? site : 0;
}

IJON_INLINE_ uint32_t ijon_table_index(uint64_t key, uint32_t site) {
  return (uint32_t)((key + ((uint64_t)site << 20)) * 0x9e3779b97f4a7c15U >> 40);
}

/* Enlarges the hash table and fills it again. It starts small, because a forked run pays for a page
 * fault on every page that it touches. */
IJON_FUNCTION_(void, ijon_grow_table, (struct ijon_log * log)) {
  const uint32_t used = log->used;
  const uint32_t serial = log->serial + used;
  uint32_t mask = log->mask;
  /* The new size is computed from `used` and not by doubling, since another thread may have changed
   * the size in either direction. */
  while (used > mask / 4 && mask < log->capacity) mask = mask * 2 + 1;
  for (uint32_t number = 0; number < used && log->first + number < log->capacity; number++) {
    const struct ijon_record* record = &log->records[log->first + number];
    uint32_t index = ijon_table_index(record->key, record->site) & mask;
    while (log->table[index] - serial < number) index = (index + 1) & mask;
    log->table[index] = serial + number;
  }
  log->mask = mask;
  log->serial = serial;
}

/* Finds this run's record, or adds one with `value` and a count of 0; null when there is no room.
 * Threads that race may add a record twice, but lose none. */
IJON_INLINE_ struct ijon_record* ijon_touch(struct ijon_log* log, uint32_t site, uint64_t key,
                                            uint64_t value) {
  struct ijon_record* records = &log->records[log->first];
  const uint32_t serial = log->serial, used = log->used, mask = log->mask;
  uint32_t index = ijon_table_index(key, site) & mask;
  uint32_t number;
  for (; (number = log->table[index] - serial) < used; index = (index + 1) & mask)
    if (records[number].key == key && records[number].site == site) return &records[number];
  number = __atomic_fetch_add(&log->used, 1, __ATOMIC_RELAXED);
  if (__builtin_expect(log->first + number >= log->capacity, 0)) {
    __atomic_fetch_sub(&log->used, 1, __ATOMIC_RELAXED);
    log->overflow |= IJON_FULL_OF_RECORDS;
    return NULL;
  }
  records[number].key = key;
  records[number].value = value;
  records[number].count = 0;
  records[number].site = site;
  log->table[index] = serial + number;
  if (__builtin_expect(number > mask / 4 && mask < log->capacity, 0)) ijon_grow_table(log);
  return &records[number];
}

IJON_INLINE_ struct ijon_state* ijon_current_state(struct ijon_log* log) {
  return log->per_thread && ijon_shim_thread_state ? ijon_shim_thread_state() : &log->state;
}

IJON_INLINE_ void ijon_count_cell(uint32_t site, uint64_t word, uint64_t shown) {
  struct ijon_log* log = ijon_module.log;
  const uint64_t salt = log->sites[site].id + ijon_current_state(log)->salt;
  struct ijon_record* record;
  if (log->disabled) return;
  record = ijon_touch(log, site, ijon_simple_hash(word ^ salt), shown);
  if (record) record->count++;
}

/* A coordinate on the report's map. */
IJON_INLINE_ uint64_t ijon_coordinate(uint64_t word, uint64_t type) {
  if (type == IJON_TYPE_REAL) {
    const double real = ijon_as_real(word, type);
    word = real > -2e9 && real < 2e9 ? (uint64_t)(int64_t)real : 0;
  }
  return word & 0xffffffffU;
}

IJON_NOTE_FUNCTION_(ijon_note_cell) {
  const uint32_t site = ijon_live_site(file, tag);
  if (site)
    ijon_count_cell(
        site, ijon_word_of_tuple(a, b, c),
        ijon_coordinate(a, ijon_type_in(tag, 0)) | ijon_coordinate(b, ijon_type_in(tag, 1)) << 32);
  return 0;
}

IJON_FUNCTION_(uint32_t, ijon_note_measure, (const char* file, uint64_t tag, uint32_t measure)) {
  const uint32_t site = ijon_live_site(file, tag);
  if (site) ijon_count_cell(site, measure, measure);
  return measure;
}

IJON_NOTE_FUNCTION_(ijon_note_goal) {
  const uint32_t site = ijon_live_site(file, tag);
  struct ijon_score score;
  struct ijon_record* record;
  if (!site || !ijon_score_goal(tag, a, b, c, &score)) return 0;
  record = ijon_touch(ijon_module.log, site, score.slot, score.value);
  if (!record) return 0;
  if (score.value > record->value) record->value = score.value;
  if (!score.below_limit) record->count = 1;
  return 0;
}

/* Changes the virtual state. The compiler's inline edge counters are not kept for each state, so
 * the shim is first asked to record the counts so far under the old state. */
IJON_INLINE_ void ijon_change_state(struct ijon_log* log, struct ijon_state* state, uint64_t word,
                                    uint32_t context, uint32_t site) {
  const uint64_t salt = ijon_simple_hash(word) ^ (context ? log->sites[context].id : 0);
  if (salt != state->salt && !log->per_thread && ijon_shim_fold_counters) ijon_shim_fold_counters();
  state->salt = salt;
  state->word = word;
  state->context = context;
  state->site = site;
}

IJON_NOTE_FUNCTION_(ijon_note_state) {
  const uint32_t site = ijon_live_site(file, tag);
  const uint8_t kind = (uint8_t)tag;
  struct ijon_log* log = ijon_module.log;
  struct ijon_state* state;
  (void)b, (void)c;
  if (!site) return 0;
  if (kind == IJON_KIND_DISABLE || kind == IJON_KIND_ENABLE) {
    const uint32_t disabled = kind == IJON_KIND_DISABLE;
    if (disabled != log->disabled && !log->per_thread && ijon_shim_fold_counters)
      ijon_shim_fold_counters();
    log->disabled = disabled;
    return 0;
  }
  state = ijon_current_state(log);
  ijon_change_state(log, state, ijon_next_state(kind, state->word, a), state->context, site);
  return 0;
}

/* Returns the context to go back to, plus one; 0 if nothing changed. */
IJON_FUNCTION_(uint32_t, ijon_enter_context, (const char* file, uint64_t tag)) {
  const uint32_t site = ijon_live_site(file, tag);
  struct ijon_state* state;
  uint32_t outer;
  if (!site) return 0;
  state = ijon_current_state(ijon_module.log);
  outer = state->context;
  ijon_change_state(ijon_module.log, state, state->word, site, state->site);
  return outer + 1;
}

IJON_FUNCTION_(void, ijon_leave_context, (const uint32_t* outer)) {
  struct ijon_state* state;
  if (!*outer) return;
  state = ijon_current_state(ijon_module.log);
  ijon_change_state(ijon_module.log, state, state->word, *outer - 1, state->site);
}

/* A history is a record, so that it starts anew with each run and follows a snapshot. Its site is
 * one that no annotation has, and so ijond passes over it. */
IJON_FUNCTION_(uint64_t, ijon_recent, (const char* file, int line, uint64_t value, int length)) {
  struct ijon_log* log = ijon_attach();
  struct ijon_record* record =
      log ? ijon_touch(log, IJON_MOST_SITES, (uintptr_t)file + ((uint64_t)line << 48), 0) : NULL;
  return record ? ijon_add_to_history(&record->value, value, length) : 0;
}
