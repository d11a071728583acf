/* ---- Recording ---------------------------------------------------------------------------------
 * What all engines share: the macros that call the ijon_note_* functions, which each engine
 * defines, and the arithmetic of states and goals. */

#define IJON_NOTE_(function, kind, a, b, c)                                            \
  ((void)ijon_note(function, __FILE__, __LINE__, kind, IJON_VALUE_(a), IJON_VALUE_(b), \
                   IJON_VALUE_(c)))
#define IJON_MEASURE_(kind, measure) \
  ijon_note_measure(__FILE__, ijon_tag(__LINE__, kind, 0), (measure))
#define IJON_HISTORY_(word, length) ijon_recent(__FILE__, __LINE__, word, length)
#ifdef __cplusplus
#define IJON_CONTEXT_(scope, ...) \
  (ijon_scope(__FILE__, ijon_tag(__LINE__, IJON_KIND_CTX, 0)).close(((__VA_ARGS__), ijon_void())))
#else
#define IJON_CONTEXT_(scope, ...)                                           \
  (__extension__({                                                          \
    __attribute__((cleanup(ijon_leave_context), unused)) uint32_t scope =   \
        ijon_enter_context(__FILE__, ijon_tag(__LINE__, IJON_KIND_CTX, 0)); \
    (__VA_ARGS__);                                                          \
  }))
#endif

IJON_CONSTANT_ int ijon_note(int (*function)(const char*, uint64_t, uint64_t, uint64_t, uint64_t),
                             const char* file, uint64_t line, uint64_t kind, struct ijon_value a,
                             struct ijon_value b, struct ijon_value c) {
  return IJON_AT_RUN_TIME_(function(file, ijon_tag(line, kind, a.type | b.type << 2 | c.type << 4),
                                    a.word, b.word, c.word));
}

extern char** ijon_libc_environment __asm__("environ");
extern int* ijon_libc_errno(void) __asm__("__errno_location");
extern long ijon_libc_syscall(long, ...) __asm__("syscall");

/* The mmap of i386 takes its arguments in memory, and its mmap2 as other machines' mmap does. */
#ifdef SYS_mmap2
#define IJON_SYS_MMAP_ SYS_mmap2
#else
#define IJON_SYS_MMAP_ SYS_mmap
#endif

/* As getenv, which a program may have replaced. */
IJON_INLINE_ const char* ijon_libc_getenv(const char* name) {
  for (char** entry = ijon_libc_environment; entry && *entry; entry++) {
    const uint32_t size = ijon_strdist(name, *entry);
    if (!name[size] && (*entry)[size] == '=') return *entry + size + 1;
  }
  return NULL;
}

#define IJON_NOTE_FUNCTION_(name) \
  IJON_FUNCTION_(int, name, (const char* file, uint64_t tag, uint64_t a, uint64_t b, uint64_t c))

IJON_INLINE_ uint64_t ijon_word_of_tuple(uint64_t a, uint64_t b, uint64_t c) {
  return b | c ? a ^ ijon_simple_hash(ijon_simple_hash(b) + ijon_simple_hash(~c)) : a;
}

IJON_INLINE_ uint64_t ijon_next_state(uint8_t kind, uint64_t state, uint64_t argument) {
  if (kind == IJON_KIND_STATE) return state ^ argument;
  return kind == IJON_KIND_STATE_PUSH ? (state << 8 | (argument & 0xff)) & 0xffffffffU : argument;
}

/* Maps a value to a word that orders as the value does. */
IJON_INLINE_ uint64_t ijon_ordered(uint64_t word, uint64_t type) {
  const uint64_t sign = (uint64_t)1 << 63;
  if (type == IJON_TYPE_UNSIGNED) return word;
  return type == IJON_TYPE_REAL && (word & sign) ? ~word : word ^ sign;
}

IJON_INLINE_ int ijon_is_nan(uint64_t word, uint64_t type) {
  return type == IJON_TYPE_REAL && word << 1 > (uint64_t)0x7ff << 53;
}

struct ijon_score {
  uint64_t slot;
  uint64_t value; /* greater is better */
  int below_limit;
};

/* `a` is the slot and `b` the value; `c` is what DIST and MAX_UNTIL compare it with. Returns 0 if
 * there is no score. */
IJON_INLINE_ int ijon_score_goal(uint64_t tag, uint64_t a, uint64_t b, uint64_t c,
                                 struct ijon_score* score) {
  const uint8_t kind = (uint8_t)tag;
  uint64_t type = ijon_type_in(tag, 1);
  int lesser;
  score->below_limit = 1;
  if (__builtin_expect(kind > IJON_KIND_MIN, 0)) {
    if (kind == IJON_KIND_DIST) {
      const struct ijon_value distance = ijon_distance(tag, b, c, &lesser);
      b = distance.word;
      type = distance.type;
    } else if (kind == IJON_KIND_MAX_UNTIL) {
      ijon_distance(tag, b, c, &score->below_limit);
    } else {
      a = ijon_hashstack();
    }
  }
  if (ijon_is_nan(b, type)) return 0;
  b = ijon_ordered(b, type);
  if (kind == IJON_KIND_MIN || kind == IJON_KIND_DIST || kind == IJON_KIND_STACK_MIN) b = ~b;
  score->slot = a;
  score->value = b;
  return 1;
}
