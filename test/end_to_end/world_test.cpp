// Every run has the same random bytes and times, and an input's choices make calls fail.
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

constexpr int new_fault = 3;

const std::string headers =
    "#include <poll.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#include <time.h>\n#include <unistd.h>\n";

TEST_CASE(
    "world: an input reads the same numbers whole, from a snapshot, reused, and after a restart") {
  const TemporaryFolder folder;
  const Words flags = GENERATE(Words{"-O1"}, Words{"-O1", "-fsanitize=address"});
  const Path program =
      compile(folder, target_source("world.cpp"), {.compiler = "ijon-c++", .flags = flags});
  const Path notes = write_file(folder / "notes/lines", "");
  write_file(folder / "seeds/all", "abcdefghijklmnop");
  int campaigns = 0;
  for (const Words& way :
       {Words{"--always-fork", "--no-snapshots"}, {"--no-snapshots"}, {"--always-fork"}}) {
    const Words options{"--max-execs",    "300",           "-i",
                        folder / "seeds", "--allow-write", notes.parent_path()};
    CHECK(fuzz(folder / std::to_string(campaigns++), options + way, {program, notes})
              .inputs("hangs")
              .empty());
  }
  std::map<std::string, std::set<std::string>> readings;
  std::set<std::string> all;
  std::istringstream lines(read_file(notes));
  for (std::string input, reading; lines >> input >> reading;) {
    readings[input].insert(reading);
    all.insert(reading);
  }
  CHECK(all.size() > 20);
  for (const auto& [input, each] : readings) CHECK(each.size() == 1);

  const auto by_hand = [&](const Environment& environment) {
    return run({program, "/dev/stdout"}, {.environment = environment, .input = "ab"}).output;
  };
  CHECK(by_hand({}) != by_hand({}));
  CHECK(by_hand({{"IJON_WORLD", "1"}}) == by_hand({{"IJON_WORLD", "1"}}));
}

TEST_CASE("world: a process id is fixed where it is only a seed, and real elsewhere") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, headers + R"(int main(void) {
    srand(getpid() ^ time(0));
    char own[16] = "";
    if (readlink("/proc/self", own, sizeof own - 1) < 0 || atoi(own) != getpid()) abort();
    printf("%d\n", rand());
  })");
  const auto number = [&](const Environment& environment) {
    return run_checked({program}, {.environment = environment}).output;
  };
  CHECK(number({{"IJON_WORLD", "1"}}) == number({{"IJON_WORLD", "1"}}));
  CHECK(number({}) != number({{"IJON_WORLD", "1"}}));
}

TEST_CASE("world: sleeps take no time, but count toward the timeout") {
  const TemporaryFolder folder;
  const auto ending = [&](const std::string& body, const std::string& timeout) {
    const Path program = compile_text(folder, headers + "int main(void) { " + body + " }");
    return run({"ijonctl", "trace", "/dev/null", "-t", timeout, "--", program}).output.substr(0, 2);
  };
  CHECK(ending("long start = time(0); sleep(7200); if (time(0) - start != 7200) abort();",
               "86400000") == "ok");
  CHECK(ending("for (long end = time(0) + 3600; time(0) < end;) continue;", "20000") == "ok");
  CHECK(ending("struct timespec a, b; timespec_get(&a, 1); poll(0, 0, 20); timespec_get(&b, 1);"
               "if (a.tv_sec == b.tv_sec && b.tv_nsec - a.tv_nsec < 20000000) abort();",
               "20000") == "ok");
  CHECK(ending("for (int count = 0; count < 30; count++) usleep(10000);", "200") == "ha");
}

TEST_CASE("world: deadlines hold, a thread moves no clock, and a child draws its own bytes") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, headers + R"(
    #include <assert.h>
    #include <pthread.h>
    #include <semaphore.h>
    #include <sys/random.h>
    #include <sys/wait.h>
    sem_t done;
    void* post(void* unused) { usleep(20000), sem_post(&done); return unused; }
    int main(void) {
      long ours, theirs;
      int ends[2];
      pipe(ends);
      const int child = fork();
      getrandom(&ours, sizeof ours, 0);
      if (!child) write(ends[1], &ours, sizeof ours), _exit(0);
      read(ends[0], &theirs, sizeof theirs), wait(0);
      assert(ours != theirs);
      const long start = time(0);
      pthread_t thread;
      sem_init(&done, 0, 0);
      pthread_create(&thread, 0, post, 0);
      assert(sem_timedwait(&done, &(struct timespec){start + 600}) == 0);
      assert(time(0) >= start && time(0) < start + 600);
    })",
                                    {.flags = {"-w", GENERATE("-pie", "-static-pie")}});
  CHECK(run({program}, {.environment = {{"IJON_WORLD", "1"}}}).status == 0);
}

