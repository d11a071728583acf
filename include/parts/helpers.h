/* ---- Helpers that return a value ---------------------------------------------------------------
 * Hashes and measures. They record nothing, and work under IJON_OFF too. */

IJON_CONSTANT_ uint64_t ijon_fold_down(uint64_t word) { return word ^ word >> 32; }

/* No two words have the same hash, and only 0 hashes to 0. */
IJON_CONSTANT_ uint64_t ijon_simple_hash(uint64_t word) {
  return ijon_fold_down(ijon_fold_down(ijon_fold_down(word) * 0x9e3779b97f4a7c15U) *
                        0xd6e8feb86659fd93U);
}

IJON_CONSTANT_ uint32_t ijon_hashint(uint64_t old, uint64_t value) {
  return (uint32_t)ijon_simple_hash(ijon_simple_hash(~old) + value);
}

/* This file calls no strlen or memcpy, since a program may have instrumented ones of its own. A
 * volatile access keeps the compiler from turning a loop into such a call. */
IJON_INLINE_ size_t ijon_text_size(const volatile char* text) {
  size_t size = 0;
  while (text[size]) size++;
  return size;
}

IJON_INLINE_ uint64_t ijon_hash_bytes(uint64_t old, const void* memory, size_t size) {
  const unsigned char* bytes = (const unsigned char*)memory;
  uint64_t hash = ijon_simple_hash(~old) + size;
  uint64_t word = 0;
  for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
    __builtin_memcpy(&word, bytes, sizeof word);
    hash = ijon_simple_hash(hash ^ word);
  }
  for (word = 0; size > 0; size--) word = word << 8 | bytes[size - 1];
  return ijon_simple_hash(ijon_simple_hash(hash) ^ word);
}

IJON_FUNCTION_(uint32_t, ijon_hashmem, (uint64_t old, const void* memory, size_t size)) {
  return (uint32_t)ijon_hash_bytes(old, memory, size);
}

IJON_FUNCTION_(uint32_t, ijon_hashstr, (uint64_t old, const void* text)) {
  return (uint32_t)ijon_hash_bytes(old, text, text ? ijon_text_size((const char*)text) : 0);
}

IJON_FUNCTION_(uint32_t, ijon_memdist, (const void* a, const void* b, size_t size)) {
  uint32_t length = 0;
  while (length < size && ((const char*)a)[length] == ((const char*)b)[length]) length++;
  return length;
}

IJON_FUNCTION_(uint32_t, ijon_strdist, (const void* a, const void* b)) {
  const char* first = (const char*)a;
  const char* second = (const char*)b;
  uint32_t length = 0;
  while (first && second && first[length] && first[length] == second[length]) length++;
  return length;
}

IJON_FUNCTION_(uint32_t, ijon_leading_zeros, (struct ijon_value value)) {
  const uint32_t width = value.type == IJON_TYPE_NARROW ? 32 : 64;
  const uint64_t word = value.word << (64 - width);
  return word ? (uint32_t)__builtin_clzll(word) : width;
}

#ifdef IJON_PLATFORM_IS_KNOWN_
/* libc's functions and structures are declared here under names of our own. Including its headers
 * would add names that could clash with the program's. */
struct ijon_program_header {
#ifdef __LP64__
  uint32_t type, flags;
  uint64_t offset, address, physical_address, file_size, size, alignment;
#else
  uint32_t type, offset, address, physical_address, file_size, size, flags, alignment;
#endif
};
struct ijon_loaded_object {
  uintptr_t base;
  const char* name;
  const struct ijon_program_header* headers;
  uint16_t header_count;
};
struct ijon_stack {
  void* frames[64];
  int depth;
  uint32_t hash;
};
extern int ijon_libc_backtrace(void**, int) __asm__("backtrace") __attribute__((weak));
extern int ijon_libc_each_object(int (*)(struct ijon_loaded_object*, size_t, void*),
                                 void*) __asm__("dl_iterate_phdr");

#ifdef IJON_FOR_AFL_
static int ijon_hash_frames(struct ijon_loaded_object*, size_t, void*) IJON_SYMBOL_(ijon_frames);
#endif
static __attribute__((unused, IJON_UNWATCHED_)) int ijon_hash_frames(
    struct ijon_loaded_object* object, size_t size, void* data) {
  struct ijon_stack* stack = (struct ijon_stack*)data;
  (void)size;
  for (int header = 0; header < object->header_count; header++) {
    const struct ijon_program_header* part = &object->headers[header];
    if (part->type != 1 || !(part->flags & 1)) continue; /* loaded and executable */
    for (int frame = 0; frame < stack->depth; frame++) {
      const uintptr_t offset = (uintptr_t)stack->frames[frame] - object->base;
      if (offset - part->address < part->size) stack->hash ^= ijon_hashint(part->size, offset);
    }
  }
  return 0;
}

