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
