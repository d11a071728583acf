/* ijon.h: annotations that steer a fuzzer.
 *
 * Include it in the program under test and mark the values in which progress shows:
 *
 *     IJON_MAX(player.y, player.x);
 *
 * It works copied alone, as C99 or C++11 and later, with gcc or clang, and has nothing to link.
 * Without ijond an annotation costs one call and changes nothing. -DIJON_OFF removes even that, as
 * does any platform but Linux (64-bit or i386). Arguments are evaluated exactly once in every case,
 * and helpers that return a value still return it.
 *
 * With -DIJON_LIBFUZZER the annotations guide libFuzzer instead of ijond, and under afl-clang-fast
 * they guide AFL++. Both get a map of 2 to the power of IJON_MAP_BITS cells.
 *
 * The annotations are those of Aschermann, Schumilo, Abbasi and Holz, "IJON: Exploring Deep State
 * Spaces via Fuzzing" (IEEE S&P 2020).
 *
 * A program needs only the first section, "Annotations". The rest implements it.
 *
 * In ijon's repository, `./dev header` assembles this file from include/parts/. Edit it there.
 *
 * Copyright (c) The ijon authors. SPDX-License-Identifier: MIT
 */
#if !defined(IJON_H) && !defined(__ASSEMBLER__)
#define IJON_H

/* Treat this file as a system header, so that the warnings that a program turns on for its own code
 * are not reported here. */
#if defined(__GNUC__) && __INCLUDE_LEVEL__ > 0 && !defined(IJON_SHOW_WARNINGS)
#pragma GCC system_header
#endif

#include <stddef.h>
#ifdef IJON_BEFORE_SOURCE_
/* ijon-cc has put this file before the first line of a source. A header of libc would settle which
 * of libc's features are visible, before the source could define _GNU_SOURCE or the like. */
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;
#else
#include <stdint.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

/* The version of the layout below. ijond refuses a program that was built with another version. */
#define IJON_LAYOUT_VERSION 2

/* ---- Annotations ------------------------------------------------------------------------------
 * A site is one annotation's file, line and kind. Sites share nothing with each other or with
 * edges. A value is any integer, enumeration, pointer or floating-point number. */

/* IJON_SET(v), IJON_SET(x, y), and so on up to eight: each new value or tuple is new coverage. */
#define IJON_SET(...) IJON_TUPLE_(IJON_KIND_SET, __VA_ARGS__)
/* As IJON_SET, and how often the value occurs counts too, in AFL's eight buckets. */
#define IJON_INC(...) IJON_TUPLE_(IJON_KIND_INC, __VA_ARGS__)

/* IJON_MAX(v), IJON_MAX(slot, v): keeps the one input with the best value in each slot. Values
 * order as they do in C, and NaN is ignored. A slot is any 64-bit key. */
#define IJON_MAX(...) IJON_GOAL_(IJON_KIND_MAX, __VA_ARGS__)
#define IJON_MIN(...) IJON_GOAL_(IJON_KIND_MIN, __VA_ARGS__)
#define IJON_MAX_AT(slot, v) IJON_GOAL_2_(IJON_KIND_MAX, slot, v)
#define IJON_MIN_AT(slot, v) IJON_GOAL_2_(IJON_KIND_MIN, slot, v)
/* A slot for each call stack. */
#define IJON_STACK_MAX(v) IJON_GOAL_1_(IJON_KIND_STACK_MAX, v)
#define IJON_STACK_MIN(v) IJON_GOAL_1_(IJON_KIND_STACK_MIN, v)
/* As IJON_MAX, but the goal gets no more effort once v has reached the limit. */
#define IJON_MAX_UNTIL(v, limit) IJON_NOTE_(ijon_note_goal, IJON_KIND_MAX_UNTIL, 0, v, limit)
/* Minimises the absolute difference. */
#define IJON_DIST(a, b) IJON_NOTE_(ijon_note_goal, IJON_KIND_DIST, 0, a, b)

