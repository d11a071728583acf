// Programs, wrappers and hosts as they are. The target is targets/hosted.c.
#include <unistd.h>

#include "test/end_to_end/probe.h"
#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

namespace fs = std::filesystem;

Path hosted(const TemporaryFolder& folder, const Build& build = {}) {
  return compile(folder, target_source("hosted.c"), build);
}

Path script(const TemporaryFolder& folder, const std::string& name, const std::string& body) {
  const Path file = write_file(folder / name, "#!/bin/sh\n" + body + "\n");
  fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  return file;
}

// Runs the seeds, and a few mutants of them, with ijond behind `host`.
Campaign run_seeds(const TemporaryFolder& folder, const Words& seeds, const Words& target,
                   const Words& host = {}, const Words& options = {}) {
  for (const std::string& seed : seeds) write_file(folder / "seeds" / seed, seed);
  const Words daemon{"ijond",  "-o", folder / "out", "-i", folder / "seeds", "-j", "1",
                     "--seed", "1",  "--max-execs",  "5"};
  return {run(host + daemon + options + Words{"--"} + target), folder / "out/default"};
}

nlohmann::json crashes_in(const TemporaryFolder& folder, const Surroundings& surroundings = {}) {
  const Words command{"ijonctl", "-o", folder / "out", "crashes", "default", "--json"};
  return nlohmann::json::parse(run_checked(command, surroundings).output).at("crashes");
}

std::string top_frame(const nlohmann::json& crashes) { return crashes.at(0).at("frames").at(0); }

bool is_permitted(const Words& wrapper) {
  if (run(wrapper + Words{"true"}).status == 0) return true;
  NOT_RUN("this system does not permit " + wrapper.front() + " here");
  return false;
}

void check_follows_inputs(Probe& probe) {
  CHECK(probe("abc").slots["MAX"]["0"] == "3");
  CHECK(probe("GO").signal == SIGABRT);
  CHECK(probe("abcde").slots["MAX"]["0"] == "5");
}

void check_saves_the_hang(const TemporaryFolder& folder, const Words& target, const Words& host) {
  const Campaign campaign = run_seeds(folder, {"a", "hang"}, target, host, {"-t", "200"});
  CAPTURE(campaign.outcome.errors);
  CHECK(campaign.outcome.status == 0);
  CHECK(campaign.inputs("hangs") == Words{"hang"});
}

// Runs its arguments where pidfd_open is denied, as under an old container's filter.
constexpr std::string_view without_pidfd = R"(
  #include <errno.h>
  #include <linux/filter.h>
  #include <linux/seccomp.h>
  #include <sys/prctl.h>
  #include <sys/syscall.h>
  #include <unistd.h>
  int main(int count, char** arguments) {
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_open, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {4, steps};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) return 1;
    return execvp(arguments[1], arguments + 1);
  })";

TEST_CASE("hosts: @@ may have an extension, and be part of an argument") {
  const TemporaryFolder folder;
  const Path program = hosted(folder);
  for (const Words& arguments :
       {Words{"@@.tar.gz"}, Words{"--file=@@.tar.gz"}, Words{"@@.tar.gz", "--file=@@.tar.gz"}}) {
    Probe probe(Words{program} + arguments, with_variable("HOSTED_EXTENSION", ".tar.gz"));
    check_follows_inputs(probe);
  }
  Probe with_output({program, "-o", "@@.out", "--file=@@"});
  check_follows_inputs(with_output);

  run_seeds(folder, {"a", "GO"}, {program, "@@.img"}, {}, {"--env", "HOSTED_EXTENSION=.img"});
  const Outcome replay = run({"sh", "-c", crashes_in(folder).at(0).at("command")});
  CHECK(replay.status == 128 + SIGABRT);
}

