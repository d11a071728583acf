/* What every test server does with a message, and how it opens its socket. The servers differ only
 * in how they wait. Their last argument is their socket, in the form of --socket. */
#ifndef DIALOGUE_H
#define DIALOGUE_H

#include <arpa/inet.h>
#include <fcntl.h>
#include <ijon.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { TEXT_BYTES = 256 };

static const char greeting[] = "220 ready\n";

static void check(bool has_worked, const char* what) {
  if (has_worked) return;
  perror(what);
  exit(1);
}

static int open_socket(const char* name) {
  const char* rest = strchr(name, ':') + 1;
  const bool is_udp = name[1] == 'd';
  const bool is_local = name[1] == 'n';
  const int own = socket(is_local ? AF_UNIX : AF_INET, is_udp ? SOCK_DGRAM : SOCK_STREAM, 0);
  if (is_local) {
    struct sockaddr_un address = {AF_UNIX, ""};
    strncpy(address.sun_path, rest, sizeof address.sun_path - 1);
    unlink(rest);
    check(bind(own, (struct sockaddr*)&address, sizeof address) == 0, "bind");
    check(chmod(rest, S_IRWXU) == 0, "chmod");
  } else {
    struct sockaddr_in address = {AF_INET, htons(strtol(rest, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    check(bind(own, (struct sockaddr*)&address, sizeof address) == 0, "bind");
  }
  if (!is_udp) check(listen(own, 8) == 0, "listen");
  return own;
}

/* Leaves a mark in the folder, and tells of the marks of earlier runs. */
static void leave_marks(char* reply) {
  const bool is_folder_new = mkdir("made", S_IRWXU) == 0;
  close(open("made/inner", O_WRONLY | O_CREAT, S_IRUSR));
  const int log = open("log", O_WRONLY | O_APPEND);
  const bool is_log_new = lseek(log, 0, SEEK_END) == 1 && write(log, "more", 4) == 4;
  close(log);
  if (!is_folder_new || !is_log_new || unlink("folder/doomed") != 0) abort();
  strcpy(reply, "251 marked\n");
}

static volatile unsigned long sink;

/* Sets `reply`, which may be empty. The fault needs two messages, in order. */
static void answer(const char* message, char* reply) {
  static int count;
  static bool is_greeted;
  static int depth;
  count++;
  if (strncmp(message, "HELLO", 5) == 0) {
    is_greeted = true;
    sprintf(reply, "250 message %d\n", count);
  } else if (is_greeted && strncmp(message, "BOOM", 4) == 0) {
    abort();
  } else if (strncmp(message, "@quiet", 6) == 0) {
    reply[0] = '\0';
  } else if (strncmp(message, "@nap", 4) == 0) {
    sleep(1000);
    strcpy(reply, "252 awake\n");
  } else if (getenv("GREEDY") && strncmp(message, "@grow", 5) == 0) {
    sink = (unsigned long)malloc(100 << 20);
    strcpy(reply, "254 grown\n");
  } else if (getenv("MARKS") && strncmp(message, "@mark", 5) == 0) {
    leave_marks(reply);
  } else if (getenv("SLOW")) {
    for (unsigned long step = 0; step < 200000; step++) sink += step;
    IJON_MAX(depth += message[0] == 'a' + depth % 26);
    strcpy(reply, "253 done\n");
  } else {
    strcpy(reply, "500 what\n");
  }
}

#endif
