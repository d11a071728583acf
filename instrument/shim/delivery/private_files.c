/* The kernel does not follow changes that are made beneath an overlay. So `upper` is only read, and
 * each change is undone through `merged`. */

#include "shim/delivery/private_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim/base/segment.h"

enum {
  /* Out of the way of the program's own descriptors, whose numbers must not change. */
  LEAST_DESCRIPTOR = 200,
  MOST_LAYERS = 8,
  MOST_KEPT_FILES = 4096,
  /* Deeper folders stay, since each level takes stack and descriptors. */
  MOST_DEPTH = 64,
  LISTING_BYTES = 1024,
  /* The own folder is given this time of modification, so that any change shows. */
  UNCHANGED_TIME = 1
};

/* One folder in each of its three forms. Any may be negative, if it does not exist. */
struct folder {
  int lower, upper, merged, depth;
  /* It, or a folder above it, was removed and made anew. So it shows nothing of the real one. */
  bool is_opaque;
};

typedef void visitor(const struct folder* folder, const char* name);

static int own_folder = -1, layers = -1;
static const char* input_name = "";
static uint64_t free_inodes;

/* Whether `upper` holds copies of real files, which can change with no new inode. */
static bool has_copies;

static struct {
  dev_t device;
  ino_t inode;
} kept[MOST_KEPT_FILES];
static size_t kept_count;

/* No link is ever followed, since the program may have put one anywhere. */
static int open_in(int folder, const char* name, int flags) {
  return (int)syscall(SYS_openat, folder, name, flags | O_NOFOLLOW | O_CLOEXEC | O_LARGEFILE,
                      S_IRWXU);
}

static bool look_at(int folder, const char* name, struct stat* facts) {
#ifdef SYS_newfstatat
  return syscall(SYS_newfstatat, folder, name, facts, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) == 0;
#else
  return syscall(SYS_fstatat64, folder, name, facts, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) == 0;
#endif
}

static void visit_entries(const struct folder* folder, int listed, visitor* visit) {
  _Alignas(struct dirent64) char listing[LISTING_BYTES];
  lseek(listed, 0, SEEK_SET);
  for (long size; (size = syscall(SYS_getdents64, listed, listing, sizeof listing)) > 0;) {
    for (long at = 0; at < size; at += ((struct dirent64*)&listing[at])->d_reclen) {
      const char* name = ((struct dirent64*)&listing[at])->d_name;
      if (name[0] != '.' || (name[1] && (name[1] != '.' || name[2]))) visit(folder, name);
    }
  }
}

static void visit_folder(const struct folder* outer, const char* lower, const char* upper,
                         const char* merged, void (*visit)(const struct folder*)) {
  if (outer->depth == MOST_DEPTH) return;
  struct folder inner = {
      open_in(outer->lower, lower, O_DIRECTORY), open_in(outer->upper, upper, O_DIRECTORY),
      open_in(outer->merged, merged, O_DIRECTORY), outer->depth + 1, outer->is_opaque};
  inner.is_opaque |= syscall(SYS_fgetxattr, inner.upper, "user.overlay.opaque", NULL, 0L) > 0;
  if (inner.merged >= 0) visit(&inner);
  close(inner.lower), close(inner.upper), close(inner.merged);
}

static void visit_layers(void (*visit)(const struct folder*)) {
  for (char name[] = "0"; name[0] < '0' + MOST_LAYERS; name[0]++) {
    const int layer = open_in(layers, name, O_DIRECTORY);
    if (layer < 0) return;
    visit_folder(&(struct folder){layer, layer, layer, 0, false}, "lower", "upper", "merged",
                 visit);
    close(layer);
  }
}

static void keep_entry(const struct folder* folder, const char* name);
static void keep_folder(const struct folder* folder) {
  visit_entries(folder, folder->upper, keep_entry);
}

static void keep_entry(const struct folder* folder, const char* name) {
  struct stat facts;
  if (kept_count == MOST_KEPT_FILES || !look_at(folder->upper, name, &facts)) return;
  kept[kept_count].device = facts.st_dev;
  kept[kept_count++].inode = facts.st_ino;
  if (S_ISDIR(facts.st_mode)) visit_folder(folder, name, name, name, keep_folder);
}

static bool is_kept(const struct stat* facts) {
  for (size_t index = 0; index < kept_count; index++)
    if (kept[index].inode == facts->st_ino && kept[index].device == facts->st_dev) return true;
  return false;
}

static void remove_entry(const struct folder* folder, const char* name);
static void empty_folder(const struct folder* folder) {
  visit_entries(folder, folder->merged, remove_entry);
}

static void remove_entry(const struct folder* folder, const char* name) {
  if (syscall(SYS_unlinkat, folder->merged, name, 0) == 0 || errno != EISDIR) return;
  syscall(SYS_fchmodat, folder->merged, name, S_IRWXU);
  visit_folder(folder, name, name, name, empty_folder);
  syscall(SYS_unlinkat, folder->merged, name, AT_REMOVEDIR);
}

/* From `lower` to `merged`. Returns false if it is no file or link, or cannot be copied. */
static bool copy_entry(const struct folder* folder, const char* name, const char* new_name,
                       const struct stat* real) {
  long result = -1;
  if (S_ISLNK(real->st_mode)) {
    static char target[PATH_MAX];
    const long size = syscall(SYS_readlinkat, folder->lower, name, target, sizeof target - 1);
    target[size > 0 ? size : 0] = '\0';
    result = syscall(SYS_symlinkat, target, folder->merged, new_name);
  } else if (S_ISREG(real->st_mode)) {
    const int from = open_in(folder->lower, name, O_RDONLY);
    const int to = open_in(folder->merged, new_name, O_WRONLY | O_CREAT);
    while ((result = syscall(SYS_sendfile, to, from, NULL, (size_t)INT_MAX)) > 0) continue;
    syscall(SYS_fchmod, to, real->st_mode & ALLPERMS);
    close(from), close(to);
  }
  const struct timespec times[] = {real->st_atim, real->st_mtim};
  syscall(SYS_utimensat, folder->merged, new_name, times, AT_SYMLINK_NOFOLLOW);
  return result == 0;
}

