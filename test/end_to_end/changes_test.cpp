// True coverage, and a job for a change: --diff, --base, --sarif and --summary.
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

using Json = nlohmann::json;

struct Project {
  explicit Project(const std::string& name = "changed.cpp")
      : source(write_file(folder / name, read_file(target_source("changed.cpp")))) {
    write_file(folder / "seeds/empty", "");
    write_file(folder / "seeds/plain", "ab");
  }

  [[nodiscard]] Path build(const std::string& name, const Words& flags,
                           const std::string& clang = "clang++-19") const {
    return compile(folder, source,
                   {.compiler = "ijon-c++",
                    .flags = flags + Words{"-fsanitize=fuzzer"},
                    .environment = {{"IJON_CXX", clang}},
                    .name = name});
  }

  // The number and the text of the line that has the comment.
  [[nodiscard]] std::pair<int, std::string> line(const std::string& comment) const {
    std::istringstream lines(read_file(source));
    std::string text;
    int number = 1;
    for (; std::getline(lines, text) && !text.ends_with("// " + comment); number++) continue;
    return {number, text};
  }

  // One that adds the lines with these comments.
  [[nodiscard]] std::string diff(const Words& comments) const {
    std::string text = "--- a/old.cpp\n+++ b/" + source.filename().string() + "\n";
    for (const std::string& comment : comments) {
      text += "@@ -1,0 +" + std::to_string(line(comment).first) + " @@\n+" + line(comment).second +
              "\n";
    }
    return text;
  }

  [[nodiscard]] Outcome job(const Path& program, const Words& options,
                            const std::string& input = "") const {
    return fuzz(folder / "out", Words{"-i", folder / "seeds", "--max-len", "64"} + options,
                {program}, {.input = input, .directory = folder.path()})
        .outcome;
  }

  [[nodiscard]] std::string control(const Words& arguments) const {
    return run_checked(Words{"ijonctl", "-o", folder / "out"} + arguments).output;
  }

  [[nodiscard]] std::multiset<std::string> levels() const {
    const Json sarif = Json::parse(read_file(folder / "job.sarif"));
    std::multiset<std::string> found;
    for (const Json& result : sarif.at("runs").at(0).at("results"))
      found.insert(result.at("level").get<std::string>());
    return found;
  }

  TemporaryFolder folder;
  Path source;
};

TEST_CASE("changes: coverage is the same at every level of optimisation") {
  const auto [clang, flags] = GENERATE(
      table<std::string, Words>({{"clang++-19", {"-O0"}},
                                 {"clang++-14", {"-O2"}},
                                 {"clang++-19", {"-O2", "-fsanitize=address,undefined"}}}));
  INFO(clang << " " << flags.back());
  const Project project;
  const Path program = project.build("target", flags, clang);
  REQUIRE(project.job(program, {"--max-execs", "2"}).status == 0);
  CHECK(contains(project.control({"coverage", "default", "--lcov", project.folder / "info"}),
                 "reached"));
  const std::string info = read_file(project.folder / "info");
  INFO(info);
  const auto has = [&](const std::string& comment, const std::string& count) {
    return contains(info,
                    "\nDA:" + std::to_string(project.line(comment).first) + "," + count + "\n");
  };
  CHECK(has("after a throw", "1"));
  CHECK(has("handler", "1"));
  CHECK(has("at the start", "1"));
  CHECK(has("too long", "0"));
  CHECK(has("uncalled", "0"));
  CHECK(contains(info, "FNDA:1,(anonymous namespace)::require(bool)\n"));
  CHECK(contains(info, "BRDA:" + std::to_string(project.line("template").first) + ","));

  const Json advice =
      Json::parse(project.control({"roadblocks", "default", "--json", "--trial-execs", "0"}));
  CHECK(contains(advice.dump(), "case Value::rare"));
  CHECK(advice.at("uncalled").at(0).at("function") == "never_called(int)");
  CHECK(contains(project.control({"trace", project.folder / "seeds/empty", "--", program}),
                 "\n| empty\n"));
}

