// Fuzzing servers with --socket: how they wait, connect and are contained.
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "support/descriptor.h"
#include "test/end_to_end/running_daemon.h"
#include "test/end_to_end/test_server.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

// Each reply must follow its own message, and the search must find a fault that takes two. The
// count in the reply shows that no run has seen another.
void check_style(const Server& server, const std::string& style, const std::string& socket) {
  CAPTURE(style, socket);
  const Words arguments{style, socket};
  const Outcome shown =
      server.play("messages", "@quiet\nHELLO\nx\n", {"--socket", socket}, arguments);
  CHECK(shown.status == 0);
  CHECK(shown.errors.empty());
  CHECK(shown.output == std::string(socket.starts_with("udp") ? "" : "< 220 ready\\n\n") +
                            "> @quiet\\n\n> HELLO\\n\n< 250 message 2\\n\n> x\\n\n< 500 what\\n\n");
  write_file(server.folder / "seeds/a", "BOOM\nHELLO\n");
  const Campaign campaign = server.search(
      style + socket.substr(0, 3),
      {"--socket", socket, "-i", "seeds", "--stop-on-crash", "--max-execs", "3000"}, arguments);
  INFO(campaign.outcome.errors);
  REQUIRE(campaign.outcome.status == crash_saved);
  CHECK(campaign.number("saved_hangs") == 0);
  const Outcome again =
      server.play("messages", campaign.inputs("crashes").at(0), {"--socket", socket}, arguments);
  CHECK(contains(again.output, "The server failed: SIGABRT in answer"));
  CHECK(again.status == crash_saved);
}

TEST_CASE("servers: the tests are isolated") {
  if (is_handed_over()) return;
  CHECK(::geteuid() != 0);
  CHECK(contains(run({"cat", "/proc/self/status"}).output, "CapEff:\t0000000000000000"));
  CHECK(run({"grep", "-c", ":", "/proc/net/dev"}).output == "1\n");
}

TEST_CASE("servers: each way to wait") {
  if (is_handed_over()) return;
  const Server server;
  for (const char* style : {"blocking", "stdio", "select", "poll", "epoll", "sleeps"}) {
    check_style(server, style, tcp);
  }
}

TEST_CASE("servers: threads and processes") {
  if (is_handed_over()) return;
  const Server server;
  for (const char* style : {"threads", "processes", "thread-pool", "process-pool"}) {
    check_style(server, style, tcp);
  }
}

TEST_CASE("servers: libevent") {
  if (is_handed_over()) return;
  check_style(Server("libevent.c", {"-levent"}), "libevent", tcp);
}

TEST_CASE("servers: datagrams and local sockets") {
  if (is_handed_over()) return;
  const Server server;
  check_style(server, "datagrams", "udp:7000");
  check_style(server, "polled-datagrams", "udp:7000");
  // The server removes what is at its path, which might be the socket of a real one.
  write_file(server.folder / "socket", "untouched");
  check_style(server, "poll", "unix:socket");
  CHECK(read_file(server.folder / "socket") == "untouched");
}

TEST_CASE("servers: in the background") {
  if (is_handed_over()) return;
  CHECK(
      contains(Server().play("messages", "HELLO\n", {"--socket", tcp}, {"background", tcp}).output,
               "< 250"));
}

TEST_CASE("servers: where namespaces are refused") {
  if (is_handed_over()) return;
  Server server;
  server.refuse_namespaces();
  check_style(server, "epoll", tcp);
  check_style(server, "polled-datagrams", "udp:7000");
  check_style(server, "sleeps", "unix:socket");
}

TEST_CASE("servers: random calls have the results that they have by hand") {
  if (is_handed_over()) return;
  const Server server("random_calls.c");
  for (const std::string socket : {"tcp:7000", "udp:7000"}) {
    CAPTURE(socket);
    const std::string by_hand = run_checked({server.program, socket, "1", "2", "3"}).output;
    const auto shown = nlohmann::json::parse(
        server
            .play("messages", "1\n2\n3\n", {"--socket", socket, "--json", "--timeout", "60000"},
                  {socket})
            .output);
    std::string replies;
    for (const auto& message : shown.at("messages")) {
      const std::string text = message.at("text");
      if (message.at("from") == "server") replies += text.substr(0, text.rfind('\\')) + "\n";
    }
    CHECK(std::ranges::count(by_hand, '\n') == 3);
    CHECK(replies == by_hand);
  }
}

