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
#include <array>
#include <charconv>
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

// All that the child needs. It must not allocate, since another thread may have held the
// allocator's lock at the fork.
struct Plan {
  explicit Plan(const Folders& given);

  const Folders& folders;
  const fs::path layers = layers_folder(folders);
  const fs::path processes = "/proc";
  const std::string user_map =
      std::to_string(::geteuid()) + " " + std::to_string(::geteuid()) + " 1";
  const std::string group_map =
      std::to_string(::getegid()) + " " + std::to_string(::getegid()) + " 1";
  std::set<fs::path> overlaid;
  // Mounts that are attached nowhere yet, by the folder that each is to cover. Outer ones come
  // first.
  std::map<fs::path, std::optional<Descriptor>> covers;
};

bool write_text(const char* file, std::string_view text) {
  const Descriptor opened{::open(file, O_WRONLY | O_CLOEXEC)};
  return ::write(opened.get(), text.data(), text.size()) == static_cast<ssize_t>(text.size());
}

// Root keeps its own user namespace, since in another it could not read other users' files.
bool leave_namespaces(const Plan& plan, bool is_root) {
  if (is_root) return ::unshare(CLONE_NEWNS) == 0;
  return ::unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
         write_text("/proc/self/setgroups", "deny") &&
         write_text("/proc/self/uid_map", plan.user_map) &&
         write_text("/proc/self/gid_map", plan.group_map);
}

Descriptor copy_of_tree(const char* folder) {
  return Descriptor{
      ::open_tree(AT_FDCWD, folder, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE)};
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

// An overlay would hide the mounts below its folder, so a folder that has any stays read-only.
Plan::Plan(const Folders& given) : folders(given) {
  const std::vector<fs::path> mounted = mount_points();
  overlaid.insert(folders.lasting.begin(), folders.lasting.end());
  overlaid.insert(folders.temporary.begin(), folders.temporary.end());
  std::erase_if(overlaid, [&](const fs::path& folder) {
    const auto holds_it = [&](const fs::path& other) { return lies_within(folder, other); };
    const auto is_below = [&](const fs::path& point) {
      return point != folder && lies_within(point, folder);
    };
    return std::ranges::any_of(folders.writable, holds_it) ||
           std::ranges::any_of(mounted, is_below);
  });
  for (const auto& list : {folders.read_only,
                           folders.writable,
                           {folders.own, processes, layers},
                           {overlaid.begin(), overlaid.end()}}) {
    for (const fs::path& folder : list) covers.try_emplace(folder);
  }
}

// Makes an overlay of the folder in a new folder of the present one, which has that number.
Descriptor overlay_of(const fs::path& folder, int number) {
  std::array<char, 16> name{};
  std::to_chars(name.begin(), name.end(), number);
  struct stat status{};
  if (::mkdir(name.data(), 0755) != 0 || ::chdir(name.data()) != 0) return {};
  for (const char* part : {"lower", "upper", "work", "merged"}) ::mkdir(part, 0755);
  const bool exists = ::stat(folder.c_str(), &status) == 0;
  // The overlay's root takes its owner and mode from here. Only root can set another owner.
  static_cast<void>(!::chown("upper", status.st_uid, status.st_gid));
  ::chmod("upper", status.st_mode & ALLPERMS);
  const bool is_mounted = exists &&
                          ::mount(folder.c_str(), "lower", nullptr, MS_BIND, nullptr) == 0 &&
                          make_read_only(AT_FDCWD, "lower") &&
                          ::mount("ijon", "merged", "overlay", 0,
                                  "lowerdir=lower,upperdir=upper,workdir=work,userxattr") == 0;
  Descriptor overlay = is_mounted ? copy_of_tree("merged") : Descriptor{};
  if (::chdir("..") != 0) ::_exit(1);
  return overlay;
}

// Before a write, an overlay copies the folders on the way to the file. In a user namespace it
// cannot copy another user's, so there an inner folder gets an overlay of its own.
void add_overlays(Plan& plan, bool is_root) {
  int count = 0;
  const fs::path* outer = nullptr;
  for (const fs::path& folder : plan.overlaid) {
    if (outer != nullptr && lies_within(folder, *outer)) continue;
    if (Descriptor overlay = overlay_of(folder, count++)) {
      plan.covers.at(folder) = std::move(overlay);
      if (is_root) outer = &folder;
    }
  }
}

bool arrange_mounts(Plan& plan) {
  const bool is_root = ::geteuid() == 0;
  if (!leave_namespaces(plan, is_root) ||
      ::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0)
    return false;
  const auto cover_with_itself = [&](const fs::path& folder) {
    return plan.covers.at(folder).emplace(copy_of_tree(folder.c_str())).get();
  };
  for (const fs::path& folder : plan.folders.writable) cover_with_itself(folder);
  for (const fs::path& folder : plan.folders.read_only) {
    if (!make_read_only(cover_with_itself(folder), "")) return false;
  }
  cover_with_itself(plan.folders.own);
  // A program may set its own attributes there, and a wrapper its namespace's users.
  cover_with_itself(plan.processes);

  if (!make_read_only(AT_FDCWD, "/") ||
      ::mount("ijon", plan.layers.c_str(), "tmpfs", 0, layer_options) != 0 ||
      ::chdir(plan.layers.c_str()) != 0) {
    return false;
  }
  add_overlays(plan, is_root);
  plan.covers.at(plan.layers) = copy_of_tree(".");
  return std::ranges::all_of(plan.covers, [](const auto& cover) {
    const auto& [folder, tree] = cover;
    return !tree ||
           ::move_mount(tree->get(), "", AT_FDCWD, folder.c_str(), MOVE_MOUNT_F_EMPTY_PATH) == 0;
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
  Plan plan(folders);
  ::mkdir(plan.layers.c_str(), 0755);
  const pid_t child = ::fork();
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Another target ends when our end of its pipe closes, so no copy of that may linger here.
    ::close_range(0, ~0U, 0);
    if (arrange_mounts(plan)) ::kill(::getpid(), SIGSTOP);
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
