// The results of the commands, for people and as JSON. The text is printable whatever they hold.
#pragma once

#include <span>
#include <string>

#include "inspect/crashes/minimize.h"
#include "inspect/crashes/regress.h"
#include "inspect/crashes/triage.h"
#include "inspect/distill.h"
#include "inspect/roadblocks/roadblocks.h"

namespace ijon {

// Both show the first `limit`. The text adds the first few that are the harness's.
[[nodiscard]] std::string roadblocks_text(const Roadblocks& roadblocks, std::size_t limit);
[[nodiscard]] std::string roadblocks_json(const Roadblocks& roadblocks, std::size_t limit);

// They are no crashes, but a list of faults that left them out would mislead.
struct Hangs {
  std::uint64_t count = 0;
  std::filesystem::path folder;
};

[[nodiscard]] std::string crashes_text(std::span<const Crash> crashes, const Hangs& hangs);
[[nodiscard]] std::string crashes_json(std::span<const Crash> crashes, const Hangs& hangs);

[[nodiscard]] std::string regression_text(const Regression& regression);
[[nodiscard]] std::string regression_json(const Regression& regression);

[[nodiscard]] std::string minimized_json(const Minimized& minimized, std::size_t old_size,
                                         const std::string& file);
[[nodiscard]] std::string distilled_json(const Distilled& distilled, const std::string& folder);

}  // namespace ijon
