#include <unistd.h>

#include <cstdio>

#include "control/daemon_commands.h"
#include "inspect/commands.h"
#include "inspect/session_commands.h"
#include "support/error.h"
#include "support/exit_status.h"
#include "support/log.h"

int main(int argc, char** argv) {
  using namespace ijon;
  Log log{"ijonctl", STDERR_FILENO};
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    hide_redis_password({argv + 1, argv + argc});
    std::vector<Subcommand> commands = daemon_commands();
    for (Subcommand& command : inspect_commands()) commands.push_back(std::move(command));
    for (Subcommand& command : session_commands()) commands.push_back(std::move(command));
    int status = exit_status::success;
    const std::string text = run_subcommand(commands, arguments, log, &status);
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
        std::fflush(stdout) != 0) {
      throw system_failure("cannot write the output");
    }
    return status;
  } catch (const UsageError& error) {
    log.say(without_credentials(error.what()));
    return exit_status::wrong_usage;
  } catch (const std::exception& error) {
    log.say(error.what());
    return exit_status::failed;
  }
}
