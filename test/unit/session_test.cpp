// Sessions: their stored form, and the shapes of replies.
#include "protocol/reply_shape.h"
#include "session/carry.h"
#include "session/conversation.h"
#include "session/messages.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

Texts texts_of(ByteView input) {
  Texts texts;
  for (const ByteView message : messages_of(input)) texts.emplace_back(as_text(message));
  return texts;
}

TEST_CASE("session: any file is one") {
  CHECK(texts_of(as_bytes("\2\0\0\0ab\0\0\0\0\1\0\0\0c"s)) == Texts{"ab", "", "c"});
  CHECK(texts_of(as_bytes("USER a\r\n\nQUIT")) == Texts{"USER a\r\n", "\n", "QUIT"});
  CHECK(texts_of(as_bytes("\x10\0\n\xff\1"s)) == Texts{"\x10\0\n\xff\1"s});
  CHECK(texts_of({}).empty());
}

TEST_CASE("session: it stays well formed within any length") {
  const std::vector<ByteView> messages{as_bytes("abc"), as_bytes("de")};
  CHECK(texts_of(session_of(messages)) == Texts{"abc", "de"});
  CHECK(texts_of(session_of(messages, 12)) == Texts{"abc", "d"});
  CHECK(texts_of(session_of(messages, 11)) == Texts{"abc"});
  CHECK(session_of(messages, 3).empty());
}

TEST_CASE("session: a conversation is shown as text") {
  const Conversation conversation{{{false, to_bytes("a\x1b\\\0"s)}, {true, to_bytes("b\r\nc")}}};
  CHECK(conversation_text(conversation) == "> a\\x1b\\\\\\x00\n< b\\r\\n\n  c\n");
}

TEST_CASE("session: a directive reads as it is written") {
  const Directive carry{
      .kind = Directive::Kind::carry, .stale = "a \0\\"s, .after = "Id: ", .until = "\r"};
  CHECK(read_directive(carry.message())->message() == carry.message());
  CHECK(read_directive(carry.message())->stale == carry.stale);
  CHECK(read_directive(as_bytes("@ijon client 2\r\n"))->client == 2);
  for (const char* wrong :
       {"client 10", "client", "close it", "carry \\q", "carry a at x", "carry a after b until"}) {
    CHECK(!read_directive(as_bytes("@ijon "s + wrong)));
  }
}

TEST_CASE("session: a value that comes back is carried") {
  const auto carried = [](const std::string& reply, const std::string& request) {
    return texts_of(session_with_carried_values({{{false, to_bytes("GET v123\n")},
                                                  {true, to_bytes(reply)},
                                                  {false, to_bytes(request)}}}))
        .at(1);
  };
  CHECK(carried("200 v123\r\nSession: 4F2A-99;timeout=60\r\n", "PLAY v123 4F2A-99") ==
        "@ijon carry 4F2A-99 after Session:\\x20 until ;\n");
  CHECK(carried("\1\0\xaa\xbb\xcc\xdd\2"s, "\3\xaa\xbb\xcc\xdd") ==
        "@ijon carry \\xaa\\xbb\\xcc\\xdd at 2\n");
  CHECK(carried("200 v123\n", "GET v123\n") == "GET v123\n");
  std::string message = "17 170 a17 17";
  replace_value(message, "17", "4711");
  CHECK(message == "4711 170 a17 4711");
}

std::uint32_t shape_of(const std::string& reply, const std::string& request = "?") {
  return ijon_shape_of_reply({as_bytes(request).data(), request.size()},
                             {as_bytes(reply).data(), reply.size()});
}

TEST_CASE("session: a reply's shape is its kind") {
  CHECK(shape_of("") == 0);
  CHECK(shape_of("230-Welcome\r\n") == 230);
  CHECK(shape_of("HTTP/1.1 404 Not Found\r\n") == 404);
  CHECK(shape_of("STORED\r\n") != shape_of("NOT_STORED\r\n"));
  CHECK(shape_of(":17\r\n") == shape_of(":4096\r\n"));
  CHECK(shape_of("hello\n", "hello\n") == shape_of("other\n", "other\n"));
  CHECK(shape_of("\x20\2\0\0"s) != shape_of("\x20\2\0\5"s));
  CHECK(shape_of("\x12\1\x81\x80"s, "\x12\1\1\0"s) == shape_of("\x77\2\x81\x80"s, "\x77\2\1\0"s));
}

}  // namespace
}  // namespace ijon
