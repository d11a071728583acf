#pragma once

#include <cstddef>
#include <string_view>

#include "support/log.h"
#include "support/time.h"

namespace ijon {

// Tells on stderr how a command is getting on, once it has taken more than two seconds.
class Progress {
 public:
  explicit Progress(Log& log) : log_(log) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { log_.show_panel({}); }

  // Cheap enough for every step of a loop.
  void show(std::string_view work, std::size_t done, std::size_t total);
  void warn(std::string_view message) { log_.say(message); }

 private:
  Log& log_;
  Instant next_ = after(right_now(), Seconds{2});
};

}  // namespace ijon
