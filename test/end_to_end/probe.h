// Runs single inputs through an Executor, and says what they did in terms that tests can compare.
#pragma once

#include <map>
#include <set>
#include <string>

#include "execute/drivers/process_executor.h"
#include "test/support/compile.h"

namespace ijon::test {

using Ending = ijon::Outcome;
using Keys = std::set<std::uint64_t>;
using Slots = std::map<std::string, std::string>;

struct Seen {
  Ending ending = Ending::ok;
  int signal = 0;
  int exit_status = 0;
  Keys edges;                                 // (state, edge) pairs
  Keys cells;                                 // of all map sites
  std::map<std::uint64_t, unsigned> buckets;  // by key, of both
  std::multiset<std::uint64_t> measures;      // the cells' values
  std::map<std::string, Slots> slots;         // by kind, in the user's numbers
  std::uint64_t rank = 0;                     // of the last slot: greater is better
  bool at_limit = false;
};

class Probe {
 public:
  explicit Probe(const Words& command, ExecutorOptions options = {});

  // In the process that ran the last input, if that lives on.
  Seen operator()(const std::string& input);
  // In one batch, as far as the executor allows.
  std::vector<Seen> all(const Words& inputs);

  Executor& executor() { return executor_; }
  RunLimits limits{.timeout = std::chrono::seconds{20}};

 private:
  TemporaryFolder folder_;
  ProcessExecutor executor_;
};

// Builds a source of test/targets/ in one of the forms that probe.cpp lists, such as "harness" or
// "stdin", and returns the command that runs it.
Words build_as(const TemporaryFolder& folder, const std::string& source, const std::string& form,
               const Words& flags = {});

// Options for a probe whose target gets one more variable.
inline ExecutorOptions with_variable(const std::string& name, const std::string& value) {
  return {.command = {.environment = {{name, value}}}};
}

// "NAME:LINE:" for the first line of a source in test/targets/ that has the text.
std::string place_of(const std::string& source, const std::string& text);

std::size_t occurrences(std::string_view text, std::string_view part);

}  // namespace ijon::test
