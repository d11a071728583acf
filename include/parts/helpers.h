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
