#include "support/diff.h"

#include "inspect/changes/places.h"
#include "support/error.h"
#include "test/support/catch.h"
#include "test/support/files.h"

namespace ijon {
namespace {

using Numbers = std::vector<std::uint32_t>;

Numbers numbers_of(const std::map<FileLine, std::vector<BlockId>>& lines) {
  Numbers numbers;
  numbers.reserve(lines.size());
  for (const auto& [at, blocks] : lines) numbers.push_back(100 * at.file + at.line);
  return numbers;
}

TEST_CASE("diff: names, renames, line ends and text that looks like a header") {
  const std::vector<ChangedFile> files = parse_diff(
      "\xef\xbb\xbf"
      "Subject: a change\r\n---\r\n"
      "diff --git a/x.c b/y.c\r\nrename from x.c\r\nrename to y.c\r\n"
      "--- a/old.c\r\n+++ \"b/caf\\303\\251\\t.c\"\r\n"
      "@@ -1,3 +1,3 @@ int f()\r\n\r\n--- a\r\n+++ b\r\n last\r\n\\ No newline at end of file\r\n"
      "--- gone.c\r\n+++ /dev/null\r\n@@ -1 +0,0 @@\r\n-x\r\n"
      "--- one/a b.c\t2020-01-01\r\n+++ two/a b.c\t2020-01-02\r\n@@ -5,2 +4,0 @@\r\n-x\r\n-y\r\n-- "
      "\r\n");
  REQUIRE(files.size() == 2);
  CHECK(files[0].path == "b/caf\xc3\xa9\t.c");
  CHECK(files[0].hunks.at(0).lines == std::vector<std::string>{"", "++ b", "last"});
  CHECK(files[0].hunks.at(0).edits.at(0).offset == 1);
  CHECK(files[1].path == "two/a b.c");
  CHECK(files[1].hunks.at(0).first_line == 5);
  CHECK(parse_diff("").empty());
}

TEST_CASE("diff: what is no whole unified diff is refused") {
  for (const char* text : {"1c1\n< a\n---\n> b\n", "--- a\n+++ b\n@@ -1 +1,2 @@\n a\n",
                           "--- a\n+++ b\n@@ -x +1 @@\n", "--- a\n+++ b\n@@ -1 +1 @@\n+a\n+b\n",
                           "--- a\n+++ b\n@@@ -1 -1 +1 @@@\n", "@@ -1 +1 @@\n-a\n+b\n"}) {
    INFO(text);
    CHECK_THROWS_AS(parse_diff(text), UsageError);
  }
}

TEST_CASE("diff: a file is known by its text, and a hunk that has moved is found") {
  const test::TemporaryFolder folder;
  const std::string ours =
      test::write_file(folder / "src/a.c", "f() {\n  one();\n  two();\n  // end\n}\n");
  const std::string other = test::write_file(folder / "other/a.c", "g() {\n  three();\n}\n");
  const SourceProgram program =
      parse_program("U\nF\t" + ours + "\nF\t" + other +
                    "\nD\tf\nB\t\treturn\nL\t0:1 0:2 0:3\nD\tg\nB\t\treturn\nL\t1:1 1:2\n");
  const auto changed = [&](const std::string& path, const std::string& hunk) {
    return find_changed_code(program, parse_diff("--- x\n+++ " + path + "\n" + hunk));
  };
  CHECK(numbers_of(changed("any/prefix/a.c", "@@ -40 +40,3 @@\n   one();\n+  two();\n+  // end\n")
                       .lines) == Numbers{3});
  CHECK(numbers_of(changed("b/src/a.c", "@@ -3 +2,0 @@\n-  check();\n").deletions) == Numbers{3});
  CHECK(changed("b/tests/a.c", "@@ -1,0 +2 @@\n+  four();\n").lines.empty());
  CHECK(changed("b/src/a.c", "@@ -1,0 +2 @@\n+  four();\n").warnings.size() == 1);
}

}  // namespace
}  // namespace ijon
