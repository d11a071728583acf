#include "config/config_file.h"

#include <toml++/toml.h>

#include <sstream>

#include "config/options.h"
#include "config/toml_depth.h"
#include "model/target_name.h"
#include "support/error.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

using Type = Option::Type;

std::string kind_of(const toml::node& node) {
  std::ostringstream kind;
  kind << node.type();
  return (node.is_array() || node.is_integer() ? "an " : "a ") + kind.str() +
         (node.is_floating_point() ? " number" : "");
}

std::string wanted_for(Type type) {
  switch (type) {
    case Type::toggle: return "true or false, without quotes";
    case Type::whole: return "a whole number, without quotes";
    case Type::real: return "a number, without quotes";
    case Type::words: return "a string in quotes, or an array of them";
    case Type::paths: return "a path in quotes, or an array of them";
    case Type::variables: return "a table such as { NAME = \"value\" }";
    case Type::path: return "a path in quotes";
    case Type::word: break;
  }
  return "a string in quotes";
}

// One value as it would be typed after a flag, if it has the right type.
std::optional<std::string> as_flag_value(const toml::node& node, Type type) {
  const bool numeric = type == Type::whole || type == Type::real;
  if (const auto* toggle = node.as_boolean(); toggle != nullptr && type == Type::toggle) {
    return toggle->get() ? "true" : "false";
  }
  if (const auto* whole = node.as_integer(); whole != nullptr && numeric) {
    return std::to_string(whole->get());
  }
  if (const auto* real = node.as_floating_point(); real != nullptr && type == Type::real) {
    return with_decimals(real->get(), 3);
  }
  if (const auto* text = node.as_string(); text != nullptr && !numeric && type != Type::toggle) {
    return text->get();
  }
  return std::nullopt;
}

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path)
      : path_(path), base_(absolute_from(std::filesystem::current_path(), path).parent_path()) {}

  [[nodiscard]] ConfigFile read() const {
    ConfigFile config;
    const toml::table document = parse();
    for (const auto& [key, node] : document) {
      if (key == "target") {
        config.targets = read_targets(node);
      } else if (key == "command") {
        refuse(node.source(), "command belongs under a heading such as [target.main]");
      } else if (node.is_table() && node.as_table()->contains("command")) {
        refuse(key.source(), "a target's heading is [target." + std::string{key.str()} + "]");
      } else {
        read_option(config.shared, option_for(key, "target"), node);
      }
    }
    return config;
  }

 private:
  [[noreturn]] void refuse(std::size_t line, const std::string& why) const {
    throw UsageError{path_.string() + ":" + std::to_string(line) + ": " + why};
  }

  [[noreturn]] void refuse(const toml::source_region& where, const std::string& why) const {
    refuse(where.begin.line, why);
  }

  [[nodiscard]] std::string read_text() const {
    try {
      return std::string{as_text(read_file(path_, limits::config_bytes))};
    } catch (const Failure& failure) {
      throw UsageError{std::string{"config file: "} + failure.what()};
    }
  }

  void check_line(std::size_t number, const std::string& line) const {
    if (line.find('\0') != std::string::npos || !is_utf8(line)) {
      refuse(number, "not UTF-8 text; save a config file as UTF-8, or put -- before a program");
    }
  }

  [[nodiscard]] toml::table parse() const {
    const std::string text = read_text();
    std::vector<std::string> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line); lines.push_back(line)) {
      if (line.ends_with('\r')) line.pop_back();
      check_line(lines.size() + 1, line);
    }
    if (const std::optional<std::size_t> line = line_nested_too_deeply(text)) {
      refuse(*line, "past the limit of " + counted(most_dots_in_setting, "dot") +
                        " in the keys of one setting");
    }
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      const std::size_t index = error.source().begin.line - 1;
      const std::string line = index < lines.size() ? printable(lines[index]) : "";
      if (line.find("redis") != std::string::npos || line.find("://") != std::string::npos) {
        refuse(error.source(), "not valid TOML; the line is not shown, as it may hold a password");
      }
      refuse(error.source(),
             "not valid TOML: " + std::string{error.description()} + "\n  " + keep_start(line, 76));
    }
  }

  // `other_key` is the one key of that table which is no option.
  [[nodiscard]] const Option& option_for(const toml::key& key, const char* other_key) const {
    const std::string name{key.str()};
    if (const Option* option = find_option(all_options(), name)) return *option;
    std::vector<std::string> keys{other_key};
    for (const Option& option : all_options()) keys.push_back(option.name);
    refuse(key.source(), "unknown key '" + name + "'; did you mean '" + nearest(name, keys) + "'?");
  }

  void add(OptionValues& values, const Option& option, const toml::node& node,
           const std::optional<std::string>& value) const {
    if (!value) {
      refuse(node.source(),
             option.name + " takes " + wanted_for(option.type) + ", not " + kind_of(node));
    }
    try {
      add_value(values, option, *value, base_, option.name);
    } catch (const UsageError& error) {
      refuse(node.source(), error.what());
    }
  }

  void read_option(OptionValues& values, const Option& option, const toml::node& node) const {
    const bool is_list =
        option.type == Type::words || option.type == Type::paths || option.type == Type::variables;
    if (const auto* array = node.as_array(); array != nullptr && is_list) {
      values[option.name] = {};  // an empty array overrides too
      for (const toml::node& element : *array) {
        add(values, option, element, as_flag_value(element, option.type));
      }
    } else if (const auto* table = node.as_table();
               table != nullptr && option.type == Type::variables) {
      for (const auto& [name, element] : *table) {
        auto value = as_flag_value(element, element.is_integer() ? Type::whole : Type::word);
        if (value) value = std::string{name.str()} + "=" + *value;
        add(values, option, element, value);
      }
    } else {
      add(values, option, node, as_flag_value(node, option.type));
    }
  }

  [[nodiscard]] std::vector<std::string> read_command(const toml::node& node) const {
    const auto* array = node.as_array();
    if (array == nullptr || !array->is_homogeneous<std::string>()) {
      refuse(node.source(), R"(command takes an array of strings, such as ["./parser", "@@"])");
    }
    std::vector<std::string> words;
    for (const toml::node& word : *array) {
      words.push_back(word.as_string()->get());
      if (words.front().empty() || words.back().find('\0') != std::string::npos) {
        refuse(word.source(), "command has an empty program or a NUL character");
      }
    }
    return words;
  }

  [[nodiscard]] TargetEntry read_target(const toml::key& name, const toml::node& node) const {
    TargetEntry target{std::string{name.str()}, {}, base_, {}};
    if (!node.is_table()) refuse(node.source(), "a target needs a name, as in [target.main]");
    if (!is_target_name(target.name)) refuse(name.source(), target_name_rule(target.name));
    for (const auto& [key, value] : *node.as_table()) {
      if (key == "command") {
        target.arguments = read_command(value);
        continue;
      }
      const Option& option = option_for(key, "command");
      if (option.scope == Option::Scope::daemon) {
        refuse(key.source(), option.name + " is for the whole daemon; move it above the targets");
      }
      read_option(target.values, option, value);
    }
    if (target.arguments.empty()) {
      refuse(name.source(), "target " + target.name + R"( needs command = ["./program"])");
    }
    return target;
  }

  [[nodiscard]] std::vector<TargetEntry> read_targets(const toml::node& node) const {
    const auto* table = node.as_table();
    if (table == nullptr) refuse(node.source(), "give each target a heading such as [target.main]");
    if (table->size() > limits::targets) {
      refuse(node.source(), counted(table->size(), "target") + " are past the limit of " +
                                counted(limits::targets, "target"));
    }
    std::vector<TargetEntry> targets;
    for (const auto& [name, target] : *table) targets.push_back(read_target(name, target));
    return targets;
  }

  std::filesystem::path path_;
  std::filesystem::path base_;
};

}  // namespace

ConfigFile read_config_file(const std::filesystem::path& path) { return Reader{path}.read(); }

}  // namespace ijon
