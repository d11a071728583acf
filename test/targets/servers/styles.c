/* One server in many styles: `styles STYLE SOCKET`. None expects EINTR, as few simple servers do.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include "dialogue.h"

static int listener;

static void say(int client, const char* text) {
  check(write(client, text, strlen(text)) >= 0, "write");
}

static int take_client(void) {
  struct sockaddr_storage peer;
  socklen_t size = sizeof peer;
  const int client = accept(listener, (struct sockaddr*)&peer, &size);
  if (client < 0 && errno == EAGAIN) return -1;
  check(client >= 0, "accept");
  if (peer.ss_family != AF_UNIX) {
    check(getpeername(client, (struct sockaddr*)&peer, &size) == 0 &&
              ((struct sockaddr_in*)&peer)->sin_addr.s_addr == htonl(INADDR_LOOPBACK),
          "getpeername");
    check(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0, "setsockopt");
  }
  say(client, greeting);
  return client;
}

/* Returns false, and closes the connection, at its end. */
static bool serve_message(int client) {
  char message[TEXT_BYTES] = "";
  char reply[TEXT_BYTES];
  const ssize_t size = read(client, message, sizeof message - 1);
  if (size < 0 && errno == EAGAIN) return true;
  check(size >= 0, "read");
  if (size == 0) return close(client) != 0;
  answer(message, reply);
  say(client, reply);
  return true;
}

static void* serve_client(void* client) {
  while (serve_message((int)(intptr_t)client)) continue;
  return NULL;
}

static void blocking(void) {
  for (;;) serve_client((void*)(intptr_t)take_client());
}

static void with_stdio(void) {
  char message[TEXT_BYTES];
  char reply[TEXT_BYTES];
  FILE* requests = fdopen(take_client(), "r");
  FILE* replies = fdopen(dup(fileno(requests)), "w");
  while (fgets(message, sizeof message, requests)) {
    answer(message, reply);
    fputs(reply, replies);
    fflush(replies);
  }
}

static void with_select(void) {
  for (int client = -1;;) {
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(client < 0 ? listener : client, &readable);
    check(select(FD_SETSIZE, &readable, NULL, NULL, NULL) > 0, "select");
    if (client < 0)
      client = take_client();
    else if (!serve_message(client))
      client = -1;
  }
}

static void with_poll(void) {
  for (struct pollfd watched[] = {{listener, POLLIN, 0}, {-1, POLLIN, 0}};;) {
    check(poll(watched, 2, 60000) >= 0, "poll");
    if (watched[1].revents && !serve_message(watched[1].fd)) watched[1].fd = -1;
    if (watched[0].revents) watched[1].fd = take_client();
  }
}

static void watch(int set, int descriptor) {
  struct epoll_event event = {EPOLLIN | EPOLLET, {.fd = descriptor}};
  check(epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &event) == 0, "epoll_ctl");
}

static int next_event(int set) {
  struct epoll_event event;
  check(epoll_wait(set, &event, 1, -1) == 1, "epoll_wait");
  return event.data.fd;
}

/* It changes its set in a way that would spoil every later run, if runs shared the set. */
static void with_epoll(void) {
  const int set = epoll_create1(0);
  fcntl(listener, F_SETFL, O_NONBLOCK);
  for (watch(set, listener);;) {
    const int ready = next_event(set);
    const int client = ready == listener ? take_client() : -1;
    if (ready != listener) serve_message(ready);
    if (client < 0) continue;
    watch(set, client);
    check(epoll_ctl(set, EPOLL_CTL_DEL, listener, NULL) == 0, "epoll_ctl");
  }
}

static void with_sleeps(void) {
  fcntl(listener, F_SETFL, O_NONBLOCK);
  for (int client = -1;; usleep(20000)) {
    if (client < 0 && (client = take_client()) >= 0) fcntl(client, F_SETFL, O_NONBLOCK);
    if (client >= 0 && !serve_message(client)) client = -1;
  }
}

static void thread_for_each(void) {
  for (pthread_t thread;; pthread_detach(thread))
    pthread_create(&thread, NULL, serve_client, (void*)(intptr_t)take_client());
}

static void process_for_each(void) {
  signal(SIGCHLD, SIG_IGN);
  for (int client;; close(client)) {
    client = take_client();
    if (fork() != 0) continue;
    serve_client((void*)(intptr_t)client);
    _exit(0);
  }
}