TEST_CASE("hosts: a wrapper that handles the input starts anew for each, and no other does") {
  const TemporaryFolder folder;
  const std::string program = hosted(folder);
  const std::string copy = folder / "copy";
  struct Case {
    std::string body;
    Words arguments;
    bool restarts;
  };
  for (const Case& each : {
           Case{"cp \"$1\" " + copy + "; exec " + program + " " + copy, {"@@"}, true},
           Case{"cp \"$1\" \"$1.x\"; " + program + " \"$1.x\"; rm \"$1.x\"", {"@@"}, true},
           Case{"exec " + program + " < \"$1\"", {"@@"}, true},
           Case{"sed -i s/x/y/ \"$1\"; " + program + " \"$1\"", {"@@"}, true},
           Case{"cat > " + copy + "; " + program + " " + copy, {}, true},
           Case{"cat | " + program, {}, true},
           Case{"cd /; " + program + " --file=\"$1\"", {"@@"}, false},
           Case{"exec " + program, {}, false},
       }) {
    CAPTURE(each.body);
    Probe probe(Words{script(folder, "wrapper", each.body)} + each.arguments);
    check_follows_inputs(probe);
    CHECK(probe("abc").edges != probe("abcde").edges);
    CHECK(probe.executor().take_warnings().size() == (each.restarts ? 1 : 0));
  }
}

TEST_CASE("hosts: a wrapper may turn an input down, or hang, and so may its program") {
  const TemporaryFolder folder;
  const std::string body = "case $(cat \"$1\") in no) exit 7;; wait) sleep 100;; esac\n";
  Probe probe({script(folder, "wrapper", body + hosted(folder).string() + " \"$1\""), "@@"});
  CHECK(probe("no").exit_status == 7);
  check_follows_inputs(probe);
  probe.limits.timeout = std::chrono::milliseconds{200};
  CHECK(probe("wait").ending == Ending::hang);
  CHECK(probe("hang").ending == Ending::hang);
}

TEST_CASE("hosts: a program that calls exec keeps its comparisons and the stack of its crash") {
  const std::string form = GENERATE("itself", "harness", "another", "another with gcc");
  CAPTURE(form);
  const TemporaryFolder folder;
  Build build;
  if (form == "harness") build.flags = {"-DHARNESS", "-fsanitize=fuzzer"};
  if (form.ends_with("gcc")) build.environment = {{"IJON_CC", "gcc"}};
  const Path first = hosted(folder, build);
  const Path second = form.starts_with("another") ? folder / "second" : first;
  if (second != first) fs::copy_file(first, second);
  write_file(folder / "seeds/seed", "abcdefgh");
  const Campaign campaign = fuzz(folder / "out",
                                 {"-i", folder / "seeds", "--max-execs", "2000", "--stop-on-crash",
                                  "--env", "HOSTED_EXEC=" + second.string()},
                                 {first});
  CAPTURE(campaign.outcome.errors);
  REQUIRE(campaign.inputs("crashes").size() == 1);
  CHECK(campaign.inputs("crashes").front().starts_with("\x55\x1e\xed\x5e"));
  CHECK(top_frame(crashes_in(folder)).starts_with("judge "));
}

TEST_CASE("hosts: a program that calls exec gets no snapshots, and no crash from them") {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(
    #include <ijon.h>
    #include <stdio.h>
    #include <unistd.h>
    int main(int count, char** arguments) {
      if (count == 1) return execl(arguments[0], arguments[0], "again", NULL);
      int steps = 0;
      while (getchar() != EOF) {
        for (volatile int work = 0; work < 3000; work++) continue;
        IJON_MAX(++steps);
      }
    })");
  write_file(folder / "seeds/seed", std::string(300, 'a'));
  const Campaign campaign =
      fuzz(folder / "out", {"-i", folder / "seeds", "--max-len", "400", "--max-execs", "100"},
           {program});
  CHECK(campaign.inputs("crashes").empty());
  CHECK(contains(read_file(campaign.folder / "state.json"), "calls exec"));
}

TEST_CASE("hosts: a hang is killed in a wrapper's PID namespace") {
  const Words wrapper{"unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"};
  if (!is_permitted(wrapper)) return;
  const TemporaryFolder folder;
  check_saves_the_hang(folder, wrapper + Words{hosted(folder)}, {});
}

