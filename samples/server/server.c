/* A parcel depot that takes one client at a time, on loopback. It has no annotation, and nothing in
 * it is there for the fuzzer. Its fault lies behind the login, at the end of an ordered dialogue.
 */
#include <netinet/in.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DEFAULT_PORT = 2323, LINE_BYTES = 128 };

enum state { STRANGER, NAMED, IDLE, OPENED, PACKED, SEALED, LABELLED, SHIPPED, RECALLED };

/* Any other command starts the dialogue over. */
static const struct step {
  enum state from;
  const char* command;
  enum state to;
  const char* reply;
} steps[] = {
    {STRANGER, "USER courier", NAMED, "331 password, please"},
    {NAMED, "PASS open-sesame", IDLE, "230 welcome"},
    {IDLE, "OPEN", OPENED, "210 a new parcel"},
    {OPENED, "PACK", PACKED, "211 packed"},
    {PACKED, "SEAL", SEALED, "212 sealed"},
    {SEALED, "LABEL", LABELLED, "213 labelled"},
    {LABELLED, "SHIP", SHIPPED, "214 on its way"},
    {SHIPPED, "RECALL", RECALLED, "215 called back"},
    {RECALLED, "REPACK", PACKED, "211 packed"},
};

struct session {
  enum state state;
  bool has_parcel;
};

static void enter(struct session* session, enum state state) {
  if (state == OPENED) session->has_parcel = true;
  /* The fault: a parcel that is recalled is not counted as back in the depot. */
  if (state == SHIPPED) session->has_parcel = false;
  if (state == PACKED && !session->has_parcel) abort();
  session->state = state;
}

static const char* answer(struct session* session, const char* line) {
  for (const struct step* step = steps; step < steps + sizeof steps / sizeof *steps; step++) {
    if (step->from != session->state || strcmp(line, step->command) != 0) continue;
    enter(session, step->to);
    return step->reply;
  }
  const bool is_logged_in = session->state >= IDLE;
  session->state = is_logged_in ? IDLE : STRANGER;
  return is_logged_in ? "503 out of order; begin again" : "530 log in first";
}

static void serve(int client) {
  FILE* requests = fdopen(client, "r");
  struct session session = {STRANGER, false};
  char line[LINE_BYTES];
  dprintf(client, "220 depot ready\r\n");
  while (fgets(line, sizeof line, requests)) {
    line[strcspn(line, "\r\n")] = '\0';
    dprintf(client, "%s\r\n", answer(&session, line));
  }
  fclose(requests);
}

int main(int argument_count, char** arguments) {
  const long port = argument_count > 1 ? strtol(arguments[1], NULL, 10) : DEFAULT_PORT;
  const struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (bind(listener, (const struct sockaddr*)&address, sizeof address) != 0 ||
      listen(listener, 1) != 0) {
    perror("cannot listen");
    return 1;
  }
  for (int client; (client = accept(listener, NULL, NULL)) >= 0;) serve(client);
  perror("cannot accept");
  return 1;
}
