#include "libfuzzer/playback.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "execute/process.h"
#include "support/files.h"
#include "support/scratch_folder.h"

namespace ijon::libfuzzer {
namespace {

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
  Process process{{.program = command.arguments.front(),
                   .arguments = command.arguments,
                   .environment = environment_with(command.environment),
                   .directory = command.directory,
                   .errors = STDERR_FILENO,
                   .output = STDOUT_FILENO}};
  const Seconds limit =
      time_besides_inputs + Seconds{invocation.settings.timeout.value_or(std::chrono::seconds{})} *
                                static_cast<double>(playlist.items.size() * playlist.repeats);
  for (const Instant start = right_now();
       !invocation.signals.arrived() && Seconds{right_now() - start} < limit;) {
    if (const std::optional<int> status = process.wait(signal_check_interval)) return status;
  }
  return std::nullopt;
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
