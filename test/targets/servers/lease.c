/* A server whose USE, after a TAKE, fails only in the world that its first argument names. */
#include <errno.h>
#include <poll.h>

#include "dialogue.h"

static void serve(int client, const char* variation) {
  char message[TEXT_BYTES];
  time_t taken = 0;
  char* volatile block = NULL;
  for (ssize_t size; (size = recv(client, message, sizeof message, 0)) > 0;) {
    const bool is_use = taken != 0 && size > 3 && memcmp(message, "USE", 3) == 0;
    if (size > 4 && memcmp(message, "TAKE", 4) == 0 && taken == 0) {
      taken = time(NULL);
      block = malloc(1);
    }
    const time_t age = time(NULL) - taken;
    const bool is_reset = send(client, greeting, 4, 0) < 0 && errno == ECONNRESET;
    if (!is_use) continue;
    if (strcmp(variation, "clock") == 0 && age > 3600 && age < 9000) abort();
    if (strcmp(variation, "timeout") == 0 && poll(&(struct pollfd){client, POLLIN}, 1, 30000) == 0)
      abort();
    if (strcmp(variation, "allocations") == 0 && !block) abort();
    if (strcmp(variation, "io") == 0 && is_reset) abort();
  }
  free(block);
  close(client);
}

int main(int count, char** arguments) {
  const int listener = open_socket(arguments[count - 1]);
  for (;;) serve(accept(listener, NULL, NULL), arguments[1]);
}
