#include "libfuzzer/playback.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "execute/confinement/confinement.h"
#include "execute/process.h"
#include "support/files.h"
#include "support/scratch_folder.h"

namespace ijon::libfuzzer {
namespace {

namespace fs = std::filesystem;

// For the harness's start, and for its sanitizer to name the frames of a large program.
constexpr Seconds time_besides_inputs{120};
constexpr std::chrono::milliseconds signal_check_interval{50};

template <class Plain>
void append(Bytes& bytes, const Plain& value) {
  const auto* const start = reinterpret_cast<const std::uint8_t*>(&value);
  bytes.insert(bytes.end(), start, start + sizeof value);
}

Bytes encode(const Playlist& playlist, std::int64_t close_fd_mask) {
  Bytes bytes;
  append(bytes, ijon_playlist{playlist.repeats, static_cast<std::uint32_t>(close_fd_mask)});
  for (const auto& [input, name] : playlist.items) {
    append(bytes, ijon_playlist_item{static_cast<std::uint32_t>(name.size()),
                                     static_cast<std::uint32_t>(input.size())});
    bytes.insert(bytes.end(), name.begin(), name.end());
    bytes.insert(bytes.end(), input.begin(), input.end());
  }
  return bytes;
}

// ASan reads this variable too, after its own. Of two values for one option, the later holds.
void turn_off_leak_check(Command& command) {
  const char* const inherited = ::secure_getenv("LSAN_OPTIONS");
  command.environment.try_emplace("LSAN_OPTIONS", inherited != nullptr ? inherited : "");
  command.environment["LSAN_OPTIONS"] += ":detect_leaks=0";
}

// The harness cannot reach the real place of its source-coverage profile, which is often the
// working folder. So it writes the profile in its own folder, and we copy it from there.
class Profiles {
 public:
  Profiles(Command& command, fs::path stage) : stage_(std::move(stage)) {
    const char* const inherited = ::secure_getenv(variable);
    std::string& pattern =
        command.environment.try_emplace(variable, inherited != nullptr ? inherited : "")
            .first->second;
    if (pattern.empty()) pattern = "default.profraw";
    if (pattern.starts_with("%t")) pattern.replace(0, 2, fs::temp_directory_path());
    const std::size_t name = pattern.rfind('/', pattern.find('%')) + 1;
    folder_ = command.directory / pattern.substr(0, name);
    make_folder(stage_);
    if (pattern.find('%') != std::string::npos) fetch_earlier(pattern.substr(name));
    pattern = stage_ / pattern.substr(name);
  }

  void deliver(const Invocation& invocation) const {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{stage_}) {
      if (!entry.is_regular_file() || entry.file_size() == 0 ||
          entry.last_write_time() == fetched_time) {
        continue;
      }
      const fs::path real = folder_ / entry.path().lexically_relative(stage_);
      std::error_code ignored;
      fs::create_directories(real.parent_path(), ignored);
      // It is written in place, since it may be /dev/null.
      std::ofstream file{real, std::ios::binary};
      file << std::ifstream{entry.path(), std::ios::binary}.rdbuf() << std::flush;
      if (!file) invocation.warn("cannot write the profile " + real.string());
    }
  }

 private:
  static constexpr const char* variable = "LLVM_PROFILE_FILE";
  // Marks the copies that the harness has left alone.
  static inline const fs::file_time_type fetched_time =
      std::chrono::file_clock::from_sys(std::chrono::sys_seconds{std::chrono::seconds{1}});

  // With %m in its name, a profile is added to the file that is there already.
  void fetch_earlier(const std::string& pattern) const {
    for (std::size_t mark = 0; (mark = pattern.find('%', mark)) != std::string::npos;) {
      mark = pattern.find_first_not_of("0123456789", mark + 1);
      if (mark == std::string::npos || pattern[mark] != 'm') continue;
      const std::string start = pattern.substr(0, pattern.find('%'));
      const std::string end =
          pattern.substr(pattern.find_first_not_of("0123456789", pattern.rfind('%') + 1) + 1);
      std::error_code ignored;
      for (const fs::directory_entry& entry : fs::directory_iterator{folder_ / ".", ignored}) {
        const std::string name = entry.path().filename();
        if (name.starts_with(start) && name.ends_with(end) &&
            fs::copy_file(entry.path(), stage_ / name, ignored)) {
          fs::last_write_time(stage_ / name, fetched_time, ignored);
        }
      }
      return;
    }
  }

  fs::path stage_;
  fs::path folder_;
};

std::optional<int> run_to_end(const Invocation& invocation, const Launch& launch, Seconds limit) {
  Process process{launch};
  for (const Instant start = right_now();
       !invocation.signals.arrived() && Seconds{right_now() - start} < limit;) {
    if (const std::optional<int> status = process.wait(signal_check_interval)) return status;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; entry++) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) environment.push_back(text);
  }
  for (const auto& [name, value] : changes) environment.push_back(name + "=" + value);
  return environment;
}

std::optional<int> play(const Invocation& invocation, const Playlist& playlist) {
  const ScratchFolder scratch;
  write_file(scratch / "playlist", encode(playlist, invocation.flags.close_fd_mask));
  Command command = invocation.settings.command;
  command.environment[IJON_PLAYLIST_VARIABLE] = scratch / "playlist";
  if (::secure_getenv("IJON_WORLD") == nullptr) command.environment.try_emplace("IJON_WORLD", "1");
  if (playlist.may_leak) turn_off_leak_check(command);
  const Confinement confinement{command, scratch / "own"};
  command.environment.merge(confinement.variables());
  const Profiles profiles{command, confinement.own_folder() / "profiles"};
  const Launch launch{.program = command.arguments.front(),
                      .arguments = command.arguments,
                      .environment = environment_with(command.environment),
                      .directory = fs::absolute(command.directory / "."),
                      .errors = STDERR_FILENO,
                      .output = STDOUT_FILENO,
                      .confinement = &confinement};
  const Seconds limit =
      time_besides_inputs + Seconds{invocation.settings.timeout.value_or(std::chrono::seconds{})} *
                                static_cast<double>(playlist.items.size() * playlist.repeats);
  const std::optional<int> ending = run_to_end(invocation, launch, limit);
  profiles.deliver(invocation);
  return ending;
}

int play_passed_inputs(const Invocation& invocation, const Playlist& playlist) {
  const std::optional<int> ending = play(invocation, playlist);
  if (invocation.signals.arrived() || ending == 0) return status::success;
  const std::string when = " as the harness ran its good inputs once more and exited";
  if (ending && WIFEXITED(*ending)) {
    print(process_mark() + "ERROR: libFuzzer: exit status " + std::to_string(WEXITSTATUS(*ending)) +
          when);
    return WEXITSTATUS(*ending);
  }
  print(process_mark() + "ERROR: libFuzzer: " + (ending ? "deadly signal" : "timeout") + when);
  const Flags& flags = invocation.flags;
  return static_cast<int>(ending ? flags.error_exitcode : flags.timeout_exitcode);
}

}  // namespace ijon::libfuzzer
