#include "shim/running/modes.h"

#include <stddef.h>

#include "shim/running/mode.h"

/* Modes are asked in this order. Forking takes any run, so it stays last. */
/* clang-format off */
#define EACH_MODE(apply)    \
  apply(ijon_session_mode)  \
  apply(ijon_snapshot_mode) \
  apply(ijon_reuse_mode)    \
  apply(ijon_fork_mode)
/* clang-format on */

#define DECLARE(name) extern IJON_INTERNAL const struct ijon_run_mode name;
#define ADDRESS(name) &(name),
EACH_MODE(DECLARE)

/* Only ijon-supervisor has this mode. */
__attribute__((weak)) const struct ijon_run_mode ijon_session_mode = {0};
static const struct ijon_run_mode* const modes[] = {EACH_MODE(ADDRESS) NULL};

void ijon_prepare_modes(void) {
  for (const struct ijon_run_mode* const* mode = modes; *mode; mode++)
    if ((*mode)->prepare) (*mode)->prepare();
}

pid_t ijon_start_child(void) {
  pid_t child = -1;
  for (const struct ijon_run_mode* const* mode = modes; *mode; mode++)
    if ((*mode)->start && (*mode)->start(&child)) break;
  return child;
}

void ijon_enter_child(void) {
  for (const struct ijon_run_mode* const* mode = modes; *mode; mode++)
    if ((*mode)->enter_child) (*mode)->enter_child();
}

uint32_t ijon_wait_for_child(pid_t child) {
  uint32_t status = 0;
  for (const struct ijon_run_mode* const* mode = modes; *mode; mode++)
    if ((*mode)->wait && (*mode)->wait(child, &status)) break;
  return status;
}

bool ijon_is_child_kept(pid_t child) {
  for (const struct ijon_run_mode* const* mode = modes; *mode; mode++)
    if ((*mode)->keeps && (*mode)->keeps(child)) return true;
  return false;
}
