// Projects are built as they are: with their own linker, visibility, word size and libraries.
#include <regex>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

// Only edges and the operands of comparisons lead to the abort within the budget.
constexpr std::string_view parser = R"(
  #include <stdlib.h>
  #include <string.h>
  __attribute__((visibility("default"))) void parse(const char* data, size_t size) {
    if (size >= 9 && data[0] == 'G' && data[1] == 'O' && memcmp(data + 2, "through", 7) == 0) abort();
  })";

constexpr std::string_view harness = R"(
  #include <stddef.h>
  void parse(const char* data, size_t size);
  int LLVMFuzzerTestOneInput(const char* data, size_t size) { return parse(data, size), 0; })";

constexpr std::string_view loading_harness = R"(
  #include <dlfcn.h>
  #include <stddef.h>
  int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    static void (*parse)(const char*, size_t);
    if (!parse) *(void**)&parse = dlsym(dlopen("./libparser.so", RTLD_NOW), "parse");
    return parse(data, size), 0;
  })";

// A folder with those three sources, in which commands run.
struct Workshop {
  Workshop() {
    write_file(folder / "parser.c", parser);
    write_file(folder / "harness.c", harness);
    write_file(folder / "loading.c", loading_harness);
  }

  void build(const Words& command) const {
    const Outcome outcome =
        run_checked(command, {.environment = environment, .directory = folder.path()});
    CAPTURE(command, outcome.errors);
    CHECK(outcome.errors.empty());
  }

  void build_library(const Words& flags = {}) const {
    build(Words{"ijon-cc", "-shared", "-fPIC", "parser.c", "-o", "libparser.so"} + flags);
  }

  [[nodiscard]] Campaign fuzz_for(int executions) const {
    return fuzz(folder / "out", {"--stop-on-crash", "--max-execs", std::to_string(executions)},
                {"./a.out"}, {.directory = folder.path()});
  }

