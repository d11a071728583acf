// The lines in which libFuzzer tells of its progress, and which scripts search for.
#pragma once

#include <cstdint>
#include <string_view>

#include "libfuzzer/invocation.h"

namespace ijon::libfuzzer {

class ProgressLines {
 public:
  struct Figures {
    std::uint64_t executions = 0;
    std::uint64_t edges = 0;
    std::uint64_t features = 0;
    std::uint64_t corpus_inputs = 0;
    std::uint64_t corpus_bytes = 0;
    std::uint64_t added_inputs = 0;
    Seconds slowest_input{};
  };

  explicit ProgressLines(const Invocation& invocation) : invocation_(invocation) {}

  [[nodiscard]] Figures& figures() { return figures_; }

  // Notes the peak memory of the harness's processes, so call it while they are alive.
  void measure_memory();

  // What the harness has loaded and was given, and then the INITED line.
  void print_start(std::uint64_t total_edges, std::span<const Import> seeds) const;

  // "#512 NEW cov: 12 ...", for an event such as INITED, NEW or pulse.
  void print_event(std::string_view event) const;

  // The DONE line, and "Done 512 runs in 0 second(s)".
  void print_done() const;

  // The stat:: lines, if -print_final_stats asks for them.
  void print_final_stats() const;

 private:
  [[nodiscard]] Seconds age() const { return right_now() - invocation_.start; }
  [[nodiscard]] std::uint64_t speed() const;

  const Invocation& invocation_;
  Figures figures_;
  std::uint64_t peak_mebibytes_ = 0;
};

}  // namespace ijon::libfuzzer
