/* A server on libevent's buffered connections: `libevent SOCKET`. */
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>

#include "dialogue.h"

static void on_data(struct bufferevent* client, void* unused) {
  char reply[TEXT_BYTES];
  (void)unused;
  for (char* line; (line = evbuffer_readln(bufferevent_get_input(client), NULL, EVBUFFER_EOL_LF));
       free(line)) {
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
