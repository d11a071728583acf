#include <algorithm>

#include "test/support/catch.h"
#include "test/support/files.h"
#include "wrapper/command.h"
#include "wrapper/request.h"
#include "wrapper/response_file.h"

namespace ijon::wrapper {
namespace {

Compiler clang(int version = 19) { return {{"clang"}, Family::clang, version}; }
Compiler gcc() { return {{"gcc"}, Family::gcc, 12}; }

Words wrap(std::string_view line, const Environment& environment = {},
           const Compiler& compiler = clang()) {
  return instrumented_arguments(read_request(split(line, ' ')), environment, compiler, "/ijon");
}

Request request(std::string_view line) { return read_request(split(line, ' ')); }

bool has(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

Words link_inputs(const Words& words) {
  Words inputs;
  std::copy_if(words.begin(), words.end(), std::back_inserter(inputs),
               [](const auto& word) { return word.ends_with(".a") || word.ends_with(".o"); });
  return inputs;
}

void fake_compiler(const test::Path& file, const std::string& macros = "") {
  test::write_file(file, "#!/bin/sh\necho '" + macros + "'\n");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
}

TEST_CASE("wrapper: probes pass through unchanged") {
  const char* line = GENERATE("", "-v", "--version", "-dumpmachine", "-print-search-dirs",
                              "-Wl,--version", "-o out -I include", "--version a.c");
  CHECK(wrap(line) == split(line, ' '));
}

TEST_CASE("wrapper: what a command line produces") {
  for (const char* line : {"-c a.c", "-E -", "-S a.c", "-MM a.c", "-fsyntax-only a.c", "-r a.o",
                           "-Wl,-r a.o", "a.hpp", "-x c-header a.in", "-shared -c a.c"}) {
    CAPTURE(line);
    CHECK(request(line).product == Product::unlinked);
  }
  for (const char* line : {"a.c", "-v a.c", "-MD -MF a.d a.c", "-lmain", "-xc -", "a.o -Xlinker -E",
                           "a.c -o -c", "-dumpbase a a.c"}) {
    CAPTURE(line);
    CHECK(request(line).product == Product::executable);
  }
  CHECK(request("-shared a.o").product == Product::shared_library);
  CHECK(request("-shared -Wl,--whole-archive,b.a").product == Product::shared_library);
}

TEST_CASE("wrapper: the archives surround the user's inputs") {
  CHECK(link_inputs(wrap("a.o b.a")) == Words{"/ijon/libijon-fence.a", "a.o", "b.a",
                                              "/ijon/libijon-calls.a", "/ijon/libijon-driver.a",
                                              "/ijon/libijon-deferred.a", "/ijon/ijon-shim.o"});
  CHECK(link_inputs(wrap("-shared -fsanitize=fuzzer a.o")) ==
        Words{"/ijon/libijon-fence.a", "a.o", "/ijon/libijon-calls.a", "/ijon/libijon-library.a"});
  CHECK(link_inputs(wrap("-r a.o")) == Words{"a.o"});
}

TEST_CASE("wrapper: only the link flag makes a harness") {
  CHECK(has(wrap("-fsanitize=address,fuzzer a.o"), "/ijon/ijon-harness.o"));
  CHECK(has(wrap("-fsanitize=fuzzer a.o"), "--wrap=main"));
  for (const char* line : {"a.o", "-fsanitize=fuzzer-no-link a.o", "-fsanitize=fuzzer -c a.c",
                           "-fsanitize=fuzzer -fno-sanitize=fuzzer a.o"}) {
    CHECK_FALSE(has(wrap(line), "--wrap=main"));
  }
}

TEST_CASE("wrapper: libFuzzer's and the user's coverage flags give way to ours") {
  CHECK(request("-fsanitize=address,fuzzer,undefined -fsanitize=fuzzer-no-link a.c").arguments ==
        Words{"-fsanitize=address,undefined", "a.c"});
  CHECK(request("-fsanitize-coverage=trace-pc-guard,no-prune a.c").arguments ==
        Words{"-fsanitize-coverage=no-prune", "a.c"});
}

TEST_CASE("wrapper: a sanitizer runtime is linked only for a sanitizer") {
  const char* without = "-fno-sanitize-link-runtime";
  CHECK(has(wrap("-fsanitize=fuzzer -fsanitize-coverage=edge a.o"), without));
  CHECK(has(wrap("-fsanitize=address -fno-sanitize=all a.o"), without));
  CHECK(has(wrap("-fsanitize=undefined -fsanitize-trap=all a.o"), without));
  CHECK_FALSE(has(wrap("-fsanitize=address,undefined -fsanitize-trap=all a.o"), without));
  CHECK_FALSE(has(wrap("a.o", {}, gcc()), without));
}

TEST_CASE("wrapper: coverage follows the compiler and the variables") {
  const std::string flag = "-fsanitize-coverage=";
  CHECK(has(
      wrap("a.c"),
      flag + "inline-8bit-counters,pc-table,indirect-calls,stack-depth,trace-cmp,control-flow"));
  CHECK(has(wrap("a.c", {}, clang(15)),
            flag + "inline-8bit-counters,pc-table,indirect-calls,stack-depth,trace-cmp"));
  CHECK(has(wrap("a.c", {}, gcc()), flag + "trace-pc,trace-cmp"));
  const std::string calls =
      flag + "trace-pc-guard,pc-table,indirect-calls,stack-depth,trace-cmp,control-flow";
  CHECK(has(wrap("a.c", {{"IJON_EDGES", "calls"}}), calls));
  CHECK(has(wrap("a.c", {{"IJON_CONTEXT", "1"}}), calls));
  CHECK(has(wrap("a.c", {{"IJON_CONTEXT", "1"}}), "-finstrument-functions-after-inlining"));
  CHECK(has(wrap("a.c", {{"IJON_CONTEXT", "1"}}, gcc()), "-finstrument-functions"));
  CHECK_THROWS(wrap("a.c", {{"IJON_EDGES", "call"}}));
  CHECK_THROWS(wrap("a.c", {{"IJON_CONTEXT", "yes"}}));
  CHECK_THROWS(wrap("a.c", {{"IJON_CONTEXT", "1"}, {"IJON_EDGES", "inline"}}));
}

TEST_CASE("wrapper: debug information unless the user chose") {
  CHECK(has(wrap("-c a.c"), "-g"));
  CHECK_FALSE(has(wrap("-c -g0 a.c"), "-g"));
  CHECK_FALSE(has(wrap("-c a.s"), "-g"));
}

TEST_CASE("wrapper: response files") {
  CHECK(parse_response_file("\xEF\xBB\xBF-c 'a b.c'\r\n-DX=\\\"y\\\" \"it's\"\r\n") ==
        Words{"-c", "a b.c", "-DX=\"y\"", "it's"});
  const Words odd{"a b", "\"", "\\", "'", "", "line\nbreak"};
  CHECK(parse_response_file(format_response_file(odd)) == odd);

  const test::TemporaryFolder folder;
  const std::string inner = "@" + test::write_file(folder / "inner", "b c").string();
  const std::string outer = "@" + test::write_file(folder / "outer", "a " + inner).string();
  CHECK(expand_response_files({outer, "@missing"}) == Words{"a", "b", "c", "@missing"});
  test::write_file(folder / "inner", outer);
  CHECK_THROWS(expand_response_files({outer}));
}

TEST_CASE("wrapper: the choice of compiler") {
  const test::TemporaryFolder folder;
  Environment environment{{"PATH", folder.path()}};
  CHECK_THROWS(find_compiler(Language::c, environment));

  for (const char* name : {"clang-9", "clang-17", "clang-18", "clang++-17", "clang-tidy-20"}) {
    fake_compiler(folder / name);
  }
  fake_compiler(folder / "clang", "#define __clang_major__ 15");
  CHECK(find_compiler(Language::c, environment).command == Words{folder / "clang-18"});
  CHECK(find_compiler(Language::cpp, environment).command == Words{folder / "clang++-17"});
  fake_compiler(folder / "clang", "#define __clang_major__ 16");
  CHECK(find_compiler(Language::c, environment).command == Words{folder / "clang"});

  fake_compiler(folder / "cache", "#define __GNUC__ 13");
  environment["IJON_CC"] = "cache cc";
  CHECK(find_compiler(Language::c, environment).family == Family::gcc);
  CHECK(find_compiler(Language::c, environment).command == Words{folder / "cache", "cc"});

  fake_compiler(folder / "other");
  fake_compiler(folder / "ijon-cc", "#define __GNUC__ 13");
  for (const char* wrong : {"missing", "clang-9", "other", "ijon-cc", " "}) {
    CAPTURE(wrong);
    environment["IJON_CC"] = wrong;
    CHECK_THROWS(find_compiler(Language::c, environment));
  }
}

}  // namespace
}  // namespace ijon::wrapper
