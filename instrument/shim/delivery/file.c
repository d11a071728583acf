/* Delivers each input in the file that `@@` stands for, whose path ijond gives in IJON_INPUT. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shim/delivery/channel.h"
#include "shim/delivery/overwrite.h"

static char* path;

static bool choose(void) {
  const char* given = getenv("IJON_INPUT");
  if (given) path = strdup(given);
  return path != NULL;
}

/* The file is opened anew each time, since the program may have deleted or replaced it. */
static bool deliver(const uint8_t* input, size_t size) {
  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || !ijon_overwrite(file, input, size)) return false;
  close(file);
  return true;
}

IJON_INTERNAL const struct ijon_channel ijon_file_channel = {.choose = choose, .deliver = deliver};
