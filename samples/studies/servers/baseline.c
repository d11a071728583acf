/* The study's baseline: the same search, with a new server for each session over a real socket.
 *
 * It is preloaded into the server's own build, and takes the place of `main`. ijond's fork server
 * starts there as for any program, and writes each session to the file IJON_INPUT. This then forks,
 * runs the real `main` in the child, and is its client on loopback, at BASELINE_PORT.
 *
 * It is as quick as such a client can fairly be. It saves `exec` and the dynamic linker, connects
 * as soon as it can, and never waits once a reply has come. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol.h"
#include "protocol/reply_shape.h"

enum {
  CONNECT_PAUSE_MICROSECONDS = 100,
  /* A client cannot tell that no reply will come, so it gives up after this long. */
  REPLY_WAIT_MILLISECONDS = 2,
  MOST_BYTES = 1 << 20
};

typedef int main_function(int, char**, char**);
static main_function* real_main;

static int connect_to(pid_t server) {
  const struct sockaddr_in address = {
      AF_INET, htons(strtol(getenv("BASELINE_PORT"), NULL, 10)), {htonl(INADDR_LOOPBACK)}};
  for (; waitpid(server, NULL, WNOHANG) == 0; usleep(CONNECT_PAUSE_MICROSECONDS)) {
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* Otherwise the connections in TIME_WAIT would use up the ports. */
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    if (connect(client, (const struct sockaddr*)&address, sizeof address) == 0) return client;
    close(client);
  }
  exit(1);
}

/* Returns false if the server has closed the connection. */
static bool await_reply(int client, struct ijon_message request) {
  static uint8_t reply[MOST_BYTES];
  static uint32_t shape_before;
  poll(&(struct pollfd){client, POLLIN, 0}, 1, REPLY_WAIT_MILLISECONDS);
  const ssize_t size = recv(client, reply, sizeof reply, MSG_DONTWAIT);
  const uint32_t shape =
      ijon_shape_of_reply(request, (struct ijon_message){reply, size > 0 ? size : 0});
  IJON_SET(shape);
  IJON_SET(shape_before, shape);
  shape_before = shape;
  return size != 0;
}

static int play_session(int argument_count, char** arguments, char** environment) {
  static uint8_t input[MOST_BYTES];
  const ssize_t size = read(open(getenv("IJON_INPUT"), O_RDONLY), input, sizeof input);
  const pid_t server = fork();
  if (server == 0) exit(real_main(argument_count, arguments, environment));
  const int client = connect_to(server);
  struct ijon_session session = ijon_open_session(input, size > 0 ? size : 0);
  struct ijon_message message = {input, 0};
  bool is_open = !getenv("BASELINE_GREETS") || await_reply(client, message);
  while (is_open && ijon_next_message(&session, &message)) {
    is_open = send(client, message.bytes, message.size, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0 &&
              await_reply(client, message);
  }
  shutdown(client, SHUT_WR);
  poll(&(struct pollfd){client, POLLIN, 0}, 1, REPLY_WAIT_MILLISECONDS);
  close(client);
  kill(server, SIGKILL);
  waitpid(server, NULL, 0);
  _exit(0);
}

int __libc_start_main(main_function* main, int argument_count, char** arguments, void* init,
                      void* fini, void* loader_fini, void* stack_end) {
  __typeof__(__libc_start_main)* start = dlsym(RTLD_NEXT, "__libc_start_main");
  /* ijond starts its supervisor, with the server's path and command. The baseline does without. */
  if (strstr(arguments[0], "ijon-supervisor")) {
    setenv("IJON_INPUT", "input", 1);
    return execv(arguments[1], arguments + 2);
  }
  /* Each run then gets a fork. */
  ((struct ijon_segment*)ijon_shim_log())->control.traits |= IJON_TRAIT_SERVER;
  real_main = main;
  return start(play_session, argument_count, arguments, init, fini, loader_fini, stack_end);
}