TEST_CASE("hosts: a hang is killed where /proc hides its process") {
  const Words host{"unshare",
                   "--user",
                   "--map-root-user",
                   "--pid",
                   "--fork",
                   "--mount",
                   "sh",
                   "-c",
                   std::string("mount -t proc -o hidepid=ptraceable proc /proc && ") +
                       "setpriv --bounding-set=-all --inh-caps=-all \"$@\"",
                   "sh"};
  if (!is_permitted(host)) return;
  const TemporaryFolder folder;
  const Campaign campaign = run_seeds(folder, {"a", "hang"}, {hosted(folder)}, host,
                                      {"-t", "200", "--env", "HOSTED_UNDUMPABLE=1"});
  CHECK(campaign.inputs("hangs") == Words{"hang"});
  CHECK(contains(campaign.outcome.errors, "/proc does not show"));
}

TEST_CASE("hosts: a hang is killed where pidfd_open is denied") {
  const TemporaryFolder folder;
  const Words host{compile_text(folder, without_pidfd, {.compiler = "gcc", .name = "host"})};
  if (!is_permitted(host)) return;
  check_saves_the_hang(folder, {hosted(folder, {GENERATE("ijon-cc", "gcc")})}, host);
}

TEST_CASE("hosts: ijond ends although its parent ignores SIGCHLD") {
  const TemporaryFolder folder;
  check_saves_the_hang(folder, {hosted(folder, {"gcc"})}, {"env", "--ignore-signal=CHLD"});
}

TEST_CASE("hosts: a target reaches the segment from another namespace, or as another user") {
  const Words wrapper = GENERATE(Words{"unshare", "-rn"}, Words{"setpriv", "--reuid=65534",
                                                                "--regid=65534", "--clear-groups"});
  if (!is_permitted(wrapper)) return;
  const TemporaryFolder folder;
  fs::permissions(folder.path(), fs::perms::others_exec, fs::perm_options::add);
  for (const char* compiler : {"ijon-cc", "gcc"}) {
    const Words command = wrapper + Words{hosted(folder, {compiler})};
    CAPTURE(command, compiler);
    Probe probe(command);
    check_follows_inputs(probe);
    fs::remove_all(folder / "out");
    CHECK(run_seeds(folder, {"a", "GO"}, command + Words{"@@"}).inputs("crashes") == Words{"GO"});
  }
}

TEST_CASE("hosts: a sanitizer keeps the core limit that stops a dump into a pipe") {
  const TemporaryFolder folder;
  Probe probe(
      {hosted(folder, {.flags = {"-fsanitize=address"}, .environment = {{"IJON_CC", "gcc"}}})},
      with_variable("HOSTED_CORE_LIMIT", "1"));
  CHECK(probe("a").slots["MIN"]["0"] == "1");
}

TEST_CASE("hosts: crashes are listed without a symbolizer, and named by the one that is chosen") {
  const TemporaryFolder folder;
  const Words missing{"env", "ASAN_SYMBOLIZER_PATH=" + (folder / "missing").string()};
  run_seeds(folder, {"a", "GO"}, {hosted(folder)}, missing);
  const Outcome bare =
      run_checked(missing + Words{"ijonctl", "-o", folder / "out", "crashes", "default"});
  CHECK(contains(bare.output, "SIGABRT"));
  CHECK(contains(bare.output, "target+0x"));
  CHECK(contains(bare.errors, "ASAN_SYMBOLIZER_PATH names"));

  const Path chosen = script(folder, "chosen", R"(touch "$MARK" && exec llvm-symbolizer-19 "$@")");
  const Environment environment{{"ASAN_SYMBOLIZER_PATH", chosen},
                                {"MARK", folder / "ran"},
                                {"LLVM_SYMBOLIZER_OPTS", "--output-style=JSON"}};
  CHECK(top_frame(crashes_in(folder, {environment})).starts_with("judge "));
  CHECK(fs::exists(folder / "ran"));
}

}  // namespace
}  // namespace ijon::test
