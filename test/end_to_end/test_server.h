// What the tests of --socket share. All the servers are our own. Each case runs with no privilege,
// in a network namespace that has only loopback.
#pragma once

#include <cstdlib>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {

inline const std::string tcp = "tcp:7000";

// Runs the present case again, in isolation. Returns false in that second process, where the case
// is to go on.
inline bool is_handed_over() {
  if (std::getenv("SERVER_TEST_IS_ISOLATED") != nullptr) return false;
  const Path isolate = source_root() / "samples/studies/servers/isolate";
  const Path tests = std::filesystem::read_symlink("/proc/self/exe");
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  // A container may refuse namespaces, and root's home is closed to other users.
  const Outcome trial = run({isolate, "test", "-x", tests, "-a", "-r", isolate});
  if (trial.status != 0) {
    NOT_RUN("there is no network namespace, or no tree that all can read: " + trial.errors);
    return true;
  }
  std::string filter;
  for (const char letter : name) filter += letter == ',' ? "\\," : std::string{letter};
  const Outcome outcome =
      run({isolate, tests, filter}, {.environment = {{"SERVER_TEST_IS_ISOLATED", "1"}}});
  INFO(outcome.output << outcome.errors);
  // The status is 0 even if the filter matches no case.
  CHECK(contains(outcome.output, "All tests passed"));
  return true;
}

inline std::string session(const Words& messages) {
  std::string stored;
  for (const std::string& message : messages) {
    for (int shift = 0; shift < 32; shift += 8)
      stored += static_cast<char>(message.size() >> shift);
    stored += message;
  }
  return stored;
}

struct Server {
  explicit Server(const std::string& source = "styles.c", const Words& flags = {},
                  const Environment& environment = {})
      : program(compile(folder, target_source("servers") / source,
                        {.flags = Words{"-O1", "-g"} + flags, .environment = environment})) {}

  // Runs `ijonctl COMMAND INPUT OPTIONS -- PROGRAM ARGUMENTS`.
  [[nodiscard]] Outcome play(const std::string& command, const std::string& input,
                             const Words& options, const Words& arguments) const {
    return run(wrapper + Words{"ijonctl", command, write_file(folder / "input", input)} + options +
                   Words{"--", program} + arguments,
               {.directory = folder.path()});
  }

  [[nodiscard]] Campaign search(const std::string& name, const Words& options,
                                const Words& arguments) const {
    return fuzz(folder / name, options, Words{program} + arguments, {.directory = folder.path()});
  }

  // From now on `play` gets no private network.
  void refuse_namespaces() {
    wrapper = {folder / "without_namespaces"};
    run_checked({"gcc", target_source("servers/without_namespaces.c"), "-o", wrapper.front()});
  }

  TemporaryFolder folder;
  Path program;
  Words wrapper;
};

}  // namespace ijon::test
