/* C++'s `new`, as a choice can make it fail. libstdc++ and libc++ both have the names used here. */

#include "shim/world/wrapped.h"

typedef void terminate_handler(void);
terminate_handler* set_terminate(terminate_handler* handler) __asm__("_ZSt13set_terminatePFvvE");
terminate_handler* get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
extern const char type_of_bad_alloc[] __asm__("_ZTISt9bad_alloc");
const void* __cxa_current_exception_type(void);

static terminate_handler* earlier_handler;

/* A program need not catch std::bad_alloc, so one that a choice has caused is no fault. */
static void ijon_terminate(void) {
  if (IJON_IS_VARIED(IJON_VARY_ALLOCATIONS) && __cxa_current_exception_type() == type_of_bad_alloc)
    ijon_shim_pass_run();
  earlier_handler();
}

static _Noreturn void fail(void) {
  terminate_handler* present = set_terminate(ijon_terminate);
  if (present != ijon_terminate) earlier_handler = present;
  throw_bad_alloc();
}

/* With a handler, `new` calls that and tries again, and so never simply fails. */
#define NEW_FAILS(words)                                          \
  (IJON_IS_VARIED(IJON_VARY_ALLOCATIONS) && !get_new_handler() && \
   IJON_CALL_FAILS(IJON_VARY_ALLOCATIONS, words))

#define NEW(name, words)                                                   \
  IJON_WRAP(void*, name, (size_t size)) {                                  \
    if (NEW_FAILS(words)) fail();                                          \
    return __real_##name(size);                                            \
  }                                                                        \
  IJON_WRAP(void*, name##RKSt9nothrow_t, (size_t size, const void* tag)) { \
    if (NEW_FAILS(words)) return NULL;                                     \
    return __real_##name##RKSt9nothrow_t(size, tag);                       \
  }

/* The last letter is the mangled type of size_t. */
#ifdef __LP64__
NEW(_Znwm, "new")
NEW(_Znam, "new[]")
#else
NEW(_Znwj, "new")
NEW(_Znaj, "new[]")
#endif
