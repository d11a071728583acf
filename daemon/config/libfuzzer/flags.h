// libFuzzer's flags, read as libFuzzer reads them. Their table is in instrument/libfuzzer.h, since
// a harness needs their names too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "libfuzzer.h"
#include "model/option_values.h"

namespace ijon::libfuzzer {

using Warn = std::function<void(const std::string&)>;

// Has a member for each supported flag, under the flag's own name.
struct Flags {
#define IJON_NUMBER(name, preset, help) std::int64_t name = preset;
#define IJON_TEXT(name, help) std::string name;
#define IJON_IGNORED(name)
  IJON_EACH_LIBFUZZER_FLAG(IJON_NUMBER, IJON_TEXT, IJON_IGNORED)
#undef IJON_NUMBER
#undef IJON_TEXT
#undef IJON_IGNORED

  std::set<std::string> given;               // the names of the flags that were set
  std::vector<std::filesystem::path> paths;  // the arguments that are no flags
};

// Reads `arguments` on top of `flags`; a later value replaces an earlier one. Like libFuzzer it
// refuses nothing, but whatever it ignores is named to `warn`.
void read_flags(Flags& flags, std::span<const std::string> arguments, const Warn& warn);

// The options of ijond that say the same as the flags that were given about running an input and
// making new ones. Throws `UsageError` for a value that is past ijond's limits.
[[nodiscard]] OptionValues options_for(const Flags& flags);

// What -help=1 prints.
[[nodiscard]] std::string describe_flags(const std::string& program);

}  // namespace ijon::libfuzzer
