/* Memory that is sure to be there is read directly. The kernel reads the rest, which takes about a
 * microsecond. */

#include "shim/probes/reads.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "shim/base/stand_ins.h"

/* The kernel maps nothing else within 128 MiB of the top of the first thread's stack. */
enum { STACK_REACH = 64 << 20 };

extern IJON_OPTIONAL char __data_start[], _end[];
extern IJON_OPTIONAL void *__curbrk, *__libc_stack_end;
IJON_OPTIONAL void __asan_init(void);
IJON_OPTIONAL int __sanitizer_get_ownership(const volatile void* block);
IJON_OPTIONAL size_t __sanitizer_get_allocated_size(const volatile void* block);

static uintptr_t heap_start;

/* All that the program has made unreadable lies between these two. */
static uintptr_t first_protected = UINTPTR_MAX, end_of_protected;

static int plain_mprotect(void* start, size_t size, int rights) {
  return mprotect(start, size, rights);
}
IJON_STAND_IN(mprotect, 13, plain_mprotect);

static int own_mprotect(void* start, size_t size, int rights) {
  if (!(rights & PROT_READ)) {
    const uintptr_t end = (uintptr_t)start + size + (uintptr_t)getpagesize();
    if ((uintptr_t)start < first_protected) first_protected = (uintptr_t)start;
    if (end > end_of_protected) end_of_protected = end;
  }
  return next_mprotect(start, size, rights);
}

void ijon_prepare_reads(void) {
  IJON_CONNECT(mprotect);
  heap_start = (uintptr_t)syscall(SYS_brk, 0L);
}

static bool lies_in(uintptr_t start, size_t size, uintptr_t first, uintptr_t end) {
  return start >= first && start < end && size <= end - start;
}

static bool is_on_stack(uintptr_t start, size_t size) {
  const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  const uintptr_t top = &__libc_stack_end ? (uintptr_t)__libc_stack_end : 0;
  return top - here < STACK_REACH && lies_in(start, size, here, top);
}

/* Another thread could shrink the heap between the check and the read. */
static bool is_on_heap(uintptr_t base, uintptr_t offset, size_t size) {
  if (!__libc_single_threaded) return false;
  if (&__curbrk && lies_in(base + offset, size, heap_start, (uintptr_t)__curbrk)) return true;
  return __asan_init && __sanitizer_get_ownership((void*)base) &&
         lies_in(offset, size, 0, __sanitizer_get_allocated_size((void*)base));
}

static bool read_through_kernel(void* to, uintptr_t start, size_t size) {
  const struct iovec local = {to, size}, remote = {(void*)start, size};
  const int saved_errno = errno;
  const long got = syscall(SYS_process_vm_readv, (long)getpid(), &local, 1L, &remote, 1L, 0L);
  errno = saved_errno;
  return got == (long)size;
}

bool ijon_read_memory(void* to, uintptr_t base, uintptr_t offset, size_t size, bool is_global) {
  const uintptr_t start = base + offset;
  const bool is_there = (start >= end_of_protected || start + size <= first_protected) &&
                        (is_global || is_on_stack(start, size) ||
                         lies_in(start, size, (uintptr_t)__data_start, (uintptr_t)_end) ||
                         is_on_heap(base, offset, size));
  if (!is_there) return read_through_kernel(to, start, size);
  /* Not memcpy, which a sanitizer would check. */
  for (size_t index = 0; index < size; index++)
    ((uint8_t*)to)[index] = ((const volatile uint8_t*)start)[index];
  return true;
}
