#include "shim/base/stand_ins.h"

#include <dlfcn.h>
#include <stddef.h>
#include <sys/auxv.h>

/* Weak, so that a static program links without it. */
#pragma weak dlsym

IJON_OPTIONAL void __msan_init(void);

ijon_function* ijon_connect(const char* name, ijon_function* own, ijon_function* fallback,
                            ijon_function** intercepted) {
  /* The other sanitizers have started by now. */
  if (__msan_init) __msan_init();
  if (intercepted && *intercepted) {
    ijon_function* next = *intercepted;
    *intercepted = own;
    return next;
  }
  void* next = dlsym && getauxval(AT_BASE) ? dlsym(RTLD_NEXT, name) : NULL;
  return next ? __extension__(ijon_function*) next : fallback;
}
