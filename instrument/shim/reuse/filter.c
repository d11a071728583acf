#include "shim/reuse/filter.h"

#include "shim/base/filter.h"
#include "shim/base/registers.h"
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
    SYS_accept4, SYS_bind, SYS_listen, SYS_shutdown, SYS_getsockopt, SYS_setsockopt,
    SYS_sendmmsg, SYS_recvmmsg, SYS_epoll_ctl, SYS_epoll_wait, SYS_epoll_pwait, SYS_splice,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_timer_gettime,
    /* Files. */
    SYS_stat, SYS_fstat, SYS_lstat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_access,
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
    SYS_waitid, SYS_rt_sigsuspend, SYS_restart_syscall, SYS_kill, SYS_tgkill, SYS_rt_sigreturn,
#ifdef __x86_64__
    SYS_accept, SYS_newfstatat
#else
    /* The same under other names. */
    SYS_socketcall, SYS__llseek, SYS__newselect, SYS_stat64, SYS_fstat64, SYS_lstat64,
    SYS_fstatat64, SYS_statfs64, SYS_fstatfs64, SYS_truncate64, SYS_ftruncate64, SYS_sendfile64,
    SYS_fadvise64_64, SYS_chown32, SYS_fchown32, SYS_lchown32, SYS_getuid32, SYS_geteuid32,
    SYS_getgid32, SYS_getegid32, SYS_getresuid32, SYS_getresgid32, SYS_getgroups32, SYS_ugetrlimit,
    SYS_clock_gettime64, SYS_clock_getres_time64, SYS_clock_nanosleep_time64, SYS_futex_time64,
    SYS_ppoll_time64, SYS_pselect6_time64, SYS_utimensat_time64, SYS_timerfd_settime64,
    SYS_timerfd_gettime64, SYS_waitpid, SYS_sigreturn
#endif
};
/* clang-format on */

bool ijon_trap_lasting_calls(uint32_t first_free, uint32_t end_of_free) {
  struct ijon_filter filter;
  filter.count = 0;
  IJON_ADD_RULE(&filter, SECCOMP_RET_TRAP, {IJON_IN_CALL(arch), IJON_IS_NOT, IJON_ARCHITECTURE});
  /* The kernel skips the filter for a call that it allows by the number alone, so these are first.
   */
  for (size_t index = 0; index < sizeof harmless / sizeof *harmless; index++)
    IJON_ADD_RULE(&filter, SECCOMP_RET_ALLOW, {IJON_IN_CALL(nr), IJON_IS, harmless[index]});
  static const uint16_t on_descriptors[] = {SYS_close, IJON_FCNTL};
  for (size_t index = 0; index < sizeof on_descriptors / sizeof *on_descriptors; index++) {
    IJON_ADD_RULE(&filter, SECCOMP_RET_ALLOW, {IJON_IN_CALL(nr), IJON_IS, on_descriptors[index]},
                  {IJON_IN_CALL(args), IJON_IS_AT_LEAST, first_free},
                  {IJON_IN_CALL(args), IJON_IS_BELOW, end_of_free});
  }
  const uint64_t own = (uintptr_t)ijon_place_of_calls;
  IJON_ADD_RULE(
      &filter, SECCOMP_RET_ALLOW, {IJON_IN_CALL(instruction_pointer), IJON_IS, (uint32_t)own},
      {IJON_IN_CALL(instruction_pointer) + sizeof(uint32_t), IJON_IS, (uint32_t)(own >> 32)});
  return ijon_install_filter(&filter, SECCOMP_RET_TRAP);
}

#endif