/* Counts the bits in which the two 64-bit values differ. Each new count is new coverage. */
#define IJON_CMP(a, b) IJON_NOTE_(ijon_note_difference, IJON_KIND_CMP, a, b, 0)
/* These record the length of the common prefix, and return it. */
#define IJON_STRDIST(a, b) IJON_MEASURE_(IJON_KIND_STRDIST, ijon_strdist((a), (b)))
#define IJON_MEMDIST(a, b, n) IJON_MEASURE_(IJON_KIND_MEMDIST, ijon_memdist((a), (b), (n)))
/* Records the number of leading zeros, and returns it. It counts 64 bits of a 64-bit value and 32
 * bits of any narrower one. */
#define IJON_BITS(v) IJON_MEASURE_(IJON_KIND_BITS, ijon_leading_zeros(IJON_VALUE_(v)))

/* The virtual state is a number that is mixed into coverage: an edge, or a value of IJON_SET and
 * its relatives, is new again in each state. Goals (IJON_MAX and its relatives) ignore it.
 * IJON_STATE XORs n into the state, so a second call cancels the first. IJON_STATE_SET assigns
 * it. */
#define IJON_STATE(n) IJON_NOTE_(ijon_note_state, IJON_KIND_STATE, n, 0, 0)
#define IJON_STATE_SET(n) IJON_NOTE_(ijon_note_state, IJON_KIND_STATE_SET, n, 0, 0)
/* Evaluates the expression under a state of this site's own, and returns its value. */
#define IJON_CTX(...) IJON_CONTEXT_(IJON_PASTE_(ijon_scope_, __COUNTER__), __VA_ARGS__)

/* Stop and restart the recording of edges and values. Goals are still recorded in between. */
#define IJON_DISABLE() IJON_NOTE_(ijon_note_state, IJON_KIND_DISABLE, 0, 0, 0)
#define IJON_ENABLE() IJON_NOTE_(ijon_note_state, IJON_KIND_ENABLE, 0, 0, 0)

/* The last n values that v had here in this run, a byte for each and at most eight, as in
 * IJON_SET(IJON_RECENT(command, 3)). It is 0 where nothing is recorded. */
#define IJON_RECENT(v, n) IJON_HISTORY_(IJON_VALUE_(v).word, n)
/* The integer v with only its highest `bits` bits. With 2 it counts 0, 1, 2, 3, 4, 6, 8, 12, 16. */
#define IJON_COARSE(v, bits) ijon_coarse((int64_t)(v), bits)
/* How far a comparison is from holding, and 0 if it holds, as in IJON_GAP(size, >=, 128). */
#define IJON_GAP(a, op, b) \
  ijon_gap(IJON_VALUE_(a), (0 op 1) + 2 * (0 op 0) + 4 * (1 op 0), IJON_VALUE_(b))

/* 32-bit hashes. Pass one hash as `old` to the next to combine several values. The stack's hash
 * XORs the hashes of its return addresses, and is the same wherever the program is loaded. */
#define IJON_HASH_INT(old, v) ijon_hashint(IJON_VALUE_(old).word, IJON_VALUE_(v).word)
#define IJON_HASH_STR(old, s) ijon_hashstr(IJON_VALUE_(old).word, (s))
#define IJON_HASH_MEM(old, p, n) ijon_hashmem(IJON_VALUE_(old).word, (p), (n))
#define IJON_HASH_STACK(old) ijon_hashint(IJON_VALUE_(old).word, ijon_hashstack())

/* The names that the original IJON used. They are macros so that each use is a site of its own. Its
 * ijon_hashint, ijon_hashstr, ijon_hashmem, ijon_hashstack, ijon_simple_hash, ijon_strdist and
 * ijon_memdist are functions, defined below, that record nothing. */
#define ijon_max(slot, v) IJON_MAX_AT(slot, v)
#define ijon_min(slot, v) IJON_MIN_AT(slot, v)
#define ijon_map_set(n) IJON_SET(n)
#define ijon_map_inc(n) IJON_INC(n)
#define ijon_set(n) IJON_SET(n)
#define ijon_inc(n) IJON_INC(n)
#define ijon_xor_state(n) IJON_STATE(n)
/* The state becomes the last four bytes pushed. */
#define ijon_push_state(n) IJON_NOTE_(ijon_note_state, IJON_KIND_STATE_PUSH, n, 0, 0)
#define ijon_enable_feedback() IJON_ENABLE()
#define ijon_disable_feedback() IJON_DISABLE()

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

/* ---- Call sites --------------------------------------------------------------------------------
 * The macros that turn an annotation into a call, and the attributes of the functions that they
 * call. An annotation is one call and no branch, since a branch would show up as coverage. */

