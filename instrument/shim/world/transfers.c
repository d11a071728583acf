/* The ways in which a read or a write can go wrong, which depend on the kind of its file. */

#include <errno.h>
#include <fcntl.h>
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

/* What a process has sent to itself has all arrived. */
static bool is_stream_from_elsewhere(int file) {
  int type = 0;
  struct ucred peer = {0};
  socklen_t size = sizeof type;
  socklen_t peer_size = sizeof peer;
  getsockopt(file, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size);
  return getsockopt(file, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM &&
         peer.pid != getpid();
}

static struct ways ways_of(int file, enum ijon_transfer transfer) {
  const bool is_write = transfer == IJON_WRITE;
  const int disk_error = is_write ? ENOSPC : EIO;
  /* The standard streams could be files or pipes, whatever they are in this run. */
  if ((unsigned)file <= STDERR_FILENO)
    return (struct ways){disk_error, transfer != IJON_WHOLE_READ, true};
  struct stat status = {0};
  if (fstat(file, &status) != 0) return (struct ways){0};
  /* A read of a file is short only at its end, and a write when the disk fills. */
  if (S_ISREG(status.st_mode)) return (struct ways){disk_error, is_write, false};
  const bool can_wait = !(fcntl(file, F_GETFL) & O_NONBLOCK);
  if (S_ISSOCK(status.st_mode) && is_stream_from_elsewhere(file))
    return (struct ways){ECONNRESET, transfer == IJON_READ || !can_wait, can_wait};
  /* A datagram, a message in a pipe and the value of an eventfd come whole or not at all. */
  return (struct ways){0, false, can_wait};
}

bool ijon_shim_fails_transfer(const char* function, const void* place, int file, size_t* size,
                              enum ijon_transfer transfer) {
  const int saved_errno = errno;
  ijon_enter_shim();
  const struct ways can = ways_of(file, transfer);
  const int ways = (can.error != 0) << IJON_FAILS |
                   (can.can_be_short && *size > 1) << IJON_COMES_UP_SHORT |
                   (can.can_wait && has_interrupting_handler()) << IJON_IS_INTERRUPTED;
  ijon_leave_shim();
  const int way = ijon_choose(IJON_VARY_IO, function, place, (uint8_t)ways);
  if (way == IJON_COMES_UP_SHORT) *size = transfer == IJON_WRITE ? *size / 2 : 1;
  errno = way == IJON_FAILS ? can.error : way == IJON_IS_INTERRUPTED ? EINTR : saved_errno;
  return way == IJON_FAILS || way == IJON_IS_INTERRUPTED;
}
