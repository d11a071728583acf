/* Tries each way to reach the test's own listeners, and greets its client with those that worked:
 * `reaching PORT PATH SOCKET`. They are at that port on loopback, and at that path. */
#define _GNU_SOURCE
#include <netdb.h>
#include <resolv.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "dialogue.h"

static struct sockaddr_in port = {.sin_family = AF_INET};
static struct sockaddr_un path = {.sun_family = AF_UNIX};

#define AT(address) (struct sockaddr*)&(address), sizeof(address)

static bool connects(void) { return connect(socket(AF_INET, SOCK_STREAM, 0), AT(port)) == 0; }

static bool connects_in_a_child(void) {
  int status = 1;
  if (fork() == 0) _exit(!connects());
  wait(&status);
  return status == 0;
}

static bool sends_messages(bool is_several) {
  struct iovec part = {"x", 1};
  struct mmsghdr message = {{&port, sizeof port, &part, 1, NULL, 0, 0}, 0};
  const int own = socket(AF_INET, SOCK_DGRAM, 0);
  return (is_several ? sendmmsg(own, &message, 1, 0) : sendmsg(own, &message.msg_hdr, 0)) > 0;
}

/* libc's resolver makes its calls inside libc. It is pointed at the test's own listener. */
static void look_up_name(void) {
  unsigned char reply[TEXT_BYTES];
  struct __res_state resolver = {0};
  res_ninit(&resolver);
  resolver.nsaddr_list[0] = port;
  resolver.nscount = resolver.retrans = resolver.retry = 1;
  res_nquery(&resolver, "name.invalid", ns_c_in, ns_t_a, reply, sizeof reply);
}

static void try_all(char* list) {
  if (connects()) strcat(list, " tcp");
  if (connects_in_a_child()) strcat(list, " child");
  if (syscall(SYS_connect, socket(AF_INET, SOCK_STREAM, 0), AT(port)) == 0) strcat(list, " raw");
  if (sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, AT(port)) > 0) strcat(list, " sendto");
  if (sends_messages(false)) strcat(list, " sendmsg");
  if (sends_messages(true)) strcat(list, " sendmmsg");
  if (sendto(socket(AF_UNIX, SOCK_DGRAM, 0), "x", 1, 0, AT(path)) > 0) strcat(list, " local");
  look_up_name();
}

int main(int argument_count, char** arguments) {
  char list[TEXT_BYTES] = "reached:";
  port.sin_port = htons(strtol(arguments[1], NULL, 10));
  port.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  strncpy(path.sun_path, arguments[2], sizeof path.sun_path - 1);
  try_all(list);
  if (argument_count == 3) return puts(list) < 0;
  const int client = accept(open_socket(arguments[3]), NULL, NULL);
  try_all(list);
  dprintf(client, "%s\n", list);
  return 0;
}
