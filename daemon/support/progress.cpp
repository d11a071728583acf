#include "support/progress.h"

#include <unistd.h>

#include <string>

namespace ijon {
namespace {

// A terminal redraws one line. Elsewhere each update adds a line, so updates are rarer.
constexpr Seconds terminal_interval{0.1};
constexpr Seconds log_interval{2};

}  // namespace

void Progress::show(std::string_view work, std::size_t done, std::size_t total) {
  const Instant now = right_now();
  if (now < next_) return;
  const std::string line =
      std::string(work) + ": " + std::to_string(done) + " of " + std::to_string(total);
  const bool is_terminal = ::isatty(STDERR_FILENO) != 0;
  if (is_terminal) {
    log_.show_panel(line + "\n");
  } else {
    log_.say(line);
  }
  next_ = after(now, is_terminal ? terminal_interval : log_interval);
}

}  // namespace ijon
