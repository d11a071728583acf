/* A server on libevent's buffered connections: `libevent SOCKET`. */
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>

#include "dialogue.h"

enum { LATER_MICROSECONDS = 600000 };

static void on_timer(int unused, short events, void* client) {
  (void)unused, (void)events;
  evbuffer_add_printf(bufferevent_get_output(client), "250 at %ld\n", (long)time(NULL));
}

/* The reply to LATER comes from a timer. */
static void on_data(struct bufferevent* client, void* unused) {
  char reply[TEXT_BYTES];
  (void)unused;
  for (char* line; (line = evbuffer_readln(bufferevent_get_input(client), NULL, EVBUFFER_EOL_LF));
       free(line)) {
    if (strcmp(line, "LATER") == 0) {
      event_base_once(bufferevent_get_base(client), -1, EV_TIMEOUT, on_timer, client,
                      &(struct timeval){0, LATER_MICROSECONDS});
      continue;
    }
    answer(line, reply);
    bufferevent_write(client, reply, strlen(reply));
  }
}

static void on_client(struct evconnlistener* listener, int socket, struct sockaddr* peer, int size,
                      void* base) {
  struct bufferevent* client = bufferevent_socket_new(base, socket, BEV_OPT_CLOSE_ON_FREE);
  (void)listener, (void)peer, (void)size;
  bufferevent_setcb(client, on_data, NULL, NULL, NULL);
  bufferevent_enable(client, EV_READ | EV_WRITE);
  bufferevent_write(client, greeting, strlen(greeting));
}

int main(int argument_count, char** arguments) {
  struct event_base* base = event_base_new();
  const int listener = open_socket(arguments[argument_count - 1]);
  evutil_make_socket_nonblocking(listener);
  evconnlistener_new(base, on_client, base, 0, 0, listener);
  return event_base_dispatch(base);
}
