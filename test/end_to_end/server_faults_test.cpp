// The faults of a server, and those that show only when time passes or a call fails.
#include <nlohmann/json.hpp>
#include <set>

#include "test/end_to_end/test_server.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

TEST_CASE("servers: a deadlock, an exit and a leak are found and replayed") {
  if (is_handed_over()) return;
  const Server server("features.c", {"-fsanitize=address"});
  for (const char* command : {"LOCK", "ORPHAN", "EXIT", "VANISH", "LEAK", "KEEP", "x"}) {
    write_file(server.folder / "seeds" / command, "x\n" + std::string(command) + "\n");
  }
  const Campaign campaign = server.search(
      "out", {"--socket", tcp, "-i", "seeds", "--max-execs", "7", "--timeout", "9000"}, {tcp});
  INFO(campaign.outcome.errors);
  const auto listing = nlohmann::json::parse(
      run_checked({"ijonctl", "-o", server.folder / "out", "crashes", "default", "--json"}).output);
  std::multiset<std::string> kinds;
  for (const auto& crash : listing.at("crashes")) {
    kinds.insert(crash.at("kind").get<std::string>());
    CHECK(run({"bash", "-c", crash.at("command").get<std::string>()}).status == crash_saved);
  }
  CHECK(kinds == std::multiset<std::string>{"deadlock", "deadlock", "exit", "exit", "memory-leak"});
  CHECK(server.play("messages", "KEEP\n", {"--socket", tcp}, {tcp}).status == 0);
  // The report takes longer than the run may.
  const Words slow{"--socket", tcp, "--timeout", "100", "--env", "ASAN_OPTIONS=symbolize=1"};
  CHECK(contains(server.play("messages", "OVERFLOW\n", slow, {tcp}).output,
                 "failed: heap-buffer-overflow"));
}

TEST_CASE("servers: the command for a finding has the limits of its campaign") {
  if (is_handed_over()) return;
  const Server server("styles.c", {"-fsanitize=address"});
  write_file(server.folder / "seeds/a", "x\n");
  write_file(server.folder / "seeds/b", "@grow\n");
  const Campaign campaign =
      server.search("out",
                    {"--socket", tcp, "--env", "GREEDY=1", "-i", "seeds", "--timeout", "9000",
                     "--malloc-limit", "50", "--max-execs", "20"},
                    {"poll", tcp});
  INFO(campaign.outcome.errors);
  const auto crashes = nlohmann::json::parse(
      run_checked({"ijonctl", "-o", server.folder / "out", "crashes", "default", "--json"}).output);
  const std::string command = crashes.at("crashes").at(0).at("command");
  CHECK(contains(command, "--timeout 18000"));  // a replay gets twice the time
  CHECK(run({"bash", "-c", command}).status == crash_saved);
}

TEST_CASE("servers: a reply that waits for a timer comes at once, and the clock has moved") {
  if (is_handed_over()) return;
  const Server server("libevent.c", {"-levent"});
  // With the second setting libevent uses a timerfd, and with the last two it uses select.
  for (const Words& settings : {Words{},
                                {"--env", "EVENT_PRECISE_TIMER=1"},
                                {"--env", "EVENT_NOEPOLL=1", "--env", "EVENT_NOPOLL=1"}}) {
    CAPTURE(settings);
    CHECK(server
              .play("messages", "LATER\n@ijon wait\nLATER\n", Words{"--socket", tcp} + settings,
                    {tcp})
              .output ==
          "< 220 ready\\n\n> LATER\\n\n> @ijon wait\\n\n< 250 at 1735689600\\n\n"
          "> LATER\\n\n< 250 at 1735689601\\n\n");
  }
}

