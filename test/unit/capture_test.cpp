// Sessions from captures, which the tests write themselves.
#include "session/capture/capture.h"

#include <map>

#include "session/messages.h"
#include "support/error.h"
#include "test/support/catch.h"
#include "test/support/files.h"

namespace ijon {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

std::string big(std::uint32_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> 8 * bytes);
  return text;
}

std::string little(std::uint32_t number) {
  const std::string text = big(number, 4);
  return {text.rbegin(), text.rend()};
}

// Writes a capture of our own making.
struct Capture {
  static constexpr int syn = 2;
  static constexpr int push = 8;

  void tcp(int from, int to, std::uint32_t sequence, int flags, const std::string& payload = "") {
    add(6, big(from, 2) + big(to, 2) + big(sequence, 4) + big(0, 4) + big(0x5000 | flags, 2) +
               std::string(6, '\0') + payload);
  }

  void udp(int from, int to, const std::string& payload) {
    add(17, big(from, 2) + big(to, 2) + big(8 + payload.size(), 2) + big(0, 2) + payload);
  }

  void add(int protocol, const std::string& segment) {
    const std::string type = big(is_v6 ? 0x86dd : 0x0800, 2);
    const std::map<int, std::string> link_headers = {
        {0, little(is_v6 ? 30 : 2)},
        {1, std::string(12, 'm') + "\x81\0\0\5"s + type},
        {113, std::string(14, '\0') + type},
        {276, type + std::string(18, '\0')}};
    const std::string header = is_v6 ? big(0x60000000, 4) + big(segment.size(), 2) +
                                           big(protocol << 8, 2) + std::string(32, 'h')
                                     : big(0x4500, 2) + big(20 + segment.size(), 2) + big(0, 4) +
                                           big(protocol, 2) + big(0, 2) + std::string(8, 'h');
    frames.push_back(link_headers.at(link) + header + segment + "padding");
  }

  [[nodiscard]] std::string file() const {
    const auto block = [](int type, std::string body) {
      body.resize((body.size() + 3) / 4 * 4);
      return little(type) + little(body.size() + 12) + body + little(body.size() + 12);
    };
    std::string text =
        is_ng ? block(0x0a0d0d0a, little(0x1a2b3c4d) + little(1) + std::string(8, '\xff')) +
                    block(1, little(link) + little(65535)) +
                    block(1, little(other_link) + little(100))
              : little(0xa1b2c3d4) + little(0x40002) + std::string(8, '\0') + little(65535) +
                    little(link);
    for (const std::string& frame : frames) {
      const std::string record =
          std::string(8, '\0') + little(frame.size()) + little(frame.size()) + frame;
      text += is_ng ? block(6, little(0) + record) : record;
      if (is_ng && is_seen_twice) text += block(6, little(1) + record);
    }
    return text;
  }

  std::vector<Texts> read(const std::string& socket, std::size_t lost_bytes = 0) {
    const test::TemporaryFolder folder;
    const std::string whole = file();
    test::write_file(folder / "capture", whole.substr(0, whole.size() - lost_bytes));
    std::vector<Texts> sessions;
    for (const Bytes& session :
         sessions_in_capture(folder / "capture", Endpoint{socket},
                             [&](const std::string& text) { warnings += text; })) {
      Texts& texts = sessions.emplace_back();
      for (const ByteView message : messages_of(session)) texts.emplace_back(as_text(message));
    }
    return sessions;
  }

  int link = 1;
  bool is_v6 = false;
  bool is_ng = false;
  int other_link = 147;  // of a second interface
  bool is_seen_twice = false;
  Texts frames;
  std::string warnings;
};

TEST_CASE("capture: TCP is put back in order, on each link") {
  Capture capture{GENERATE(0, 1, 113, 276), GENERATE(false, true), GENERATE(false, true)};
  constexpr std::uint32_t first = 0xfffffffc;  // so that the numbers wrap
  capture.tcp(5000, 21, first - 1, Capture::syn);
  capture.tcp(21, 5000, 1, Capture::push, "220\n");
  capture.tcp(5000, 21, first + 4, Capture::push, " a\n");
  capture.tcp(5001, 21, 77, Capture::push, "midway\n");
  capture.tcp(5000, 21, first, 0, "USER");
  capture.tcp(5000, 21, first + 2, 0, "ER a");
  capture.tcp(5000, 21, first + 7, 0, "PASS\n");
  capture.tcp(21, 5000, 5, Capture::push, "230\n");
  capture.tcp(5000, 21, first + 12, 0, "QUIT\n");
  capture.tcp(5000, 80, 1, Capture::push, "elsewhere");
  capture.udp(5000, 21, "one");
  capture.udp(21, 5000, "reply");
  capture.udp(5000, 21, "two");
  capture.tcp(5000, 21, 900, Capture::syn);
  capture.tcp(5000, 21, 901, Capture::push, "again\n");
  CHECK(capture.read("tcp:21") ==
        std::vector<Texts>{{"USER a\n", "PASS\n", "QUIT\n"}, {"midway\n"}, {"again\n"}});
  CHECK(capture.read("udp:21") == std::vector<Texts>{{"one", "two"}});
  CHECK(capture.warnings.empty());
}

TEST_CASE("capture: a datagram on two interfaces counts once, and a conversation may move") {
  Capture capture{.is_ng = true, .other_link = GENERATE(1, 147), .is_seen_twice = true};
  capture.udp(5000, 69, "read");
  capture.udp(5000, 69, "read");
  capture.udp(6000, 5000, "data");
  capture.udp(5000, 6000, "thanks");
  capture.udp(5000, 69, "more");
  CHECK(capture.read("udp:69") == std::vector<Texts>{{"read", "read", "@ijon secondary\n", "thanks",
                                                      "@ijon client 1\n", "more"}});
  CHECK(test::contains(capture.warnings, "5 frames from a link of type 147") ==
        (capture.other_link == 147));
}

TEST_CASE("capture: a port is reused, a value is carried, and another connection is left out") {
  constexpr int fin = 1;
  Capture capture;
  for (const char* id : {"1234", "5678"}) {
    capture.tcp(5000, 21, 0, Capture::syn);
    capture.tcp(21, 5000, 1, Capture::push, "220 id "s + id + "\n");
    capture.tcp(5000, 21, 1, Capture::push | fin, "USE "s + id);
  }
  capture.tcp(5001, 20, 0, Capture::syn);
  CHECK(capture.read("tcp:21") ==
        std::vector<Texts>{{"@ijon carry 1234 after id\\x20\n", "USE 1234"},
                           {"@ijon carry 5678 after id\\x20\n", "USE 5678"}});
  CHECK(test::contains(capture.warnings, "left out: 1 other connection"));
}

TEST_CASE("capture: what is missing is said") {
  Capture capture;
  capture.tcp(5000, 21, 0, Capture::syn);
  capture.tcp(5000, 21, 1, 0, "ab");
  capture.tcp(5000, 21, 9, 0, "cd");
  capture.tcp(5000, 21, 11, 0, "lost");
  CHECK(capture.read("tcp:21", 9) == std::vector<Texts>{{"ab", "cd"}});
  CHECK(test::contains(capture.warnings, "only in part"));
  CHECK(test::contains(capture.warnings, "missing from 1 conversation"));
  CHECK_THROWS_WITH(capture.read("tcp:22"), Catch::Matchers::EndsWith("traffic is on tcp:21"));
  CHECK_THROWS_AS(capture.read("tcp:21", capture.file().size() - 3), Failure);
}

}  // namespace
}  // namespace ijon
