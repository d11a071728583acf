// ---- Ways in ------------------------------------------------------------------------------------
// `main`, ijon::run_tests, and libFuzzer's function. Each chooses tests, and then runs them for
// ijond, for another engine, or as a unit test.
#ifdef IJON_COMPILER
extern "C" int LLVMFuzzerRunDriver(int*, char***, int (*)(const uint8_t*, size_t));
#endif

namespace ijon::testing {

inline Choice choice;

template <class>
inline const bool notes_own_call = has_own_call = true;

constexpr char usage[] =
    "usage: %s [OPTION...] [TEST...] [PATH...]\n"
    "Replays the examples in each file or folder, and then tries random cases unless only files\n"
    "are given. To fuzz, build with ijon-c++ and run: ijond -- %s [TEST...] [PATH...]\n"
    "  --cases=N       random cases for each test (default: 300)\n"
    "  --seed=N        of those cases (default: 1)\n"
    "  --timeout=S     seconds for one case; 0 for no limit (default: 10)\n"
    "  --examples=DIR  as a PATH, but the folder need not exist yet\n"
    "  --no-fork       run in this process, for a debugger; nothing is shrunk\n"
    "  --list          show the names of the tests\n";

// The part of ijond's segment that is for typed tests. Null if ijond did not start this program.
IJON_COLD_ inline ijon_tests* find_segment() {
#if defined(IJON_H) && !defined(IJON_OFF) && !defined(IJON_FOR_AFL_) && \
    !defined(IJON_FOR_LIBFUZZER_)
  ijon_log* log =
      ijon_shim_log != nullptr
          ? ijon_shim_log()
          : static_cast<ijon_log*>(ijon_map_segment(sizeof(ijon_log) + sizeof(ijon_tests)));
  if (log != nullptr && log->magic == IJON_MAGIC && log->version == IJON_LAYOUT_VERSION) {
    return reinterpret_cast<ijon_tests*>(log + 1);
  }
#endif
  return nullptr;
}

// Without the shim, ijond stops its first look at a program as soon as ijon.h has announced itself.
// This comes before that.
#ifndef IJON_COMPILER
IJON_COLD_ __attribute__((constructor(101))) static void announce_tests() {
  ijon_tests* const tests = find_segment();
  if (tests != nullptr && tests->is_present == 0) tests->is_present = has_header;
}
#endif

// Returns whether ijond shares it.
IJON_COLD_ inline bool find_shared_memory() {
  has_started = true;
  if (ijon_tests* const tests = find_segment()) return source.shared = tests, true;
  if (source.shared != nullptr) return false;
  void* memory =
      mmap(nullptr, sizeof(ijon_tests), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) refuse_use("mmap", "failed");
  source.shared = static_cast<ijon_tests*>(memory);
  return false;
}

IJON_ENTRY_ inline int test_one_input(const uint8_t* input, size_t size) {
  const Test& test = choice.pick(input, size);
  return test.run(input, size) ? 0 : -1;
}

IJON_COLD_ inline bool complain(const std::string& text) {
  std::fprintf(stderr, "ijon: %s\n", text.c_str());
  return false;
}

IJON_COLD_ inline bool read_number_option(const std::string& word, const char* flag,
                                          uint32_t& number) {
  if (word.rfind(flag, 0) != 0) return false;
  const char* const digits = word.c_str() + std::strlen(flag);
  const size_t size = std::strlen(digits);
  number = static_cast<uint32_t>(std::strtoul(digits, nullptr, 10));
  return size > 0 && size < 10 && std::strspn(digits, "0123456789") == size;
}

IJON_COLD_ inline bool read_word(const std::string& word, Options& options) {
  if (Test* const test = find_test(word)) return test->is_chosen = options.has_named_tests = true;
  if (word == "--list") return options.lists = true;
  if (word == "--no-fork") return options.forks = false, true;
  if (word.rfind("--examples=", 0) == 0) {
    const std::string path = word.substr(word.find('=') + 1);
    if (access(path.c_str(), F_OK) == 0) options.paths.push_back(path);
    return true;
  }
  if (word[0] == '-') {
    return read_number_option(word, "--cases=", options.cases) ||
           read_number_option(word, "--seed=", options.seed) ||
           read_number_option(word, "--timeout=", options.timeout) ||
           complain("cannot use the option " + word + "; --help lists them");
  }
  options.paths.push_back(word);
  return access(word.c_str(), F_OK) == 0 ||
         complain("there is no test, file or folder named " + word);
}

// IJON_TEST in the environment, and else the macro IJON_ONLY_TEST, overrule the command line.
IJON_COLD_ inline bool choose_tests(bool has_named_tests) {
  const char* name = std::getenv(IJON_TEST_VARIABLE);
#ifdef IJON_ONLY_TEST
  if (name == nullptr || *name == 0) name = IJON_QUOTE_(IJON_ONLY_TEST);
#endif
  const bool has_name = name != nullptr && *name != 0;
  for (Test* test = first_test; test != nullptr; test = test->next) {
    test->is_chosen = has_name ? test == find_test(name) : test->is_chosen || !has_named_tests;
  }
  choice.count = 0;
  choice.gather();
  return choice.count > 0 ||
         complain(std::string("this program has no test ") + (has_name ? name : "at all"));
}

IJON_COLD_ inline void tell_ijond(const Options& options) {
  std::string names, paths;
  for (const Test* test = first_test; test != nullptr; test = test->next) {
    if (test->is_chosen) (names += test->name) += '\n';
  }
  for (const std::string& path : options.paths) (paths += path) += '\n';
  if (names.size() >= IJON_TEST_LIST_BYTES || paths.size() >= IJON_TEST_LIST_BYTES) {
    refuse_use(first_test->name, "is one of too many tests or paths; name some of them");
  }
  std::memcpy(source.shared->names, names.c_str(), names.size() + 1);
  std::memcpy(source.shared->example_paths, paths.c_str(), paths.size() + 1);
  source.shared->is_present = has_listed;
}

// With the shim this does not return. Without it, ijond starts the program for each input.
IJON_COLD_ inline int run_for_engine([[maybe_unused]] int count, [[maybe_unused]] char** words) {
#ifdef IJON_COMPILER
  return LLVMFuzzerRunDriver(&count, &words, test_one_input);
#else
  std::string input;
  read_all(stdin, input);
  test_one_input(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  std::exit(0);
#endif
}

// Whether the shim is to read the command line: it has a flag of libFuzzer's, or is ijond's replay.
IJON_COLD_ inline bool is_for_shim([[maybe_unused]] int count, [[maybe_unused]] char** words) {
#ifdef IJON_COMPILER
  for (int index = 1; index < count; index++) {
    if (words[index][0] == '-' && words[index][1] != '-' &&
        std::strchr(words[index], '=') != nullptr)
      return true;
  }
  return std::getenv("IJON_STRICT") != nullptr || std::getenv("IJON_PLAYLIST") != nullptr;
#else
  return false;
#endif
}

// Returns the exit status: 0 if all passed, 1 if something failed, and 2 for wrong usage.
IJON_COLD_ inline int run_command_line(int count, char** words, bool owns_process) {
  Options options;
  options.owns_process = owns_process;
  for (Test* test = first_test; test != nullptr; test = test->next) test->is_chosen = false;
  const bool is_under_ijond = find_shared_memory(), is_by_shim = is_for_shim(count, words);
  std::vector<char*> others{words[0]};
  for (int index = 1; index < count; index++) {
    const std::string word = words[index];
    if (word == "--help" || word == "-h") return std::printf(usage, words[0], words[0]), 0;
    if (is_by_shim && word.rfind("--", 0) != 0 && find_test(word) == nullptr) {
      others.push_back(words[index]);
    } else if (!read_word(word, options)) {
      return 2;
    }
  }
  if (!choose_tests(options.has_named_tests)) return 2;
  if (options.lists) {
    for (const Test* test = first_test; test != nullptr; test = test->next) {
      if (test->is_chosen) std::puts(test->name);
    }
    return 0;
  }
  if (!is_under_ijond && !is_by_shim) return UnitRunner(options, choice).run_all() == 0 ? 0 : 1;
  if (is_under_ijond) tell_ijond(options);
  if (!is_under_ijond)
    source.shared->wants_transcript = steps_that_ran, source.shows_example = true;
  if (!owns_process) drop_signal_handlers();
  others.push_back(nullptr);
  return run_for_engine(static_cast<int>(others.size() - 1), others.data());
}

IJON_COLD_ inline int run_as_main(int count, char** words) {
  if (!has_own_call) return run_command_line(count, words, true);
  complain(
      "this program calls ijon::run_tests, but the linker took ijon's `main` and not the test "
      "framework's; include the framework's header before ijon/test.h, or define IJON_NO_MAIN");
  return 2;
}

#ifdef IJON_HAS_FRAMEWORK_
// A framework's `main` knows nothing of typed tests, and would pass without having run one.
IJON_COLD_ __attribute__((destructor)) static void require_own_call() {
  if (first_test == nullptr || has_own_call || has_started) return;
  complain("nothing runs this program's IJON_TESTs; call ijon::run_tests in a test or in `main`");
  std::fflush(nullptr);
  _exit(2);
}
#endif

IJON_ENTRY_ inline int run_for_libfuzzer(const uint8_t* input, size_t size) {
  if (choice.count == 0) {
    find_shared_memory();
    if (!choose_tests(false)) std::exit(2);
  }
  return test_one_input(input, size);
}

// A library that has a `main`, as those of test frameworks and fuzzers do, would lose it to ours.
#if !defined(IJON_NO_MAIN) &&                                                            \
    ((!defined(IJON_COMPILER) &&                                                         \
      (defined(IJON_LIBFUZZER) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION))) || \
     defined(GTEST_TEST) || defined(TEST_CASE) || defined(CATCH_TEST_CASE) ||            \
     defined(DOCTEST_TEST_CASE))
#define IJON_NO_MAIN
#endif

// These are templates so that a file that has checks, but no test, defines neither.
template <class>
IJON_UNCOVERED_ __attribute__((used)) int own_main(int count, char** words) {
  return run_as_main(count, words);
}

template <class>
IJON_UNCOVERED_ __attribute__((used)) int own_harness(const uint8_t* input, unsigned long size) {
  return run_for_libfuzzer(input, size);
}

template <class>
IJON_UNCOVERED_ __attribute__((used)) void own_report_hook() {
  has_undefined_behaviour = true;
}

// clang links UBSan's own weak hook before ours.
#define IJON_HOOK_BINDING_ ".weak "
#ifdef __clang__
#if __has_feature(undefined_behavior_sanitizer)
#undef IJON_HOOK_BINDING_
#define IJON_HOOK_BINDING_ ".globl "
#endif
#endif

// C++ cannot define a function on condition that the same file does not, but the assembler can.
// This template is instantiated, and so assembled, after all of the file's own functions.
#define IJON_UNLESS_DEFINED_(binding, name, function, symbol) \
  __asm__(".ifndef " name "\n" binding name "\n.set " name ", " symbol "\n.endif" ::"X"(function))

template <class Unused>
IJON_ENTRY_ void define_entries() {
#ifndef IJON_NO_MAIN
  IJON_UNLESS_DEFINED_(".weak ", "main", own_main<Unused>, "_ZN4ijon7testing8own_mainIvEEiiPPc");
#endif
#ifndef IJON_COMPILER
  IJON_UNLESS_DEFINED_(IJON_HOOK_BINDING_, "__ubsan_on_report", own_report_hook<Unused>,
                       "_ZN4ijon7testing15own_report_hookIvEEvv");
  IJON_UNLESS_DEFINED_(".weak ", "LLVMFuzzerTestOneInput", own_harness<Unused>,
                       "_ZN4ijon7testing11own_harnessIvEEiPKhm");
#endif
}

template <class Unused>
IJON_ENTRY_ int provide_entries() {
  define_entries<Unused>();
  return 0;
}

}  // namespace ijon::testing

namespace ijon {

// Does what our own `main` does with these arguments, and returns its exit status: 0 if all passed.
// Under ijond it serves the fuzzer, and does not return.
template <class Unused = void>
int run_tests(int count, char** words) {
  static_cast<void>(testing::notes_own_call<Unused>);
  return testing::run_command_line(count, words, false);
}

// The same for all tests, with the examples in a folder if one is given.
template <class Unused = void>
int run_tests(std::string examples = "") {
  char name[] = "tests";
  char* words[] = {name, examples.data(), nullptr};
  return run_tests<Unused>(examples.empty() ? 1 : 2, words);
}

}  // namespace ijon
