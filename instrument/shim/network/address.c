#include "shim/network/address.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shim/supervision/system.h"

enum { CLIENT_PORT = 40000, SPELLING_BYTES = 128 };

static const char local_prefix[] = "unix:";
static char chosen[SPELLING_BYTES];
static struct stat chosen_folder;

static const char* last_part(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool stat_folder_of(int start, const char* path, struct stat* facts) {
  char folder[SPELLING_BYTES];
  snprintf(folder, sizeof folder, "%.*s.", (int)(last_part(path) - path), path);
  return fstatat(start, folder, facts, 0) == 0;
}

static const char* chosen_path(void) {
  return strncmp(chosen, local_prefix, strlen(local_prefix)) == 0 ? chosen + strlen(local_prefix)
                                                                  : NULL;
}

void ijon_choose_socket(const char* text) {
  snprintf(chosen, sizeof chosen, "%s", text);
  if (chosen_path()) stat_folder_of(AT_FDCWD, chosen_path(), &chosen_folder);
}

const char* ijon_chosen_socket(void) { return chosen; }

void ijon_spell_address(const struct ijon_address* address, bool is_udp, char* text, size_t room) {
  const char* path = address->local.sun_path;
  if (address->family == AF_UNIX)
    snprintf(text, room, "%s%s%s", local_prefix, *path ? "" : "@", *path ? path : path + 1);
  else
    snprintf(text, room, "%s:%u", is_udp ? "udp" : "tcp", ntohs(address->v4.sin_port));
}

bool ijon_is_chosen(pid_t thread, const struct ijon_address* address, bool is_udp) {
  char text[SPELLING_BYTES];
  ijon_spell_address(address, is_udp, text, sizeof text);
  if (strcmp(text, chosen) == 0) return true;
  const char* path = address->local.sun_path;
  if (address->family != AF_UNIX || !chosen_path() ||
      strcmp(last_part(path), last_part(chosen_path())) != 0)
    return false;
  struct stat folder;
  const int start = ijon_open_path("/proc/%d/cwd", thread);
  const bool is_there = stat_folder_of(start, path, &folder);
  close(start);
  return is_there && folder.st_dev == chosen_folder.st_dev && folder.st_ino == chosen_folder.st_ino;
}

struct ijon_address ijon_address_reached(const struct ijon_address* bound) {
  struct ijon_address address = *bound;
  if (address.family == AF_INET && address.v4.sin_addr.s_addr == htonl(INADDR_ANY))
    address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (address.family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
    address.v6.sin6_addr = (struct in6_addr)IN6ADDR_LOOPBACK_INIT;
  return address;
}

struct ijon_address ijon_client_address(sa_family_t family) {
  struct ijon_address address = {.bytes = {0}, .size = sizeof family};
  address.family = family;
  if (family == AF_UNIX) return address;
  address.size = family == AF_INET ? sizeof address.v4 : sizeof address.v6;
  address.v4.sin_port = htons(CLIENT_PORT);
  return ijon_address_reached(&address);
}

bool ijon_is_client_address(const struct ijon_address* address) {
  if (address->family != AF_INET && address->family != AF_INET6) return false;
  const struct ijon_address client = ijon_client_address(address->family);
  return address->v4.sin_port == client.v4.sin_port &&
         (address->family == AF_INET
              ? address->v4.sin_addr.s_addr == client.v4.sin_addr.s_addr
              : IN6_ARE_ADDR_EQUAL(&address->v6.sin6_addr, &client.v6.sin6_addr));
}

bool ijon_fetch_address(pid_t thread, uintptr_t from, size_t size, struct ijon_address* address) {
  memset(address, 0, sizeof *address);
  address->size = (socklen_t)(size < sizeof address->local ? size : sizeof address->local);
  if (!ijon_peek(thread, from, address->bytes, address->size)) return false;
  if (address->family == AF_INET) address->size = sizeof address->v4;
  if (address->family == AF_INET6) address->size = sizeof address->v6;
  return true;
}

bool ijon_report_address(pid_t thread, const struct ijon_address* address, uintptr_t to,
                         uintptr_t size_at) {
  socklen_t room;
  return !to || (ijon_peek(thread, size_at, &room, sizeof room) &&
                 ijon_poke(thread, to, address, room < address->size ? room : address->size) &&
                 ijon_poke(thread, size_at, &address->size, sizeof address->size));
}
