#include "control/messages.h"

#include <array>

#include "support/json.h"

namespace ijon {

template <>
struct JsonLayout<Action> {
  static constexpr std::array<std::string_view, 12> names = {
      "status", "outline", "attach", "detach", "pause",    "resume",
      "add",    "mute",    "unmute", "stop",   "annotate", "unannotate"};
};

template <>
struct JsonLayout<Request> {
  static void members(auto& request, auto visit) {
    visit("action", request.action);
    visit("target", request.target);
    visit("arguments", request.arguments);
    visit("options", request.options);
    visit("directory", request.directory);
  }
};

template <>
struct JsonLayout<Reply> {
  static void members(auto& reply, auto visit) {
    visit("status", reply.status);
    visit("text", reply.text);
  }
};

std::string encode_request(const Request& request) { return to_json_line(request); }

Request decode_request(std::string_view line) { return from_json_text<Request>(line); }

std::string encode_reply(const Reply& reply) { return to_json_line(reply); }

Reply decode_reply(std::string_view line) { return from_json_text<Reply>(line); }

}  // namespace ijon
