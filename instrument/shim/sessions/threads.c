#include "shim/sessions/threads.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stddef.h>
#include <sys/prctl.h>

#ifdef __i386__
#include <asm/ldt.h>
#endif

#include "shim/base/visibility.h"
#include "shim/sessions/system.h"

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
/* At least the size of libc's record of a thread. */
enum { THREAD_RECORD_BYTES = 4096 };

/* libc's `clone`, under the name that no sanitizer intercepts. */
int __clone(int (*start)(void*), void* stack, int flags, void* argument, ...);

IJON_OPTIONAL void __lsan_register_root_region(const void* start, size_t size);
IJON_OPTIONAL void* __asan_get_current_fake_stack(void);
IJON_OPTIONAL void* __asan_addr_is_in_fake_stack(void* stack, void* address, void** start,
                                                 void** end);

/* What the kernel keeps for a thread, and a new one lacks. */
struct identity {
  pid_t frozen_id;
  /* Where libc keeps the thread's id. The kernel clears it at the thread's end, which is what
   * `pthread_join` waits for. */
  pid_t* known_id;
  void* robust_list;
  size_t robust_list_bytes;
};

struct parked_thread {
  struct parked_thread* next;
  struct identity identity;
  jmp_buf place;
  void* thread_pointer;
#ifdef __i386__
  struct user_desc segment;
#endif
  _Alignas(max_align_t) char launch_stack[LAUNCH_STACK_BYTES];
};

static struct parked_thread* parked;
static struct identity forking_thread;
static pid_t frozen_ids[IJON_MOST_THREADS]; /* in the order of ijon_server.threads */

static struct identity own_identity(void) {
  struct identity own = {.frozen_id = (pid_t)IJON_SYSTEM(gettid, 0)};
  uint64_t address = 0;
  IJON_SYSTEM(prctl, PR_GET_TID_ADDRESS, &address);
  IJON_SYSTEM(get_robust_list, 0, &own.robust_list, &own.robust_list_bytes);
  own.known_id = (pid_t*)(uintptr_t)address;
  return own;
}

/* libc's copy of the id stays, since each lock that the thread holds names its owner by that. */
static pid_t take_identity(const struct identity* identity) {
  IJON_SYSTEM(set_robust_list, identity->robust_list, identity->robust_list_bytes);
  return (pid_t)IJON_SYSTEM(set_tid_address, identity->known_id);
}

static void list_thread(const struct identity* identity, pid_t real) {
  struct ijon_server* server = ijon_server();
  const uint32_t index = server->thread_count++ % IJON_MOST_THREADS;
  frozen_ids[index] = identity->frozen_id;
  server->threads[index] =
      (struct ijon_thread_id){identity->known_id ? *identity->known_id : real, real};
}

pid_t ijon_successor_of_thread(pid_t frozen) {
  const struct ijon_server* server = ijon_server();
  for (uint32_t index = 0; index < server->thread_count && index < IJON_MOST_THREADS; index++)
    if (frozen_ids[index] == frozen) return server->threads[index].real;
  return 0;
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
  self.identity = own_identity();
  note_thread_pointer(&self);
  if (MARK(self.place) == 0) {
    self.next = __atomic_exchange_n(&parked, &self, __ATOMIC_SEQ_CST);
    ijon_sleep_for_good();
  }
  take_identity(&self.identity);
}

void ijon_note_forking_thread(void) { forking_thread = own_identity(); }

bool ijon_revive_threads(void) {
  const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                    CLONE_SYSVSEM | CLONE_SETTLS;
  ijon_server()->thread_count = 0;
  list_thread(&forking_thread, take_identity(&forking_thread));
  while (parked) {
    struct parked_thread* thread = parked;
    /* The record lies on the thread's stack, and so ends when that runs. */
    const struct identity identity = thread->identity;
    parked = thread->next;
    const pid_t id = __clone(jump_into_handler, thread->launch_stack + LAUNCH_STACK_BYTES, flags,
                             thread, NULL, thread->thread_pointer, NULL);
    if (id < 0) return false;
    list_thread(&identity, id);
  }
  return true;
}

/* libc puts a thread's own variables at the top of its stack. ASan keeps some frames elsewhere. */
void ijon_show_stack_to_leak_checker(void) {
  void** const start = __builtin_frame_address(0);
  void** const top = (void**)pthread_self();
  if (!__lsan_register_root_region || top < start) return;
  __lsan_register_root_region(start, (size_t)(top - start) * sizeof *top + THREAD_RECORD_BYTES);
  void* const frames = __asan_get_current_fake_stack ? __asan_get_current_fake_stack() : NULL;
  for (void** word = start; frames && word < top; word++) {
    void* first;
    void* end;
    if (__asan_addr_is_in_fake_stack(frames, *word, &first, &end))
      __lsan_register_root_region(first, (size_t)((char*)end - (char*)first));
  }
}
