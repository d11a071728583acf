#include "shim/delivery/input_trap.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "shim/base/segment.h"

#if defined(__x86_64__) || defined(__aarch64__)

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#define REGISTER(context, name, number) (context)->uc_mcontext.gregs[name]
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#define REGISTER(context, name, number) (context)->uc_mcontext.regs[number]
#endif

/* A name for stdin that the filter lets through. The kernel uses only the low 32 bits of a
 * descriptor, which are 0 here, while the filter compares all 64. */
#define FREE_STDIN (1L << 32)

/* A read of at least this many bytes is taken to fill a buffer, and may be shortened to end at the
 * cut. A smaller one probably asks for a record, and the program may not cope with half of it. */
enum { LEAST_BUFFER = 512 };

static bool is_installed;
static uint32_t next_cut; /* 0 once the run is past it */
static void (*cut_handler)(uint32_t offset);

/* The program has used lseek or pread on stdin. That rules out a snapshot only if a read follows,
 * because stdio also seeks when a program exits. */
static bool has_sought;

void ijon_seek_input(uint32_t offset) { syscall(SYS_lseek, FREE_STDIN, (long)offset, SEEK_SET); }

/* Returns how many of the wanted bytes to read now. This is a loop because the handler may set a
 * further cut: it makes a snapshot, and returns in each copy, of which another may be wanted. */
static size_t approach_cut(size_t wanted) {
  if (next_cut && has_sought) ijon_segment->control.snapshot.refusal = IJON_REFUSAL_SEEKS;
  while (next_cut && !has_sought) {
    const uint32_t offset = (uint32_t)syscall(SYS_lseek, FREE_STDIN, 0L, SEEK_CUR);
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
  long size = (long)REGISTER(context, REG_RDX, 2);
  (void)number;
  if (information->si_syscall == SYS_read) {
    size = (long)approach_cut((size_t)size);
  } else {
    has_sought = true;
  }
  const long result = syscall(information->si_syscall, FREE_STDIN, REGISTER(context, REG_RSI, 1),
                              size, REGISTER(context, REG_R10, 3));
  REGISTER(context, REG_RAX, 0) = result < 0 ? -errno : result;
  errno = saved_errno;
}

#define LOAD(offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define SKIP(value, if_equal, otherwise) \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, if_equal, otherwise)

static bool install(void) {
  struct sock_filter steps[] = {
      LOAD(offsetof(struct seccomp_data, arch)),
      SKIP(ARCHITECTURE, 0, 9),
      LOAD(offsetof(struct seccomp_data, nr)),
      SKIP(SYS_read, 2, 0),
      SKIP(SYS_pread64, 1, 0),
      SKIP(SYS_lseek, 0, 5),
      LOAD(offsetof(struct seccomp_data, args)),
      SKIP(STDIN_FILENO, 0, 3),
      LOAD(offsetof(struct seccomp_data, args) + 4),
      SKIP(0, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  struct sigaction action = {.sa_sigaction = serve_call, .sa_flags = SA_SIGINFO};
  sigfillset(&action.sa_mask);
  return sigaction(SIGSYS, &action, NULL) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) ==
             0;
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