TEST_CASE("world: a choice leads to a fault, is said in words, and lasts through a rebuild") {
  const auto [variation, body, words] = GENERATE(table<std::string, std::string, std::string>(
      {{"allocations",
        "for (int count = 0; count < 3; count++) { free(p); p = malloc(8); if (count == 1) *p = 0; "
        "}",
        "the second malloc at target.c:8 failed"},
       {"io", "if (write(1, \"abcd\", 4) == 2) abort();",
        "the first write at target.c:8 came up short"},
       {"clock",
        "long start = time(0), age = time(0) - start; if (age > 3600 && age < 9000) abort();",
        "2 hours passed before the second reading of the clock"}}));
  const TemporaryFolder folder;
  const auto build = [&, body = body](const std::string& more) {
    return compile_text(folder, headers +
                                    "char* volatile p; int main(void) { if (getchar() == 'a') {\n" +
                                    body + "} " + more + "}");
  };
  const Words options{"--max-execs", "5000", "--stop-on-crash"};
  const Path program = build("");
  CHECK(fuzz(folder / "plain", options, {program}).outcome.status == 0);
  const Campaign campaign = fuzz(folder / "out", options + Words{"--vary", variation}, {program});
  REQUIRE(campaign.outcome.status == new_fault);
  CHECK(campaign.inputs("crashes") == Words{"a"});
  const Json fault =
      Json::parse(
          run({"ijonctl", "-o", folder / "out", "crashes", "default", "--json"}).output)["crashes"]
          .at(0);
  CHECK(fault["choices"] == Json{words});
  CHECK(run({"env", "-i", "sh", "-c", fault["command"]}).status > 128);
  build("puts(\"more code\");");
  CHECK(run({"ijonctl", "-o", folder / "out", "regress", "default"}).status == new_fault);
}

TEST_CASE("world: a choice keeps its call among new ones, in other builds, and as a seed") {
  const TemporaryFolder folder;
  const auto build = [&](const std::string& name, const std::string& more, const Words& flags) {
    return compile_text(folder,
                        headers + "char* volatile p; int main(void) {\n" + more +
                            "\nif (!(p = malloc(1))) for (;;) p = 0;\n*(p = malloc(2)) = 0;\n}",
                        {.flags = flags, .name = name});
  };
  const Path program = build("target", "", {"-O2"});
  // The hang at the first call does not hold up the second.
  REQUIRE(fuzz(folder / "out",
               {"--max-execs", "3000", "-t", "100", "--stop-on-crash", "--vary", "allocations"},
               {program})
              .outcome.status == new_fault);
  build("target", "p = malloc(3), p = malloc(4);", {"-O0"});
  const Outcome again = run({"ijonctl", "-o", folder / "out", "regress", "default"});
  CHECK(contains(again.output, "SIGSEGV"));
  CHECK(fuzz(folder / "seeded",
             {"-i", folder / "out/default/crashes", "--max-execs", "1", "--stop-on-crash"},
             {program})
            .outcome.status == new_fault);
}

TEST_CASE("world: the harness's own calls never fail, and the library's do") {
  const TemporaryFolder folder;
  const Path library = write_file(folder / "library.cpp", R"(#include <vector>
    int* volatile kept;
    void work(char letter) try {
      std::vector<int> numbers(9);
      kept = numbers.data();
    } catch (...) { if (letter == 'L') __builtin_trap(); })");
  const Words parts = GENERATE(Words{"-O0"}, Words{"-O2"}, Words{"-O2", "-shared"});
  const Path part =
      parts.back() != "-shared"
          ? library
          : compile(
                folder, library,
                {.compiler = "ijon-c++", .flags = parts + Words{"-fPIC"}, .name = "library.so"});
  const Path harness =
      compile_text(folder, headers + R"(#include <map>
    void work(char letter);
    char* volatile copy;
    static void copy_input() { copy = (char*)malloc(1), *copy = 0, free(copy); }
    extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) try {
      copy_input();
      std::map<int, int> model;
      for (int key = 0; key < 3; key++) model[key] = key;
      if (size > 0) work(data[0]);
      return 0;
    } catch (...) { abort(); })",
                   {.compiler = "ijon-c++", .flags = {parts.front(), "-fsanitize=fuzzer", part}});
  const Campaign campaign =
      fuzz(folder / "out", {"--max-execs", "20000", "--vary", "allocations"}, {harness});
  INFO(campaign.outcome.errors);
  CHECK(campaign.inputs("crashes").size() == 1);
  CHECK(contains(campaign.outcome.errors, "happens after the first new at library.cpp:4 failed"));
}

TEST_CASE("world: a mutant keeps its parent's choices, and a fault only those that it needs") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, headers + R"(void* volatile block;
    int main(void) {
      char text[8] = "";
      if (!(block = malloc(1))) puts("needless");
      if ((block = malloc(2)) || read(0, text, 7) < 7) return 0;
      if (strcmp(text, "retries") == 0) abort();
    })");
  const Campaign campaign =
      fuzz(folder / "out",
           {"--max-execs", "20000", "--max-len", "7", "--stop-on-crash", "--vary", "allocations"},
           {program});
  REQUIRE(campaign.outcome.status == new_fault);
  CHECK(campaign.inputs("crashes") == Words{"retries"});
  const Json listing =
      Json::parse(run({"ijonctl", "-o", folder / "out", "crashes", "default", "--json"}).output);
  CHECK(listing["crashes"].at(0)["choices"] == Json{"the first malloc at target.c:11 failed"});
  // A resume runs each input with its choices, with or without --vary.
  const Campaign resumed = fuzz(folder / "out", {"--max-execs", "1", "--stop-on-crash"}, {program});
  CHECK(resumed.outcome.status == new_fault);
  CHECK(resumed.number("edges_found") == campaign.number("edges_found"));
}

