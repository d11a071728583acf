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

// The option, other than -I, with which the word starts if that names a folder of headers.
std::string_view include_option_of(std::string_view word) {
  for (const std::string_view option :
       {"-iquote", "-isystem", "-idirafter", "--include-directory="}) {
    if (word.starts_with(option)) return option;
  }
  return {};
}

bool is_probe(std::string_view word) {
  return word.starts_with("-print-") || word.starts_with("--print-") ||
         word.starts_with("--help") ||
         is_any(word,
                {"--version", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs"});
}

// Whether `-lNAME` stands for the fuzzing engine. OSS-Fuzz's scripts know it by the second name,
// and the others are libFuzzer's own.
bool is_engine(std::string_view name) {
  return is_any(name, {"ijon-engine", "FuzzingEngine", "Fuzzer"}) ||
         name.starts_with("clang_rt.fuzzer");
}

// Whether the word names the engine's archive, which the wrappers replace by its parts.
bool names_engine(std::string_view word) {
  if (word.starts_with("-l")) return is_engine(word.substr(2));
  const std::string_view file = word.substr(word.rfind('/') + 1);
  return !word.starts_with('-') && file.starts_with("lib") && file.ends_with(".a") &&
         is_engine(file.substr(3, file.size() - 5));
}

bool is_for_i386(std::string_view target) {
  return is_any(target.substr(0, target.find('-')), {"i386", "i486", "i586", "i686"});
}

// Beside these, clang's driver drops all coverage, or adds a runtime for it that clashes with
// theirs.
bool bars_coverage(std::string_view sanitizer) {
  return sanitizer.starts_with("cfi") ||
         is_any(sanitizer,
                {"pointer-compare", "pointer-subtract", "realtime", "safe-stack", "scudo", "type"});
}

// Sends the user's own coverage options, such as an allow list, straight to clang's front end.
Words with_coverage_past_the_driver(const Words& arguments) {
  Words result;
  for (std::string word : arguments) {
    if (word == "-fsanitize-coverage=no-prune") word = "-fsanitize-coverage-no-prune";
    if (word.starts_with("-fsanitize-coverage-") &&
        (result.empty() || result.back() != "-Xclang")) {
      result.emplace_back("-Xclang");
    }
    result.push_back(std::move(word));
  }
  return result;
}

class Reader {
 public:
  Request read(const Words& arguments) {
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const std::string& word = arguments[at];
      if (names_engine(word)) {
        request_.harness = true;
      } else if (takes_value(word) && at + 1 < arguments.size()) {
        const std::string& value = arguments[++at];
        if (word == "-l" && is_engine(value)) {
          request_.harness = true;
          continue;
        }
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
    request_.is_32_bit = word_size_.empty() ? targets_i386_ : word_size_ == "-m32";
    request_.sanitizer_runtime = needs_runtime();
    request_.sanitizer_bars_coverage = std::ranges::any_of(sanitizers_, bars_coverage);
    if (request_.sanitizer_bars_coverage) {
      request_.arguments = with_coverage_past_the_driver(request_.arguments);
    }
    return request_;
  }

 private:
  void note_word(const std::string& word) {
    if (word == "-" || !word.starts_with('-')) return note_input(word);
    if (is_any(word.substr(0, 2), {"-x", "-l", "-I", "-D"})) {
      note_option(word.substr(0, 2), word.substr(2));
    } else if (const std::string_view option = include_option_of(word); !option.empty()) {
      note_option("-I", word.substr(option.size()));
    } else if (word.starts_with("--target=")) {
      note_option("-target", word.substr(word.find('=') + 1));
    } else if (is_any(word, {"-m32", "-m64"})) {
      word_size_ = word;
    } else if (word.starts_with("-Wl,")) {
      for (const auto& part : split(word.substr(4), ',')) note_option("-Xlinker", part);
    }
    probe_ |= is_probe(word);
    shared_ |= is_any(word, {"-shared", "--shared"});
    unlinked_ |= is_any(
        word, {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only", "--analyze", "--precompile"});
    cfi_runtime_ |= word == "-fsanitize-cfi-cross-dso" || word.starts_with("-fno-sanitize-trap");
    request_.cpp_library_is_settled |= is_any(word, {"-nostdlib", "-nostdlib++", "-nodefaultlibs"});
    request_.is_static |= is_any(word, {"-static", "--static", "-static-pie", "--static-pie"});
    request_.debug_option |= word.starts_with("-g");
  }

  void note_option(const std::string& option, const std::string& value) {
    if (option == "-x") language_ = value == "none" ? "" : value;
    if (option == "-l") ++linker_inputs_;
    if (option == "-D") request_.definitions.push_back(value);
    if (option == "-include") request_.sources.push_back(value);
    if (option == "-target") targets_i386_ = is_for_i386(value);
    if (option == "-I" || !include_option_of(option).empty())
      request_.include_folders.push_back(value);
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
    const bool is_cpp = language_.empty() ? is_any(suffix, {".C", ".cc", ".cpp", ".cxx", ".c++"})
                                          : language_ == "c++";
    request_.has_cpp_source |= is_cpp;
    if (is_cpp || (language_.empty() ? suffix == ".c" : language_ == "c")) {
      request_.sources.push_back(file);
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
    return std::ranges::any_of(sanitizers_, [&](const std::string& name) {
      // CFI traps unless it is told otherwise.
      return name.starts_with("cfi") ? cfi_runtime_ : !trapping_.contains(name);
    });
  }

  [[nodiscard]] Product product() const {
    if (probe_ || inputs_ + linker_inputs_ == 0) return Product::answer;
    if (unlinked_ || (inputs_ > 0 && header_inputs_ == inputs_)) return Product::unlinked;
    return shared_ ? Product::shared_library : Product::executable;
  }

  Request request_;
  std::string language_;   // of the last -x
  std::string word_size_;  // the last of -m32 and -m64
  std::set<std::string> sanitizers_;
  std::set<std::string> trapping_;
  int inputs_ = 0;
  int assembler_inputs_ = 0;
  int header_inputs_ = 0;
  int linker_inputs_ = 0;
  bool targets_i386_ = false;
  bool cfi_runtime_ = false;
  bool probe_ = false;
  bool shared_ = false;
  bool unlinked_ = false;
};

}  // namespace

Request read_request(const Words& arguments) { return Reader().read(arguments); }

}  // namespace ijon::wrapper
