#include "wrapper/request.h"

#include <algorithm>
#include <initializer_list>
#include <set>

namespace ijon::wrapper {
namespace {

bool is_any(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

// Options whose value is the next word, which must not be read as an input or as an option.
bool takes_value(std::string_view word) {
  return is_any(word, {"-o",
                       "-x",
                       "-I",
                       "-D",
                       "-U",
                       "-L",
                       "-l",
                       "-B",
                       "-T",
                       "-e",
                       "-u",
                       "-z",
                       "-MF",
                       "-MT",
                       "-MQ",
                       "-MJ",
                       "-include",
                       "-include-pch",
                       "-imacros",
                       "-isystem",
                       "-iquote",
                       "-idirafter",
                       "-iprefix",
                       "-iwithprefix",
                       "-iwithprefixbefore",
                       "-isysroot",
                       "--sysroot",
                       "-target",
                       "--param",
                       "-mllvm",
                       "-Xclang",
                       "-Xlinker",
                       "-Xassembler",
                       "-Xpreprocessor",
                       "-dumpbase",
                       "-dumpbase-ext",
                       "-dumpdir",
                       "-aux-info",
                       "-wrapper"});
}

bool is_probe(std::string_view word) {
  return word.starts_with("-print-") || word.starts_with("--print-") ||
         word.starts_with("--help") ||
         is_any(word,
                {"--version", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs"});
}

class Reader {
 public:
  Request read(const Words& arguments) {
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const std::string& word = arguments[at];
      if (takes_value(word) && at + 1 < arguments.size()) {
        const std::string& value = arguments[++at];
        note_option(word, value);
        append(request_.arguments, {word, value});
      } else if (word != "--" && !take_sanitizer_list(word)) {
        // A "--" is dropped, because the flags that we add after it would be read as file names.
        note_word(word);
        request_.arguments.push_back(word);
      }
    }
    request_.product = product();
    request_.only_assembler = inputs_ > 0 && assembler_inputs_ == inputs_;
    request_.sanitizer_runtime = needs_runtime();
    return request_;
  }

 private:
  void note_word(const std::string& word) {
    if (word == "-" || !word.starts_with('-')) return note_input(word);
    if (word.starts_with("-x") || word.starts_with("-l")) {
      note_option(word.substr(0, 2), word.substr(2));
    } else if (word.starts_with("-Wl,")) {
      for (const auto& part : split(word.substr(4), ',')) note_option("-Xlinker", part);
    }
    probe_ |= is_probe(word);
    shared_ |= is_any(word, {"-shared", "--shared"});
    unlinked_ |= is_any(
        word, {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only", "--analyze", "--precompile"});
    request_.debug_option |= word.starts_with("-g");
  }

  void note_option(const std::string& option, const std::string& value) {
    if (option == "-x") language_ = value == "none" ? "" : value;
    if (option == "-l") ++linker_inputs_;
    if (option != "-Xlinker") return;
    if (!value.starts_with('-')) ++linker_inputs_;
    shared_ |= is_any(value, {"-shared", "--shared", "-Bshareable"});
    unlinked_ |= is_any(value, {"-r", "-Ur", "--relocatable"});
  }

  void note_input(const std::string& file) {
    ++inputs_;
    const std::string suffix = file.substr(std::min(file.rfind('.'), file.size()));
    if (language_.empty() ? is_any(suffix, {".s", ".S", ".sx"}) : language_.starts_with("assem")) {
      ++assembler_inputs_;
    }
    if (language_.empty() ? is_any(suffix, {".h", ".H", ".hh", ".hpp", ".hxx"})
                          : language_.ends_with("-header")) {
      ++header_inputs_;
    }
  }

  // Returns whether the word is a list of sanitizers or of coverage features. If so, it is passed
  // on without the items that the wrappers replace: -fsanitize=address,fuzzer loses `fuzzer`.
  bool take_sanitizer_list(const std::string& word) {
    const std::string option = word.substr(0, word.find('=') + 1);
    if (!is_any(option,
                {"-fsanitize=", "-fno-sanitize=", "-fsanitize-trap=", "-fsanitize-coverage="})) {
      return false;
    }
    std::string kept;
    for (const auto& name : split(word.substr(option.size()), ',')) {
      if (keep_listed(option, name)) kept += (kept.empty() ? "" : ",") + name;
    }
    if (!kept.empty()) request_.arguments.push_back(option + kept);
    return true;
  }

  bool keep_listed(const std::string& option, const std::string& name) {
    // A second kind of counter would count each edge twice, or call hooks that the shim lacks.
    if (option == "-fsanitize-coverage=") return name == "no-prune";
    const bool enable = option == "-fsanitize=";
    if (name == "fuzzer") request_.harness = enable;
    if (name == "fuzzer" || name == "fuzzer-no-link") return false;
    if (enable) {
      sanitizers_.insert(name);
    } else if (option == "-fsanitize-trap=") {
      trapping_.insert(name == "all" ? "undefined" : name);
    } else if (name == "all") {
      sanitizers_.clear();
      request_.harness = false;
    } else {
      sanitizers_.erase(name);
    }
    return true;
  }

  [[nodiscard]] bool needs_runtime() const {
    return !std::includes(trapping_.begin(), trapping_.end(), sanitizers_.begin(),
                          sanitizers_.end());
  }

  [[nodiscard]] Product product() const {
    if (probe_ || inputs_ + linker_inputs_ == 0) return Product::answer;
    if (unlinked_ || (inputs_ > 0 && header_inputs_ == inputs_)) return Product::unlinked;
    return shared_ ? Product::shared_library : Product::executable;
  }

  Request request_;
  std::string language_;  // of the last -x
  std::set<std::string> sanitizers_;
  std::set<std::string> trapping_;
  int inputs_ = 0;
  int assembler_inputs_ = 0;
  int header_inputs_ = 0;
  int linker_inputs_ = 0;
  bool probe_ = false;
  bool shared_ = false;
  bool unlinked_ = false;
};

}  // namespace

Request read_request(const Words& arguments) { return Reader().read(arguments); }

}  // namespace ijon::wrapper
