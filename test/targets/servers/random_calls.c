/* Makes a random sequence of calls about sockets, timers and processes for each seed that a client
 * sends, and replies with their results: `random_calls SOCKET`. With a list of seeds after that, it
 * is its own client, and prints the replies. */
#define _GNU_SOURCE
#include <errno.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>

#include "dialogue.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(array) (&(array)[below(COUNT(array))])

enum { CALLS = 150, REPLY_BYTES = 1 << 15, LONG_TIME = 1000 };

static unsigned state;
static int listener, client, timer_file;
static struct sockaddr_in peer;
static timer_t timer;
static pthread_t helper;
static pthread_mutex_t held = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static volatile sig_atomic_t signals;

static unsigned below(size_t bound) { return (unsigned)((size_t)rand_r(&state) % bound); }
static int some_socket(void) { return below(2) ? listener : client; }
static void count_signal(int number) { signals += number == SIGUSR1; }

static const struct option {
  int level, name;
} options[] = {{SOL_SOCKET, SO_TYPE},       {SOL_SOCKET, SO_DOMAIN},    {SOL_SOCKET, SO_PROTOCOL},
               {SOL_SOCKET, SO_ACCEPTCONN}, {SOL_SOCKET, SO_KEEPALIVE}, {SOL_SOCKET, SO_BROADCAST},
               {SOL_SOCKET, SO_TIMESTAMP},  {SOL_SOCKET, SO_ERROR},     {IPPROTO_TCP, TCP_NODELAY},
               {IPPROTO_TCP, TCP_KEEPCNT},  {IPPROTO_TCP, TCP_LINGER2}, {IPPROTO_IP, IP_TOS},
               {IPPROTO_IP, IP_PKTINFO},    {IPPROTO_IP, IP_RECVTTL},   {IPPROTO_IPV6, IPV6_V6ONLY},
               {IPPROTO_TCP, 999}};

static long get_option(void) {
  const struct option* option = ONE_OF(options);
  int value = 0;
  return getsockopt(some_socket(), option->level, option->name, &value, &(socklen_t){sizeof value})
             ?: value;
}

static long set_option(void) {
  const struct option* option = ONE_OF(options);
  const int value = (int)below(2) * 16;
  return setsockopt(some_socket(), option->level, option->name, &value, sizeof value);
}

static long control(void) {
  static const unsigned long requests[] = {FIONREAD, SIOCGIFADDR, SIOCGIFINDEX, SIOCGIFMTU,
                                           SIOCATMARK};
  const unsigned long request = *ONE_OF(requests);
  struct ifreq interface = {.ifr_name = "lo"};
  return ioctl(some_socket(), request, &interface) ?: interface.ifr_mtu;
}

static long names(void) {
  struct sockaddr_in address;
  socklen_t size = sizeof address;
  const int socket = some_socket();
  if (below(2)) return getsockname(socket, &address, &size) ?: ntohs(address.sin_port);
  return getpeername(socket, &address, &size) ?: (long)ntohl(address.sin_addr.s_addr);
}

static long misuse(void) {
  const int socket = some_socket();
  char byte;
  switch (below(3)) {
    case 0: return bind(socket, &peer, sizeof peer);
    case 1: return listen(socket, 8);
    default: return recv(socket, &byte, 1, MSG_DONTWAIT | (below(2) ? MSG_OOB : MSG_ERRQUEUE));
  }
}

/* Sends a byte to a second socket of its own, and returns the kinds of control data that come. */
static long talk_to_itself(void) {
  const bool is_stream = below(2);
  const int type = is_stream ? SOCK_STREAM : SOCK_DGRAM;
  const int ends[] = {socket(AF_INET, type, 0), socket(AF_INET, type, 0)};
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
  check(bind(ends[0], &address, sizeof address) == 0, "bind");
  getsockname(ends[0], &address, &(socklen_t){sizeof address});
  if (below(2)) setsockopt(ends[0], IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
  if (below(2)) setsockopt(ends[0], IPPROTO_IP, IP_RECVTTL, &(int){1}, sizeof(int));
  if (is_stream && below(4)) listen(ends[0], 1);
  long result = connect(ends[1], &address, sizeof address);
  if (result == 0 && write(ends[1], "x", 1) == 1) {
    _Alignas(struct cmsghdr) char data[TEXT_BYTES];
    struct msghdr message = {NULL, 0, &(struct iovec){(char[1]){0}, 1}, 1, data, sizeof data, 0};
    const int reader = is_stream ? accept(ends[0], NULL, NULL) : dup(ends[0]);
    result = recvmsg(reader, &message, 0);
    for (struct cmsghdr* part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part))
      result = result * 100 + part->cmsg_type;
    close(reader);
  }
  close(ends[0]);
  close(ends[1]);
  return result;
}

