#include "shim/world/world.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "shim/base/segment.h"
#include "shim/world/choices.h"
#include "shim/world/clock.h"
#include "shim/world/deadlines.h"
#include "shim/world/file_times.h"
#include "shim/world/random.h"
#include "shim/world/waits.h"

bool ijon_is_world_used = true;

void ijon_prepare_world(void) {
  const char* setting = getenv("IJON_WORLD");
  const bool is_fixed = setting ? *setting == '1' : ijon_segment != NULL;
  ijon_connect_deadlines();
  ijon_prepare_random(is_fixed);
  ijon_prepare_clock(is_fixed);
  ijon_connect_waits();
  ijon_prepare_file_times();
  ijon_prepare_choices();
}

void ijon_keep_world(void) {
  ijon_keep_clock();
  ijon_is_world_used = true;
}

void ijon_renew_world(const uint8_t* choices, size_t size) {
  ijon_rewind_random();
  ijon_rewind_clock();
  ijon_forget_file_times();
  ijon_load_choices(choices, size);
  ijon_is_world_used = size > 0;
}

void ijon_begin_world_by_hand(void) {
  if (ijon_segment) return;
  uint8_t choices[IJON_MOST_CHOICES * sizeof(struct ijon_choice) + 1];
  ssize_t size = 0;
  const char* path = getenv("IJON_CHOICES");
  if (path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    size = read(file, choices, sizeof choices);
    close(file);
  }
  if (size < 0 || ijon_plain_size(choices, (size_t)size) != 0) {
    dprintf(STDERR_FILENO, "ijon: IJON_CHOICES names %s, which %s\n", path,
            size < 0 ? "cannot be read" : "is not a file of choices");
    _exit(1);
  }
  ijon_begin_world(choices, (size_t)size);
}
