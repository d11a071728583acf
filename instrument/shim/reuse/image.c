#include "shim/reuse/image.h"

#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "shim/base/registers.h"
#include "shim/base/visibility.h"

#ifdef IJON_CAN_REUSE

/* glibc has these from 2.35 on. */
extern IJON_OPTIONAL const ptrdiff_t __rseq_offset;
extern IJON_OPTIONAL const unsigned __rseq_size;

enum { LEAST_SEQUENCE_BYTES = 32, SEQUENCE_UNREGISTER = 1, SEQUENCE_SIGNATURE = 0x53053053 };

/* The kernel writes to the area for restartable sequences, and must not find its words put back.
 * libc does without the area once it has been given up. */
static void give_up_sequences(void) {
  if (!&__rseq_size || __rseq_size == 0) return;
  const long size = __rseq_size < LEAST_SEQUENCE_BYTES ? LEAST_SEQUENCE_BYTES : __rseq_size;
  IJON_CALL(SYS_rseq, (long)__builtin_thread_pointer() + __rseq_offset, size, SEQUENCE_UNREGISTER,
            SEQUENCE_SIGNATURE);
}

/* Returns whether there have been any since the last call. */
static bool count_faults(struct ijon_image* image) {
  struct rusage usage = {0};
  const bool is_known = IJON_CALL(SYS_getrusage, RUSAGE_SELF, (long)&usage) == 0;
  const long before = image->faults;
  image->faults = usage.ru_minflt + usage.ru_majflt;
  image->peak_kibibytes = usage.ru_maxrss;
  return !is_known || image->faults == 0 || image->faults != before;
}

enum ijon_obstacle ijon_begin_image(struct ijon_image* image) {
  give_up_sequences();
  /* With huge pages, one write would make 512 pages look written. */
  IJON_CALL(SYS_prctl, PR_SET_THP_DISABLE, 1);
  const enum ijon_obstacle obstacle = ijon_save_signals(&image->signals);
  return obstacle != IJON_OBSTACLE_NONE ? obstacle : ijon_save_descriptors(&image->descriptors);
}

enum ijon_obstacle ijon_finish_image(struct ijon_image* image, uintptr_t own_start,
                                     uintptr_t own_end) {
  const enum ijon_obstacle obstacle =
      ijon_save_mappings(&image->mappings, &image->pages, own_start, own_end);
  if (obstacle != IJON_OBSTACLE_NONE) return obstacle;
  count_faults(image);
  return ijon_save_pages(&image->pages, image->descriptors.pagemap);
}

static enum ijon_obstacle obstacle_of_clone(uint64_t flags) {
  return flags & CLONE_THREAD ? IJON_OBSTACLE_THREADS : IJON_OBSTACLE_PROCESSES;
}

/* A program that may be installed with a privilege drops it first, and mostly has none to drop.
 * `reading` is the call that gets the real, effective and saved ids. */
static bool keeps_ids(const struct ijon_call* call, int count, long reading) {
  uint32_t ids[3] = {0};
  IJON_CALL(reading, (long)&ids[0], (long)&ids[1], (long)&ids[2]);
  for (int index = 0; index < count; index++) {
    const uint32_t wanted = (uint32_t)call->arguments[index];
    if (wanted != ids[0] && wanted != UINT32_MAX) return false;
  }
  return ids[0] == ids[1] && ids[1] == ids[2];
}

static bool changes_nothing(const struct ijon_call* call) {
  switch (call->number) {
    case SYS_prlimit64: return !call->arguments[2];
    case IJON_NEWER(setuid, 32): return keeps_ids(call, 1, IJON_NEWER(getresuid, 32));
    case IJON_NEWER(setreuid, 32): return keeps_ids(call, 2, IJON_NEWER(getresuid, 32));
    case IJON_NEWER(setresuid, 32): return keeps_ids(call, 3, IJON_NEWER(getresuid, 32));
    case IJON_NEWER(setgid, 32): return keeps_ids(call, 1, IJON_NEWER(getresgid, 32));
    case IJON_NEWER(setregid, 32): return keeps_ids(call, 2, IJON_NEWER(getresgid, 32));
    case IJON_NEWER(setresgid, 32): return keeps_ids(call, 3, IJON_NEWER(getresgid, 32));
    default: return false;
  }
}

static enum ijon_obstacle make_call(struct ijon_image* image, const struct ijon_call* call,
                                    ucontext_t* context, long* result) {
  switch (call->number) {
    case SYS_brk:
    case IJON_MMAP:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_madvise:
      if (!ijon_note_mapping_call(&image->mappings, call)) return IJON_OBSTACLE_MAPPINGS;
      *result = ijon_make_call(call);
      return IJON_OBSTACLE_NONE;
    case SYS_close:
    case SYS_close_range:
    case IJON_FCNTL:
    case SYS_dup2:
    case SYS_dup3:
    case SYS_chdir:
    case SYS_fchdir:
      return ijon_make_descriptor_call(&image->descriptors, call, result)
                 ? IJON_OBSTACLE_NONE
                 : IJON_OBSTACLE_DESCRIPTORS;
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_sigaltstack:
    case SYS_alarm:
    case SYS_setitimer:
      return ijon_make_signal_call(&image->signals, call, context, result) ? IJON_OBSTACLE_NONE
                                                                           : IJON_OBSTACLE_SIGNALS;
    case SYS_umask:
      *result = ijon_make_call(call);
      if (!image->has_set_umask) image->umask = *result;
      image->has_set_umask = true;
      return IJON_OBSTACLE_NONE;
    case SYS_clone: return obstacle_of_clone((uint64_t)call->arguments[0]);
    case SYS_clone3:
      return obstacle_of_clone(call->arguments[0] ? *(const uint64_t*)call->arguments[0] : 0);
    case SYS_fork:
    case SYS_vfork:
    case SYS_execve:
    case SYS_execveat: return IJON_OBSTACLE_PROCESSES;
    default:
      if (!changes_nothing(call)) return IJON_OBSTACLE_CALL;
      *result = ijon_make_call(call);
      return IJON_OBSTACLE_NONE;
  }
}

enum ijon_obstacle ijon_make_trapped_call(struct ijon_image* image, const struct ijon_call* call,
                                          ucontext_t* context) {
  long result = 0;
  const enum ijon_obstacle obstacle = make_call(image, call, context, &result);
  IJON_REGISTER(context, IJON_RETURNED) = result;
  return obstacle;
}

bool ijon_restore_image(struct ijon_image* image) {
  if (image->has_set_umask) IJON_CALL(SYS_umask, image->umask);
  image->has_set_umask = false;
  const bool has_faulted = count_faults(image);
  return ijon_restore_mappings(&image->mappings, &image->pages, has_faulted) &&
         ijon_restore_pages(&image->pages, has_faulted) &&
         ijon_restore_descriptors(&image->descriptors) && ijon_restore_signals(&image->signals);
}

bool ijon_update_image(struct ijon_image* image) {
  return ijon_adopt_pages(&image->pages, count_faults(image));
}

#endif
