// What ijonctl and the daemon say to each other: one request and one reply on each connection,
// each one line of JSON.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "model/option_values.h"
#include "support/limits.h"

namespace ijon {

constexpr std::size_t longest_request = 4 * limits::mebibyte;

enum class Action : std::uint8_t {
  status,
  outline,  // as status, but without the sites' slots, which can be thousands for each target
  attach,
  detach,
  pause,
  resume,
  add,
  mute,
  unmute,
  stop,
  annotate,
  unannotate,
};

struct Request {
  Action action = Action::status;
  std::string target;
  // For attach the command, for add the deposited files, and otherwise FILE:LINE, which for
  // annotate the annotation follows.
  std::vector<std::string> arguments;
  // For attach.
  OptionValues options;
  std::filesystem::path directory;
};

struct Reply {
  int status = 0;    // ijonctl's exit status
  std::string text;  // why it failed, for status the encoded records, or else a line to show
};

// Decoding throws `Failure`, and nothing else, whatever the text holds.
[[nodiscard]] std::string encode_request(const Request& request);
[[nodiscard]] Request decode_request(std::string_view line);
[[nodiscard]] std::string encode_reply(const Reply& reply);
[[nodiscard]] Reply decode_reply(std::string_view line);

}  // namespace ijon
