// Formats targets' records for people: the status panel, the log line and the list of annotations.
// The text is printable whatever bytes the records hold.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/record.h"

namespace ijon {

struct Screen {
  bool is_terminal = false;
  bool colour = false;
  std::size_t columns = 80;
  std::size_t rows = SIZE_MAX;
};

// What is known of the terminal behind a descriptor, if there is one. Respects NO_COLOR.
[[nodiscard]] Screen screen_of(int descriptor);

// A table of the targets with their annotations below them, under 80 columns wide. It leaves out
// annotations, and then targets, to fit the screen. `now` is in seconds since the epoch.
[[nodiscard]] std::string status_panel(const std::vector<TargetRecord>& records,
                                       const std::string& title, const Screen& screen,
                                       std::int64_t now);

// One target in one line, for a log.
[[nodiscard]] std::string status_line(const TargetRecord& record);

// Every site of one target, with every slot.
[[nodiscard]] std::string annotation_listing(const TargetRecord& record, const Screen& screen,
                                             std::int64_t now);

}  // namespace ijon