TEST_CASE("servers: directives open other connections") {
  if (is_handed_over()) return;
  const Server server("features.c");
  const auto shown = [&](const std::string& input) {
    return server.play("messages", input, {"--socket", tcp}, {tcp}).output;
  };
  CHECK(shown("POST\n@ijon client 2\nREAD\n").ends_with("2> READ\\n\n2< 200 ok\\n\n"));
  CHECK(contains(shown("POST\n@ijon close\nREAD\n"), "The server failed: SIGABRT"));
  CHECK(contains(shown("PASV\nSTOR\n@ijon secondary\nfile\n"), "s1> file\\n\n< 226 got file"));
  for (const std::string command : {"PROXY", "RESOLVE", "FORWARD"}) {
    CAPTURE(command);
    CHECK(contains(shown(command + "\n@ijon secondary\n@ijon carry ID\nanswer ID\n"),
                   "s1> answer 4711\\n\n< 226 got answer 4711"));
  }
  CHECK(contains(shown("PROXY\n"), "< 425 refused"));
  CHECK(contains(server.play("messages", "@ijon client 0\n", {"--socket", tcp}, {tcp}).errors,
                 "cannot read the directive"));
}

TEST_CASE("servers: the search opens other connections, and carries values") {
  if (is_handed_over()) return;
  const Server server("features.c");
  for (const auto& [commands, seed] : {std::pair{"POST READ", "POST\nREAD\n"},
                                       {"PASV STOR", "PASV\nSTOR\nBOOM\n"},
                                       {"OPEN USE ", "OPEN\nUSE 1\n"}}) {
    CAPTURE(commands);
    write_file(server.folder / "seeds/a", seed);
    const Campaign campaign =
        server.search(std::string(commands, 4),
                      {"--socket", tcp, "-i", "seeds", "--stop-on-crash", "--max-execs", "5000"},
                      {tcp, commands});
    CHECK(campaign.outcome.status == crash_saved);
  }
}

TEST_CASE("servers: send carries the value that a running server draws") {
  if (is_handed_over()) return;
  const Server server("features.c");
  const Words options{"--socket", tcp, "--to", "carried"};
  REQUIRE(server.play("messages", "OPEN\n@ijon carry ID\nUSE ID\n", options, {tcp}).status ==
          crash_saved);
  CHECK(contains(read_file(server.folder / "carried"), " after id= until ;\n"));
  BackgroundProcess real({server.program, tcp});
  run_checked({"ijonctl", "send", server.folder / "carried", "--socket", tcp});
  CHECK(real.wait().signal == SIGABRT);
}

TEST_CASE("servers: threads are carried over in each kind of build") {
  if (is_handed_over()) return;
  std::vector<std::pair<std::string, std::string>> builds{
      {"-fsanitize=address", "clang-19"}, {"-fsanitize=address", "gcc"}, {"-static", "clang-19"}};
#ifdef __x86_64__
  builds.emplace_back("-m32", "clang-19");
#endif
  const auto [flag, compiler] = GENERATE_REF(from_range(builds));
  CAPTURE(flag, compiler);
  const Server server("styles.c", {flag}, {{"IJON_CC", compiler}});
  const Outcome shown =
      server.play("messages", "HELLO\nBOOM\n", {"--socket", tcp}, {"thread-pool", tcp});
  CHECK(contains(shown.output, "< 250 message 1\\n\n> BOOM\\n\nThe server failed: "));
}

