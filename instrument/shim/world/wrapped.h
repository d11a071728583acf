/* For the functions that ijon-cc has the linker put between a module and libc, by --wrap. So they
 * see the calls of the program's own code, and none from within libc or a sanitizer. Each module
 * has its own copy, which does nothing in a program without the shim. protocol/choices.h lists
 * their names too. */
#ifndef IJON_SHIM_WORLD_WRAPPED_H
#define IJON_SHIM_WORLD_WRAPPED_H

#include "shim/world/choices.h"

/* Weak, since the program may wrap the same function itself. */
/* The wrappers are not hidden, since GNU ld also points libc++'s own calls at them. */
#define IJON_WRAP(result, name, parameters) \
  result __real_##name parameters;          \
  __attribute__((weak, visibility("protected"))) result __wrap_##name parameters

#define IJON_IS_VARIED(variation) \
  __builtin_expect(&ijon_shim_varied&& ijon_shim_varied >> (variation) & 1, 0)

/* Keeps a literal out of .rodata, where the search would take it for a word of the program. */
#define IJON_OWN_TEXT(literal)                                                  \
  __extension__({                                                               \
    __attribute__((section(".ijon_words"))) static const char text[] = literal; \
    text;                                                                       \
  })

#define IJON_CALL_FAILS(variation, function) \
  (IJON_IS_VARIED(variation) &&              \
   ijon_shim_fails(variation, IJON_OWN_TEXT(function), __builtin_return_address(0)))

#endif
