#include "shim/reuse/filter.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#include "shim/reuse/kernel.h"

#ifdef IJON_CAN_REUSE

/* What these change lies outside the process, where a forked run would leave it too, or in its
 * memory, or in a new descriptor. */
/* clang-format off */
static const uint16_t harmless[] = {
    /* Descriptors. */
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
    SYS_lseek, SYS_open, SYS_openat, SYS_creat, SYS_dup, SYS_pipe, SYS_pipe2, SYS_memfd_create,
    SYS_ioctl, SYS_flock, SYS_fsync, SYS_fdatasync, SYS_ftruncate, SYS_fallocate, SYS_fadvise64,
    SYS_sendfile, SYS_copy_file_range, SYS_getdents64, SYS_poll, SYS_ppoll, SYS_select,
    SYS_pselect6, SYS_eventfd2, SYS_epoll_create1, SYS_socket, SYS_socketpair, SYS_connect,
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_getsockname, SYS_getpeername,
    /* Files. */
    SYS_stat, SYS_fstat, SYS_lstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_access,
    SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getcwd, SYS_truncate,
    SYS_unlink, SYS_unlinkat, SYS_rename, SYS_renameat, SYS_renameat2, SYS_mkdir, SYS_mkdirat,
    SYS_rmdir, SYS_link, SYS_linkat, SYS_symlink, SYS_symlinkat, SYS_chmod, SYS_fchmod,
    SYS_fchmodat, SYS_chown, SYS_fchown, SYS_lchown, SYS_fchownat, SYS_utimensat, SYS_getxattr,
    SYS_lgetxattr, SYS_fgetxattr,
    /* Questions. */
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getpgrp, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getpgid, SYS_getsid, SYS_getpriority,
    SYS_getgroups, SYS_getrlimit, SYS_getrusage, SYS_times, SYS_uname, SYS_sysinfo, SYS_getrandom,
    SYS_getcpu, SYS_sched_getaffinity, SYS_time, SYS_gettimeofday, SYS_clock_gettime,
    SYS_clock_getres, SYS_getitimer, SYS_mincore, SYS_msync, SYS_rt_sigpending, SYS_process_vm_readv,
    /* Waiting, and signals. */
    SYS_futex, SYS_nanosleep, SYS_clock_nanosleep, SYS_sched_yield, SYS_pause, SYS_wait4,
    SYS_waitid, SYS_rt_sigsuspend, SYS_restart_syscall, SYS_kill, SYS_tgkill, SYS_rt_sigreturn};
/* clang-format on */

enum { HARMLESS_COUNT = sizeof harmless / sizeof *harmless, STEPS_AROUND_THE_LIST = 24 };
_Static_assert(HARMLESS_COUNT <= UINT8_MAX, "a jump must reach the end of the list");

#define LOAD(offset) (struct sock_filter) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)(offset))
#define SKIP(test, value, if_so, otherwise) \
  (struct sock_filter) BPF_JUMP(BPF_JMP | (test) | BPF_K, (uint32_t)(value), if_so, otherwise)
#define ANSWER(action) (struct sock_filter) BPF_STMT(BPF_RET | BPF_K, action)
#define AT(member) offsetof(struct seccomp_data, member)

bool ijon_trap_lasting_calls(uint32_t first_free, uint32_t end_of_free) {
  struct sock_filter steps[HARMLESS_COUNT + STEPS_AROUND_THE_LIST];
  struct sock_filter* next = steps;
  *next++ = LOAD(AT(arch));
  *next++ = SKIP(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
  *next++ = ANSWER(SECCOMP_RET_TRAP);

  /* The kernel skips the filter for a call that it allows by the number alone, so these are first.
   */
  *next++ = LOAD(AT(nr));
  for (size_t index = 0; index < HARMLESS_COUNT; index++) {
    const uint8_t left = (uint8_t)(HARMLESS_COUNT - 1 - index);
    *next++ = SKIP(BPF_JEQ, harmless[index], left, left == 0);
  }
  *next++ = ANSWER(SECCOMP_RET_ALLOW);

  *next++ = SKIP(BPF_JEQ, SYS_close, 1, 0);
  *next++ = SKIP(BPF_JEQ, SYS_fcntl, 0, 4);
  *next++ = LOAD(AT(args));
  *next++ = SKIP(BPF_JGE, first_free, 0, 2);
  *next++ = SKIP(BPF_JGE, end_of_free, 1, 0);
  *next++ = ANSWER(SECCOMP_RET_ALLOW);

  const uintptr_t own = (uintptr_t)ijon_place_of_calls;
  *next++ = LOAD(AT(instruction_pointer));
  *next++ = SKIP(BPF_JEQ, own, 0, 3);
  *next++ = LOAD(AT(instruction_pointer) + sizeof(uint32_t));
  *next++ = SKIP(BPF_JEQ, own >> 32, 0, 1);
  *next++ = ANSWER(SECCOMP_RET_ALLOW);
  *next++ = ANSWER(SECCOMP_RET_TRAP);

  const struct sock_fprog filter = {(unsigned short)(next - steps), steps};
  return IJON_CALL(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
         IJON_CALL(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   (long)&filter) == 0;
}

#endif
