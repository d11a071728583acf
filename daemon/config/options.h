// Every option, defined once. The flag, the config key and the help all come from this table.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/redis_address.h"
#include "model/option_values.h"
#include "model/search_settings.h"
#include "support/time.h"

namespace ijon {

// What the options say about one target, and about the daemon around it.
struct Settings {
  std::filesystem::path output = "ijon-out";
  std::optional<unsigned> jobs;
  std::optional<RedisAddress> redis;
  std::filesystem::path diff;  // these three are empty unless they are given
  std::filesystem::path sarif;
  std::filesystem::path summary;

  SearchSettings search;
  std::vector<std::filesystem::path> seeds;
  std::vector<std::filesystem::path> dictionaries;
  std::vector<std::filesystem::path> sync;
  std::vector<std::filesystem::path> base;  // none, or one for each of SearchSettings::builds
  std::string group;
  double weight = 1;
  std::optional<Seconds> max_time;
};

struct Option {
  enum class Type : std::uint8_t { toggle, whole, real, word, words, path, paths, variables };
  enum class Scope : std::uint8_t {
    target,   // a flag, a top-level key or a target's key
    daemon,   // a flag or a top-level key
    program,  // a flag only
  };

  std::string name;
  char letter = 0;
  Type type = Type::toggle;
  std::string placeholder;
  std::string help;
  // Throws `UsageError` with what the value should be: "a whole number from 1 to 9".
  void (*apply)(Settings& settings, const std::string& value) = nullptr;
  Scope scope = Scope::target;
  bool is_secret = false;  // no message quotes its value
};

// The options of targets and of the daemon.
const std::vector<Option>& all_options();

// Whether an option of a target changes how one given input runs, and not only the search.
[[nodiscard]] bool shapes_one_run(const Option& option);

// A flag that a program reads from `OptionValues` itself. Without a placeholder it is a switch.
Option program_flag(std::string name, char letter, std::string placeholder, std::string help);

[[nodiscard]] const Option* find_option(std::span<const Option> options, const std::string& name);

// Checks a value and adds it. A relative path starts from `base`. `spelling` names the option in
// the `UsageError`.
void add_value(OptionValues& values, const Option& option, std::string value,
               const std::filesystem::path& base, const std::string& spelling);

// `over` replaces `under` option by option, except that environment variables add up.
[[nodiscard]] OptionValues overlay(OptionValues under, const OptionValues& over);

// Throws `UsageError`. Names that `all_options` lacks are ignored.
[[nodiscard]] Settings settings_from(const OptionValues& values);

// `path` made absolute from `base`, or from the home folder if it starts with "~/".
[[nodiscard]] std::filesystem::path absolute_from(const std::filesystem::path& base,
                                                  const std::string& path);

}  // namespace ijon