TEST_CASE("world: a typed test's example is shrunk, and shows a choice among its steps") {
  const TemporaryFolder folder;
  const Path tests = compile_text(folder, R"(#include <ijon/test.h>
    struct Stack {
      void push(int value) try { count++, values.push_back(new int(value)); } catch (...) {}
      ~Stack() { for (int* value : values) delete value; }
      std::vector<int*> values;
      size_t count = 0;
    };
    IJON_TEST(counts) {
      Stack stack;
      stack.values.reserve(1000);
      ijon::steps(ijon::step("push", [&](int value) { stack.push(value); }),
                  ijon::step("count", [&] { IJON_CHECK(stack.count == stack.values.size()); }));
    })",
                                  {.compiler = "ijon-c++", .flags = {"-std=c++17", "-O1"}});
  REQUIRE(fuzz(folder / "out", {"--max-execs", "20000", "--stop-on-crash", "--vary", "allocations"},
               {tests})
              .outcome.status == new_fault);
  const Json listing =
      Json::parse(run({"ijonctl", "-o", folder / "out", "crashes", "counts", "--json"}).output);
  CHECK(listing["crashes"].at(0)["example"] ==
        Json{"push(0)", "# the first new at target.cpp:3 failed", "count()"});
}

TEST_CASE("world: a call goes wrong only as its kind of file can") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, headers + R"(#include <sys/eventfd.h>
    #include <sys/socket.h>
    int main(void) {
      int ends[2];
      char text[8] = "";
      socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
      if (write(ends[0], text, 8) != 8 || read(ends[1], text, 8) != 8) abort();
      if (read(eventfd(1, 0), text, 8) != 8) abort();
      if (pipe(ends) != 0 || write(ends[1], text, 8) != 8) abort();
      if (read(ends[0], text, 8) != 8 || fread(text, 1, 2, fmemopen("ab", 2, "r")) != 2) abort();
      const long size = write(fileno(tmpfile()), text, 8);
      if (size == 4) __builtin_trap();
    })");
  const Campaign campaign = fuzz(folder / "out", {"--max-execs", "500", "--vary", "io"}, {program});
  CHECK(campaign.inputs("crashes").size() == 1);
  CHECK(contains(campaign.outcome.errors, "the first write at target.c:17 came up short"));
}

TEST_CASE("world: no file is newer than the clock, unless the program has made it so") {
  const TemporaryFolder folder;
  const Words flags = GENERATE(Words{"-O1"}, Words{"-fsanitize=address"}, Words{"-static"});
  const Path program = compile_text(folder, headers + R"(#include <assert.h>
    #include <sys/stat.h>
    #include <utime.h>
    int main(int count, char** arguments) {
      struct stat facts;
      assert(stat(arguments[0], &facts) == 0 && facts.st_mtime <= time(0));
      assert(fstat(fileno(fopen("new", "w")), &facts) == 0);
      assert(facts.st_mtime <= time(0) && facts.st_mtime + 60 > time(0));
      sleep(1), poll(0, 0, 20), fclose(fopen("new", "w"));
      assert(stat("new", &facts) == 0 && facts.st_mtime == time(0) && clock() < CLOCKS_PER_SEC);
      const time_t later = time(0) + 3600;
      utime("new", &(struct utimbuf){later, later});
      assert(lstat("new", &facts) == 0 && facts.st_mtime == later);
    })",
                                    {.flags = flags});
  CHECK(run({program}, {.environment = {{"IJON_WORLD", "1"}}, .directory = folder.path()}).status ==
        0);
}

TEST_CASE("world: an uncaught bad_alloc is no fault, and a leak on its way is") {
  const TemporaryFolder folder;
  const std::string handler = GENERATE("throw;", "return 0;");
  const Path harness = compile_text(
      folder,
      "int* volatile p;\nextern \"C\" int LLVMFuzzerTestOneInput(const char*, unsigned long) {\n"
      "int* first = p = new int;\ntry { p = new int; } catch (...) { p = 0; " +
          handler +
          " }\n"
          "delete first; delete p; return 0; }",
      {.compiler = "ijon-c++", .flags = {"-fsanitize=fuzzer,address"}});
  const Campaign campaign =
      fuzz(folder / "out", {"--max-execs", "3000", "--stop-on-crash", "--vary", "allocations"},
           {harness});
  CAPTURE(handler, campaign.outcome.errors);
  CHECK(campaign.outcome.status == (handler == "throw;" ? 0 : new_fault));
}

}  // namespace
}  // namespace ijon::test
