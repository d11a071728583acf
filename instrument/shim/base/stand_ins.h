/* A stand-in takes the place of a function of libc, for the program and all its libraries.
 *
 * It is a weak definition, so a program's own function of that name wins. So does the interceptor
 * of a sanitizer that is linked statically. The stand-in then becomes the function that the
 * interceptor calls, and the sanitizer still sees every call.
 *
 * To add one, write `own_NAME`, use the two macros below, and list NAME in libc.names and in
 * exports.list. */
#ifndef IJON_SHIM_BASE_STAND_INS_H
#define IJON_SHIM_BASE_STAND_INS_H

#include "shim/base/visibility.h"

#pragma GCC visibility push(hidden)

typedef void ijon_function(void);

/* Declares `own_NAME`, and `next_NAME`, which is the function that it replaces. That is `fallback`
 * until the stand-in is connected, and always in a static program. `length` is the number of
 * letters in "real_NAME", which the sanitizers' mangled name for their pointer holds. */
#define IJON_STAND_IN(name, length, fallback)                                                  \
  static __typeof__(fallback) own_##name;                                                      \
  static __typeof__(fallback)* next_##name = fallback;                                         \
  extern __typeof__(fallback) ijon_stand_in_##name IJON_OPTIONAL                               \
      __attribute__((alias("own_" #name)));                                                    \
  extern ijon_function* intercepted_##name __asm__("_ZN14__interception" #length "real_" #name \
                                                   "E") IJON_OPTIONAL;                         \
  _Static_assert(sizeof "real_" #name - 1 == (length), "the length is that of real_" #name)

/* Use it once for each stand-in, before any constructor runs. */
#define IJON_CONNECT(name)                              \
  (next_##name = (__typeof__(next_##name))ijon_connect( \
       #name, (ijon_function*)own_##name, (ijon_function*)next_##name, &intercepted_##name))

/* Returns the function that `own` replaces. */
ijon_function* ijon_connect(const char* name, ijon_function* own, ijon_function* fallback,
                            ijon_function** intercepted);

#pragma GCC visibility pop

#endif
