#include "shim/sessions/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>

#include "shim/supervision/system.h"

/* The copy in which the server works, and the one from which that is reset. */
static int working = -1;
static int kept = -1;
static struct stat room;

static void require(bool has_worked, const char* name) {
  if (!has_worked)
    ijon_reject_server("cannot have %s copied for --scratch: %s", name, strerrordesc_np(errno));
}

/* No link is ever followed, since the server may have put one anywhere. */
static int open_folder(int parent, const char* name) {
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  require(folder >= 0, name);
  return folder;
}

static bool look_at(int folder, const char* name, struct stat* facts) {
  return fstatat(folder, name, facts, AT_SYMLINK_NOFOLLOW) == 0;
}

static void remove_entry(int folder, const char* name, const struct stat* facts) {
  if (S_ISDIR(facts->st_mode)) {
    fchmodat(folder, name, S_IRWXU, 0);
    struct ijon_listing listing = {.folder = open_folder(folder, name)};
    struct stat inner;
    for (const char* entry; (entry = ijon_next_entry(&listing));)
      if (look_at(listing.folder, entry, &inner)) remove_entry(listing.folder, entry, &inner);
    close(listing.folder);
  }
  unlinkat(folder, name, S_ISDIR(facts->st_mode) ? AT_REMOVEDIR : 0);
}

static bool is_same(const struct stat* a, const struct stat* b) {
  return a->st_mode == b->st_mode && a->st_size == b->st_size &&
         a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* A file is rewritten in place, since the server may hold it open. */
static void copy_file(int from, int to, const char* name, const struct stat* facts) {
  fchmodat(to, name, S_IRUSR | S_IWUSR, 0);
  const int source = openat(from, name, O_RDONLY | O_CLOEXEC);
  const int copy = openat(to, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  require(source >= 0 && copy >= 0, name);
  for (ssize_t size = 1; size > 0;)
    require((size = sendfile(copy, source, NULL, INT_MAX)) >= 0, name);
  require(ftruncate(copy, facts->st_size) == 0, name);
  close(source);
  close(copy);
}

static void copy_link(int from, int to, const char* name) {
  static char destination[PATH_MAX];
  const ssize_t size = readlinkat(from, name, destination, sizeof destination - 1);
  destination[size > 0 ? size : 0] = '\0';
  unlinkat(to, name, 0);
  require(symlinkat(destination, to, name) == 0, name);
}

static void mirror(int from, int to);

static void mirror_entry(int from, int to, const char* name, const struct stat* facts) {
  struct stat present;
  const bool exists = look_at(to, name, &present);
  const bool is_current = exists && is_same(facts, &present);
  if (S_ISDIR(facts->st_mode)) {
    /* The folder of --scratch may hold the output folder, and so these very copies. */
    if (facts->st_ino == room.st_ino && facts->st_dev == room.st_dev) return;
    const mode_t mode = facts->st_mode | S_IRWXU;
    if (!exists) mkdirat(to, name, S_IRWXU);
    if (!exists || present.st_mode != mode) fchmodat(to, name, mode & ALLPERMS, 0);
    mirror(open_folder(from, name), open_folder(to, name));
    if (exists) return;
  } else if (!is_current && S_ISREG(facts->st_mode)) {
    copy_file(from, to, name, facts);
    fchmodat(to, name, facts->st_mode & ALLPERMS, 0);
  } else if (!is_current && S_ISLNK(facts->st_mode)) {
    copy_link(from, to, name);
  } else {
    return;
  }
  const struct timespec times[] = {facts->st_atim, facts->st_mtim};
  utimensat(to, name, times, AT_SYMLINK_NOFOLLOW);
  /* Only root may do this, and only root's servers change their user. */
  IJON_SYSTEM(fchownat, to, name, facts->st_uid, facts->st_gid, AT_SYMLINK_NOFOLLOW);
}

/* Makes the folder `to` like `from`, and closes both. */
static void mirror(int from, int to) {
  struct stat wanted;
  struct stat present;
  struct ijon_listing listing = {.folder = to};
  for (const char* name; (name = ijon_next_entry(&listing));) {
    if (!look_at(to, name, &present)) continue;
    /* A file with a second name may be one from outside, which must not be written to. */
    if (!look_at(from, name, &wanted) || (wanted.st_mode ^ present.st_mode) & S_IFMT ||
        (S_ISREG(present.st_mode) && present.st_nlink > 1))
      remove_entry(to, name, &present);
  }
  listing = (struct ijon_listing){.folder = from};
  for (const char* name; (name = ijon_next_entry(&listing));)
    if (look_at(from, name, &wanted)) mirror_entry(from, to, name, &wanted);
  close(from);
  close(to);
}

static int make_folder(int parent, const char* name, const struct stat* like) {
  mkdirat(parent, name, S_IRWXU);
  fchmodat(parent, name, (like->st_mode | S_IRWXU) & ALLPERMS, 0);
  IJON_SYSTEM(fchownat, parent, name, like->st_uid, like->st_gid, 0);
  return open_folder(parent, name);
}

void ijon_enter_scratch(void) {
  const char* path = getenv("IJON_SCRATCH");
  const char* room_path = getenv("IJON_SCRATCH_ROOM");
  if (!path || !room_path) return;
  struct stat facts;
  const int original = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  require(original >= 0 && fstat(original, &facts) == 0, path);
  const int parent = open_folder(AT_FDCWD, room_path);
  fstat(parent, &room);
  working = make_folder(parent, "working", &facts);
  kept = make_folder(parent, "kept", &facts);
  close(parent);
  mirror(original, open_folder(working, "."));
  require(fchdir(working) == 0, path);
}

void ijon_keep_scratch(void) {
  if (working >= 0) mirror(open_folder(working, "."), open_folder(kept, "."));
}

void ijon_reset_scratch(void) {
  struct stat facts;
  if (working < 0 || fstat(kept, &facts) != 0) return;
  fchmod(working, facts.st_mode & ALLPERMS);
  mirror(open_folder(kept, "."), open_folder(working, "."));
}
