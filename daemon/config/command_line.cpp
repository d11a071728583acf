#include "config/command_line.h"

#include <algorithm>
#include <array>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "libfuzzer.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace boost_options = boost::program_options;

boost_options::options_description description_of(std::span<const Option> options) {
  boost_options::options_description description{80, 48};
  for (const Option& option : options) {
    const std::string names = option.letter == 0 ? option.name : option.name + ',' + option.letter;
    if (option.type == Option::Type::toggle) {
      description.add_options()(names.c_str(), option.help.c_str());
    } else {
      description.add_options()(names.c_str(),
                                boost_options::value<std::string>()->value_name(option.placeholder),
                                option.help.c_str());
    }
  }
  return description;
}

UsageError unknown_flag(const std::string& flag, std::span<const Option> options) {
  std::vector<std::string> flags;
  for (const Option& option : options) flags.push_back("--" + option.name);
  const std::string name = flag.substr(0, flag.find('='));
  const std::string advice =
      name.size() > 2 ? "did you mean " + nearest(name, flags) + "?" : "--help lists the options";
  return UsageError{"unknown option " + name + "; " + advice};
}

// A word such as -only_ascii=1 or -output=x would otherwise be read as -o with the rest of the word
// for its value.
void refuse_long_name_after_one_dash(const std::string& word, std::span<const Option> options) {
#define IJON_NAME(name, ...) #name,
#define IJON_ONLY_NAME(name) #name,
  constexpr std::array libfuzzer_flags = {
      IJON_EACH_LIBFUZZER_FLAG(IJON_NAME, IJON_NAME, IJON_ONLY_NAME)};
#undef IJON_NAME
#undef IJON_ONLY_NAME
  const std::string name = word.substr(0, word.find('=')).substr(1);
  if (find_option(options, name) != nullptr) {
    throw UsageError{"unknown option -" + name + "; did you mean --" + name + "?"};
  }
  if (word.find('=') != std::string::npos && std::ranges::count(libfuzzer_flags, name) != 0) {
    throw UsageError{"-" + name + " is a flag of libFuzzer; give it to the harness itself, as in " +
                     "./harness " + word + " corpus, or see --help for the options of ijond"};
  }
}

std::vector<boost_options::option> split(const std::vector<std::string>& arguments,
                                         std::span<const Option> options) {
  namespace style = boost_options::command_line_style;
  const auto description = description_of(options);
  try {
    return boost_options::command_line_parser{arguments}
        .options(description)
        .style(style::default_style ^ style::allow_guessing)
        .allow_unregistered()
        .run()
        .options;
  } catch (const boost_options::error& error) {
    throw UsageError{std::string{error.what()} + "; --help lists the options"};
  }
}

}  // namespace

CommandLine parse_command_line(std::span<const std::string> arguments,
                               std::span<const Option> options) {
  CommandLine line;
  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  if (dashes != arguments.end()) {
    line.target.assign(dashes + 1, arguments.end());
    if (line.target.empty()) throw UsageError{"name the target's program after --"};
  }
  const std::filesystem::path here = std::filesystem::current_path();
  for (auto word = arguments.begin(); word != dashes; ++word) {
    if (word->starts_with('-')) refuse_long_name_after_one_dash(*word, options);
  }
  for (const boost_options::option& given : split({arguments.begin(), dashes}, options)) {
    if (given.position_key >= 0) {
      line.words.push_back(given.value.at(0));
      continue;
    }
    const Option* const option = find_option(options, given.string_key);
    if (option == nullptr) throw unknown_flag(given.original_tokens.at(0), options);
    const std::string flag = "--" + option->name;
    const std::string value = given.value.empty() ? "true" : given.value.front();
    if (value.starts_with("--")) throw UsageError{flag + " needs a value before " + value};
    add_value(line.values, *option, value, here, flag);
  }
  return line;
}

std::string describe_options(std::span<const Option> options) {
  std::ostringstream text;
  text << description_of(options);
  return text.str();
}

}  // namespace ijon
