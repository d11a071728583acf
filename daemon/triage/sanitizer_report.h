// Reads what a sanitizer wrote under the options of RunPurpose::diagnosis.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "execute/executor.h"

namespace ijon {

struct ReportedFrame {
  std::size_t number = 0;
  Frame frame;
};

// Reads a line such as "    #3 0x55d0c0de (/path/program+0x1c0de)".
std::optional<ReportedFrame> read_frame(const std::string& line);

struct SanitizerReport {
  std::string kind;  // empty if the text holds no report
  // The stacks of the fault itself, and not those that allocated or freed its memory. There is one
  // for each direct leak, one for each side of a data race, and otherwise one.
  std::vector<Stack> stacks;
  bool has_failed_leak_check = false;  // LeakSanitizer could not stop the process to look
};

SanitizerReport read_sanitizer_report(const std::vector<std::string>& lines);

}  // namespace ijon
