// Runs a harness as its user would by hand: with the user's own sanitizer options, and with its
// output on ours. Under the search, a harness's output is discarded and its reports name no frames.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libfuzzer/invocation.h"

namespace ijon::libfuzzer {

struct Playlist {
  struct Item {
    ByteView input;
    std::string name;  // if it has one, the harness says when it begins and ends this input
  };

  std::vector<Item> items;
  std::uint32_t repeats = 1;  // of each item
  bool may_leak = false;      // turns off LeakSanitizer's check at the exit
};

// Returns the harness's wait status. It is unset if a signal stopped us, or if the harness took
// longer than -timeout allows for all the inputs together. Throws `Failure`.
[[nodiscard]] std::optional<int> play(const Invocation& invocation, const Playlist& playlist);

// Plays inputs that have passed under ijond, so that the harness exits normally: its handlers run,
// and a build for source coverage writes its profile. That can still fail, as when a leak shows
// only at the exit. Returns the exit status.
[[nodiscard]] int play_passed_inputs(const Invocation& invocation, const Playlist& playlist);

// Our own environment with `changes` on top, as NAME=VALUE.
[[nodiscard]] std::vector<std::string> environment_with(
    const std::map<std::string, std::string>& changes);

}  // namespace ijon::libfuzzer
