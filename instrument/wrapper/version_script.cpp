#include "wrapper/version_script.h"

#include <algorithm>

#include "wrapper/memory_file.h"

namespace ijon::wrapper {
namespace {

// The first position from `at` on that is neither white space nor part of a comment.
std::size_t skip_blanks(std::string_view script, std::size_t at) {
  for (;;) {
    at = std::min(script.find_first_not_of(" \t\r\n", at), script.size());
    const std::string_view rest = script.substr(at);
    if (!rest.starts_with('#') && !rest.starts_with("/*")) return at;
    const std::string_view end = rest.starts_with('#') ? "\n" : "*/";
    at = std::min(script.find(end, at + 1), script.size()) + end.size();
  }
}

// The position after `label` and its colon if they stand at `at`, and otherwise 0.
std::size_t end_of_label(std::string_view script, std::size_t at, std::string_view label) {
  if (!script.substr(at).starts_with(label)) return 0;
  at = skip_blanks(script, at + label.size());
  return script.substr(at).starts_with(':') ? at + 1 : 0;
}

// Finds the script among the words that go to the linker, which are given one by one.
class ScriptReplacer {
 public:
  explicit ScriptReplacer(std::string exports) : exports_(std::move(exports)) {}

  std::string replace(const std::string& word) {
    if (is_done_) return word;
    if (is_path_next_) return copy_of(word);
    const std::size_t sign = word.find('=');
    const std::string option = word.substr(0, sign);
    if (option != "--version-script" && option != "-version-script") return word;
    is_path_next_ = sign == std::string::npos;
    return is_path_next_ ? word : option + "=" + copy_of(word.substr(sign + 1));
  }

 private:
  std::string copy_of(const std::string& path) {
    is_done_ = true;
    const std::string script = read_text(path);
    // The linker can say what is wrong with a file that is missing or empty.
    if (script.empty()) return path;
    const std::string list = read_text(exports_);
    const std::size_t first = list.find('{') + 1;
    return as_memory_file(with_global_symbols(script, list.substr(first, list.find('}') - first)));
  }

  std::string exports_;
  bool is_path_next_ = false;
  bool is_done_ = false;
};

}  // namespace

std::string with_global_symbols(std::string_view script, std::string_view symbols) {
  std::string result(script);
  std::size_t at = skip_blanks(script, 0);
  while (at < script.size() && script[at] != '{') at = skip_blanks(script, at + 1);
  if (at == script.size()) return result;
  at = skip_blanks(script, at + 1);
  // A version has at most one `global:`. It comes first, and is needed if `local:` follows.
  if (const std::size_t end = end_of_label(script, at, "global"))
    return result.insert(end, symbols);
  result.insert(at, symbols);
  return end_of_label(script, at, "local") != 0 ? result.insert(at, "global:") : result;
}

Words with_shim_in_version_script(Words arguments, const std::string& exports) {
  ScriptReplacer replacer(exports);
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at] == "-Xlinker" && at + 1 < arguments.size()) {
      ++at;
      arguments[at] = replacer.replace(arguments[at]);
    } else if (arguments[at].starts_with("-Wl,")) {
      std::string flag = "-Wl";
      for (const auto& word : split(arguments[at].substr(4), ',')) {
        flag.append(",").append(replacer.replace(word));
      }
      arguments[at] = flag;
    }
  }
  return arguments;
}

}  // namespace ijon::wrapper
