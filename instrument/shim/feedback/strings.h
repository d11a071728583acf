/* Records the operands of memcmp, strcmp and similar functions. The shim defines these functions
 * itself, so that even calls from other libraries reach it before libc. The definitions are weak: a
 * sanitizer's own take their place, and then call the shim's hooks. */
#ifndef IJON_SHIM_FEEDBACK_STRINGS_H
#define IJON_SHIM_FEEDBACK_STRINGS_H

#pragma GCC visibility push(hidden)

/* Looks up libc's versions of the functions. Until then, and always in a static program, plain
 * loops do their work. */
void ijon_find_string_functions(void);

#pragma GCC visibility pop

#endif
