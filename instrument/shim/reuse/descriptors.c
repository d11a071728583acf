#include "shim/reuse/descriptors.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "shim/reuse/tuning.h"

#ifdef IJON_CAN_REUSE

/* It holds more entries than there may be descriptors, so one read is enough. */
enum { LISTING_BYTES = 4096 };

static enum ijon_obstacle list_initial(struct ijon_descriptors* descriptors) {
  const long folder = IJON_CALL(SYS_open, (long)"/proc/self/fd", O_RDONLY | O_DIRECTORY);
  _Alignas(struct dirent64) char listing[LISTING_BYTES] = "";
  const long size = IJON_CALL(SYS_getdents64, folder, (long)listing, sizeof listing);
  IJON_CALL(SYS_close, folder);
  if (size <= 0) return IJON_OBSTACLE_SYSTEM;
  for (long at = 0; at < size;) {
    const struct dirent64* entry = (const void*)&listing[at];
    at += entry->d_reclen;
    const long number = strtol(entry->d_name, NULL, 10);
    if (entry->d_name[0] == '.' || number == folder) continue;
    if (number >= IJON_FIRST_SPARE || descriptors->count == IJON_MOST_DESCRIPTORS)
      return IJON_OBSTACLE_DESCRIPTORS;
    descriptors->initial[descriptors->count].number = (uint32_t)number;
    descriptors->initial[descriptors->count++].closes_on_exec =
        IJON_CALL(SYS_fcntl, number, F_GETFD) & FD_CLOEXEC;
  }
  return IJON_OBSTACLE_NONE;
}

/* These two return the spare, or a negative number. */
static int add_spare(struct ijon_descriptors* descriptors, long file) {
  return (int)IJON_CALL(SYS_dup2, file, descriptors->end_of_spares++);
}

static int open_spare(struct ijon_descriptors* descriptors, const char* path, int flags) {
  const long file = IJON_CALL(SYS_open, (long)path, flags);
  const int spare = add_spare(descriptors, file);
  IJON_CALL(SYS_close, file);
  return spare;
}

enum ijon_obstacle ijon_save_descriptors(struct ijon_descriptors* descriptors) {
  const enum ijon_obstacle obstacle = list_initial(descriptors);
  if (obstacle != IJON_OBSTACLE_NONE) return obstacle;
  descriptors->end_of_spares = descriptors->end_of_free = IJON_FIRST_SPARE;
  for (uint32_t index = 0; index < descriptors->count; index++) {
    const uint32_t number = descriptors->initial[index].number;
    if (add_spare(descriptors, number) < 0) return IJON_OBSTACLE_DESCRIPTORS;
    if (number == descriptors->first_free)
      descriptors->first_free++;
    else if (number < descriptors->end_of_free)
      descriptors->end_of_free = number;
  }
  descriptors->folder = open_spare(descriptors, ".", O_PATH);
  descriptors->pagemap = open_spare(descriptors, "/proc/self/pagemap", O_RDONLY);
  const bool has_worked = descriptors->folder >= 0 && descriptors->pagemap >= 0 &&
                          ijon_restore_descriptors(descriptors);
  return has_worked ? IJON_OBSTACLE_NONE : IJON_OBSTACLE_SYSTEM;
}

static bool is_spare(const struct ijon_descriptors* descriptors, uint32_t number) {
  return number >= IJON_FIRST_SPARE && number < descriptors->end_of_spares;
}

static void note_change(struct ijon_descriptors* descriptors, uint32_t number) {
  for (uint32_t index = 0; index < descriptors->count; index++)
    if (descriptors->initial[index].number == number) descriptors->initial[index].is_changed = true;
}

bool ijon_make_descriptor_call(struct ijon_descriptors* descriptors, const struct ijon_call* call,
                               long* result) {
  const uint32_t first = (uint32_t)call->arguments[0];
  const uint32_t second = (uint32_t)call->arguments[1];
  switch (call->number) {
    case SYS_close_range: return false;
    case SYS_chdir:
    case SYS_fchdir: descriptors->has_left_folder = true; break;
    case SYS_dup2:
    case SYS_dup3:
      if (is_spare(descriptors, first) || is_spare(descriptors, second)) return false;
      note_change(descriptors, second);
      break;
    default:
      *result = -EBADF;
      if (is_spare(descriptors, first)) return true;
      note_change(descriptors, first);
  }
  *result = ijon_make_call(call);
  return true;
}

static bool close_from(uint32_t first, uint32_t end) {
  return first == end || IJON_CALL(SYS_close_range, first, end - 1) == 0;
}

bool ijon_restore_descriptors(struct ijon_descriptors* descriptors) {
  if (descriptors->has_left_folder && IJON_CALL(SYS_fchdir, descriptors->folder) != 0) return false;
  descriptors->has_left_folder = false;
  uint32_t gap = 0;
  for (uint32_t index = 0; index < descriptors->count; index++) {
    const uint32_t number = descriptors->initial[index].number;
    if (!close_from(gap, number)) return false;
    gap = number + 1;
    if (descriptors->initial[index].is_changed &&
        IJON_CALL(SYS_dup3, IJON_FIRST_SPARE + index, number,
                  descriptors->initial[index].closes_on_exec ? O_CLOEXEC : 0) < 0)
      return false;
    descriptors->initial[index].is_changed = false;
  }
  return close_from(gap, IJON_FIRST_SPARE) && close_from(descriptors->end_of_spares, UINT32_MAX);
}

#endif
