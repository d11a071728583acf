#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_strdist. */

#include "shim/feedback/strings.h"

#include <dlfcn.h>

#include "shim/base/segment.h"
#include "shim/feedback/comparisons.h"
#include "shim/feedback/exports.h"

/* Weak, so that a static program links without it, and keeps the plain loops below. */
#pragma weak dlsym

#define EXPORTED __attribute__((visibility("default")))
#define STAND_IN __attribute__((weak, visibility("default")))
#define PLACE __builtin_return_address(0)

static int lower(int letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; }

static int plain_memcmp(const void* a, const void* b, size_t size) {
  const volatile unsigned char* first = a;
  const volatile unsigned char* second = b;
  for (size_t index = 0; index < size; index++)
    if (first[index] != second[index]) return first[index] - second[index];
  return 0;
}

static int compare_text(const char* a, const char* b, size_t size, bool any_case) {
  for (size_t index = 0; index < size; index++) {
    const int first = (unsigned char)a[index], second = (unsigned char)b[index];
    const int difference = any_case ? lower(first) - lower(second) : first - second;
    if (difference || !first) return difference;
  }
  return 0;
}

static char* search_text(const char* text, const char* sought, bool any_case) {
  const size_t size = ijon_strdist(sought, sought);
  for (; compare_text(text, sought, size, any_case) != 0; text++)
    if (!*text) return NULL;
  return (char*)text;
}

static int plain_strcmp(const char* a, const char* b) {
  return compare_text(a, b, SIZE_MAX, false);
}
static int plain_strncmp(const char* a, const char* b, size_t size) {
  return compare_text(a, b, size, false);
}
static int plain_strcasecmp(const char* a, const char* b) {
  return compare_text(a, b, SIZE_MAX, true);
}
static int plain_strncasecmp(const char* a, const char* b, size_t size) {
  return compare_text(a, b, size, true);
}
static char* plain_strstr(const char* a, const char* b) { return search_text(a, b, false); }
static char* plain_strcasestr(const char* a, const char* b) { return search_text(a, b, true); }
static void* plain_memmem(const void* a, size_t a_size, const void* b, size_t b_size) {
  for (size_t at = 0; at + b_size <= a_size; at++)
    if (plain_memcmp((const char*)a + at, b, b_size) == 0) return (char*)a + at;
  return NULL;
}

#define EACH_FUNCTION(apply)                                                                    \
  apply(memcmp) apply(strcmp) apply(strncmp) apply(strcasecmp) apply(strncasecmp) apply(strstr) \
      apply(strcasestr) apply(memmem)

#define DECLARE(name) static __typeof__(plain_##name)* real_##name = plain_##name;
EACH_FUNCTION(DECLARE)

#define FIND(name) \
  if ((found = dlsym(RTLD_NEXT, #name))) real_##name = __extension__(__typeof__(real_##name)) found;

void ijon_find_string_functions(void) {
  void* found;
  if (!dlsym) return;
  EACH_FUNCTION(FIND)
}

static void note(const void* place, enum ijon_comparison_kind kind, const void* a, size_t a_size,
                 const void* b, size_t b_size) {
  if (__builtin_expect(ijon_modes & IJON_MODE_COMPARE, 0))
    ijon_compare_bytes(place, kind, a, a_size, b, b_size);
}

/* std::string compares only as many bytes as the shorter operand has, so each size is an outcome of
 * its own. */
static int note_result(const void* a, const void* b, size_t size, int result) {
  if (result == 0 && size > 1)
    ijon_shim_hit_match((uintptr_t)a, (uintptr_t)b, size < IJON_OPERAND_BYTES ? (uint32_t)size : 0);
  return result;
}

#define SIZED(name, type, kind)                                                         \
  STAND_IN int name(const type* a, const type* b, size_t size) {                        \
    note(PLACE, kind, a, size, b, size);                                                \
    return note_result(a, b, size, real_##name(a, b, size));                            \
  }                                                                                     \
  EXPORTED void __sanitizer_weak_hook_##name(void* place, const type* a, const type* b, \
                                             size_t size, int result) {                 \
    note(place, kind, a, size, b, size);                                                \
    note_result(a, b, size, result);                                                    \
  }

#define UNSIZED(name)                                                                   \
  STAND_IN int name(const char* a, const char* b) {                                     \
    note(PLACE, IJON_COMPARISON_STRINGS, a, SIZE_MAX, b, SIZE_MAX);                     \
    return note_result(a, b, SIZE_MAX, real_##name(a, b));                              \
  }                                                                                     \
  EXPORTED void __sanitizer_weak_hook_##name(void* place, const char* a, const char* b, \
                                             int result) {                              \
    note(place, IJON_COMPARISON_STRINGS, a, SIZE_MAX, b, SIZE_MAX);                     \
    note_result(a, b, SIZE_MAX, result);                                                \
  }

#define SEARCH(name)                                                                    \
  STAND_IN char* name(const char* a, const char* b) {                                   \
    note(PLACE, IJON_COMPARISON_SEARCH, a, SIZE_MAX, b, SIZE_MAX);                      \
    return real_##name(a, b);                                                           \
  }                                                                                     \
  EXPORTED void __sanitizer_weak_hook_##name(void* place, const char* a, const char* b, \
                                             char* result) {                            \
    (void)result;                                                                       \
    note(place, IJON_COMPARISON_SEARCH, a, SIZE_MAX, b, SIZE_MAX);                      \
  }

SIZED(memcmp, void, IJON_COMPARISON_MEMORY)
SIZED(strncmp, char, IJON_COMPARISON_STRINGS)
SIZED(strncasecmp, char, IJON_COMPARISON_STRINGS)
UNSIZED(strcmp)
UNSIZED(strcasecmp)
SEARCH(strstr)
SEARCH(strcasestr)

STAND_IN int bcmp(const void* a, const void* b, size_t size) {
  note(PLACE, IJON_COMPARISON_MEMORY, a, size, b, size);
  return note_result(a, b, size, real_memcmp(a, b, size));
}

STAND_IN void* memmem(const void* a, size_t a_size, const void* b, size_t b_size) {
  note(PLACE, IJON_COMPARISON_SEARCH, a, a_size, b, b_size);
  return real_memmem(a, a_size, b, b_size);
}

EXPORTED void __sanitizer_weak_hook_memmem(void* place, const void* a, size_t a_size, const void* b,
                                           size_t b_size, void* result) {
  (void)result;
  note(place, IJON_COMPARISON_SEARCH, a, a_size, b, b_size);
}
