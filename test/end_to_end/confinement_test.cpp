// A run harms none of the user's files, and finds none of an earlier run's.
#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"

namespace ijon::test {
namespace {

namespace fs = std::filesystem;

// It aborts if it finds a trace of an earlier run, and then changes all that it can reach.
constexpr const char* vandal = R"(
  #include <fcntl.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <sys/stat.h>
  #include <unistd.h>
  static void require(int holds) { if (!holds) abort(); }
  static int first_of(const char* path) { FILE* file = fopen(path, "r"); return file ? getc(file) : -2; }
  static void put(const char* path) { close(dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600), 9)); }
  int main(int count, char** words) {
    char beside[4200];
    snprintf(beside, sizeof beside, "%s.gz", words[1]);
    require(first_of("work") == 'w' && first_of("tree/inner/leaf") == 'l');
    require(first_of(beside) == -2 && first_of("new/file") == -2 && first_of("open/made") != 'x');
    if (first_of(words[1]) % 2) put("work"), unlink("tree/inner/leaf"), rmdir("tree/inner"), rmdir("tree");
    mkdir("new", 0700), put("new/file"), put(beside), put("open/made"), put("out/default/queue/made");
    unlink(words[1]);
    require(first_of(beside) == -1 && open("/dev/null", O_WRONLY) >= 0);
  })";

bool is_permitted(const Words& host, const Words& command = {"true"}) {
  const bool has_run = run(host + command).status == 0;
  if (!has_run) NOT_RUN("this machine refuses " + host.front());
  return has_run;
}

bool is_confined(const Outcome& outcome) {
  const bool is_open = contains(outcome.errors, "neither a mount namespace nor Landlock");
  if (is_open) NOT_RUN("this machine cannot confine a target");
  return !is_open;
}

TEST_CASE("confinement: writes are private and undone, apart from those that are allowed") {
  const std::string way = GENERATE("--no-auto", "--always-fork");
  // As we are, as a user with no privilege, and as a container's root who may make no namespace.
  const Words host = GENERATE(Words{"env"}, Words{"unshare", "--map-user=1000", "--map-group=1000"},
                              Words{"setpriv", "--bounding-set=-sys_admin", "--inh-caps=-all"});
  if (!is_permitted(host)) return;
  const TemporaryFolder folder;
  const Path program = compile_text(folder, vandal, {.flags = {"-w"}});
  write_file(folder / "work", "work");
  write_file(folder / "tree/inner/leaf", "leaf");
  fs::create_directory(folder / "open");
  const Outcome outcome =
      run(host + Words{"ijond", "-o", "out", "-j", "1", "--seed", "1", "--max-execs", "200", way,
                       "--stop-on-crash", "--allow-write", "open", "--", program, "@@"},
          {.directory = folder.path()});
  CAPTURE(host, way, outcome.errors);
  if (!is_confined(outcome)) return;
  CHECK(outcome.status == 0);
  CHECK(read_file(folder / "work") == "work");
  CHECK(fs::exists(folder / "tree/inner/leaf"));
  CHECK(fs::exists(folder / "open/made"));
  CHECK(!fs::exists(folder / "new"));
  CHECK(!fs::exists(folder / "out/default/queue/made"));
}

TEST_CASE("confinement: a rename works across the private layers, and is undone") {
  if (!is_permitted({"unshare", "-rm"})) return;
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(#include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    int main(void) {
      char name[] = "/dev/shm/ijon-XXXXXX";
      if (write(mkstemp(name), "w", 1) != 1 || access("result", F_OK) == 0) abort();
      if (rename(name, "result") || access(name, F_OK) == 0 || getc(fopen("result", "r")) != 'w') abort();
      if (rename("tree", "moved") || getc(fopen("moved/inner/leaf", "r")) != 'l') abort();
      if (access("tree", F_OK) == 0 || rename("moved", "full") == 0) abort();
    })");
  write_file(folder / "tree/inner/leaf", "leaf");
  write_file(folder / "full/file", "");
  const Outcome outcome = run({"ijond", "-o", "out", "-j", "1", "--seed", "1", "--max-execs", "50",
                               "--stop-on-crash", "--", program},
                              {.directory = folder.path()});
  CAPTURE(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(read_file(folder / "tree/inner/leaf") == "leaf");
}

TEST_CASE("confinement: a user's working folder may lie below another user's") {
  const Words user{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
  if (!is_permitted(user + Words{"unshare", "-rm"})) return;
  const TemporaryFolder folder;
  const Path program = compile_text(folder,
                                    "#include <stdlib.h>\n#include <sys/stat.h>\nint main(void) { "
                                    "if (mkdir(\"new\", 0700)) abort(); }");
  fs::create_directory(folder / "work");
  run_checked({"chmod", "a+rx", folder.path(), program});
  run_checked({"chown", "65534:65534", folder / "work"});
  if (!is_permitted(user, {"ijond", "--version"})) return;
  const Outcome outcome = run(user + Words{"ijond", "-o", "out", "-j", "1", "--seed", "1",
                                           "--max-execs", "10", "--stop-on-crash", "--", program},
                              {.directory = folder / "work"});
  CAPTURE(outcome.errors);
  CHECK(outcome.status == 0);
}

TEST_CASE("confinement: under libFuzzer's command line only the profile reaches the disk") {
  const TemporaryFolder folder;
  const Path harness = compile_text(folder, R"(
    #include <stdio.h>
    #include <stdlib.h>
    int LLVMFuzzerTestOneInput(const char* data, size_t size) {
      const char* names[] = {"work", getenv("LLVM_PROFILE_FILE")};
      for (int index = 0; index < 2; index++) {
        FILE* file = names[index] ? fopen(names[index], "w") : NULL;
        if (file) fputs("written", file), fclose(file);
      }
      return 0;
    })",
                                    {.flags = {"-fsanitize=fuzzer"}});
  write_file(folder / "work", "work");
  const Outcome outcome = run({harness, "-runs=0"}, {.directory = folder.path()});
  if (!is_confined(outcome)) return;
  CHECK(outcome.status == 0);
  CHECK(read_file(folder / "work") == "work");
  CHECK(read_file(folder / "default.profraw") == "written");
}

TEST_CASE("confinement: what a program makes while it initialises stays for its runs") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    int main(void) {
      char name[4200];
      sprintf(name, "%s/kept-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
      if (!mkdtemp(name)) abort();
      __AFL_INIT();
      if (!fopen(strcat(name, "/file"), "wx")) abort();
      return getchar();
    })");
  CHECK(fuzz(folder / "out", {"--max-execs", "100", "--stop-on-crash"}, {program}).outcome.status ==
        0);
}

}  // namespace
}  // namespace ijon::test
