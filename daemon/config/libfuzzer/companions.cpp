#include "config/libfuzzer/companions.h"

#include <unistd.h>

#include <boost/property_tree/ini_parser.hpp>
#include <cstdlib>
#include <map>
#include <sstream>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

namespace fs = std::filesystem;
using Sections = boost::property_tree::ptree;

// OSS-Fuzz reads these files with Python's configparser, for which a colon ends a key too.
std::string with_equals_signs(const std::string& text) {
  std::istringstream lines{text};
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t end_of_key = line.find_first_of("=:[");
    if (end_of_key != std::string::npos && line[end_of_key] == ':') line[end_of_key] = '=';
    result += line + "\n";
  }
  return result;
}

Sections read_sections(const fs::path& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  Sections sections;
  try {
    std::string text{as_text(read_file(file, limits::config_bytes))};
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    if (text.find('\0') != std::string::npos) {
      throw UsageError{file.string() + " holds NUL bytes, as UTF-16 does; save it as UTF-8"};
    }
    std::istringstream stream{with_equals_signs(text)};
    boost::property_tree::read_ini(stream, sections);
  } catch (const boost::property_tree::ini_parser_error& error) {
    throw UsageError{file.string() + ":" + std::to_string(error.line()) + ": " + error.message()};
  } catch (const Failure& failure) {
    throw UsageError{failure.what()};
  }
  return sections;
}

// Of two values for one option a sanitizer takes the later, so the user's own go last.
std::string sanitizer_variable(const std::string& variable, const Sections& section) {
  std::vector<std::string> options;
  for (const auto& [key, value] : section) options.push_back(key + "=" + value.data());
  if (const char* const own = ::secure_getenv(variable.c_str())) options.emplace_back(own);
  return variable + "=" + join(options, ":");
}

void read_options(const fs::path& file, Companions& companions, const Warn& warn) {
  const std::map<std::string, std::string> sanitizers = {{"asan", "ASAN_OPTIONS"},
                                                         {"lsan", "LSAN_OPTIONS"},
                                                         {"msan", "MSAN_OPTIONS"},
                                                         {"tsan", "TSAN_OPTIONS"},
                                                         {"ubsan", "UBSAN_OPTIONS"}};
  const Warn warn_of_file = [&](const std::string& text) { warn(file.string() + ": " + text); };
  for (const auto& [name, section] : read_sections(file)) {
    if (name == "libfuzzer") {
      std::vector<std::string> words;
      for (const auto& [key, value] : section) words.push_back("-" + key + "=" + value.data());
      read_flags(companions.flags, words, warn_of_file);
    } else if (name == "env") {
      for (const auto& [key, value] : section) {
        if (::secure_getenv(key.c_str()) != nullptr) continue;
        companions.variables.push_back(key + "=" + value.data());
      }
    } else if (sanitizers.contains(name)) {
      companions.variables.push_back(sanitizer_variable(sanitizers.at(name), section));
    } else {
      warn_of_file(section.empty() ? name + " stands before [libfuzzer], and is ignored"
                                   : "the section [" + name + "] is ignored");
    }
  }
}

}  // namespace

Companions read_companions(const fs::path& program, const Warn& warn) {
  Companions companions;
  const auto find = [&](const char* ending) -> std::optional<fs::path> {
    const fs::path file = program.string() + ending;
    if (::access(file.c_str(), F_OK) != 0) return std::nullopt;
    return companions.files.emplace_back(file);
  };
  if (const auto options = find(".options")) read_options(*options, companions, warn);
  std::string& dictionary = companions.flags.dict;
  if (!dictionary.empty()) {
    dictionary = program.parent_path() / dictionary;
  } else if (const auto file = find(".dict")) {
    dictionary = *file;
    companions.flags.given.insert("dict");
  }
  companions.seeds = find("_seed_corpus.zip");
  return companions;
}

void apply_companions(TargetPlan& target, const Warn& say) {
  const SearchSettings search = target.settings.search;
  const fs::path program = search.command.arguments.front();
  const Companions companions = read_companions(program, say);
  if (companions.files.empty()) return;
  OptionValues implied = options_for(companions.flags);
  if (companions.seeds) implied["seeds"] = {*companions.seeds};
  std::erase_if(implied, [&](const auto& option) { return target.values.contains(option.first); });
  if (!companions.variables.empty()) implied["env"] = companions.variables;
  for (const auto& [name, values] : implied) {
    say("from the files beside " + program.filename().string() + ": " + name + " = " +
        shell_command(values));
  }
  for (const std::string& name : companions.flags.given) {
    Flags alone = companions.flags;
    alone.given = {name};
    if (options_for(alone).empty()) say(program.string() + ".options: " + name + " has no effect");
  }
  target.values = overlay(std::move(implied), target.values);
  target.settings = settings_for(search.command.arguments, search.command.directory, target.values);
  target.settings.search.seed = search.seed;
  target.settings.search.deterministic = search.deterministic;
}

}  // namespace ijon::libfuzzer
