#include "execute/confinement/confinement.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

// Landlock's rights. Older headers lack the last two, which came with its versions 2 and 3.
constexpr std::uint64_t first_write_rights =
    LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
    LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
    LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |
    LANDLOCK_ACCESS_FS_MAKE_SYM;
constexpr std::uint64_t right_to_move = 1U << 13;
constexpr std::uint64_t right_to_truncate = 1U << 14;

std::string variable_of(const Command& command, const char* name) {
  const auto given = command.environment.find(name);
  if (given != command.environment.end()) return given->second;
  const char* const inherited = ::secure_getenv(name);
  return inherited != nullptr ? inherited : "";
}

void add_folder(std::vector<fs::path>& folders, const fs::path& folder) {
  std::error_code missing;
  if (fs::is_directory(folder, missing)) folders.push_back(fs::canonical(folder, missing));
}

// The folders of the files that the target is told to write, by us or in a sanitizer's options.
std::vector<fs::path> folders_of_reports(const Command& command, const fs::path& working) {
  std::vector<fs::path> folders;
  for (const char* name : {"IJON_TABLES", "IJON_TRANSCRIPT", "IJON_KEEP_OUTPUT"}) {
    add_folder(folders, fs::path{variable_of(command, name)}.parent_path());
  }
  for (const char* name : {"ASAN_OPTIONS", "HWASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS",
                           "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    constexpr std::string_view option = "log_path=";
    const std::string options = variable_of(command, name);
    const std::size_t found = options.rfind(option);
    if (found == std::string::npos) continue;
    const std::size_t start = found + option.size();
    const fs::path log = options.substr(start, options.find_first_of(":, ", start) - start);
    if (log.has_parent_path()) add_folder(folders, working / log.parent_path());
  }
  std::erase_if(folders, [&](const fs::path& folder) { return lies_within(working, folder); });
  return folders;
}

Folders folders_for(const Command& command, const fs::path& own_folder) {
  std::error_code ignored;
  make_folder(own_folder);
  const fs::path working = fs::weakly_canonical(fs::absolute(command.directory / "."), ignored);
  Folders folders{.own = fs::canonical(own_folder),
                  .writable = folders_of_reports(command, working)};
  for (const fs::path& folder : command.writable) add_folder(folders.writable, folder);
  // libFuzzer's command line has no --allow-write.
  std::istringstream named(variable_of(command, "IJON_ALLOW_WRITE"));
  for (std::string folder; std::getline(named, folder, ':');) add_folder(folders.writable, folder);
  add_folder(folders.read_only, command.output);
  add_folder(folders.lasting, working);
  add_folder(folders.lasting, variable_of(command, "HOME"));
  for (const char* folder : {"/tmp", "/var/tmp", "/dev/shm"}) add_folder(folders.temporary, folder);
  add_folder(folders.temporary, variable_of(command, "TMPDIR"));
  return folders;
}

bool allow(const Descriptor& ruleset, const fs::path& folder, std::uint64_t rights) {
  const Descriptor place{::open(folder.c_str(), O_PATH | O_CLOEXEC)};
  const landlock_path_beneath_attr rule{rights, place.get()};
  return ::syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

}  // namespace

Confinement::Confinement(const Command& command, const fs::path& own_folder)
    : folders_(folders_for(command, own_folder.string() + ".d")) {
  if (std::ranges::count(folders_.writable, "/") != 0) return;
  mounts_ = make_private_mounts(folders_);
  if (!mounts_) fall_back_to_landlock();
}

Confinement::~Confinement() {
  std::error_code ignored;
  fs::remove_all(folders_.own, ignored);
  ::rmdir(layers_folder(folders_).c_str());
}

void Confinement::fall_back_to_landlock() {
  const long version =
      ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  const std::uint64_t rights = first_write_rights | (version >= 2 ? right_to_move : 0) |
                               (version >= 3 ? right_to_truncate : 0);
  const landlock_ruleset_attr handled{rights};
  ruleset_ = Descriptor{
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0))};
  if (!ruleset_ || !allow(ruleset_, folders_.own, rights)) {
    ruleset_ = {};
    warning_ =
        "this host allows neither a mount namespace nor Landlock, so the target can change any "
        "file "
        "that you can; --allow-write / accepts that";
    return;
  }
  for (const char* folder : {"/dev", "/proc"}) {
    allow(ruleset_, folder, rights & (LANDLOCK_ACCESS_FS_WRITE_FILE | right_to_truncate));
  }
  for (const fs::path& folder : folders_.writable) allow(ruleset_, folder, rights);

  // Many programs name /tmp themselves, and would fail at once without it.
  std::vector<std::string> open;
  for (const fs::path& folder : folders_.temporary) {
    const auto is_inside = [&](const fs::path& other) { return lies_within(other, folder); };
    if (std::ranges::none_of(folders_.lasting, is_inside) &&
        std::ranges::none_of(folders_.read_only, is_inside) && allow(ruleset_, folder, rights)) {
      open.push_back(folder);
    }
  }
  warning_ =
      "this host allows no mount namespace, so the target's writes fail outside its own TMPDIR" +
      (open.empty() ? "" : ", and are real in " + join(open, ", ")) +
      "; --allow-write opens a folder";
}

std::map<std::string, std::string> Confinement::variables() const {
  std::map<std::string, std::string> variables{{"IJON_OWN_FOLDER", folders_.own}};
  if (mounts_) variables["IJON_LAYERS"] = layers_folder(folders_);
  if (ruleset_) variables["TMPDIR"] = folders_.own;
  return variables;
}

void Confinement::clean(const std::vector<fs::path>& kept) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folders_.own, ignored)) {
    if (std::ranges::count(kept, entry.path()) == 0) fs::remove_all(entry.path(), ignored);
  }
  if (!mounts_ || !mounts_->has_changes()) return;
  mounts_ = make_private_mounts(folders_);
  if (!mounts_) throw Failure{"cannot make a new mount namespace for the target"};
}

bool Confinement::enter() const {
  if (mounts_) {
    return (!mounts_->users || ::setns(mounts_->users.get(), CLONE_NEWUSER) == 0) &&
           ::setns(mounts_->mounts.get(), CLONE_NEWNS) == 0;
  }
  return !ruleset_ || (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                       ::syscall(SYS_landlock_restrict_self, ruleset_.get(), 0) == 0);
}

}  // namespace ijon
