#include "shim/delivery/renaming.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim/base/stand_ins.h"
#include "shim/delivery/private_files.h"

static bool has_layers;

static int plain_renameat(int from_folder, const char* from, int to_folder, const char* to) {
  return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

static int plain_rename(const char* from, const char* to) {
  return plain_renameat(AT_FDCWD, from, AT_FDCWD, to);
}

IJON_STAND_IN(renameat, 13, plain_renameat);
IJON_STAND_IN(rename, 11, plain_rename);

static bool has_failed_in_a_layer(int result) {
  return result != 0 && errno == EXDEV && has_layers;
}

static int own_renameat(int from_folder, const char* from, int to_folder, const char* to) {
  const int result = next_renameat(from_folder, from, to_folder, to);
  return has_failed_in_a_layer(result) ? ijon_move_by_copying(from_folder, from, to_folder, to)
                                       : result;
}

static int own_rename(const char* from, const char* to) {
  const int result = next_rename(from, to);
  return has_failed_in_a_layer(result) ? ijon_move_by_copying(AT_FDCWD, from, AT_FDCWD, to)
                                       : result;
}

void ijon_prepare_renaming(void) {
  has_layers = getenv("IJON_LAYERS") != NULL;
  IJON_CONNECT(renameat);
  IJON_CONNECT(rename);
}
