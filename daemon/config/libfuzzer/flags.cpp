#include "config/libfuzzer/flags.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "config/options.h"
#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

// A flag that has neither member is not supported.
struct Flag {
  std::string_view name;
  std::string_view help;
  std::int64_t Flags::* number = nullptr;
  std::string Flags::* text = nullptr;
};

#define IJON_NUMBER(name, preset, help) Flag{#name, help, &Flags::name},
#define IJON_TEXT(name, help) Flag{#name, help, nullptr, &Flags::name},
#define IJON_IGNORED(name) Flag{#name},
constexpr std::array table = {IJON_EACH_LIBFUZZER_FLAG(IJON_NUMBER, IJON_TEXT, IJON_IGNORED)};
#undef IJON_NUMBER
#undef IJON_TEXT
#undef IJON_IGNORED

// The most that --timeout takes. It stands for libFuzzer's "no timeout".
constexpr std::int64_t seconds_in_a_day = 86'400;
constexpr std::size_t help_column = 28;

const Flag* find_flag(std::string_view name) {
  const auto* const found = std::ranges::find(table, name, &Flag::name);
  return found == table.end() ? nullptr : found;
}

std::string nearest_flag(const std::string& name) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const Flag& flag : table) names.emplace_back(flag.name);
  return nearest(name, names);
}

void read_flag(Flags& flags, const std::string& word, const Warn& warn) {
  const std::size_t equals = word.find('=');
  const std::string name = word.substr(0, equals).substr(1);
  const Flag* const flag = find_flag(name);
  if (flag == nullptr || equals == std::string::npos) {
    warn("unrecognized flag '" + word + "' is left to the harness; did you mean -" +
         nearest_flag(name) + "=VALUE?");
    return;
  }
  const std::string value = word.substr(equals + 1);
  if (flag->text != nullptr) {
    flags.*flag->text = value;
  } else if (flag->number != nullptr) {
    // libFuzzer reads the digits at the start and drops the rest, so -runs=1e6 is one run.
    const std::int64_t number = flags.*flag->number = std::strtoll(value.c_str(), nullptr, 10);
    if (!parse_number<std::int64_t>(value)) {
      warn(word + " is no whole number, and is read as " + std::to_string(number));
    }
  } else {
    warn("-" + name + " is not supported by ijon, and is ignored");
    return;
  }
  flags.given.insert(name);
}

}  // namespace

void read_flags(Flags& flags, std::span<const std::string> arguments, const Warn& warn) {
  for (const std::string& word : arguments) {
    if (word.starts_with("--")) {
      // These belong to the harness. One that looks like a flag of libFuzzer may be a slip.
      if (find_flag(word.substr(0, word.find('=')).substr(2)) != nullptr) {
        warn(word + " is left to the harness; did you mean " + word.substr(1) + "?");
      }
    } else if (word.starts_with('-')) {
      read_flag(flags, word == "-help" ? "-help=1" : word, warn);
      if (flags.ignore_remaining_args != 0) break;
    } else {
      flags.paths.emplace_back(word);
    }
  }
}

OptionValues options_for(const Flags& flags) {
  OptionValues values;
  const auto pass_on = [&](const std::string& flag, const char* option, const std::string& value) {
    if (!flags.given.contains(flag)) return;
    add_value(values, *find_option(all_options(), option), value, std::filesystem::current_path(),
              "-" + flag);
  };
  const auto mebibytes = [](std::int64_t count) {
    return std::to_string(std::max<std::int64_t>(count, 0));
  };
  const std::chrono::milliseconds timeout = std::chrono::seconds{
      flags.timeout > 0 ? std::min(flags.timeout, seconds_in_a_day) : seconds_in_a_day};
  pass_on("timeout", "timeout", std::to_string(timeout.count()));
  pass_on("rss_limit_mb", "memory-limit", mebibytes(flags.rss_limit_mb));
  if (flags.malloc_limit_mb != 0) {
    pass_on("malloc_limit_mb", "malloc-limit", mebibytes(flags.malloc_limit_mb));
  }
  if (flags.max_len != 0) pass_on("max_len", "max-len", std::to_string(flags.max_len));
  if (flags.detect_leaks == 0) pass_on("detect_leaks", "ignore-fault", "leak");
  if (flags.only_ascii != 0) pass_on("only_ascii", "only-ascii", "true");
  if (!flags.dict.empty()) pass_on("dict", "dictionary", flags.dict);
  return values;
}

std::string describe_flags(const std::string& program) {
  std::string text = "Usage: " + program + " -flag=value... [FOLDER...]   fuzz; new inputs go to " +
                     "the first folder\n       " + program +
                     " [-flag=value...] FILE...     run these inputs\n\n"
                     "This harness was built with ijon, which takes libFuzzer's flags:\n";
  const Flags defaults;
  std::vector<std::string> ignored;
  for (const Flag& flag : table) {
    const std::string name = "-" + std::string{flag.name};
    if (flag.number == nullptr && flag.text == nullptr) {
      ignored.push_back(name);
      continue;
    }
    const std::string value = flag.number != nullptr ? std::to_string(defaults.*flag.number) : "";
    text += "  " + align_left(name + "=" + value, help_column) + std::string{flag.help} + "\n";
  }
  return text + "\nThese are ignored, with a warning: " + join(ignored, " ") +
         "\n\nFlags that start with -- are left to the harness.\n";
}

}  // namespace ijon::libfuzzer