/* Each was set before the first client came. */
static long timers(void) {
  struct itimerspec setting;
  struct itimerval alarm;
  switch (below(3)) {
    case 0: return getitimer(ITIMER_REAL, &alarm) ?: alarm.it_value.tv_sec > LONG_TIME / 2;
    case 1: return timer_gettime(timer, &setting) ?: setting.it_value.tv_sec > LONG_TIME / 2;
    default: return timerfd_gettime(timer_file, &setting) ?: setting.it_interval.tv_sec;
  }
}

/* The handler has no SA_RESTART. */
static long interrupt(void) {
  timer_t soon;
  timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR2}, &soon);
  timer_settime(soon, 0, &(struct itimerspec){{0, 20000}, {0, 20000}}, NULL);
  long failures = 0;
  for (int count = 0; count < 50; count++) {
    const int other = socket(AF_INET, SOCK_DGRAM, 0);
    const struct sockaddr_in any = {.sin_family = AF_INET};
    failures += bind(other, &any, sizeof any) != 0;
    failures += getsockname(other, &(struct sockaddr){0}, &(socklen_t){sizeof any}) != 0;
    close(other);
  }
  timer_delete(soon);
  return failures;
}

static long child(void) {
  const unsigned kind = below(3);
  const pid_t made = fork();
  if (made == 0 && kind < 2 && (kind ? setsid() : setpgid(0, 0)) >= 0) kill(0, SIGTERM);
  if (made == 0) _exit(getpgrp() == getpgid(getppid()));
  int status = -1;
  TEMP_FAILURE_RETRY(waitpid(made, &status, 0));
  return status;
}

static long lock(void) {
  return below(2) ? pthread_mutex_unlock(&held) : pthread_mutex_trylock(&held);
}

static long signal_thread(void) {
  const int before = signals;
  const int error = pthread_kill(helper, SIGUSR1);
  while (!error && signals == before) sched_yield();
  return error;
}

static void* idle(void* unused) {
  for (;;) pause();
  return unused;
}

static void make_calls(char* reply) {
  static long (*const calls[])(void) = {get_option, get_option, set_option,     control,
                                        names,      misuse,     talk_to_itself, timers,
                                        interrupt,  child,      lock,           signal_thread};
  for (int count = 0; count < CALLS; count++) {
    const unsigned kind = below(COUNT(calls));
    const long result = calls[kind]();
    reply += sprintf(reply, "%u:%ld ", kind, result == -1 ? -errno : result);
  }
  strcpy(reply, "end\n");
}

static void be_client(char** seeds) {
  static char reply[REPLY_BYTES];
  struct sockaddr_in address;
  getsockname(listener, &address, &(socklen_t){sizeof address});
  int type = 0;
  getsockopt(listener, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  const int own = socket(AF_INET, type, 0);
  check(connect(own, &address, sizeof address) == 0, "connect");
  for (; *seeds; seeds++) {
    dprintf(own, "%s\n", *seeds);
    for (ssize_t size; (size = read(own, reply, sizeof reply)) > 0;)
      if (write(STDOUT_FILENO, reply, (size_t)size) < 0 || reply[size - 1] == '\n') break;
  }
}

static void prepare(void) {
  const struct itimerspec later = {{LONG_TIME, 0}, {LONG_TIME, 0}};
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = count_signal}, NULL);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = count_signal}, NULL);
  alarm(LONG_TIME);
  /* The one that is kept does not have the first id. */
  timer_create(CLOCK_MONOTONIC, NULL, &timer);
  timer_delete(timer);
  timer_create(CLOCK_MONOTONIC, NULL, &timer);
  timer_settime(timer, 0, &later, NULL);
  timer_file = timerfd_create(CLOCK_MONOTONIC, 0);
  timerfd_settime(timer_file, 0, &later, NULL);
  pthread_create(&helper, NULL, idle, NULL);
  pthread_mutex_lock(&held);
}

int main(int argument_count, char** arguments) {
  static char reply[REPLY_BYTES];
  listener = open_socket(arguments[1]);
  const pid_t server = argument_count > 2 ? fork() : 0;
  if (server != 0) {
    be_client(arguments + 2);
    return kill(server, SIGKILL);
  }
  prepare();
  client = arguments[1][0] == 'u' ? listener : accept(listener, NULL, NULL);
  for (char seed[TEXT_BYTES] = "";
       recvfrom(client, seed, sizeof seed - 1, 0, &peer, &(socklen_t){sizeof peer}) > 0;) {
    state = (unsigned)strtoul(seed, NULL, 10);
    make_calls(reply);
    check(sendto(client, reply, strlen(reply), 0, client == listener ? &peer : NULL,
                 client == listener ? sizeof peer : 0) > 0,
          "sendto");
  }
  return 0;
}
