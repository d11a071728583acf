#include "shim/delivery/input_trap.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim/base/filter.h"
#include "shim/base/registers.h"
#include "shim/base/segment.h"

#ifdef IJON_REGISTER

/* The filter lets the shim's own calls through by a pass: a value in 32 bits of the arguments that
 * the kernel ignores. On a 64-bit machine those are the high half of the descriptor. On i386 they
 * are the sixth argument, which none of the trapped calls has. */
enum { PASS = 0x4e4f4a49 };
#ifdef __i386__
#define FREE_STDIN 0L
#define PASS_OFFSET offsetof(struct seccomp_data, args[5])
#define LONG_SEEK SYS__llseek
#else
#define FREE_STDIN ((long)PASS << 32)
#define PASS_OFFSET (offsetof(struct seccomp_data, args) + 4)
#define LONG_SEEK SYS_lseek
#endif

static long call_on_stdin(long number, long second, long third, long fourth, long fifth) {
  return syscall(number, FREE_STDIN, second, third, fourth, fifth, (long)PASS);
}

/* A read of at least this many bytes is taken to fill a buffer, and may be shortened to end at the
 * cut. A smaller one probably asks for a record, and the program may not cope with half of it. */
enum { LEAST_BUFFER = 512 };

static bool is_installed;
static uint32_t next_cut; /* 0 once the run is past it */
static void (*cut_handler)(uint32_t offset);

/* The program has used lseek or pread on stdin. That rules out a snapshot only if a read follows,
 * because stdio also seeks when a program exits. */
static bool has_sought;

void ijon_seek_input(uint32_t offset) { call_on_stdin(SYS_lseek, (long)offset, SEEK_SET, 0, 0); }

/* Returns how many of the wanted bytes to read now. This is a loop because the handler may set a
 * further cut: it makes a snapshot, and returns in each copy, of which another may be wanted. */
static size_t approach_cut(size_t wanted) {
  if (next_cut && has_sought) ijon_segment->control.snapshot.refusal = IJON_REFUSAL_SEEKS;
  while (next_cut && !has_sought) {
    const uint32_t offset = (uint32_t)call_on_stdin(SYS_lseek, 0, SEEK_CUR, 0, 0);
    const size_t left = offset < next_cut ? next_cut - offset : 0;
    if (wanted <= left) break;
    if (left > 0 && wanted >= LEAST_BUFFER) return left;
    next_cut = 0;
    cut_handler(offset);
  }
  return wanted;
}

static void serve_call(int number, siginfo_t* information, void* data) {
  ucontext_t* context = data;
  const int saved_errno = errno;
  long size = (long)IJON_REGISTER(context, IJON_THIRD);
  (void)number;
  if (information->si_syscall == SYS_read) {
    size = (long)approach_cut((size_t)size);
  } else {
    has_sought = true;
  }
  const long result = call_on_stdin(
      information->si_syscall, (long)IJON_REGISTER(context, IJON_SECOND), size,
      (long)IJON_REGISTER(context, IJON_FOURTH), (long)IJON_REGISTER(context, IJON_FIFTH));
  IJON_REGISTER(context, IJON_RETURNED) = result < 0 ? -errno : result;
  errno = saved_errno;
}

static bool install(void) {
  static const uint16_t trapped[] = {SYS_read, SYS_pread64, SYS_lseek, LONG_SEEK};
  struct ijon_filter filter;
  filter.count = 0;
  for (size_t index = 0; index < sizeof trapped / sizeof *trapped; index++) {
    IJON_ADD_RULE(&filter, SECCOMP_RET_TRAP, {IJON_IN_CALL(arch), IJON_IS, IJON_ARCHITECTURE},
                  {IJON_IN_CALL(nr), IJON_IS, trapped[index]},
                  {IJON_IN_CALL(args), IJON_IS, STDIN_FILENO}, {PASS_OFFSET, IJON_IS_NOT, PASS});
  }
  struct sigaction action = {.sa_sigaction = serve_call, .sa_flags = SA_SIGINFO};
  sigfillset(&action.sa_mask);
  return sigaction(SIGSYS, &action, NULL) == 0 && ijon_install_filter(&filter, SECCOMP_RET_ALLOW);
}

void ijon_cut_input(uint32_t cut, void (*at_cut)(uint32_t offset)) {
  cut_handler = at_cut;
  const int saved_errno = errno;
  is_installed = is_installed || install();
  if (is_installed)
    next_cut = cut;
  else
    ijon_segment->control.snapshot.refusal = IJON_REFUSAL_SYSTEM;
  errno = saved_errno;
}

#else

void ijon_seek_input(uint32_t offset) { (void)offset; }

void ijon_cut_input(uint32_t cut, void (*at_cut)(uint32_t offset)) {
  (void)cut, (void)at_cut;
  ijon_segment->control.snapshot.refusal = IJON_REFUSAL_SYSTEM;
}

#endif
