/* A server with a thread for each client, whose commands each need something of the fuzzer:
 * `features SOCKET [COMMAND]`. With a command, it knows only that one. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <sys/random.h>

#include "dialogue.h"

struct client {
  int socket;
  int data_listener;
  char token[TEXT_BYTES];
};

static const char* only;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct client* author;
static bool has_author_left;
static void* volatile kept;
static sem_t work;

static bool is(const char* message, const char* command) {
  return (!only || strstr(only, command)) && strncmp(message, command, strlen(command)) == 0;
}

static void lock_twice(void) {
  pthread_mutex_lock(&lock);
  pthread_mutex_lock(&lock);
}

static void* leave_locked(void* unused) {
  pthread_mutex_lock(&lock);
  return unused;
}

/* What it allocates for a client stays reachable from its stack alone. */
static void* keep_blocks(void* unused) {
  for (void* volatile block = NULL;; block = malloc(100)) {
    sem_wait(&work);
    free(block);
  }
  return unused;
}

static void relay(int from, const struct client* to) {
  char text[TEXT_BYTES] = "";
  if (read(from, text, sizeof text - 1) <= 0) strcpy(text, "nothing\n");
  if (strncmp(text, "BOOM", 4) == 0) abort();
  dprintf(to->socket, "226 got %s", text);
  close(from);
}

/* Nothing listens there, unless the fuzzer does. */
static void ask_upstream(const struct client* client, int type, bool connects) {
  const struct sockaddr_in host = {AF_INET, htons(7053), {htonl(INADDR_LOOPBACK + 8)}, {0}};
  const int own = socket(AF_INET, type, 0);
  if (connects && connect(own, &host, sizeof host) != 0) {
    dprintf(client->socket, "425 refused\n");
    return;
  }
  sendto(own, "query 4711\n", 11, 0, connects ? NULL : &host, connects ? 0 : sizeof host);
  relay(own, client);
}

static void obey(struct client* client, const char* message) {
  pthread_t thread;
  unsigned number;
  if (is(message, "LOCK")) lock_twice();
  if (is(message, "ORPHAN") && pthread_create(&thread, NULL, leave_locked, NULL) == 0 &&
      pthread_join(thread, NULL) == 0)
    pthread_mutex_lock(&lock);
  if (is(message, "LEAK")) kept = malloc(100), kept = NULL;
  if (is(message, "OVERFLOW")) ((char*)(kept = malloc(1)))[strlen(message)] = 0;
  if (is(message, "KEEP")) sem_post(&work);
  if (is(message, "EXIT")) exit(0);
  if (is(message, "VANISH")) _exit(2);
  if (is(message, "POST")) author = client;
  if (is(message, "READ") && has_author_left) abort();
  if (is(message, "USE ") && *client->token && strncmp(message + 4, client->token, 8) == 0) abort();
  if (is(message, "PASV")) client->data_listener = open_socket("tcp:0");
  if (is(message, "STOR") && client->data_listener) {
    relay(accept(client->data_listener, NULL, NULL), client);
  } else if (is(message, "OPEN") && getrandom(&number, sizeof number, 0) > 0) {
    sprintf(client->token, "%08u", number % 100000000);
    dprintf(client->socket, "201 id=%s;\n", client->token);
  } else if (is(message, "PROXY") || is(message, "RESOLVE") || is(message, "FORWARD")) {
    ask_upstream(client, *message == 'P' ? SOCK_STREAM : SOCK_DGRAM, *message != 'F');
  } else {
    dprintf(client->socket, "200 ok\n");
  }
}

static void* serve(void* socket) {
  struct client client = {.socket = (int)(intptr_t)socket};
  char message[TEXT_BYTES];
  for (ssize_t size; (size = read(client.socket, message, sizeof message - 1)) > 0;) {
    message[size] = '\0';
    obey(&client, message);
  }
  has_author_left |= author == &client;
  close(client.socket);
  return NULL;
}

int main(int argument_count, char** arguments) {
  pthread_t thread;
  only = argument_count > 2 ? arguments[2] : NULL;
  /* No client is to blame for this. */
  kept = malloc(50), kept = NULL;
  sem_init(&work, 0, 0);
  pthread_create(&thread, NULL, keep_blocks, NULL);
  for (const int listener = open_socket(arguments[1]);; pthread_detach(thread))
    pthread_create(&thread, NULL, serve, (void*)(intptr_t)accept(listener, NULL, NULL));
}