#if defined(__linux__) && (defined(__LP64__) || defined(__i386__))
#define IJON_PLATFORM_IS_KNOWN_
#elif !defined(IJON_OFF)
#define IJON_OFF
#endif

/* Choose the engine to record for. A program that ijon-cc builds always records for ijond, even if
 * its project also passes flags for other engines. */
#if defined(IJON_OFF) || defined(IJON_COMPILER)
#elif defined(__AFL_COMPILER)
#define IJON_FOR_AFL_
#elif defined(IJON_LIBFUZZER)
#define IJON_FOR_LIBFUZZER_
#endif

#define IJON_PASTE_(a, b) IJON_PASTE_NOW_(a, b)
#define IJON_PASTE_NOW_(a, b) a##b
#define IJON_TEXT_(a) IJON_TEXT_NOW_(a)
#define IJON_TEXT_NOW_(a) #a
#define IJON_FOURTH_(a, b, c, d, ...) d
#define IJON_NINTH_(a, b, c, d, e, f, g, h, i, ...) i

#define IJON_TUPLE_(kind, ...)                                                         \
  IJON_NINTH_(__VA_ARGS__, IJON_TUPLE_8_, IJON_TUPLE_7_, IJON_TUPLE_6_, IJON_TUPLE_5_, \
              IJON_TUPLE_4_, IJON_TUPLE_3_, IJON_TUPLE_2_, IJON_TUPLE_1_, ~)(kind, __VA_ARGS__)
#define IJON_TUPLE_1_(kind, x) IJON_NOTE_(ijon_note_cell, kind, x, 0, 0)
#define IJON_TUPLE_2_(kind, x, y) IJON_NOTE_(ijon_note_cell, kind, x, y, 0)
#define IJON_TUPLE_3_(kind, x, y, z) IJON_NOTE_(ijon_note_cell, kind, x, y, z)
/* A site takes three values, so those from the third on are hashed into one. */
#define IJON_AND_(hash, v) ijon_hashint(hash, IJON_VALUE_(v).word)
#define IJON_TUPLE_4_(kind, a, b, c, d) IJON_TUPLE_3_(kind, a, b, IJON_AND_(IJON_VALUE_(c).word, d))
#define IJON_TUPLE_5_(kind, a, b, c, d, e) \
  IJON_TUPLE_3_(kind, a, b, IJON_AND_(IJON_AND_(IJON_VALUE_(c).word, d), e))
#define IJON_TUPLE_6_(kind, a, b, c, d, e, f) \
  IJON_TUPLE_3_(kind, a, b, IJON_AND_(IJON_AND_(IJON_AND_(IJON_VALUE_(c).word, d), e), f))
#define IJON_TUPLE_7_(kind, a, b, c, d, e, f, g) \
  IJON_TUPLE_3_(kind, a, b,                      \
                IJON_AND_(IJON_AND_(IJON_AND_(IJON_AND_(IJON_VALUE_(c).word, d), e), f), g))
#define IJON_TUPLE_8_(kind, a, b, c, d, e, f, g, h) \
  IJON_TUPLE_3_(                                    \
      kind, a, b,                                   \
      IJON_AND_(IJON_AND_(IJON_AND_(IJON_AND_(IJON_AND_(IJON_VALUE_(c).word, d), e), f), g), h))
#define IJON_GOAL_(kind, ...)                                                                    \
  IJON_FOURTH_(__VA_ARGS__, IJON_GOALS_TAKE_ONE_OR_TWO_ARGUMENTS, IJON_GOAL_2_, IJON_GOAL_1_, ~) \
  (kind, __VA_ARGS__)
#define IJON_GOAL_1_(kind, v) IJON_NOTE_(ijon_note_goal, kind, 0, v, 0)
#define IJON_GOAL_2_(kind, slot, v) IJON_NOTE_(ijon_note_goal, kind, slot, v, 0)

#if defined(__clang__)
#define IJON_UNWATCHED_   \
  no_instrument_function, \
      no_sanitize("coverage", "address", "thread", "memory", "undefined", "integer", "cfi")
#elif __GNUC__ >= 12
#define IJON_UNWATCHED_ \
  no_instrument_function, no_sanitize_coverage, no_sanitize("address", "thread", "undefined")
