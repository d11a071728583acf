#include "execute/confinement/mounts.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>

namespace ijon {
namespace {

namespace fs = std::filesystem;

// What all the overlays of one target may hold. A run that writes without end gets ENOSPC.
constexpr const char* layer_options = "size=1g,mode=755";

// Mounts that are attached nowhere yet, by the folder that each is to cover. Outer ones come first.
using Covers = std::map<fs::path, Descriptor>;

bool write_text(const char* file, const std::string& text) {
  const Descriptor opened{::open(file, O_WRONLY | O_CLOEXEC)};
  return ::write(opened.get(), text.data(), text.size()) == static_cast<ssize_t>(text.size());
}

// Root keeps its own user namespace, since in another it could not read other users' files.
bool leave_namespaces() {
  const std::string user = std::to_string(::geteuid());
  const std::string group = std::to_string(::getegid());
  if (::geteuid() == 0) return ::unshare(CLONE_NEWNS) == 0;
  return ::unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
         write_text("/proc/self/setgroups", "deny") &&
         write_text("/proc/self/uid_map", user + " " + user + " 1") &&
         write_text("/proc/self/gid_map", group + " " + group + " 1");
}

Descriptor copy_of_tree(const fs::path& folder) {
  return Descriptor{
      ::open_tree(AT_FDCWD, folder.c_str(), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE)};
}

bool make_read_only(int tree, const char* path) {
  mount_attr change{.attr_set = MOUNT_ATTR_RDONLY};
  return ::mount_setattr(tree, path, AT_RECURSIVE | AT_EMPTY_PATH, &change, sizeof change) == 0;
}

// The kernel writes a space in a path, and the like, as a backslash and three octal digits.
std::vector<fs::path> mount_points() {
  std::vector<fs::path> points;
  std::ifstream table("/proc/self/mounts");
  for (std::string line; std::getline(table, line);) {
    std::string point;
    std::istringstream(line) >> point >> point;
    for (std::size_t at = 0; (at = point.find('\\', at)) != std::string::npos; at++) {
      point.replace(at, 4, 1, static_cast<char>(std::stoi(point.substr(at + 1, 3), nullptr, 8)));
    }
    points.emplace_back(point);
  }
  return points;
}

// Makes an overlay of the folder in `layer`, a new folder in the present one.
Descriptor overlay_of(const fs::path& folder, const std::string& layer) {
  for (const char* part : {"", "/lower", "/upper", "/work", "/merged"})
    ::mkdir((layer + part).c_str(), 0755);
  // The overlay's root takes its owner and mode from here. Only root can set another owner.
  const std::string upper = layer + "/upper";
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) return {};
  static_cast<void>(!::chown(upper.c_str(), status.st_uid, status.st_gid));
  ::chmod(upper.c_str(), status.st_mode & ALLPERMS);
  const std::string options =
      "lowerdir=" + layer + "/lower,upperdir=" + upper + ",workdir=" + layer + "/work,userxattr";
  const bool is_mounted =
      ::mount(folder.c_str(), (layer + "/lower").c_str(), nullptr, MS_BIND, nullptr) == 0 &&
      make_read_only(AT_FDCWD, (layer + "/lower").c_str()) &&
      ::mount("ijon", (layer + "/merged").c_str(), "overlay", 0, options.c_str()) == 0;
  return is_mounted ? copy_of_tree(layer + "/merged") : Descriptor{};
}

// An overlay would hide the mounts below its folder, so a folder that has any stays read-only.
//
// Before a write, an overlay copies the folders on the way to the file. In a user namespace it
// cannot copy another user's, so there an inner folder gets an overlay of its own.
void add_overlays(const Folders& folders, const std::vector<fs::path>& mounted, Covers& covers) {
  std::set<fs::path> wanted(folders.lasting.begin(), folders.lasting.end());
  wanted.insert(folders.temporary.begin(), folders.temporary.end());
  std::vector<fs::path> covered = folders.writable;
  int count = 0;
  for (const fs::path& folder : wanted) {
    const auto holds_it = [&](const fs::path& other) { return lies_within(folder, other); };
    const auto is_below = [&](const fs::path& point) {
      return point != folder && lies_within(point, folder);
    };
    if (std::ranges::any_of(covered, holds_it) || std::ranges::any_of(mounted, is_below)) continue;
    if (Descriptor overlay = overlay_of(folder, std::to_string(count++))) {
      covers[folder] = std::move(overlay);
      if (::geteuid() == 0) covered.push_back(folder);
    }
  }
}

bool arrange_mounts(const Folders& folders) {
  if (!leave_namespaces() || ::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
    return false;
  const std::vector<fs::path> mounted = mount_points();
  Covers covers;
  for (const fs::path& folder : folders.read_only) {
    covers[folder] = copy_of_tree(folder);
    if (!make_read_only(covers[folder].get(), "")) return false;
  }
  for (const fs::path& folder : folders.writable) covers.try_emplace(folder, copy_of_tree(folder));
  covers[folders.own] = copy_of_tree(folders.own);
  // A program may set its own attributes there, and a wrapper its namespace's users.
  covers["/proc"] = copy_of_tree("/proc");

  const fs::path layers = layers_folder(folders);
  if (!make_read_only(AT_FDCWD, "/") ||
      ::mount("ijon", layers.c_str(), "tmpfs", 0, layer_options) != 0 ||
      ::chdir(layers.c_str()) != 0) {
    return false;
  }
  add_overlays(folders, mounted, covers);
  covers[layers] = copy_of_tree(".");
  return std::ranges::all_of(covers, [](const Covers::value_type& cover) {
    return ::move_mount(cover.second.get(), "", AT_FDCWD, cover.first.c_str(),
                        MOVE_MOUNT_F_EMPTY_PATH) == 0;
  });
}

std::uint64_t free_inodes_of(const Descriptor& folder) {
  struct statfs status{};
  ::fstatfs(folder.get(), &status);
  return status.f_ffree;
}

}  // namespace

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

fs::path layers_folder(const Folders& folders) { return folders.own.string() + "-layers"; }

bool PrivateMounts::has_changes() const { return free_inodes_of(layers) != free_inodes; }

// A process with threads cannot enter a user namespace, so a child makes it and then stops.
std::optional<PrivateMounts> make_private_mounts(const Folders& folders) {
  ::mkdir(layers_folder(folders).c_str(), 0755);
  const pid_t child = ::fork();
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Another target ends when our end of its pipe closes, so no copy of that may linger here.
    ::close_range(0, ~0U, 0);
    if (arrange_mounts(folders)) ::kill(::getpid(), SIGSTOP);
    ::_exit(1);
  }
  int status = 0;
  while (child > 0 && ::waitpid(child, &status, WUNTRACED) < 0 && errno == EINTR) continue;
  if (!WIFSTOPPED(status)) return std::nullopt;

  const auto open = [child](const char* name) {
    const std::string path = "/proc/" + std::to_string(child) + "/" + name;
    return Descriptor{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  };
  PrivateMounts made{::geteuid() == 0 ? Descriptor{} : open("ns/user"), open("ns/mnt"),
                     open("cwd")};
  made.free_inodes = free_inodes_of(made.layers);
  ::kill(child, SIGKILL);
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  if (!made.mounts || !made.layers) return std::nullopt;
  return made;
}

}  // namespace ijon
