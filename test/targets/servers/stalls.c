/* A server whose commands each wait for something other than the client: `stalls STYLE SOCKET`.
 * With `threads` each client gets one, with `joined` the next one waits for that, and with `helped`
 * there is a second process. */
#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "dialogue.h"

enum { SECOND = 1000 };

static int requests[2], answers[2];
static const struct itimerspec in_a_second = {.it_value = {1, 0}};

static bool is(const char* message, const char* command) {
  return strncmp(message, command, strlen(command)) == 0;
}

static void ignore(int signal) { (void)signal; }

static void help(void) {
  for (char request; read(requests[0], &request, 1) == 1; write(answers[1], &request, 1))
    if (request != 'a') _exit(request == 'f');
}

/* Returns false if the message names no timer. */
static bool wait_a_second(const char* message) {
  uint64_t count;
  if (is(message, "ALARM")) return alarm(1), read(answers[0], &count, 1) < 0;
  if (is(message, "POLL")) return poll(&(struct pollfd){answers[0], POLLIN}, 1, SECOND) == 0;
  if (is(message, "FUTEX")) {
    return syscall(SYS_futex, &(int){0}, FUTEX_WAIT, 0, &in_a_second.it_value) < 0 &&
           errno == ETIMEDOUT;
  }
  if (is(message, "SIGNAL")) {
    sigset_t none;
    sigemptyset(&none);
    return sigtimedwait(&none, NULL, &in_a_second.it_value) < 0 && errno == EAGAIN;
  }
  if (is(message, "POSIX")) {
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, NULL, &timer);
    return timer_settime(timer, 0, &in_a_second, NULL) == 0 && pause() < 0;
  }
  if (is(message, "TIMERFD")) {
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    return timerfd_settime(timer, 0, &in_a_second, NULL) == 0 &&
           read(timer, &count, sizeof count) > 0;
  }
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  pthread_mutex_lock(&lock);
  return is(message, "CONDITION") && pthread_cond_timedwait(&never, &lock, &deadline) != 0;
}

static void obey(int client, char* message) {
  const time_t start = time(NULL);
  if (wait_a_second(message) && time(NULL) > start) dprintf(client, "250 a second later\n");
  if (is(message, "GUARDED")) alarm(30);
  if (is(message, "PIPE") || is(message, "GUARDED")) read(answers[0], message, 1);
  if (is(message, "PAUSE")) pause();
  if (is(message, "ENDLESS")) poll(&(struct pollfd){answers[0], POLLIN}, 1, -1);
  if (is(message, "LONG") && poll(&(struct pollfd){answers[0], POLLIN}, 1, 2 * SECOND) == 0)
    dprintf(client, "250 after %d seconds\n", (int)(time(NULL) - start));
  if (is(message, "SLOW") &&
      syscall(SYS_futex, &(int){0}, FUTEX_WAIT, 0, &(struct timespec){2, 0}) < 0)
    dprintf(client, "250 after %d seconds\n", (int)(time(NULL) - start));
  for (int count = 0; count < 3 && is(message, "RETRY"); count++) alarm(30), pause();
  while (is(message, "PENALTY") && time(NULL) < start + 60) usleep(SECOND);
  while (is(message, "DOZE")) sleep(1);
  if (is(message, "NAPS")) {
    for (int count = 0; count < 20; count++) usleep(1);
    abort();
  }
  if (!is(message, "HELPER ")) return;
  write(requests[1], message + strlen("HELPER "), 1);
  if (is(message, "HELPER ask") && poll(&(struct pollfd){answers[0], POLLIN}, 1, SECOND) == 0)
    abort();
}

static void* serve(void* socket) {
  const int client = (int)(intptr_t)socket;
  char message[TEXT_BYTES];
  for (ssize_t size; (size = read(client, message, sizeof message - 1)) > 0;) {
    message[size] = '\0';
    obey(client, message);
  }
  close(client);
  return NULL;
}

int main(int count, char** arguments) {
  check(pipe(requests) == 0 && pipe(answers) == 0, "pipe");
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
  if (is(arguments[1], "helped") && fork() == 0) help();
  for (const int listener = open_socket(arguments[count - 1]);;) {
    void* const client = (void*)(intptr_t)accept(listener, NULL, NULL);
    pthread_t thread;
    if (is(arguments[1], "threads"))
      pthread_create(&thread, NULL, serve, client);
    else if (is(arguments[1], "joined"))
      pthread_create(&thread, NULL, serve, client), pthread_join(thread, NULL);
    else
      serve(client);
  }
}