#else
#define IJON_UNWATCHED_ no_instrument_function
#endif

/* These functions are never `static`, because C forbids an inline function of the program to call a
 * static one. */
#ifdef __cplusplus
#define IJON_INLINE_ __attribute__((always_inline, IJON_UNWATCHED_)) inline
#define IJON_CONSTANT_ IJON_INLINE_ constexpr
#define IJON_AT_RUN_TIME_(expression) (__builtin_is_constant_evaluated() ? 0 : (expression))
#else
#define IJON_INLINE_ __attribute__((always_inline, gnu_inline, IJON_UNWATCHED_)) extern __inline__
#define IJON_CONSTANT_ IJON_INLINE_
#define IJON_AT_RUN_TIME_(expression) (expression)
#endif

/* IJON_FUNCTION_ defines a function once for each module, out of line and without instrumentation.
 * Its symbol names the layout version or the engine, so that the linker never merges two that
 * differ. AFL++ has no attribute that turns instrumentation off, but it skips names that begin with
 * "ign.". */
#if defined(IJON_FOR_AFL_)
#define IJON_SYMBOL_(name) __asm__("ign." #name)
#elif defined(IJON_FOR_LIBFUZZER_)
#define IJON_SYMBOL_(name) __asm__(#name "_libfuzzer")
#else
#define IJON_SYMBOL_(name) __asm__(#name "_v" IJON_TEXT_(IJON_LAYOUT_VERSION))
#endif
#ifdef IJON_OFF
#define IJON_FUNCTION_(type, name, parameters) IJON_INLINE_ type name parameters
#else
#define IJON_FUNCTION_(type, name, parameters)                              \
  __attribute__((weak, visibility("hidden"), noinline,                      \
                 IJON_UNWATCHED_)) type name parameters IJON_SYMBOL_(name); \
  type name parameters
#endif

/* ---- Values ------------------------------------------------------------------------------------
 * IJON_VALUE_ turns an argument of any type into 64 bits, and an ijon_type that says how to read
 * them. */

struct ijon_value {
  uint64_t word;
  uint64_t type;
};

#ifdef __cplusplus
extern "C" {
#endif

IJON_INLINE_ uint64_t ijon_word_of_real(double real) {
  uint64_t word;
  real += 0.0; /* minus zero equals zero */
  __builtin_memcpy(&word, &real, sizeof word);
  return word;
}

#ifdef __cplusplus
}

extern "C++" {
#define IJON_VALUE_(v) ijon_value_of(v)
#define IJON_IF_WIDE_(from, type) (sizeof(from) > 4 ? type : IJON_TYPE_NARROW)
#define IJON_OVERLOAD_(from, word, type) \
  IJON_CONSTANT_ ijon_value ijon_value_of(from v) { return ijon_value{word, type}; }
IJON_OVERLOAD_(int, static_cast<uint64_t>(v), IJON_TYPE_NARROW)
IJON_OVERLOAD_(unsigned, v, IJON_TYPE_NARROW)
IJON_OVERLOAD_(long, static_cast<uint64_t>(v), IJON_IF_WIDE_(long, IJON_TYPE_SIGNED))
IJON_OVERLOAD_(long long, static_cast<uint64_t>(v), IJON_TYPE_SIGNED)
IJON_OVERLOAD_(unsigned long, v, IJON_IF_WIDE_(long, IJON_TYPE_UNSIGNED))
IJON_OVERLOAD_(unsigned long long, v, IJON_TYPE_UNSIGNED)
IJON_OVERLOAD_(double, IJON_AT_RUN_TIME_(ijon_word_of_real(v)), IJON_TYPE_REAL)
IJON_OVERLOAD_(long double, IJON_AT_RUN_TIME_(ijon_word_of_real(static_cast<double>(v))),
               IJON_TYPE_REAL)
template <class Type>
IJON_OVERLOAD_(Type*, IJON_AT_RUN_TIME_(reinterpret_cast<uintptr_t>(v)),
               IJON_IF_WIDE_(void*, IJON_TYPE_UNSIGNED))
IJON_CONSTANT_ ijon_value ijon_value_of(decltype(nullptr)) {
  return ijon_value{0, IJON_IF_WIDE_(void*, IJON_TYPE_UNSIGNED)};
}

template <class Type, bool = __is_enum(Type)>
struct ijon_enumeration {};
template <class Type>
struct ijon_enumeration<Type, true> {
  using integer = __underlying_type(Type);
};
template <class Type, class Integer = typename ijon_enumeration<Type>::integer>
IJON_CONSTANT_ ijon_value ijon_value_of(Type v) {
  return ijon_value_of(static_cast<Integer>(v));
}
}
#else
/* C has no overloading, so these macros inspect the type. The argument appears many times in them,
 * but is evaluated only once. */
