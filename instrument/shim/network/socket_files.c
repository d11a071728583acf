#include "shim/network/socket_files.h"

#include <string.h>

#include "shim/network/stand_ins.h"
#include "shim/supervision/system.h"

static long spare_socket_file(pid_t thread, uintptr_t path) {
  struct ijon_address address = {.bytes = {0}};
  char* const name = address.local.sun_path;
  address.family = AF_UNIX;
  /* A path at the end of the server's memory is read as far as that goes. */
  ijon_peek(thread, path, name, sizeof address.local.sun_path);
  if (!*name) return IJON_PROCEED;
  const struct ijon_stand_in* bound;
  for (size_t index = 0; (bound = ijon_stand_in_at(index)); index++)
    if (bound->address.family == AF_UNIX && strcmp(bound->address.local.sun_path, name) == 0)
      return 0;
  return ijon_is_chosen(thread, &address, false) ? 0 : IJON_PROCEED;
}

static long serve_path_second(const struct ijon_call* call) {
  return spare_socket_file(call->thread, call->arguments[1]);
}

#ifdef SYS_chmod
static long serve_path_first(const struct ijon_call* call) {
  return spare_socket_file(call->thread, call->arguments[0]);
}
#endif

const struct ijon_rule ijon_socket_file_rules[] = {
    {SYS_fchmodat, serve_path_second, .condition = IJON_ALWAYS},
    {SYS_fchownat, serve_path_second, .condition = IJON_ALWAYS},
    {SYS_unlinkat, serve_path_second, .condition = IJON_ALWAYS},
#ifdef SYS_chmod
    {SYS_chmod, serve_path_first, .condition = IJON_ALWAYS},
    {SYS_chown, serve_path_first, .condition = IJON_ALWAYS},
    {SYS_lchown, serve_path_first, .condition = IJON_ALWAYS},
    {SYS_unlink, serve_path_first, .condition = IJON_ALWAYS},
#endif
#ifdef SYS_chown32
    {SYS_chown32, serve_path_first, .condition = IJON_ALWAYS},
#endif
    {0}};