TEST_CASE("servers: a sleep takes no time, and a long message arrives whole") {
  if (is_handed_over()) return;
  const Server server;
  const Words options{"--socket", tcp, "--timeout", "20000"};
  CHECK(contains(server.play("messages", "@nap\nx\n", options, {"blocking", tcp}).output,
                 "> @nap\\n\n< 252 awake\\n\n> x\\n\n"));
  std::string lines;
  for (int count = 0; count < 100'000; count++) lines += "@quiet\n";
  CHECK(
      contains(server.play("messages", session({lines, "HELLO\n"}), options, {"stdio", tcp}).output,
               "< 250 message 100001"));
}

TEST_CASE("servers: one that does not listen there gets a reason") {
  if (is_handed_over()) return;
  const Server server;
  const auto errors = [&](const Words& arguments) {
    const Campaign campaign =
        server.search("out", {"--socket", tcp, "--max-execs", "1"}, arguments);
    CHECK(campaign.outcome.status == 1);
    return campaign.outcome.errors;
  };
  CHECK(contains(errors({"poll", "tcp:7001"}), "listens on tcp:7001, but not on tcp:7000"));
  const std::string ended = errors({});
  CHECK(contains(ended, "ended with exit status 1 before it listened on tcp:7000"));
  CHECK(contains(ended, "two arguments, please"));
  for (const Words& wrong : std::vector<Words>{{"--socket", "tcp:0"},
                                               {"--socket", "7000"},
                                               {"--socket", "tcp:localhost:7000"},
                                               {"--scratch", "."},
                                               {"--socket", tcp, "--only-ascii"}}) {
    CAPTURE(wrong);
    CHECK(server.search("out", wrong + Words{"--max-execs", "1"}, {}).outcome.status == 2);
  }
}

// The test's own sockets: TCP and UDP on one port of loopback, and one for local datagrams.
struct Listeners {
  explicit Listeners(const Path& path) {
    for (bool is_bound = false; !is_bound;) {
      stream = Descriptor{::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
      sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
      socklen_t size = sizeof address;
      auto* const general = reinterpret_cast<sockaddr*>(&address);
      REQUIRE(::bind(stream.get(), general, size) == 0);
      REQUIRE(::getsockname(stream.get(), general, &size) == 0);
      is_bound = ::bind(datagrams.get(), general, size) == 0;
      port = std::to_string(ntohs(address.sin_port));
    }
    REQUIRE(::listen(stream.get(), SOMAXCONN) == 0);
    sockaddr_un name{AF_UNIX};
    path.string().copy(name.sun_path, sizeof name.sun_path - 1);
    REQUIRE(::bind(local.get(), reinterpret_cast<sockaddr*>(&name), sizeof name) == 0);
  }

  // Counts the connections and datagrams since the last call.
  [[nodiscard]] int arrivals() const {
    int count = 0;
    while (Descriptor{::accept(stream.get(), nullptr, nullptr)}) count++;
    for (const Descriptor* socket : {&datagrams, &local}) {
      while (::recv(socket->get(), nullptr, 0, MSG_DONTWAIT) >= 0) count++;
    }
    return count;
  }

  Descriptor stream;
  Descriptor datagrams{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  Descriptor local{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  std::string port;
};

TEST_CASE("servers: nothing gets out, and no port is bound") {
  if (is_handed_over()) return;
  Server server("reaching.c", {"-lresolv"});
  const bool is_private = GENERATE(true, false);
  if (!is_private) server.refuse_namespaces();
  const Listeners listeners(server.folder / "local");
  const Words arguments{listeners.port, server.folder / "local"};
  // The control: by hand every way works, and the lookup of a name is the eighth.
  CHECK(run(Words{server.program} + arguments).output ==
        "reached: tcp child raw sendto sendmsg sendmmsg local\n");
  CHECK(listeners.arrivals() == 8);

  // The server is told to listen on the port that the test holds.
  const std::string taken = "tcp:" + listeners.port;
  const Outcome shown = server.play("messages", "", {"--socket", taken}, arguments + Words{taken});
  // In a private network its datagrams are lost, and once it listens, it connects to itself.
  const std::string datagrams = " sendto sendmsg sendmmsg";
  const std::string reached = is_private ? datagrams + " tcp child raw" + datagrams : "";
  CHECK(shown.output.starts_with("< reached:" + reached + "\\n\n"));
  CHECK(listeners.arrivals() == 0);
}

TEST_CASE("servers: the scratch folder is reset for each run") {
  if (is_handed_over()) return;
  const Server server;
  write_file(server.folder / "home/log", "1");
  write_file(server.folder / "home/folder/doomed", "");
  for (const char* name : {"a", "b", "c"}) {
    write_file(server.folder / "seeds" / name, std::string("@mark\n") + name);
  }
  const Words options{"--socket", tcp, "--env", "MARKS=1", "-i", "seeds", "--max-execs", "3"};
  const Campaign reset =
      server.search("reset", options + Words{"--scratch", "home"}, {"poll", tcp});
  CHECK(reset.number("execs_done") == 3);
  CHECK(reset.number("saved_crashes") == 0);
  CHECK(read_file(server.folder / "home/log") == "1");
  CHECK(list_folder(server.folder / "home").size() == 2);
  const Campaign shared = server.search(
      "shared", options + Words{"--cwd", "home", "--allow-write", server.folder / "home"},
      {"poll", tcp});
  CHECK(contains(shared.outcome.errors, "crash"));
  CHECK(read_file(server.folder / "home/log") == "1more");
}

TEST_CASE("servers: snapshots between messages") {
  if (is_handed_over()) return;
  const Server server;
  const std::string style = GENERATE("epoll", "thread-pool", "datagrams");
  const std::string socket = style == "datagrams" ? "udp:7000" : tcp;
  CAPTURE(style);
  std::string lines;
  for (char letter = 'a'; letter < 'm'; letter++) lines += std::string(20, letter) + "\n";
  write_file(server.folder / "seeds/long", lines);
  write_file(server.folder / "seeds/short", "@quiet\n");
  const Campaign campaign = server.search(
      "out", {"--socket", socket, "--env", "SLOW=1", "-i", "seeds", "--max-execs", "400"},
      {style, socket});
  const auto status = nlohmann::json::parse(
      run_checked({"ijonctl", "-o", server.folder / "out", "status", "--json"}).output);
  const auto& snapshots = status.at("targets").at(0).at("snapshots");
  CHECK(snapshots.at("off_because").get<std::string>().empty());
  CHECK(snapshots.at("runs") > 0);
}

TEST_CASE("servers: one with a single thread is reused, until it forks") {
  if (is_handed_over()) return;
  const Server server;
  for (const std::string style : {"epoll", "processes"}) {
    CAPTURE(style);
    const Campaign campaign = server.search(
        style, {"--socket", tcp, "--no-snapshots", "--max-execs", "300"}, {style, tcp});
    const auto status = nlohmann::json::parse(
        run_checked({"ijonctl", "-o", server.folder / style, "status", "--json"}).output);
    const auto& reuse = status.at("targets").at(0).at("reuse");
    CHECK(campaign.number("execs_done") == 300);
    CHECK((reuse.at("runs") > 0) == (style == "epoll"));
    CHECK(reuse.at("off_because").get<std::string>().empty() == (style == "epoll"));
  }
}

TEST_CASE("servers: a running one is annotated by name") {
  if (is_handed_over()) return;
  const Server server;
  const std::string style = GENERATE("epoll", "thread-pool");
  CAPTURE(style);
  write_file(server.folder / "seeds/three", "HELLO\nHELLO\nHELLO\n");
  RunningDaemon daemon(
      server.folder / "out",
      {"--no-auto", "--socket", tcp, "-i", "seeds", "--", server.program, style, tcp},
      {.directory = server.folder.path()});
  REQUIRE(daemon.advances());
  const std::string place = line_of(target_source("servers/dialogue.h"), "500 what");
  daemon.order({"annotate", "default", place, "IJON_SET(count)"});
  CHECK(eventually(
      [&] { return daemon.annotation_with("IJON_SET(count)").value("distinct", 0) >= 3; }));
}

TEST_CASE("servers: a template does not grow old") {
  if (is_handed_over()) return;
  const Server server;
  const Path output = server.folder / "out";
  // The server aborts if the time that it remembers is more than two seconds old.
  BackgroundProcess daemon({"ijond", "-o", output, "-j", "1", "--socket", tcp, "--no-annotations",
                            "--", server.program, "timeout", tcp});
  REQUIRE(eventually([&] { return !list_folder(output / "default/queue").empty(); }));
  run_checked({"ijonctl", "-o", output, "pause", "default"});
  std::this_thread::sleep_for(std::chrono::milliseconds{3100});
  const std::string before = read_stats(output / "default/fuzzer_stats").at("execs_done");
  run_checked({"ijonctl", "-o", output, "resume", "default"});
  REQUIRE(eventually(
      [&] { return read_stats(output / "default/fuzzer_stats").at("execs_done") != before; }));
  daemon.stop();
  // The search may also have found the dialogue's own fault, further down the same stack.
  const auto listing = nlohmann::json::parse(
      run_checked({"ijonctl", "-o", output, "crashes", "default", "--json"}).output);
  const auto is_too_old = [](const nlohmann::json& crash) {
    return crash.at("frames").empty() || contains(crash.at("frames").at(0).dump(), "with_timeout");
  };
  INFO(listing.dump(1));
  CHECK(std::none_of(listing.at("crashes").begin(), listing.at("crashes").end(), is_too_old));
}

TEST_CASE("servers: the sample is solved from no seed, and every command takes its finding") {
  if (is_handed_over()) return;
  const TemporaryFolder folder;
  const Path program = compile(folder, source_root() / "samples/server/server.c",
                               {.flags = {"-O2", "-g", "-Wall", "-Wextra", "-Werror"}});
  const std::string port = Listeners(folder / "local").port;
  const Words socket{"--socket", "tcp:" + port};
  const Words ijonctl{"ijonctl", "-o", folder / "out"};
  // The port is one of the search's tokens, so each port gives another campaign. The budget is for
  // the unluckiest.
  const Campaign campaign = fuzz(
      folder / "out", socket + Words{"--stop-on-crash", "--max-execs", "60000"}, {program, port});
  REQUIRE(campaign.outcome.status == crash_saved);

  const auto crashes =
      nlohmann::json::parse(run_checked(ijonctl + Words{"crashes", "default", "--json"}).output);
  const std::string command = crashes.at("crashes").at(0).at("command");
  const Outcome replayed = run({"bash", "-c", command});
  CHECK(replayed.status == crash_saved);
  CHECK(contains(replayed.output, "The server failed: SIGABRT in enter"));
  CHECK(contains(run_checked(ijonctl + Words{"annotations", "default"}).output, "<replies>"));
  // A campaign that has solved it has no roadblock left.
  fuzz(folder / "brief", socket + Words{"--max-execs", "300"}, {program, port});
  CHECK(contains(run_checked({"ijonctl", "-o", folder / "brief", "roadblocks", "default"}).output,
                 "server.c"));
  run_checked(ijonctl + Words{"report", folder / "report.html"});
  CHECK(contains(read_file(folder / "report.html"), "ijonctl messages"));

  const Path finding = list_folder(campaign.folder / "crashes").at(0);
  BackgroundProcess real({program, port});
  const Outcome sent = run_checked(Words{"ijonctl", "send", finding} + socket);
  CHECK(contains(sent.output, "< 230 welcome\\r\\n\n"));
  CHECK(real.wait().signal == SIGABRT);
}

TEST_CASE("servers: minimize drops messages, and shortens the others") {
  if (is_handed_over()) return;
  const Server server;
  const Outcome outcome = server.play("minimize", "x\nHELLO there\ny\nBOOM!\nz\n",
                                      {"--socket", tcp, "--to", "least"}, {"poll", tcp});
  REQUIRE(outcome.status == 0);
  CHECK(read_file(server.folder / "least") == session({"HELLO", "BOOM"}));
}

TEST_CASE("servers: send reaches datagram and local sockets") {
  if (is_handed_over()) return;
  const Server server;
  const std::string port = Listeners(server.folder / "local").port;
  for (const auto& [style, socket] : {std::pair{"datagrams", "udp:" + port},
                                      {"poll", "unix:" + (server.folder / "socket").string()}}) {
    BackgroundProcess real({server.program, style, socket});
    const Path input = write_file(server.folder / "input", "HELLO\nBOOM\n");
    CHECK(contains(run_checked({"ijonctl", "send", input, "--socket", socket}).output, "< 250"));
    CHECK(real.wait().signal == SIGABRT);
  }
}

}  // namespace
}  // namespace ijon::test
