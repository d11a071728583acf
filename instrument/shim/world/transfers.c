/* The ways in which a read or a write can go wrong, which depend on the kind of its file. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim/faults/msan.h"
#include "shim/world/choices.h"

struct ways {
  int error; /* 0 if it cannot fail */
  bool can_be_short;
  bool can_wait; /* and so be interrupted */
};

/* The handlers of faults do not count, since the calls that are varied raise none. */
static bool has_interrupting_handler(void) {
  static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1,  SIGUSR2, SIGALRM,
                                SIGTERM, SIGCHLD, SIGCONT, SIGWINCH, SIGPROF, SIGVTALRM};
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
    struct sigaction action = {0};
    sigaction(numbers[index], NULL, &action);
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
        !(action.sa_flags & SA_RESTART))
      return true;
  }
  return false;
}

static bool is_stream_socket(int file) {
  int type = 0;
  socklen_t size = sizeof type;
  return getsockopt(file, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

static struct ways ways_of(int file, size_t size, bool is_write) {
  const int disk_error = is_write ? ENOSPC : EIO;
  /* The standard streams could be files or pipes, whatever they are in this run. */
  if ((unsigned)file <= STDERR_FILENO) return (struct ways){disk_error, true, true};
  struct stat status = {0};
  if (fstat(file, &status) != 0) return (struct ways){0};
  /* A read of a file is short only at its end, and a write when the disk fills. */
  if (S_ISREG(status.st_mode)) return (struct ways){disk_error, is_write, false};
  const bool can_wait = !(fcntl(file, F_GETFL) & O_NONBLOCK);
  if (S_ISFIFO(status.st_mode)) return (struct ways){0, !is_write || size > PIPE_BUF, can_wait};
  if (S_ISSOCK(status.st_mode) && is_stream_socket(file))
    return (struct ways){ECONNRESET, true, can_wait};
  /* A datagram, or the value of an eventfd, comes whole or not at all. */
  return (struct ways){0, false, can_wait};
}

bool ijon_shim_fails_transfer(const char* function, const void* place, int file, size_t* size,
                              bool is_write) {
  const int saved_errno = errno;
  ijon_enter_shim();
  const struct ways can = ways_of(file, *size, is_write);
  const int ways = (can.error != 0) << IJON_FAILS |
                   (can.can_be_short && *size > 1) << IJON_COMES_UP_SHORT |
                   (can.can_wait && has_interrupting_handler()) << IJON_IS_INTERRUPTED;
  ijon_leave_shim();
  const int way = ijon_choose(IJON_VARY_IO, function, place, (uint8_t)ways);
  if (way == IJON_COMES_UP_SHORT) *size = is_write ? *size / 2 : 1;
  errno = way == IJON_FAILS ? can.error : way == IJON_IS_INTERRUPTED ? EINTR : saved_errno;
  return way == IJON_FAILS || way == IJON_IS_INTERRUPTED;
}
