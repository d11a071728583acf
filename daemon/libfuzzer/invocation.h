// One start of a harness with libFuzzer's flags: what it asks for, and what all its modes share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/libfuzzer/flags.h"
#include "libfuzzer/stop_signals.h"
#include "model/checkpoint.h"
#include "model/search_settings.h"
#include "replay/replayer.h"
#include "support/log.h"
#include "support/time.h"

namespace ijon::libfuzzer {

// The exit statuses of libFuzzer that no flag changes.
namespace status {
constexpr int success = 0;
constexpr int failed = 1;
constexpr int out_of_memory = 71;
constexpr int interrupted = 72;
}  // namespace status

// Writes a line to stderr as it is. Scripts search for libFuzzer's lines, so they get no prefix.
void print(const std::string& line);

// "==123== ", with which libFuzzer starts a line about its process.
[[nodiscard]] std::string process_mark();

struct Invocation {
  // `handed_over` follows --libfuzzer: see instrument/libfuzzer.h. Reads the files beside the
  // program too. Throws `UsageError`.
  Invocation(std::span<const std::string> handed_over, Log& its_log);

  void warn(const std::string& text) const { log.say("WARNING: " + text); }
  [[nodiscard]] Warn warning() const {
    return [this](const std::string& text) { warn(text); };
  }

  // These end early when a stopping signal arrives.
  [[nodiscard]] Judge judge() const { return {settings, warning(), &signals.arrived()}; }
  [[nodiscard]] Replayer replayer() const {
    return Replayer{settings, {.interrupt = &signals.arrived(), .warn = warning()}};
  }

  // The files at or below these paths, or in these archives, cut to -max_len. Shortest first.
  [[nodiscard]] std::vector<Import> read_inputs(std::span<const std::filesystem::path> paths) const;

  // Whether -max_total_time has passed.
  [[nodiscard]] bool is_time_up() const;

  Log& log;
  StopSignals signals;
  Instant start = right_now();
  std::vector<std::string> started;  // `handed_over` without the wanted arguments
  std::vector<std::string> wanted;
  Flags flags;
  std::optional<std::filesystem::path> seed_archive;
  // The same for every mode. Without -max_len, the length is ijond's limit.
  SearchSettings settings;
};

}  // namespace ijon::libfuzzer