/* A client passes from the main thread through a condition to a second, and then through an
 * eventfd to a third. All but the first block every signal. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrival = PTHREAD_COND_INITIALIZER;
static int arrived;
static int bell;
static __thread int own_mark;

static void* pass_on(void* unused) {
  own_mark = 1;
  pthread_mutex_lock(&lock);
  while (!arrived) pthread_cond_wait(&arrival, &lock);
  pthread_mutex_unlock(&lock);
  eventfd_write(bell, (eventfd_t)arrived * own_mark);
  return unused;
}

static void* work(void* passer) {
  const int set = epoll_create1(0);
  eventfd_t client;
  watch(set, bell);
  check(next_event(set) == bell && eventfd_read(bell, &client) == 0, "eventfd_read");
  check(pthread_join(*(pthread_t*)passer, NULL) == 0, "pthread_join");
  eventfd_write(bell, 1000); /* It must be gone in the next run. */
  return serve_client((void*)(intptr_t)client);
}

static void* tick(void* unused) {
  for (;;) usleep(1000);
  return unused;
}

static void thread_pool(void) {
  static pthread_t threads[3];
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bell = eventfd(0, 0);
  pthread_create(&threads[0], NULL, pass_on, NULL);
  pthread_create(&threads[1], NULL, work, &threads[0]);
  if (!getenv("SLOW")) pthread_create(&threads[2], NULL, tick, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  for (;;) {
    const int client = take_client();
    pthread_mutex_lock(&lock);
    arrived = client;
    pthread_cond_signal(&arrival);
    pthread_mutex_unlock(&lock);
  }
}

static void process_pool(void) {
  for (int count = 0; count < 3; count++)
    if (fork() == 0) blocking();
  wait(NULL);
}

static void in_background(void) {
  check(daemon(1, 0) == 0, "daemon");
  with_poll();
}

static void datagrams(void) {
  for (;;) {
    char message[TEXT_BYTES] = "";
    char reply[TEXT_BYTES];
    struct sockaddr_in peer;
    socklen_t size = sizeof peer;
    check(recvfrom(listener, message, sizeof message - 1, 0, (struct sockaddr*)&peer, &size) >= 0,
          "recvfrom");
    answer(message, reply);
    if (*reply) sendto(listener, reply, strlen(reply), 0, (struct sockaddr*)&peer, size);
  }
}

static void polled_datagrams(void) {
  setsockopt(listener, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
  for (struct pollfd watched = {listener, POLLIN, 0}; poll(&watched, 1, -1) == 1;) {
    char text[TEXT_BYTES] = "";
    char reply[TEXT_BYTES];
    _Alignas(struct cmsghdr) char control[TEXT_BYTES];
    struct sockaddr_in peer;
    struct iovec parts[] = {{text, 2}, {text + 2, sizeof text - 3}};
    struct msghdr message = {&peer, sizeof peer, parts, 2, control, sizeof control, 0};
    if (recvmsg(listener, &message, MSG_DONTWAIT) < 0) continue;
    check(CMSG_FIRSTHDR(&message) && CMSG_FIRSTHDR(&message)->cmsg_type == IP_PKTINFO, "recvmsg");
    answer(text, reply);
    parts[0] = (struct iovec){reply, strlen(reply)};
    message.msg_iovlen = 1;
    if (*reply) check(sendmsg(listener, &message, 0) >= 0, "sendmsg");
  }
}

/* It remembers the time from before it waits, and drops a client that seems to be idle. */
static void with_timeout(void) {
  fcntl(listener, F_SETFL, O_NONBLOCK);
  for (struct pollfd watched = {listener, POLLIN, 0};;) {
    const time_t before = time(NULL);
    poll(&watched, 1, 1000);
    const int client = take_client();
    if (client < 0) continue;
    if (time(NULL) - before > 2) abort();
    serve_client((void*)(intptr_t)client);
  }
}

int main(int argument_count, char** arguments) {
  static const struct {
    const char* name;
    void (*serve)(void);
  } styles[] = {{"blocking", blocking},
                {"stdio", with_stdio},
                {"select", with_select},
                {"poll", with_poll},
                {"epoll", with_epoll},
                {"sleeps", with_sleeps},
                {"threads", thread_for_each},
                {"processes", process_for_each},
                {"thread-pool", thread_pool},
                {"process-pool", process_pool},
                {"background", in_background},
                {"datagrams", datagrams},
                {"polled-datagrams", polled_datagrams},
                {"timeout", with_timeout}};
  check(argument_count == 3, "two arguments, please");
  listener = open_socket(arguments[2]);
  for (size_t index = 0; index < sizeof styles / sizeof *styles; index++)
    if (strcmp(arguments[1], styles[index].name) == 0) styles[index].serve();
  return 0;
}
