/* The supervisor's half of descriptors.h. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shim/network/stand_ins.h"
#include "shim/sessions/descriptors.h"
#include "shim/supervision/system.h"

/* The kernel describes each member of an epoll set in a line of about this length. */
enum { BYTES_PER_WATCH = 128, NAME_BYTES = 64 };

static char description[IJON_MOST_REPAIRS * BYTES_PER_WATCH];

static void add(struct ijon_repairs* repairs, struct ijon_repair repair) {
  if (repairs->count == IJON_MOST_REPAIRS)
    ijon_reject_server("has more than %d open files; give it fewer", IJON_MOST_REPAIRS);
  repairs->items[repairs->count++] = repair;
}

/* Reads "(seconds, nanoseconds)". */
static uint64_t time_after(const char* key) {
  const char* text = strstr(description, key);
  return text ? ijon_number_after(text, "(", 10) * IJON_SECOND + ijon_number_after(text, ",", 10)
              : 0;
}

static void add_epoll_set(struct ijon_repairs* repairs, int number, uint32_t flags) {
  add(repairs, (struct ijon_repair){IJON_REPAIR_EPOLL, number, .flags = flags});
  for (const char* line = description; (line = strstr(line, "tfd:")); line++) {
    add(repairs,
        (struct ijon_repair){IJON_REPAIR_WATCH, number, (int)ijon_number_after(line, "tfd:", 10),
                             (uint32_t)ijon_number_after(line, "events:", 16),
                             .value = ijon_number_after(line, "data:", 16)});
  }
}

/* For the kinds that have no type of their own in `stat`. Returns false for any other. */
static bool add_special(struct ijon_repairs* repairs, pid_t thread, int number, uint32_t flags) {
  char path[NAME_BYTES];
  char name[NAME_BYTES] = "";
  snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, number);
  IJON_SYSTEM(readlinkat, AT_FDCWD, path, name, sizeof name - 1);
  if (strcmp(name, "anon_inode:[eventpoll]") == 0) {
    add_epoll_set(repairs, number, flags);
  } else if (strcmp(name, "anon_inode:[eventfd]") == 0) {
    add(repairs, (struct ijon_repair){IJON_REPAIR_EVENT, number,
                                      .value = ijon_number_after(description, "count:", 16)});
  } else if (strcmp(name, "anon_inode:[timerfd]") == 0) {
    add(repairs, (struct ijon_repair){IJON_REPAIR_TIMER, number, .value = time_after("it_value:"),
                                      .interval = time_after("it_interval:")});
  } else {
    return false;
  }
  return true;
}

static void survey(pid_t thread, int number, struct ijon_repairs* repairs,
                   struct ijon_connection_numbers* connection) {
  struct stat facts;
  if (!ijon_stat_descriptor(thread, number, &facts) || S_ISCHR(facts.st_mode)) return;
  ijon_take_text(ijon_open_path("/proc/%d/fdinfo/%d", thread, number), description,
                 sizeof description);
  const uint32_t flags = (uint32_t)ijon_number_after(description, "flags:", 8);
  const struct ijon_stand_in* stand_in = ijon_find_stand_in(thread, number);
  if (stand_in) {
    if (!stand_in->is_connection || connection->count == IJON_MOST_CONNECTION_NUMBERS) return;
    connection->numbers[connection->count] = number;
    connection->flags[connection->count++] = (int)flags;
  } else if (S_ISSOCK(facts.st_mode) || S_ISFIFO(facts.st_mode)) {
    if ((flags & O_ACCMODE) != O_WRONLY)
      add(repairs, (struct ijon_repair){.kind = IJON_REPAIR_QUEUE, .number = number});
  } else if (!add_special(repairs, thread, number, flags) && S_ISREG(facts.st_mode) &&
             !(flags & O_APPEND)) {
    add(repairs, (struct ijon_repair){IJON_REPAIR_OFFSET, number,
                                      .value = ijon_number_after(description, "pos:", 10)});
  }
}

void ijon_survey_descriptors(pid_t thread, struct ijon_repairs* repairs,
                             struct ijon_connection_numbers* connection) {
  repairs->count = connection->count = 0;
  struct ijon_listing listing = {.folder = ijon_open_path("/proc/%d/fd", thread)};
  for (const char* name; (name = ijon_next_entry(&listing));)
    survey(thread, (int)strtol(name, NULL, 10), repairs, connection);
  close(listing.folder);
}