TEST_CASE("changes: a job tells which changed lines ran, and what stands before the others") {
  const Project project("a `[b](c)` <d>.cpp");
  const Path program = project.build("target", {"-O1"});
  const Outcome job = project.job(
      program, {"--max-execs", "2", "--diff", "-", "--sarif", "job.sarif", "--summary", "job.md"},
      project.diff({"after a throw", "too long", "uncalled"}));
  INFO(job.errors);
  CHECK(job.status == 0);
  CHECK(contains(job.errors, "1 of 3 changed lines ran"));
  const Json lines = Json::parse(project.control({"changes", "default", "--json"})).at("lines");
  REQUIRE(lines.size() == 3);
  CHECK(lines[0].at("reached") == true);
  CHECK(lines[1].at("line") == project.line("too long").first);
  CHECK(lines[1].at("roadblock").at("reason") == "never true: size > 100000");
  CHECK(contains(lines[2].at("roadblock").dump(), "leads to never_called()"));
  CHECK(project.levels() == std::multiset<std::string>{"note", "note"});
  CHECK(contains(read_file(project.folder / "job.sarif"),
                 "\"a%20%60%5Bb%5D%28c%29%60%20%3Cd%3E.cpp\""));
  CHECK_FALSE(contains(read_file(project.folder / "job.sarif"), "]("));
  CHECK(contains(read_file(project.folder / "job.md"), "- `` a `[b](c)` <d>.cpp:"));
  CHECK(project.control({"report", project.folder / "page.html"}).empty());
  CHECK(contains(read_file(project.folder / "page.html"), "1 of 3 changed lines ran"));

  CHECK(contains(
      project.job(program, {"--max-execs", "2", "--diff", "-"}, project.diff({"uncalled"})).errors,
      "cannot reach the change"));
  CHECK(project.job(program, {"--max-execs", "2", "--diff", "-"}, "no diff").status == 2);
}

TEST_CASE("changes: only the change is blamed, though an old bug trips the same check") {
  const Project project;
  write_file(project.folder / "seeds/old", "!O");
  const Path base = project.build("base", {"-O1"});
  const Words options{"--max-execs", "20000",   "--stop-on-crash", "--base",
                      base,          "--sarif", "job.sarif"};
  CHECK(project
            .job(project.build("renamed", {"-O1", "-Dparse=read_all"}),
                 {"--max-execs", "3", "--stop-on-crash", "--base", base, "--sarif", "job.sarif"})
            .status == 0);
  CHECK(project.levels() == std::multiset<std::string>{"warning"});
  const Path changed = project.build("changed", {"-O1", "-DCHANGED"});
  for (int round = 0; round < 2; round++) {
    CHECK(project.job(changed, options).status == 3);
    CHECK(project.levels() == std::multiset<std::string>{"error", "warning"});
    CHECK(contains(read_file(project.folder / "job.sarif"),
                   "\"startLine\": " + std::to_string(project.line("check").first)));
    CHECK_FALSE(project.control({"accept", "default"}).empty());
  }
  CHECK(project.job(changed, {"--max-execs", "3", "--base", "/bin/true"}).status == 1);
}

TEST_CASE("changes: an old fault in the same function excuses no new one") {
  // Both builds have the fault in `old`. The change adds another, or lets a second input reach it.
  const auto [flag, old, added] = GENERATE(table<std::string, std::string, std::string>(
      {{"-fsanitize=address", "leak = malloc(1), leak = 0;", "leak = malloc(2), leak = 0;"},
       {"-fsanitize=address", "if (data[0] == 'o' || IS_CHANGED) leak = malloc(1), leak = 0;", ""},
       {"-fsanitize=undefined", "sink = sink + 2147483647 + data[0];", "sink = 1 << data[0];"},
       {"-fsanitize=address", "if (!IS_CHANGED) sink = data[1];", "((char*)data)[1] = 0;"},
       {"-O1", "while (data[0] == 'o' || IS_CHANGED) sink++;", ""}}));
  CAPTURE(old);
  const TemporaryFolder folder;
  write_file(folder / "seeds/1", "o");
  write_file(folder / "seeds/2", "p");
  const auto build = [&, flag = flag, old = old, added = added](const std::string& name) {
    return compile_text(folder,
                        "#include <stdlib.h>\nvolatile int sink;\nvoid* volatile leak;\n"
                        "int LLVMFuzzerTestOneInput(const char* data, size_t size) {\n"
                        "if (size != 1 || (data[0] != 'o' && data[0] != 'p')) return 0;\n"
                        "if (IS_CHANGED) {" +
                            added + "}\n" + old + "\nreturn 0; }",
                        {.flags = {"-fsanitize=fuzzer", "-w", flag,
                                   name != "changed" ? "-DIS_CHANGED=0" : "-DIS_CHANGED=1"},
                         .name = name});
  };
  const Path base = build("base");
  const Words options{"-i",  folder / "seeds",  "--max-execs",    "2",      "-t",
                      "200", "--stop-on-crash", "--stop-on-hang", "--base", base};
  CHECK(fuzz(folder / "unchanged", options, {build("base-again")}).outcome.status == 0);
  CHECK(fuzz(folder / "out", options, {build("changed")}).outcome.status == 3);
}

