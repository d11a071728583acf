/* Which of the shim's symbols can be seen outside the program. Each header hides what it declares,
 * so that calls within the shim are direct and no library can replace them. */
#ifndef IJON_SHIM_BASE_VISIBILITY_H
#define IJON_SHIM_BASE_VISIBILITY_H

/* For what instrumented code calls. In a shared library the reference is weak, so that the library
 * links under --no-undefined and loads into a program that has no shim. */
#ifdef IJON_IN_LIBRARY
#define IJON_EXPORT __attribute__((weak, visibility("default")))
#else
#define IJON_EXPORT __attribute__((visibility("default")))
#endif

/* For a symbol that only some programs have; its address is null in the others. It must not be
 * hidden, since gold would then give it the address at which the program is loaded. */
#define IJON_OPTIONAL __attribute__((weak, visibility("default")))

/* For a symbol that files of the shim share although no header declares it. */
#define IJON_INTERNAL __attribute__((visibility("hidden")))

#endif
