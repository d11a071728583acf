#include "libfuzzer/serve.h"

#include <algorithm>
#include <sstream>

#include "execute/errors.h"
#include "libfuzzer/modes.h"
#include "support/error.h"
#include "support/files.h"

namespace ijon::libfuzzer {
namespace {

namespace fs = std::filesystem;

void require_folder(const Flags& flags, const fs::path& folder) {
  if (folder.empty() || fs::is_directory(folder)) return;
  if (flags.create_missing_dirs == 0) {
    throw UsageError{"The required directory \"" + folder.string() +
                     "\" does not exist; create it, or give -create_missing_dirs=1"};
  }
  make_folder(folder);
}

// This is checked at the start, so that no fault is found with nowhere to put it.
void require_folders(const Flags& flags) {
  for (const fs::path& path : flags.paths) {
    if (fs::exists(path)) continue;
    if (path != flags.paths.front() || flags.minimize_crash != 0) {
      throw UsageError{"No such file or directory: " + path.string()};
    }
    require_folder(flags, path);
  }
  require_folder(flags, fs::path{flags.artifact_prefix}.parent_path());
  require_folder(flags, fs::path{flags.exact_artifact_path}.parent_path());
}

std::vector<Import> read_all_seeds(const Invocation& invocation) {
  std::vector<fs::path> paths = invocation.flags.paths;
  std::string list = invocation.flags.seed_inputs;
  if (list.starts_with('@')) {
    list = as_text(read_file(list.substr(1), limits::input_bytes));
    list.erase(list.find_last_not_of("\r\n") + 1);
  }
  std::istringstream names{list};
  for (std::string name; std::getline(names, name, ',');) {
    if (!name.empty()) paths.emplace_back(name);
  }
  if (invocation.seed_archive) paths.push_back(*invocation.seed_archive);
  return invocation.read_inputs(paths);
}

int run_mode(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  if (flags.help != 0) {
    print(describe_flags(invocation.started.front()));
    return status::success;
  }
  require_folders(flags);
  if (flags.jobs > 0) return run_jobs(invocation);
  if (flags.minimize_crash != 0) return minimize_crash(invocation);
  if (flags.merge != 0 || flags.set_cover_merge != 0) {
    if (!flags.paths.empty()) require_folder(flags, flags.paths.front());
    return merge(invocation);
  }
  const auto is_folder = [](const fs::path& path) { return fs::is_directory(path); };
  if (!std::ranges::all_of(flags.paths, is_folder)) return replay_files(invocation);
  const std::vector<Import> seeds = read_all_seeds(invocation);
  // Every seed runs, however low -runs is, and so does the empty input.
  if (flags.runs >= 0 && static_cast<std::size_t>(flags.runs) <= seeds.size() + 1) {
    return replay_corpus(invocation, seeds);
  }
  return fuzz(invocation, seeds);
}

int run_until_stopped(const Invocation& invocation) {
  try {
    const int exit_status = run_mode(invocation);
    if (exit_status != status::success || !invocation.signals.is_interruption()) return exit_status;
  } catch (const TargetLost&) {
    // That is how the start of a harness ends when a signal cuts it short.
    if (!invocation.signals.arrived()) throw;
    if (!invocation.signals.is_interruption()) return status::success;
  }
  print(process_mark() + "libFuzzer: run interrupted; exiting");
  return status::interrupted;
}

}  // namespace

int serve(std::span<const std::string> handed_over, Log& log) {
  try {
    return run_until_stopped(Invocation{handed_over, log});
  } catch (const std::exception& error) {
    print("ERROR: " + std::string{error.what()});
    return status::failed;
  }
}

}  // namespace ijon::libfuzzer
