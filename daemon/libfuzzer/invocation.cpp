#include "libfuzzer/invocation.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "config/libfuzzer/companions.h"
#include "config/plan.h"
#include "model/command.h"
#include "store/seeds.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

// The program, its folder and the count of its arguments.
constexpr std::size_t leading_words = 3;

}  // namespace

void print(const std::string& line) { std::cerr << printable_lines(line) + "\n"; }

std::string process_mark() { return "==" + std::to_string(::getpid()) + "== "; }

Invocation::Invocation(std::span<const std::string> handed_over, Log& its_log) : log(its_log) {
  const auto count =
      handed_over.size() < leading_words ? std::nullopt : parse_number<std::size_t>(handed_over[2]);
  if (!count || *count > handed_over.size() - leading_words) {
    throw UsageError{IJON_LIBFUZZER_SWITCH " is for harnesses; run ./harness -help=1"};
  }
  const auto own_arguments = handed_over.subspan(leading_words, *count);
  started.assign(handed_over.begin(), own_arguments.end());
  wanted.assign(own_arguments.end(), handed_over.end());
  const std::filesystem::path folder = handed_over[1];
  std::vector<std::string> command{absolute_from(folder, handed_over[0])};
  command.insert(command.end(), own_arguments.begin(), own_arguments.end());

  Companions companions = read_companions(command.front(), warning());
  flags = std::move(companions.flags);
  // OSS-Fuzz's scripts set this for a check that counts the runs.
  const char* const skips_seeds = ::secure_getenv("SKIP_SEED_CORPUS");
  if (skips_seeds == nullptr || *skips_seeds == '\0') seed_archive = companions.seeds;
  read_flags(flags, wanted, warning());
  if (flags.verbosity > 0) {
    for (const auto& file : companions.files) print("INFO: found " + file.string());
  }

  // libFuzzer's defaults hold here, and not ijond's, which follow the corpus and the machine.
  flags.given.insert({"timeout", "rss_limit_mb"});
  OptionValues values = options_for(flags);
  values.try_emplace("max-len", std::vector{std::to_string(limits::input_bytes)});
  values["env"] = companions.variables;
  Settings all = settings_for(command, folder, values);
  if (flags.help == 0) load_named_files(all, warning());
  settings = std::move(all.search);
  settings.flag_names = {"-timeout", "-rss_limit_mb", "-max_len", "-detect_leaks=0", ""};
  // A merge must not drop a good input for what the inputs before it have left behind.
  settings.command.has_strict_limits = flags.merge == 0 && flags.set_cover_merge == 0;
}

std::vector<Import> Invocation::read_inputs(std::span<const std::filesystem::path> paths) const {
  std::vector<Import> inputs;
  for (const std::filesystem::path& path : paths) {
    // An empty folder is how most campaigns begin, so it deserves no warning.
    if (std::filesystem::is_directory(path) && std::filesystem::is_empty(path)) continue;
    const std::vector<Import> found =
        read_seeds(path, settings.max_length, warning(), {}, settings.flag_names);
    inputs.insert(inputs.end(), found.begin(), found.end());
  }
  std::ranges::stable_sort(inputs, {}, [](const Import& input) { return input.bytes->size(); });
  return inputs;
}

bool Invocation::is_time_up() const {
  return flags.max_total_time > 0 &&
         Seconds{right_now() - start} >= Seconds{static_cast<double>(flags.max_total_time)};
}

}  // namespace ijon::libfuzzer