#define IJON_IS_REAL_(v) (__builtin_classify_type(v) == 8)
#define IJON_IS_POINTER_(v) (__builtin_classify_type(v) == 5)
#define IJON_INTEGER_TYPE_(v)                                                         \
  (__extension__ _Generic(__builtin_choose_expr(IJON_IS_POINTER_(v), 0UL, (v)) + 0LL, \
       unsigned long long: IJON_TYPE_UNSIGNED,                                        \
       default: sizeof(__builtin_choose_expr(IJON_IS_POINTER_(v), 0UL, (v)) + 0) > 4  \
           ? IJON_TYPE_SIGNED                                                         \
           : IJON_TYPE_NARROW))
/* gcc would fill the high half of a 32-bit pointer with its top bit. */
#define IJON_INTEGER_(v) __builtin_choose_expr(IJON_IS_POINTER_(v), (uintptr_t)(v), (v))
#define IJON_VALUE_(v)                                                                            \
  __builtin_choose_expr(                                                                          \
      IJON_IS_REAL_(v),                                                                           \
      ijon_value_of(ijon_word_of_real((double)__builtin_choose_expr(IJON_IS_REAL_(v), (v), 0.0)), \
                    IJON_TYPE_REAL),                                                              \
      ijon_value_of((uint64_t)IJON_INTEGER_(v), IJON_INTEGER_TYPE_(v)))

IJON_INLINE_ struct ijon_value ijon_value_of(uint64_t word, uint64_t type) {
  struct ijon_value value;
  value.word = word;
  value.type = type;
  return value;
}
#endif

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef IJON_OFF

#define IJON_NOTE_(function, kind, a, b, c) ((void)(a), (void)(b), (void)(c))
#define IJON_MEASURE_(kind, measure) (measure)
#define IJON_HISTORY_(word, length) ((void)(word), (void)(length), 0U)
#define IJON_CONTEXT_(scope, ...) (__VA_ARGS__)

#else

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

#if defined(IJON_FOR_AFL_) || defined(IJON_FOR_LIBFUZZER_)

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

#else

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

#endif /* the engine */

/* ---- IJON_CMP, and IJON_CTX in C++ -------------------------------------------------------------
 * These build on the engine's functions above, and are the same for every engine. */

IJON_NOTE_FUNCTION_(ijon_note_difference) {
  (void)c;
  return (int)ijon_note_measure(file, tag, (uint32_t)__builtin_popcountll(a ^ b));
}

#ifdef __cplusplus
extern "C++" {
/* `(expression, ijon_void())` holds the expression's value or, if it has none, is an ijon_void. */
struct ijon_void {};
template <class Type>
struct ijon_held {
  Type&& value;
};
template <class Type>
IJON_INLINE_ ijon_held<Type> operator,(Type&& value, ijon_void) {
  return ijon_held<Type>{static_cast<Type&&>(value)};
}

/* Holds the context of an IJON_CTX. `close` leaves it as soon as the expression has been evaluated,
 * before the rest of the statement runs. The destructor leaves it if the expression throws. */
struct ijon_scope {
  uint32_t outer;

  IJON_INLINE_ ijon_scope(const char* file, uint64_t tag) : outer(ijon_enter_context(file, tag)) {}
  IJON_INLINE_ ~ijon_scope() { ijon_leave_context(&outer); }

  IJON_INLINE_ void close(ijon_void) {
    ijon_leave_context(&outer);
    outer = 0;
  }
  template <class Type>
  IJON_INLINE_ Type close(ijon_held<Type> held) {
    close(ijon_void());
    return static_cast<Type&&>(held.value);
  }
};
}
#endif

#endif /* IJON_OFF */

#ifdef __cplusplus
}
#endif

#endif /* IJON_H */
