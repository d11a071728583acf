#include "supervisor/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/sendfile.h>

#include <array>
#include <climits>
#include <string>
#include <tuple>
#include <vector>

#include "support/error.h"

namespace ijon::supervisor {
namespace {

using Facts = struct stat;

void require(bool has_worked, const char* name) {
  if (!has_worked)
    throw system_failure("cannot have " + std::string(name) + " copied for --scratch");
}

// No link is ever followed, since the server may have put one anywhere.
Descriptor open_folder(int parent, const char* name) {
  Descriptor folder{::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  require(static_cast<bool>(folder), name);
  return folder;
}

bool look_at(int folder, const char* name, Facts& facts) {
  return ::fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) == 0;
}

std::vector<std::pair<std::string, Facts>> entries_of(int folder) {
  std::vector<std::pair<std::string, Facts>> entries;
  alignas(dirent64) std::array<char, 4096> listing;
  ::lseek(folder, 0, SEEK_SET);
  for (ssize_t size = 0; (size = ::getdents64(folder, listing.data(), listing.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&listing[at]);
      at += entry->d_reclen;
      const std::string name = entry->d_name;
      Facts facts{};
      if (name != "." && name != ".." && look_at(folder, name.c_str(), facts))
        entries.emplace_back(name, facts);
    }
  }
  return entries;
}

void remove_entry(int folder, const char* name, const Facts& facts) {
  if (S_ISDIR(facts.st_mode)) {
    ::fchmodat(folder, name, S_IRWXU, 0);
    const Descriptor inner = open_folder(folder, name);
    for (const auto& [entry, its_facts] : entries_of(inner.get()))
      remove_entry(inner.get(), entry.c_str(), its_facts);
  }
  ::unlinkat(folder, name, S_ISDIR(facts.st_mode) ? AT_REMOVEDIR : 0);
}

bool is_same(const Facts& a, const Facts& b) {
  return a.st_mode == b.st_mode && a.st_size == b.st_size && a.st_mtim.tv_sec == b.st_mtim.tv_sec &&
         a.st_mtim.tv_nsec == b.st_mtim.tv_nsec;
}

// A file is rewritten in place, since the server may hold it open.
void copy_file(int from, int to, const char* name, const Facts& facts) {
  ::fchmodat(to, name, S_IRUSR | S_IWUSR, 0);
  const Descriptor source{::openat(from, name, O_RDONLY | O_CLOEXEC)};
  const Descriptor copy{
      ::openat(to, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  require(source && copy, name);
  for (ssize_t size = 1; size > 0;)
    require((size = ::sendfile(copy.get(), source.get(), nullptr, INT_MAX)) >= 0, name);
  require(::ftruncate(copy.get(), facts.st_size) == 0, name);
  ::fchmod(copy.get(), facts.st_mode & ALLPERMS);
}

void copy_link(int from, int to, const char* name) {
  std::array<char, PATH_MAX> destination{};
  require(::readlinkat(from, name, destination.data(), destination.size() - 1) > 0, name);
  ::unlinkat(to, name, 0);
  require(::symlinkat(destination.data(), to, name) == 0, name);
}

// Only root may do this, and only root's servers change their user.
void copy_owner(int folder, const char* name, const Facts& facts) {
  std::ignore = ::fchownat(folder, name, facts.st_uid, facts.st_gid, AT_SYMLINK_NOFOLLOW);
}

Descriptor make_folder_like(const Facts& facts, int parent, const char* name) {
  ::mkdirat(parent, name, S_IRWXU);
  ::fchmodat(parent, name, (facts.st_mode | S_IRWXU) & ALLPERMS, 0);
  copy_owner(parent, name, facts);
  return open_folder(parent, name);
}

}  // namespace

Scratch::Scratch() {
  const char* const path = ::secure_getenv("IJON_SCRATCH");
  const char* const room_path = ::secure_getenv("IJON_SCRATCH_ROOM");
  if (path == nullptr || room_path == nullptr) return;
  Facts facts{};
  const Descriptor original{::open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  require(original && ::fstat(original.get(), &facts) == 0, path);
  const Descriptor room = open_folder(AT_FDCWD, room_path);
  ::fstat(room.get(), &room_);
  working_ = make_folder_like(facts, room.get(), "working");
  kept_ = make_folder_like(facts, room.get(), "kept");
  mirror(original, working_);
  require(::fchdir(working_.get()) == 0, path);
}

void Scratch::keep() const {
  if (working_) mirror(working_, kept_);
}

void Scratch::reset() const {
  Facts facts{};
  if (!working_ || ::fstat(kept_.get(), &facts) != 0) return;
  ::fchmod(working_.get(), facts.st_mode & ALLPERMS);
  mirror(kept_, working_);
}

void Scratch::mirror(const Descriptor& from, const Descriptor& to) const {
  for (const auto& [name, present] : entries_of(to.get())) {
    Facts wanted{};
    // A file with a second name may be one from outside, which must not be written to.
    if (!look_at(from.get(), name.c_str(), wanted) ||
        ((wanted.st_mode ^ present.st_mode) & S_IFMT) != 0 ||
        (S_ISREG(present.st_mode) && present.st_nlink > 1)) {
      remove_entry(to.get(), name.c_str(), present);
    }
  }
  for (const auto& [name, wanted] : entries_of(from.get()))
    mirror_entry(from.get(), to.get(), name.c_str(), wanted);
}

void Scratch::mirror_entry(int from, int to, const char* name, const Facts& facts) const {
  Facts present{};
  const bool exists = look_at(to, name, present);
  const bool is_current = exists && is_same(facts, present);
  if (S_ISDIR(facts.st_mode)) {
    // The folder of --scratch may hold the output folder, and so these very copies.
    if (facts.st_ino == room_.st_ino && facts.st_dev == room_.st_dev) return;
    const bool has_mode = exists && present.st_mode == (facts.st_mode | S_IRWXU);
    mirror(open_folder(from, name),
           has_mode ? open_folder(to, name) : make_folder_like(facts, to, name));
    if (exists) return;
  } else if (!is_current && S_ISREG(facts.st_mode)) {
    copy_file(from, to, name, facts);
  } else if (!is_current && S_ISLNK(facts.st_mode)) {
    copy_link(from, to, name);
  } else {
    return;
  }
  const std::array<timespec, 2> times{facts.st_atim, facts.st_mtim};
  ::utimensat(to, name, times.data(), AT_SYMLINK_NOFOLLOW);
  copy_owner(to, name, facts);
}

}  // namespace ijon::supervisor