  void check_solved_with_all_feedback() const {
    const Outcome outcome = fuzz_for(30'000).outcome;
    CAPTURE(outcome.errors);
    CHECK(outcome.status == crash_saved);
    CHECK_FALSE(contains(outcome.errors, "ijon-cc"));
  }

  void check_warns_once(const std::string& pattern) const {
    const std::string errors = fuzz_for(100).outcome.errors;
    const std::regex expression(pattern);
    CAPTURE(errors);
    CHECK(std::distance(std::sregex_iterator(errors.begin(), errors.end(), expression), {}) == 1);
  }

  TemporaryFolder folder;
  Environment environment;
};

std::string engine_archive(const std::string& name = "libijon-engine.a") {
  const std::string answer = run_checked({"ijon-cc", "-print-file-name=" + name}).output;
  return answer.substr(0, answer.find('\n'));
}

std::string any_linker() { return GENERATE("bfd", "gold", "lld-14", "lld-19", "mold"); }

TEST_CASE_METHOD(Workshop, "builds: a harness in a static library, under each linker") {
  const std::string linker = "--ld-path=ld." + any_linker();
  CAPTURE(linker);
  build({"ijon-cc", "-c", "-ffunction-sections", "harness.c", "parser.c"});
  build({"ar", "rc", "libboth.a", "harness.o", "parser.o"});
  build({"ijon-cc", linker, "-Wl,--gc-sections", "-fsanitize=fuzzer", "libboth.a"});
  check_solved_with_all_feedback();

  write_file(folder / "main.c", "int main(void) { return 7; }");
  build({"ijon-cc", linker, "-fsanitize=fuzzer", "main.c"});
  CHECK(run({folder / "a.out"}).status == 7);
}

TEST_CASE_METHOD(Workshop, "builds: a program that reads stdin, under each linker") {
  const std::string linker = "--ld-path=ld." + any_linker();
  CAPTURE(linker);
  write_file(folder / "main.c", R"(
    #include <unistd.h>
    void parse(const char* data, size_t size);
    int main(void) {
      char data[16];
      parse(data, read(0, data, sizeof data));
    })");
  build({"ijon-cc", linker, "main.c", "parser.c"});
  check_solved_with_all_feedback();
}

TEST_CASE("builds: no optional symbol of the shim is hidden, which gold would get wrong") {
  const Path folder = Path(engine_archive()).parent_path();
  const std::string symbols =
      run_checked({"readelf", "-sW", folder / "ijon-shim.o", folder / "ijon-harness.o"}).output;
  REQUIRE(contains(symbols, "UND ijon_has_harness"));
  CHECK_FALSE(contains(symbols, "WEAK   HIDDEN   UND ijon_"));
}

TEST_CASE_METHOD(Workshop, "builds: a harness in a shared library that is linked as needed") {
  build_library({"harness.c"});
  build({"ijon-cc", "-fsanitize=fuzzer", "-Wl,--as-needed", folder / "libparser.so"});
  check_solved_with_all_feedback();
}

TEST_CASE_METHOD(Workshop, "builds: hidden symbols cost a loaded library no feedback") {
  const std::string linker = "--ld-path=ld." + any_linker();
  CAPTURE(linker);
  write_file(folder / "library.map", "{ global: parse; local: *; };");
  write_file(folder / "program.map", "# {\n{ local: *; };");
  const Words hiding{linker, "-fvisibility=hidden", "-Wl,--exclude-libs,ALL"};
  build_library(hiding + Words{"-Wl,--version-script=library.map,-Bsymbolic,--no-undefined"});
  build(Words{"ijon-cc", "-fsanitize=fuzzer", "loading.c", "-Wl,--version-script,program.map"} +
        hiding);
  check_solved_with_all_feedback();
}

TEST_CASE_METHOD(Workshop, "builds: link-time optimisation and control-flow integrity") {
  const auto [variables, flags] = GENERATE(table<Environment, Words>({
      {{}, {"-flto", "-fsanitize=cfi"}},
      {{{"IJON_EDGES", "calls"}}, {"-flto=thin", "-fsanitize=cfi-icall", "-fuse-ld=lld"}},
      {{{"IJON_CC", "clang"}}, {"-flto", "-fsanitize=cfi", "-fuse-ld=gold"}},
      {{}, {"-flto", "-fsanitize=cfi", "-fsanitize-cfi-cross-dso"}},
      {{}, {"-flto=thin", "-fsanitize=safe-stack", "-fuse-ld=mold"}},
  }));
  CAPTURE(flags);
  environment = variables;
  build(
      Words{"ijon-cc", "-O2", "-fvisibility=hidden", "-fsanitize=fuzzer", "harness.c", "parser.c"} +
      flags);
  check_solved_with_all_feedback();
}

TEST_CASE_METHOD(Workshop, "builds: the engine's archive, with a wrapper or a plain compiler") {
  const auto [compiler, flags] = GENERATE(table<std::string, Words>({
      {"ijon-cc", {engine_archive()}},
      {"ijon-cc", {"-lFuzzingEngine"}},
      {"clang-19", {engine_archive()}},
      {"clang-19", {"-fsanitize=address", "-fuse-ld=lld", engine_archive()}},
      {"clang-19", {"-m32", engine_archive("libijon-engine-32.a")}},
  }));
  CAPTURE(compiler, flags);
  build(Words{compiler, "-fsanitize=fuzzer-no-link", "harness.c", "parser.c"} + flags);
  check_solved_with_all_feedback();
}

TEST_CASE_METHOD(Workshop, "builds: ijon-cc links the C++ library into a harness") {
  environment = {{"IJON_CC", GENERATE("gcc", "clang")}};
  write_file(folder / "harness.cpp", R"(
    #include <stdexcept>
    extern "C" int LLVMFuzzerTestOneInput(const char*, unsigned long) {
      try { throw std::runtime_error("thrown"); } catch (const std::exception&) { return 0; }
    })");
  build({"ijon-cc", "-fsanitize=fuzzer", "harness.cpp"});
  CHECK(run({folder / "a.out", folder / "harness.cpp"}).status == 0);

  build({"ijon-cc", "-fsanitize=fuzzer", "harness.c", "parser.c"});
  CHECK_FALSE(contains(run_checked({"readelf", "-d", folder / "a.out"}).output, "libstdc++"));
}

TEST_CASE_METHOD(Workshop, "builds: a program that replaces functions of libc") {
  std::string text = "#include <sys/syscall.h>\nlong syscall(long, ...);\n";
  for (const char* name :
       {"_exit",     "clock_gettime", "close",     "dup2",     "fflush",      "fork",
        "ftruncate", "getenv",        "getpid",    "kill",     "lseek",       "madvise",
        "mmap",      "mmap64",        "mprotect",  "mremap",   "open",        "open64",
        "prctl",     "pwrite",        "pwrite64",  "raise",    "read",        "realpath",
        "sigaction", "strdup",        "strtol",    "snprintf", "sigaltstack", "waitid",
        "waitpid",   "write",         "getrusage", "wait4",    "getauxval"}) {
    text += "long " + std::string(name) + "(void) { return syscall(SYS_exit_group, 9L); }\n";
  }
  write_file(folder / "mocks.c", text + R"(
    /* These have to work, since other libraries call them too. */
    void* memcpy(char* to, const char* from, long size) { while (size--) to[size] = from[size]; return to; }
    void* memset(char* to, int byte, long size) { while (size--) to[size] = byte; return to; }
    long strlen(const char* text) { return *text ? 1 + strlen(text + 1) : 0; }
    void parse(const char* data, long size);
    int main(void) {
      static char data[16];
      return parse(data, syscall(SYS_read, 0L, data, sizeof data)), 0;
    })");
  const Words flags = GENERATE(Words{}, Words{"-m32"}, Words{"-fsanitize=fuzzer", "harness.c"});
  CAPTURE(flags);
  build(Words{"ijon-cc", "-w", "-fno-builtin", "mocks.c", "parser.c"} + flags);
  check_solved_with_all_feedback();
}

TEST_CASE_METHOD(Workshop, "lost feedback: a program with the header alone") {
  write_file(folder / "main.c", "#include <ijon.h>\nint main(void) { return 0; }");
  build({"gcc", "-I", source_root() / "include", "main.c"});
  check_warns_once("a.out has the header alone");
}

TEST_CASE_METHOD(Workshop, "lost feedback: sources that a plain compiler built") {
  build({"gcc", "-c", "harness.c", "parser.c"});
  build({"ijon-cc", "-fsanitize=fuzzer", "harness.o", "parser.o"});
  check_warns_once("a.out has shown no edges");
}

TEST_CASE_METHOD(Workshop, "lost feedback: a library that a plain compiler linked") {
  build({"ijon-cc", "-c", "-fPIC", "parser.c"});
  build({"gcc", "-shared", "parser.o", "-o", "libparser.so"});
  build({"ijon-cc", "-fsanitize=fuzzer", "loading.c"});
  check_warns_once("libparser.so are lost in a run that crashes");
}

TEST_CASE_METHOD(Workshop, "lost feedback: a library to which the shim is not exported") {
  build_library();
  build({"ijon-cc", "-c", "loading.c"});
  build({"gcc", "loading.o", engine_archive()});
  check_warns_once("libparser.so gives no edges");
}

// The size and the offsets of the fields of each of our structures, but for those that mirror
// libc's or stay in the target.
Words segment_layout(const std::string& word_size) {
  const std::string dump =
      run_checked({"clang-19", word_size, "-fsyntax-only", "-DIJON_OFF", "-Xclang",
                   "-fdump-record-layouts-complete", "-I", source_root() / "include", "-x", "c",
                   source_root() / "instrument/protocol.h"})
          .output;
  Words lines;
  std::istringstream stream(dump);
  bool is_shared = false;
  for (std::string line; std::getline(stream, line);) {
    if (contains(line, "0 | struct ")) {
      is_shared = contains(line, "struct ijon_") && !contains(line, "ijon_program_header") &&
                  !contains(line, "ijon_loaded_object") && !contains(line, "ijon_stack") &&
                  !contains(line, "struct ijon_unit");
    }
    if (is_shared && contains(line, "|")) lines.push_back(line.substr(0, line.find(", align")));
  }
  return lines;
}

TEST_CASE("32 bits: the segment is laid out as for 64") {
  const Words layout = segment_layout("-m64");
  REQUIRE(layout.size() > 100);
  CHECK(segment_layout("-m32") == layout);
}

TEST_CASE_METHOD(Workshop, "32 bits: edges and comparisons, also in a library") {
  const auto [variables, flags] = GENERATE(table<Environment, Words>({
      {{}, {"-m32"}},
      {{}, {"-m32", "-fsanitize=address"}},
      {{{"IJON_EDGES", "calls"}}, {"--target=i686-linux-gnu", "-fuse-ld=lld"}},
      {{{"IJON_CC", "gcc"}}, {"-m32"}},
  }));
  CAPTURE(flags);
  environment = variables;
  build_library(flags);
  build(Words{"ijon-cc", "-fsanitize=fuzzer", "loading.c"} + flags);
  check_solved_with_all_feedback();
}

TEST_CASE("32 bits: each sample is solved") {
  const auto [sample, flag, budget] = GENERATE(table<std::string, std::string, int>({
      {"checksum", "-DSKIP_CHECK", 50'000},
      {"length", "-fsanitize=fuzzer", 100'000},
      {"lookup", "-fsanitize=fuzzer", 2'000'000},
      {"maze", "-g", 1'000'000},
      {"protocol", "-fsanitize=fuzzer", 2'000'000},
      {"scroller", "-g", 10'000},
  }));
  CAPTURE(sample);
  const TemporaryFolder folder;
  Words command{compile(folder, source_root() / "samples" / sample / (sample + ".c"),
                        {.flags = {"-m32", "-O2", "-Wall", "-Wextra", "-Werror", flag}})};
  if (sample == "checksum") command.emplace_back("@@");
  const Words options{"--stop-on-crash", "--max-execs", std::to_string(budget)};
  CHECK(fuzz(folder / "out", options, command).outcome.status == crash_saved);
}

}  // namespace
}  // namespace ijon::test
