#include "shim/faults/error_stream.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim/base/segment.h"
#include "shim/base/visibility.h"

/* The copy is out of the way of the program's own descriptors, whose numbers must not change. */
enum { LEAST_DESCRIPTOR = 200 };

IJON_OPTIONAL void __asan_set_error_report_callback(void (*callback)(const char* report));

static int copy = -1;
static struct stat original;

static bool is_original(int descriptor) {
  struct stat present;
  return fstat(descriptor, &present) == 0 && present.st_dev == original.st_dev &&
         present.st_ino == original.st_ino;
}

bool ijon_restore_error_stream(void) {
  return copy >= 0 && !is_original(STDERR_FILENO) && is_original(copy) &&
         dup2(copy, STDERR_FILENO) >= 0;
}

static void repeat_lost_report(const char* report) {
  if (ijon_restore_error_stream()) dprintf(STDERR_FILENO, "%s", report);
}

/* LeakSanitizer's check at exit was registered earlier, and so runs after this. */
static void restore_at_exit(void) { ijon_restore_error_stream(); }

void ijon_keep_error_stream(void) {
  if (!(ijon_modes & IJON_MODE_DIAGNOSE) || fstat(STDERR_FILENO, &original) != 0) return;
  copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, LEAST_DESCRIPTOR);
  if (__asan_set_error_report_callback) __asan_set_error_report_callback(repeat_lost_report);
  atexit(restore_at_exit);
}
