/* The addresses of sockets: the one that --socket names, and those that the server is told. */
#ifndef IJON_SHIM_NETWORK_ADDRESS_H
#define IJON_SHIM_NETWORK_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#pragma GCC visibility push(hidden)

struct ijon_address {
  union {
    sa_family_t family;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char bytes[sizeof(struct sockaddr_un) + 1]; /* so that a zero follows the longest path */
  };
  socklen_t size;
};

/* `text` is the value of --socket. A relative path starts from the present folder. */
void ijon_choose_socket(const char* text);
const char* ijon_chosen_socket(void);

/* Whether --socket names this address, which `thread` is binding. */
bool ijon_is_chosen(pid_t thread, const struct ijon_address* address, bool is_udp);

/* Writes the address in the form of --socket. */
void ijon_spell_address(const struct ijon_address* address, bool is_udp, char* text, size_t room);

/* The same address, with loopback in place of "any". */
struct ijon_address ijon_address_reached(const struct ijon_address* bound);

/* From where the client seems to come. */
struct ijon_address ijon_client_address(sa_family_t family);
bool ijon_is_client_address(const struct ijon_address* address);

/* Both work on the memory of a thread, as the kernel would, and return false for a bad pointer. */
bool ijon_fetch_address(pid_t thread, uintptr_t from, size_t size, struct ijon_address* address);
bool ijon_report_address(pid_t thread, const struct ijon_address* address, uintptr_t to,
                         uintptr_t size_at);

#pragma GCC visibility pop

#endif