#ifdef IJON_OFF
static __attribute__((unused, noinline)) uint32_t ijon_hashstack(void) {
#else
IJON_FUNCTION_(uint32_t, ijon_hashstack, (void)) {
#endif
  struct ijon_stack stack;
  stack.depth = ijon_libc_backtrace ? ijon_libc_backtrace(stack.frames, 64) : 0;
  stack.hash = 0;
  ijon_libc_each_object(ijon_hash_frames, &stack);
  return stack.hash;
}
#else
IJON_INLINE_ uint32_t ijon_hashstack(void) { return 0; }
#endif

/* A tag packs a site's line, kind and argument types into one word. The tag and the file's name
 * together identify the site. */
IJON_CONSTANT_ uint64_t ijon_tag(uint64_t line, uint64_t kind, uint64_t types) {
  return line << 16 | types << 8 | kind;
}

/* `argument` counts from 0. */
IJON_INLINE_ uint64_t ijon_type_in(uint64_t tag, int argument) {
  return tag >> (8 + 2 * argument) & 3;
}

IJON_INLINE_ double ijon_as_real(uint64_t word, uint64_t type) {
  double real;
  if (type == IJON_TYPE_UNSIGNED) return (double)word;
  if (type != IJON_TYPE_REAL) return (double)(int64_t)word;
  __builtin_memcpy(&real, &word, sizeof real);
  return real;
}

IJON_INLINE_ int ijon_is_negative(uint64_t word, uint64_t type) {
  return type != IJON_TYPE_UNSIGNED && word >> 63;
}

/* Returns the absolute difference of b and c, and sets *lesser if b is less than c. The result is
 * floating-point if either argument is, and otherwise unsigned. */
IJON_INLINE_ struct ijon_value ijon_distance(uint64_t tag, uint64_t b, uint64_t c, int* lesser) {
  const uint64_t b_type = ijon_type_in(tag, 1), c_type = ijon_type_in(tag, 2);
  struct ijon_value distance;
  if (b_type == IJON_TYPE_REAL || c_type == IJON_TYPE_REAL) {
    const double difference = ijon_as_real(b, b_type) - ijon_as_real(c, c_type);
    *lesser = difference < 0;
    distance.word = ijon_word_of_real(__builtin_fabs(difference));
    distance.type = IJON_TYPE_REAL;
  } else {
    const int b_negative = ijon_is_negative(b, b_type), c_negative = ijon_is_negative(c, c_type);
    const int is_less = b_negative == c_negative ? b < c : b_negative;
    const uint64_t low = is_less ? b : c, high = is_less ? c : b;
    *lesser = is_less;
    /* From a negative number to a large unsigned one, the distance may not fit in 64 bits. */
    distance.word = b_negative != c_negative && high >= low ? ~(uint64_t)0 : high - low;
    distance.type = IJON_TYPE_UNSIGNED;
  }
  return distance;
}

/* `relation` has a bit for each of less, equal and greater under which it holds. */
IJON_FUNCTION_(uint64_t, ijon_gap, (struct ijon_value a, int relation, struct ijon_value b)) {
  const uint64_t most = (uint64_t)1 << 56; /* so that gaps can be added */
  int lesser;
  struct ijon_value gap = ijon_distance(a.type << 10 | b.type << 12, a.word, b.word, &lesser);
  if (relation & (lesser ? 1 : gap.word ? 4 : 2)) return 0;
  if (gap.type == IJON_TYPE_REAL) {
    const double real = ijon_as_real(gap.word, gap.type);
    return real < (double)most ? (uint64_t)(int64_t)real + 1 : most;
  }
  return (gap.word < most ? gap.word : most) + !(relation & 2);
}

IJON_FUNCTION_(int64_t, ijon_coarse, (int64_t value, int bits)) {
  const uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
  const int dropped = 64 - __builtin_clzll(size | 1) - (bits < 1 ? 1 : bits);
  const uint64_t kept = dropped > 0 ? size >> dropped << dropped : size;
  return (int64_t)(value < 0 ? -kept : kept);
}

/* Adds a byte for the value to the history, and returns the last `length` bytes of that. */
IJON_INLINE_ uint64_t ijon_add_to_history(uint64_t* history, uint64_t value, int length) {
  *history = *history << 8 | (uint8_t)(value + 1);
  return length > 0 && length < 8 ? *history & (((uint64_t)1 << 8 * length) - 1) : *history;
}