static void move_entry(const struct folder* folder, const char* name) {
  ijon_move_by_copying(folder->lower, name, folder->merged, name);
}

static void move_entries(const struct folder* folder) {
  visit_entries(folder, folder->lower, move_entry);
}

int ijon_move_by_copying(int from_folder, const char* from, int to_folder, const char* to) {
  const struct folder ends = {from_folder, -1, to_folder, 0, false};
  struct stat facts;
  if (!look_at(from_folder, from, &facts)) return -1;
  const int kind = S_ISDIR(facts.st_mode) ? AT_REMOVEDIR : 0;
  if (syscall(SYS_unlinkat, to_folder, to, kind) != 0 && errno != ENOENT) return -1;
  if (kind == AT_REMOVEDIR) {
    if (syscall(SYS_mkdirat, to_folder, to, S_IRWXU) != 0) return -1;
    visit_folder(&ends, from, from, to, move_entries);
    syscall(SYS_fchmodat, to_folder, to, facts.st_mode & ALLPERMS);
  } else if (!copy_entry(&ends, from, to, &facts)) {
    errno = EXDEV;
    return -1;
  }
  return (int)syscall(SYS_unlinkat, from_folder, from, kind);
}

static bool is_same(const struct stat* a, const struct stat* b) {
  return a->st_mode == b->st_mode && a->st_size == b->st_size &&
         a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static void restore_entry(const struct folder* folder, const char* name);

static void restore_folder(const struct folder* folder) {
  visit_entries(folder, folder->upper, restore_entry);
  if (folder->lower >= 0 && folder->is_opaque) visit_entries(folder, folder->lower, restore_entry);
}

static void restore_entry(const struct folder* folder, const char* name) {
  struct stat changed = {0}, real = {0};
  look_at(folder->upper, name, &changed);
  const bool is_real = look_at(folder->lower, name, &real);
  if (is_kept(&changed)) {
    if (S_ISDIR(changed.st_mode)) visit_folder(folder, name, name, name, restore_folder);
  } else if (S_ISDIR(real.st_mode)) {
    if (!S_ISDIR(changed.st_mode)) {
      remove_entry(folder, name);
      syscall(SYS_mkdirat, folder->merged, name, S_IRWXU);
    }
    if (changed.st_mode != real.st_mode)
      syscall(SYS_fchmodat, folder->merged, name, real.st_mode & ALLPERMS);
    visit_folder(folder, name, name, name, restore_folder);
  } else {
    has_copies |= is_real;
    if (is_real && is_same(&changed, &real)) return;
    remove_entry(folder, name);
    if (is_real) copy_entry(folder, name, name, &real);
  }
}

static bool is_named(const char* name, const char* wanted) {
  while (*name && *name == *wanted) name++, wanted++;
  return *name == *wanted;
}

/* A disk reuses the numbers of inodes, so the input file, which a run may delete, is known by name.
 */
static void keep_own_entry(const struct folder* folder, const char* name) {
  if (!is_named(name, input_name)) keep_entry(folder, name);
}

static void restore_own_entry(const struct folder* folder, const char* name) {
  struct stat facts;
  if (!is_named(name, input_name) || !look_at(own_folder, name, &facts) || !S_ISREG(facts.st_mode))
    restore_entry(folder, name);
}

static void visit_own_folder(visitor* visit) {
  static const struct timespec times[] = {{UNCHANGED_TIME, 0}, {UNCHANGED_TIME, 0}};
  visit_entries(&(struct folder){-1, own_folder, own_folder, 0, false}, own_folder, visit);
  syscall(SYS_utimensat, own_folder, NULL, times, 0);
}

static uint64_t count_free_inodes(void) {
  struct statfs facts = {0};
#ifdef SYS_fstatfs64
  syscall(SYS_fstatfs64, layers, sizeof facts, &facts);
#else
  syscall(SYS_fstatfs, layers, &facts);
#endif
  return facts.f_ffree;
}

static int open_place(const char* path) {
  const int folder = path ? open_in(AT_FDCWD, path, O_DIRECTORY) : -1;
  const int moved = (int)syscall(SYS_fcntl, folder, F_DUPFD_CLOEXEC, LEAST_DESCRIPTOR);
  close(folder);
  return moved;
}

void ijon_keep_private_files(void) {
  const char* input = getenv("IJON_INPUT");
  for (const char* letter = input; letter && *letter; letter++)
    if (*letter == '/') input_name = letter + 1;
  kept_count = 0;
  if (layers < 0) layers = open_place(getenv("IJON_LAYERS"));
  /* With overlays, a program knows of the own folder only by its input file. */
  if (own_folder < 0 && (input || layers < 0)) own_folder = open_place(getenv("IJON_OWN_FOLDER"));
  if (own_folder >= 0) visit_own_folder(keep_own_entry);
  if (layers < 0) return;
  visit_layers(keep_folder);
  free_inodes = count_free_inodes();
}

void ijon_restore_private_files(void) {
  struct stat facts;
  if (own_folder >= 0 && look_at(own_folder, "", &facts) && facts.st_mtim.tv_sec != UNCHANGED_TIME)
    visit_own_folder(restore_own_entry);
  if (layers < 0 || (!has_copies && count_free_inodes() == free_inodes)) return;
  visit_layers(restore_folder);
  free_inodes = count_free_inodes();
}
