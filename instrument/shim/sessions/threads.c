#include "shim/sessions/threads.h"

#include <sched.h>
#include <setjmp.h>
#include <sys/prctl.h>

#include "shim/supervision/system.h"

#ifdef __i386__
#include <asm/ldt.h>
#endif

/* Sanitizers intercept libc's jumps, so the compiler's are used where it has them. */
#if defined(__clang__) && !defined(__x86_64__) && !defined(__i386__)
#define MARK(place) _setjmp(place)
#define JUMP(place) _longjmp(place, 1)
#else
#define MARK(place) __builtin_setjmp((void**)(place))
#define JUMP(place) __builtin_longjmp((void**)(place), 1)
#endif

/* A new thread needs a stack only until it has jumped. */
enum { LAUNCH_STACK_BYTES = 512 };

/* libc's `clone`, under the name that no sanitizer intercepts. */
int __clone(int (*start)(void*), void* stack, int flags, void* argument, ...);

struct parked_thread {
  struct parked_thread* next;
  jmp_buf place;
  void* thread_pointer;
#ifdef __i386__
  struct user_desc segment;
#endif
  _Alignas(max_align_t) char launch_stack[LAUNCH_STACK_BYTES];
};

static struct parked_thread* parked;
static pid_t* id_of_forking_thread;

/* Where libc keeps this thread's id. The kernel clears it at the thread's end, which is what
 * `pthread_join` waits for. */
static pid_t* find_own_id(void) {
  uint64_t address = 0;
  IJON_SYSTEM(prctl, PR_GET_TID_ADDRESS, &address);
  return (pid_t*)(uintptr_t)address;
}

static void renew_own_id(pid_t* id) {
  if (id) *id = (pid_t)IJON_SYSTEM(set_tid_address, id);
}

static void note_thread_pointer(struct parked_thread* self) {
#if defined(__i386__)
  enum { SELECTOR_FLAG_BITS = 3 };
  uint16_t selector;
  __asm__("movw %%gs, %0" : "=r"(selector));
  self->segment.entry_number = selector >> SELECTOR_FLAG_BITS;
  IJON_SYSTEM(get_thread_area, &self->segment);
  self->thread_pointer = &self->segment;
#elif defined(__x86_64__)
  __asm__("movq %%fs:0, %0" : "=r"(self->thread_pointer));
#else
  self->thread_pointer = __builtin_thread_pointer();
#endif
}

static int jump_into_handler(void* thread) { JUMP(((struct parked_thread*)thread)->place); }

void ijon_park_thread(void) {
  struct parked_thread self;
  pid_t* volatile const id = find_own_id();
  note_thread_pointer(&self);
  if (MARK(self.place) == 0) {
    self.next = __atomic_exchange_n(&parked, &self, __ATOMIC_SEQ_CST);
    for (;;) IJON_SYSTEM(ppoll, NULL, 0L, NULL, NULL, 0L);
  }
  renew_own_id(id);
}

void ijon_note_forking_thread(void) { id_of_forking_thread = find_own_id(); }

bool ijon_revive_threads(void) {
  const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                    CLONE_SYSVSEM | CLONE_SETTLS;
  renew_own_id(id_of_forking_thread);
  while (parked) {
    struct parked_thread* thread = parked;
    parked = thread->next;
    if (__clone(jump_into_handler, thread->launch_stack + LAUNCH_STACK_BYTES, flags, thread, NULL,
                thread->thread_pointer, NULL) < 0)
      return false;
  }
  return true;
}
