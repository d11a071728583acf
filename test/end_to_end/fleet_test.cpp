#include <netinet/in.h>
#include <sys/socket.h>

#include "fleet/group_stream.h"
#include "support/unix_socket.h"
#include "test/end_to_end/redis_server.h"
#include "test/end_to_end/running_daemon.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

using nlohmann::json;

constexpr const char* stream = "ijon:finds:gate";
constexpr const char* stream_index = "ijon:index:gate";
constexpr const char* key = "sesame!!";

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

bool has_the_key(const Path& folder) {
  const std::vector<Path> files = list_folder(folder);
  return std::any_of(files.begin(), files.end(),
                     [](const Path& file) { return read_file(file).starts_with(key); });
}

bool says(const RunningDaemon& daemon, const std::string& text) {
  return eventually([&] { return contains(daemon.errors(), text); });
}

std::string free_port() {
  const Descriptor probe{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(::bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(::getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  return std::to_string(ntohs(address.sin_port));
}

// A server, and a build of gate.c that cannot find the key by itself.
struct SmallFleet {
  TemporaryFolder folder;
  RedisServer server;
  Path plain = harness(folder, "gate.c", "plain", {"-DIJON_OFF"});
  Path seed = write_file(folder / "seed", key);

  [[nodiscard]] RunningDaemon join(const std::string& name, const Words& options = {},
                                   const Path& program = {}) const {
    return {folder / name, Words{"--redis", server.url(), "--group", "gate"} + options +
                               Words{"--", program.empty() ? plain : program}};
  }

  [[nodiscard]] std::size_t copies(const std::string& input) const {
    return occurrences(server.ask({"XRANGE", stream, "-", "+"}), "\ninput\n" + input + "\n");
  }

  [[nodiscard]] bool gets(const std::string& input) const {
    return eventually([&] { return copies(input) == 1; });
  }

  [[nodiscard]] bool keeps_the_key(const Path& shelf) const {
    return eventually([&] { return has_the_key(folder / shelf); });
  }

  void add(const RunningDaemon& daemon, const std::string& input) const {
    daemon.order({"add", "default", write_file(folder / "added", input)});
  }

  [[nodiscard]] std::string cursor(const Path& name) const {
    const json saved = json::parse(read_file(folder / name / "default/state.json"))["fleet_cursor"];
    return saved.is_null() ? "" : saved.at("entry").get<std::string>();
  }

  // Returns the entry's id.
  [[nodiscard]] std::string plant(const std::string& input) const {
    const std::string id = server.ask({"XADD", stream, "*", "input", input});
    return id.substr(0, id.size() - 1);
  }
};

// One daemon's side of the group, stepped by hand.
struct HandDrivenPeer {
  HandDrivenPeer(const RedisServer& server, std::uint64_t id)
      : session(parse_redis_url(server.url()), never), exchange("gate", id, [](const auto&) {}) {}

  Wakeup never;
  RedisSession session;
  GroupStream exchange;
  Outbox& outbox = exchange.group().outbox();
};

}  // namespace

TEST_CASE("fleet: an annotated daemon takes a plain one through, across a restart of the server") {
  SmallFleet fleet;
  const RunningDaemon plain = fleet.join("plain-out");
  REQUIRE(plain.advances("default", 500000));
  REQUIRE_FALSE(has_the_key(fleet.folder / "plain-out/default/queue"));
  fleet.add(plain, "before");
  REQUIRE(fleet.gets("before"));

  fleet.server.kill();
  const RunningDaemon annotated = fleet.join("out", {}, harness(fleet.folder, "gate.c"));
  REQUIRE(fleet.keeps_the_key("out/default/queue"));
  REQUIRE(plain.advances());
  fleet.server.start();
  CHECK(fleet.keeps_the_key("plain-out/default/queue"));
  for (const char* queue : {"out/default/queue", "plain-out/default/queue"}) {
    for (const Path& file : list_folder(fleet.folder / queue)) CHECK(fleet.gets(read_file(file)));
  }
  for (const RunningDaemon* daemon : {&plain, &annotated}) {
    CHECK(says(*daemon, "sharing works again"));
    CHECK(occurrences(daemon->errors(), "fuzzing goes on") == 1);
  }
}

TEST_CASE("fleet: a late daemon gets a crash, and so does a target that is attached later") {
  const SmallFleet fleet;
  RunningDaemon first = fleet.join("first", {"-i", fleet.seed, "--env", "GATE_ABORTS=1"});
  REQUIRE(fleet.gets(key));
  first.stop();
  const RunningDaemon late = fleet.join("late", {"--env", "GATE_ABORTS=1"});
  CHECK(fleet.keeps_the_key("late/default/crashes"));
  late.order({"attach", "loner", "--", fleet.plain});
  late.order({"attach", "stranger", "--group", "other", "--", fleet.plain});
  late.order({"attach", "member", "--group", "gate", "--", fleet.plain});
  CHECK(fleet.keeps_the_key("late/member/queue"));
  CHECK_FALSE(has_the_key(fleet.folder / "late/loner/queue"));
  CHECK_FALSE(has_the_key(fleet.folder / "late/stranger/queue"));
  CHECK(contains(late.errors(), "loner: it has no --group"));
  CHECK(fleet.copies(key) == 1);
}

TEST_CASE("fleet: a restart goes on from what was run and saved, and a new build from the start") {
  const SmallFleet fleet;
  std::string id;
  {
    RunningDaemon daemon = fleet.join("out");
    REQUIRE(fleet.gets("a"));
    daemon.order({"pause", "default"});
    id = fleet.plant(std::string{key} + " and a tail");
    // By the second of these, the link has fetched the entry for the paused target.
    for (const char* mark : {"one", "two"}) {
      daemon.order({"attach", mark, "--group", mark, "--", fleet.plain});
      REQUIRE(eventually(
          [&] { return fleet.server.ask({"XLEN", std::string{"ijon:finds:"} + mark}) != "0\n"; }));
      daemon.order({"detach", mark});
    }
    daemon.stop();
    CHECK(fleet.cursor("out") < id);
  }
  {
    RunningDaemon daemon = fleet.join("out");
    REQUIRE(eventually([&] { return fleet.cursor("out") >= id; }));
    daemon.stop(SIGKILL);
    CHECK(holds_input(fleet.folder / "out/default/queue", std::string{key} + " and a tail"));
  }
  // With the find taken away, reading its entry again would bring it back.
  std::filesystem::remove_all(fleet.folder / "out/default/queue");
  {
    const RunningDaemon daemon = fleet.join("out");
    id = fleet.plant("later");
    REQUIRE(eventually([&] { return fleet.cursor("out") >= id; }));
    CHECK_FALSE(has_the_key(fleet.folder / "out/default/queue"));
  }
  harness(fleet.folder, "gate.c", "plain", {"-DIJON_OFF"});
  const RunningDaemon daemon = fleet.join("out");
  CHECK(fleet.keeps_the_key("out/default/queue"));
}

TEST_CASE("fleet: what was dismissed under other limits is run again") {
  const SmallFleet fleet;
  Words options;
  for (const Words& more : {Words{}, Words{"--timeout", "5000"}, Words{"--memory-limit", "4096"},
                            Words{"--slots", "600"}, Words{"--cwd", "/"}}) {
    options = options + more;
    RunningDaemon daemon = fleet.join("out", options);
    REQUIRE(fleet.gets("a"));
    const std::string id = fleet.plant(more.empty() ? key : "later");
    REQUIRE(eventually([&] { return fleet.cursor("out") >= id; }));
    daemon.stop();
    CHECK(has_the_key(fleet.folder / "out/default/queue"));
    std::filesystem::remove_all(fleet.folder / "out/default/queue");
  }
}

TEST_CASE("fleet: whatever the server loses is published again, and that is said once") {
  SmallFleet fleet;
  const RunningDaemon daemon = fleet.join("out");
  REQUIRE(fleet.gets("a"));
  fleet.server.order({"SAVE"});
  fleet.add(daemon, "after the dump");
  REQUIRE(fleet.gets("after the dump"));
  SECTION("an older dump") {
    fleet.server.kill();
    fleet.server.start();
  }
  SECTION("a flush of keys and scripts") {
    fleet.server.order({"SCRIPT", "FLUSH"});
    fleet.server.order({"FLUSHALL"});
  }
  SECTION("the stream, and then its end") {
    fleet.server.order({"DEL", stream});
    REQUIRE(fleet.gets("after the dump"));
    fleet.server.order({"XTRIM", stream, "MAXLEN", "1"});
  }
  SECTION("the index") { fleet.server.order({"DEL", stream_index}); }
  SECTION("eviction") {
    fleet.server.order({"CONFIG", "SET", "maxmemory-policy", "allkeys-random"});
    fleet.server.order({"CONFIG", "SET", "maxmemory", "1"});
    REQUIRE(eventually([&] { return fleet.copies("after the dump") == 0; }));
    fleet.server.order({"CONFIG", "SET", "maxmemory", "0"});
  }
  CHECK(says(daemon, "publishing ours again"));
  CHECK(fleet.gets("after the dump"));
  CHECK(fleet.gets("a"));
  CHECK(occurrences(daemon.errors(), "publishing ours again") == 1);
}

TEST_CASE("fleet: a full server is named once, can still be read, and gets the finds later") {
  const SmallFleet fleet;
  const RunningDaemon daemon = fleet.join("out");
  REQUIRE(fleet.gets("a"));
  fleet.server.order({"CONFIG", "SET", "maxmemory", "1"});
  fleet.add(daemon, "missed");
  CHECK(says(daemon, "OOM"));
  daemon.order({"attach", "reader", "--group", "gate", "--", fleet.plain});
  CHECK(eventually([&] {
    const json saved = json::parse(read_file(fleet.folder / "out/reader/state.json"));
    return saved["fleet_cursor"].is_object() && saved["fleet_cursor"]["entry"] != "0-0";
  }));
  CHECK(fleet.copies("missed") == 0);
  fleet.server.order({"CONFIG", "SET", "maxmemory", "0"});
  CHECK(fleet.gets("missed"));
  CHECK(occurrences(daemon.errors(), "OOM") == 1);
}

TEST_CASE("fleet: a full server is not sent the refused contents in every round") {
  const SmallFleet fleet;
  HandDrivenPeer peer{fleet.server, 1};
  peer.exchange.step(peer.session);
  fleet.server.order({"CONFIG", "SET", "maxmemory", "1"});
  peer.outbox.add(share(to_bytes(key)));
  CHECK_THROWS_AS(peer.exchange.step(peer.session), ServerRefusal);
  CHECK_NOTHROW(peer.exchange.step(peer.session));
  CHECK(peer.outbox.next(0).items.size() == 1);
}

TEST_CASE("fleet: a server that has become a replica is left for the one that has its address") {
  const SmallFleet fleet;
  const RedisServer former;
  const Path address = fleet.folder / "address";
  std::filesystem::create_symlink(former.socket(), address);
  const RunningDaemon daemon = fleet.join("out", {"--redis", "unix://" + address.string()});
  REQUIRE(eventually([&] { return former.ask({"XLEN", stream}) != "0\n"; }));
  former.order({"REPLICAOF", "127.0.0.1", free_port()});
  CHECK(says(daemon, "READONLY"));
  std::filesystem::remove(address);
  std::filesystem::create_symlink(fleet.server.socket(), address);
  CHECK(fleet.gets("a"));
  CHECK(occurrences(daemon.errors(), "READONLY") == 1);
}

TEST_CASE("fleet: a login that fails for another cause is not blamed on the password") {
  const RedisServer server;
  const auto complaint = [&] {
    return run({"ijonctl", "status", "--fleet", "--redis", "unix://:hush@" + server.socket()})
        .errors;
  };
  CHECK(contains(complaint(), "the server has none"));
  const Wakeup never;
  RedisConnection only{parse_redis_url(server.url()), never};
  REQUIRE_FALSE(only.call({"CONFIG", "SET", "maxclients", "1"}).is_error);
  // The server may also hang up before it is asked.
  CHECK(eventually([&] { return contains(complaint(), "maxclients"); }));
}

TEST_CASE("fleet: a key of the wrong type is named once and left alone") {
  const SmallFleet fleet;
  const char* const taken = GENERATE(stream, stream_index);
  fleet.server.order({"SET", taken, "mine"});
  const RunningDaemon daemon = fleet.join("out");
  CHECK(says(daemon, "group gate: WRONGTYPE"));
  REQUIRE(daemon.advances());
  CHECK(fleet.server.ask({"GET", taken}) == "mine\n");
  fleet.server.order({"DEL", taken});
  CHECK(fleet.gets("a"));
  CHECK(occurrences(daemon.errors(), "WRONGTYPE") == 1);
}

TEST_CASE("fleet: a frozen server holds up neither fuzzing nor the daemon's end") {
  const SmallFleet fleet;
  RunningDaemon daemon = fleet.join("out");
  REQUIRE(fleet.gets("a"));
  fleet.server.signal(SIGSTOP);
  fleet.add(daemon, "missed");
  // Had it waited for the server, it would have said that no answer came.
  const Outcome brief = fleet.join("brief", {"--max-execs", "1000", "-i", fleet.seed}).wait();
  CHECK(brief.status == 0);
  CHECK_FALSE(contains(brief.errors, "no answer"));
  CHECK(says(daemon, "no answer"));
  CHECK(daemon.advances());
  fleet.server.signal(SIGCONT);
  CHECK(fleet.gets("missed"));
  CHECK(occurrences(daemon.stop().errors, "fuzzing goes on") == 1);
  const RunningDaemon again = fleet.join("brief");
  CHECK(fleet.gets(key));
}

TEST_CASE("fleet: entries that are too long or no inputs are passed over") {
  const SmallFleet fleet;
  const RunningDaemon daemon = fleet.join("out");
  REQUIRE(fleet.gets("a"));
  fleet.server.order({"XADD", stream, "*", "path", fleet.seed});
  fleet.server.order({"XADD", stream, "*", "input"}, key + std::string(longest_shared_input, 'x'));
  const std::string id = fleet.plant("");
  REQUIRE(eventually([&] { return fleet.cursor("out") >= id; }));
  CHECK_FALSE(has_the_key(fleet.folder / "out/default/queue"));
  CHECK(occurrences(daemon.errors(), "passing over") == 1);
  fleet.server.order({"XADD", stream, "*", "input"}, key + std::string(2 << 20, 'x'));
  CHECK(fleet.keeps_the_key("out/default/queue"));
}

TEST_CASE("fleet: a reply that no Redis would give ends in an error") {
  const std::string reply =
      GENERATE(as<std::string>{}, "*2000000000\r\n", "*1\r\n*1\r\n:1\r\n", "HTTP/1.1 400\r\n",
               "+one\r\n+two\r\n", "$99999999\r\n" + std::string(17 << 20, 'x'));
  const TemporaryFolder folder;
  const Descriptor listener = unix_socket();
  REQUIRE(bind_socket(listener, folder / "socket"));
  REQUIRE(::listen(listener.get(), 1) == 0);
  BackgroundProcess client{
      {"ijonctl", "status", "--fleet", "--redis", "unix://" + (folder / "socket").string()}};
  const Descriptor peer{::accept(listener.get(), nullptr, nullptr)};
  send_all(peer, reply);
  const Outcome outcome = client.wait();
  CHECK(outcome.status == 1);
  CHECK_FALSE(contains(outcome.errors, "no answer"));
}

TEST_CASE("fleet: the stream has each content once, and of a slot only the latest") {
  const SmallFleet fleet;
  HandDrivenPeer one{fleet.server, 1};
  HandDrivenPeer two{fleet.server, 2};
  const auto publish = [&](HandDrivenPeer& peer, const std::string& slot, const std::string& text) {
    const SharedBytes input = share(to_bytes(text));
    slot.empty() ? peer.outbox.add(input) : peer.outbox.add_best(slot, input);
    REQUIRE(eventually([&] {
      peer.exchange.step(peer.session);
      return peer.outbox.next(1).items.empty();
    }));
  };
  publish(one, "slot", "good");
  publish(two, "slot", "good");
  publish(one, "slot", "better");
  CHECK(fleet.copies("good") == 1);
  publish(two, "slot", "better");
  CHECK(fleet.copies("good") == 0);
  publish(two, "", "better");
  publish(one, "slot", "best");
  publish(two, "slot", "best");
  CHECK(fleet.copies("better") == 1);
  CHECK(fleet.server.ask({"XLEN", stream}) == "2\n");

  HandDrivenPeer eager{fleet.server, 3};
  for (int slot = 0; slot < 100; ++slot) {
    eager.outbox.add_best(std::to_string(slot), share(to_bytes(std::to_string(slot))));
  }
  eager.exchange.step(eager.session);
  CHECK(fleet.server.ask({"XLEN", stream}) == "6\n");
  CHECK(fleet.copies("99") == 1);
}

TEST_CASE("fleet: a password opens the server, and shows nowhere") {
  SmallFleet fleet;
  const std::string port = free_port();
  fleet.server.kill();
  fleet.server.start({"--port", port});
  // The rights that the manual names.
  fleet.server.order({"ACL", "SETUSER", "f@z", "on", ">hush/hush", "~ijon:*", "+@stream", "+@hash",
                      "+evalsha", "+script|load", "+unlink", "+select", "+time", "+info"});
  const bool is_in_url = GENERATE(true, false);
  const std::string place = "@127.0.0.1:" + port + "/3";
  const std::string url = "redis://f%40z:" + std::string{is_in_url ? "hush%2Fhush" : ""} + place;
  const Surroundings secret{.environment = {{"IJON_REDIS_PASSWORD", "hush/hush"}}};
  RunningDaemon daemon{fleet.folder / "out",
                       {"--redis", url, "--group", "gate", "--", fleet.plain},
                       is_in_url ? Surroundings{} : secret};
  REQUIRE(eventually([&] { return fleet.server.ask({"-n", "3", "XLEN", stream}) != "0\n"; }));
  std::string seen;
  for (const char* file : {"/cmdline", "/environ"}) {
    seen += read_file("/proc/" + std::to_string(daemon.id()) + file);
    for (const pid_t child : children_of(daemon.id())) {
      seen += run({"cat", "/proc/" + std::to_string(child) + file}).output;
    }
  }
  CHECK(contains(seen, "IJON_SEGMENT"));
  const Words status = {"ijonctl", "-o", daemon.output(), "status", "--fleet"};
  CHECK(eventually([&] { return contains(run_checked(status, secret).output, "gate"); }));
  seen += daemon.stop().errors;
  CHECK_FALSE(contains(seen, "fuzzing goes on"));
  // Now only state.json names the server, which gets no password unless the user names it too.
  fleet.server.order({"CONFIG", "RESETSTAT"});
  const Outcome withheld = run(status, secret);
  CHECK(withheld.status == 1);
  CHECK(contains(withheld.errors, "add --redis "));
  CHECK(contains(withheld.errors, "redis://f%40z:" + place));
  CHECK_FALSE(contains(fleet.server.ask({"INFO", "commandstats"}), "cmdstat_auth"));
  CHECK(contains(run_checked(status + Words{"--redis", "redis://f%40z:" + place}, secret).output,
                 "gate"));
  CHECK(run({"grep", "-r", "hush", daemon.output()}).status == 1);

  const std::string wrong = "redis://f%40z:hush" + place;
  const RunningDaemon refused{fleet.folder / "refused", {"--redis", wrong, "--", fleet.plain}};
  CHECK(says(refused, "does not accept this user and password"));
  CHECK(refused.advances());
  CHECK(occurrences(refused.errors(), "does not accept") == 1);
  seen += refused.errors();
  const Path config = write_file(fleet.folder / "good.toml", "redis = '" + wrong + "'");
  seen += run_checked({"ijond", "--check", config}).output;
  for (const Words& words :
       {Words{wrong}, Words{wrong, "--", fleet.plain}, Words{"--redis", "x" + wrong, config},
        Words{write_file(fleet.folder / "bad.toml", "redis = 'redis://:hush")}}) {
    const Outcome outcome = run(Words{"ijond"} + words);
    CHECK(outcome.status == 2);
    seen += outcome.errors;
  }
  CHECK_FALSE(contains(seen, "hush"));
}

TEST_CASE("fleet: a server is reached at an IPv6 address") {
  const std::string port = free_port();
  const RedisServer server{{"--port", port}};
  if (run({"redis-cli", "-h", "::1", "-p", port, "PING"}).status != 0) {
    NOT_RUN("this machine has no IPv6 loopback");
    return;
  }
  CHECK(contains(
      run_checked({"ijonctl", "status", "--fleet", "--redis", "redis://[::1]:" + port}).output,
      "no daemon"));
}

TEST_CASE("fleet: status lists every daemon, marks the quiet, and keeps their text as text") {
  const SmallFleet fleet;
  const RunningDaemon live = fleet.join("live");
  fleet.join("ended", {"--max-execs", "1000"}).wait();
  const std::string past = std::to_string(std::stoll(fleet.server.ask({"TIME"})) - 100) + " ";
  fleet.server.order({"HSET", "ijon:daemons", "1",
                      past + R"({"host":"\u001b[2J","targets":[{"name":"\u001b]0;\n"}]})", "2",
                      past + R"({"targets":[{"execs":-1}]})"});
  fleet.server.order({"HSET", "ijon:daemons", "3"}, past + std::string(1 << 20, '['));
  REQUIRE(live.advances());
  json daemons;
  REQUIRE(eventually([&] {
    daemons = json::parse(live.attempt({"status", "--fleet", "--json"}).output).at("daemons");
    return daemons.size() == 3 && daemons[2]["targets"][0]["execs"] > 0;
  }));
  CHECK(daemons[0]["quiet"] == true);
  CHECK(daemons[0]["silent_seconds"] >= 100);
  CHECK(daemons[1]["output"] == (fleet.folder / "ended").string());
  CHECK(daemons[2]["quiet"] == false);
  CHECK(daemons[2]["stopped"] == false);
  CHECK(daemons[2]["targets"][0]["group"] == "gate");
  const Outcome listing = live.attempt({"status", "--fleet"});
  CHECK(occurrences(listing.output, "QUIET") == 1);
  CHECK(contains(listing.output, "\\x1b[2J"));
  CHECK_FALSE(contains(listing.output, "\x1b"));
  CHECK(contains(listing.errors, "2 unreadable reports"));
}

}  // namespace ijon::test