TEST_CASE("servers: a call fails, or time passes, between two messages") {
  if (is_handed_over()) return;
  const auto check_variation = [](const std::string& variation, const std::string& bug,
                                  const std::string& words) {
    const Server server("lease.c");
    write_file(server.folder / "seeds/a", "TAKE\nUSE\n");
    const Words options{"--socket", tcp, "-i", "seeds", "--stop-on-crash", "--max-execs", "3000"};
    CHECK(server.search("plain", options, {bug, tcp}).outcome.status == 0);
    const Campaign campaign =
        server.search("out", options + Words{"--vary", variation}, {bug, tcp});
    INFO(campaign.outcome.errors);
    REQUIRE(campaign.outcome.status == crash_saved);
    CHECK(contains(campaign.outcome.errors, words));
    const nlohmann::json crashes = nlohmann::json::parse(
        run_checked({"ijonctl", "-o", server.folder / "out", "crashes", "default", "--json"})
            .output);
    CHECK(run({"bash", "-c", crashes.at("crashes").at(0).at("command")}).status == crash_saved);
  };
  check_variation("clock", "clock", "2 hours passed before");
  check_variation("clock", "timeout", " passed before");
  check_variation("allocations", "allocations", "the first malloc at lease.c:");
  check_variation("io", "io", "send at lease.c:");
}

TEST_CASE("servers: one that never serves again has failed, unless time frees it") {
  if (is_handed_over()) return;
  const Server server("stalls.c");
  const auto shown = [&](const std::string& style, const std::string& message, int timeout = 9000) {
    return server.play("messages", message + "\n",
                       {"--socket", tcp, "--timeout", std::to_string(timeout)}, {style, tcp});
  };
  for (const std::string style : {"alone", "helped", "joined"}) {
    CAPTURE(style);
    for (const char* message : {"PIPE", "PAUSE", "ENDLESS"})
      CHECK(contains(shown(style, message).output, "failed: deadlock in obey"));
    CHECK(contains(shown(style, "NAPS").output, "failed: SIGABRT"));
    CHECK(shown(style, "PENALTY").status == 0);
  }
  CHECK(contains(shown("alone", "DOZE", 300).output, "failed: hang"));
  CHECK(shown("alone", "GUARDED").status == 0);
  CHECK(shown("alone", "RETRY").status == 0);
}

TEST_CASE("servers: waits add up for a timeout of over a second") {
  if (is_handed_over()) return;
  const Server server("stalls.c");
  for (const std::string wait : {"LONG", "SLOW"}) {
    CHECK(server
              .play("messages", wait + "\n@ijon wait\n@ijon wait\n", {"--socket", tcp},
                    {"threads", tcp})
              .output.ends_with("wait\\n\n> @ijon wait\\n\n< 250 after 2 seconds\\n\n"));
  }
}

TEST_CASE("servers: a session that makes a helper fail is blamed, and the next has a new helper") {
  if (is_handed_over()) return;
  const Server server("stalls.c");
  for (const char* seed : {"1 ask", "2 fail", "3 ask again", "4 quit", "5 ask once more"})
    write_file(server.folder / "seeds" / seed, "HELPER " + std::string(seed + 2) + "\n");
  const Campaign campaign =
      server.search("out", {"--socket", tcp, "-i", "seeds", "--max-execs", "5"}, {"helped", tcp});
  INFO(campaign.outcome.errors);
  CHECK(campaign.inputs("crashes") == Words{session({"HELPER fail\n"})});
  CHECK(campaign.inputs("queue").size() == 4);
}

TEST_CASE("servers: a wait lets each kind of timer go off, also with threads") {
  if (is_handed_over()) return;
  const Server server("stalls.c");
  for (const auto& [style, timer] : {std::pair{"alone", "ALARM"},
                                     {"alone", "POSIX"},
                                     {"threads", "TIMERFD"},
                                     {"threads", "FUTEX"},
                                     {"alone", "SIGNAL"},
                                     {"threads", "POLL"},
                                     {"threads", "CONDITION"}}) {
    CAPTURE(style, timer);
    CHECK(contains(server
                       .play("messages", timer + std::string("\n@ijon wait\n"), {"--socket", tcp},
                             {style, tcp})
                       .output,
                   "> @ijon wait\\n\n< 250 a second later\\n\n"));
  }
}

}  // namespace
}  // namespace ijon::test