TEST_CASE("changes: an old assertion stays old when its variable is renamed") {
  const TemporaryFolder folder;
  const auto build = [&](const std::string& name) {
    return compile_text(folder,
                        "#include <assert.h>\nint LLVMFuzzerTestOneInput(const char* data, long " +
                            name + ") { assert(" + name + " < 3); return 0; }",
                        {.flags = {"-fsanitize=fuzzer"}, .name = name});
  };
  const Campaign job =
      fuzz(folder / "out", {"--max-execs", "2000", "--stop-on-crash", "--base", build("before")},
           {build("after")});
  CHECK(job.outcome.status == 0);
  CHECK(contains(job.outcome.errors, "old fault"));
}

TEST_CASE("changes: a base that loads the changed library is refused") {
  const TemporaryFolder folder;
  const std::string line = "int work(int number) { return number + 1; }\n";
  const Path library =
      compile_text(folder, line, {.flags = {"-shared", "-fPIC"}, .name = "work.so"});
  const auto build = [&](const std::string& name) {
    return compile_text(folder, "int work(int); int main(void) { return !work(1); }",
                        {.flags = {library}, .name = name});
  };
  const Words options{"--max-execs", "2", "--base", build("base"), "--diff", "-"};
  const auto job = [&](const std::string& file) {
    return fuzz(folder / "out", options, {build("changed")},
                {.input = "--- " + file + "\n+++ " + file + "\n@@ -0,0 +1 @@\n+" + line})
        .outcome;
  };
  CHECK(job("notes.txt").status == 0);
  const Outcome refused = job("work.so.c");
  CHECK(refused.status == 1);
  CHECK(contains(refused.errors, "--base runs the target's own " + library.string()));
}

TEST_CASE("changes: a diff steers the search to one entry of many") {
  const TemporaryFolder folder;
  std::string text =
      "#include <stdint.h>\n#include <stdlib.h>\nvolatile int sink;\n"
      "int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {\n"
      "  if (size != 4) return 0;\n  switch (data[0] * 256 + data[1]) {\n";
  const std::string bug =
      "    case 7: if ((data[2] * 131 + data[3] * 71) % 1021 * 3 == 900) abort(); break;\n";
  text += bug;
  write_file(folder / "seeds/0", std::string("\0\7aa", 4));
  for (int index = 1; index < 250; index++) {
    text += "    case " + std::to_string(index * 257) + ": sink += " + std::to_string(index) +
            "; break;\n";
    write_file(folder / "seeds" / std::to_string(index),
               std::string(2, static_cast<char>(index)) + "aa");
  }
  const Path program =
      compile_text(folder, text + "  }\n  return 0;\n}\n", {.flags = {"-O1", "-fsanitize=fuzzer"}});
  const Path diff =
      write_file(folder / "diff", "--- target.c\n+++ target.c\n@@ -6,0 +7 @@\n+" + bug);
  const Words options{"-i", folder / "seeds", "--max-execs", "40000", "--stop-on-crash"};
  CHECK(fuzz(folder / "steered", options + Words{"--diff", diff}, {program}).outcome.status == 3);
  CHECK(fuzz(folder / "control", options, {program}).outcome.status == 0);
}

}  // namespace
}  // namespace ijon::test
