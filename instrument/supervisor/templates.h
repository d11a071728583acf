// A template is a frozen server, of which each run is a copy. Number 0 is the base, which was
// frozen as it waited for its first client. The others are ijond's snapshots, from between two
// messages. All are children of the supervisor.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "supervisor/monitor.h"

namespace ijon::supervisor {

class Templates {
 public:
  // The number of the reused process: a copy of the base that is its own copy for run after run.
  static constexpr std::size_t reused = IJON_MOST_SNAPSHOTS + 1;
  static constexpr std::size_t count = reused + 1;

  explicit Templates(Monitor& monitor);

  // 0 if there is none.
  [[nodiscard]] pid_t process_of(std::size_t number) const {
    return number < count ? templates_.at(number).process : 0;
  }
  [[nodiscard]] bool contains(pid_t process) const;

  // Replaces a template with one of `process`, which must be idle, and then stays frozen. Returns
  // false, and leaves both as they were, if it does not take the order. `spared` is as in survey.h.
  bool freeze(pid_t process, std::size_t number, const std::vector<ino_t>& spared);
  void end(std::size_t number);
  // For one that the caller has reaped.
  void forget(std::size_t number);

  // Makes a copy, which becomes the server's only process besides the helpers. `prepare` gets its
  // first report, before it goes on. Returns 0 if the template is gone.
  pid_t copy(std::size_t number, const std::function<void(const Call&)>& prepare = {});

  // Each leaves the reused process ready for `copy`, or else gone: the first a new one, and the
  // second the one whose run is over.
  void make_reused();
  void rewind_reused();

 private:
  struct Template {
    pid_t process = 0;
    std::optional<std::uint64_t> call;  // in which it waits
  };

  long serve_report(const Call& call);
  bool await_copy(std::size_t number, long answer);
  void await_reused();

  Monitor& monitor_;
  std::array<Template, count> templates_;
  Lifeline lifeline_;  // of the latest copy

  // What the server has reported in the freezing or copying that is under way.
  std::optional<Call> report_;
  Template made_;
};

}  // namespace ijon::supervisor
