#include "control/daemon_commands.h"

#include <algorithm>
#include <thread>

#include "control/client.h"
#include "control/display.h"
#include "control/listings.h"
#include "fleet/fleet_status.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon {
namespace {

// The server that --redis names, or else the one that the output folder's daemon was given. Anybody
// may have written the folder, so a server that only its files name never gets the password.
RedisAddress fleet_server(const Invocation& invocation) {
  if (const auto given = settings_from(invocation.line.values).redis) return *given;
  const std::string advice = "; name the fleet's server with --redis URL";
  std::vector<TargetRecord> records;
  try {
    for (const TargetRecord& record : fetch_trusted_records(invocation.output())) {
      if (!record.fleet_server.empty()) return parse_redis_url(record.fleet_server);
    }
    records = fetch_records(invocation.output(), Action::outline);
  } catch (const Failure& failure) {
    throw UsageError{failure.what() + advice};
  }
  std::stable_partition(records.begin(), records.end(),
                        [](const TargetRecord& it) { return it.state != TargetState::stopped; });
  for (const TargetRecord& record : records) {
    if (record.fleet_server.empty()) continue;
    RedisAddress server = parse_redis_url(record.fleet_server);
    if (invocation.redis_password.empty()) return server;
    throw Failure{
        "the password is not sent to a server that only a folder's files name; if you trust this "
        "one, add --redis " +
        shell_quote(server.public_url())};
  }
  throw UsageError{"this campaign is in no fleet" + advice};
}

std::string fleet_status(const Invocation& invocation) {
  RedisConnection::require_support();
  RedisAddress server = fleet_server(invocation);
  if (server.password.empty()) server.password = invocation.redis_password;
  try {
    const Wakeup never;
    RedisSession session{server, never};
    const FleetStatus fleet = fetch_fleet_status(session);
    if (fleet.unreadable > 0) {
      invocation.log.say("left out " + counted(fleet.unreadable, "unreadable report"));
    }
    return invocation.json() ? fleet_status_json(fleet) : fleet_status_listing(fleet);
  } catch (const Failure& failure) {
    throw Failure{server.public_url() + ": " + failure.what()};
  }
}

std::vector<Option> status_flags() {
  Option redis = *find_option(all_options(), "redis");
  redis.help = "the fleet's server (default: that of the output folder)";
  return {program_flag("fleet", 0, "", "list every daemon of the fleet"), redis};
}

std::string status(const Invocation& invocation) {
  if (invocation.line.values.contains("fleet")) return fleet_status(invocation);
  if (invocation.line.values.contains("redis")) throw UsageError{"--redis goes with --fleet"};
  const OutputFolder output = invocation.output();
  if (invocation.json()) return status_json(fetch_records(output, Action::outline));
  const std::vector<TargetRecord> records = fetch_records(output);
  Screen screen = screen_of(STDOUT_FILENO);
  screen.rows = SIZE_MAX;
  const auto daemon = output.daemon();
  const std::string title = (daemon ? "pid " + std::to_string(*daemon) : "no daemon") + " · " +
                            keep_end(printable(output.path().string()), 55);
  return status_panel(records, title, screen, seconds_since_epoch());
}

std::string annotations(const Invocation& invocation) {
  const TargetRecord record = fetch_record(invocation.output(), invocation.line.words.front());
  if (invocation.json()) return annotations_json(record);
  return annotation_listing(record, screen_of(STDOUT_FILENO), seconds_since_epoch());
}

std::string attach(const Invocation& invocation) {
  const CommandLine& line = invocation.line;
  OptionValues options = line.values;
  std::erase_if(options, [](const auto& value) {
    const Option* const option = find_option(all_options(), value.first);
    return option == nullptr || option->scope != Option::Scope::target;
  });
  return ask_daemon(invocation.output(), {Action::attach, line.words.front(), line.target, options,
                                          std::filesystem::current_path()});
}

// For the commands whose operands are a target's name and the request's arguments.
template <Action action>
std::string forward(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.line.words;
  return ask_daemon(invocation.output(), {action, words.front(), {words.begin() + 1, words.end()}});
}

// The same, for those to which the daemon replies with a line.
template <Action action>
std::string steer(const Invocation& invocation) {
  const std::string reply = forward<action>(invocation);
  return invocation.json() ? message_json(reply) : printable(reply) + "\n";
}

// ijonctl reads the files itself, since one may be a pipe that the daemon cannot open.
std::string add(const Invocation& invocation) {
  const OutputFolder output = invocation.output();
  const std::vector<std::string>& words = invocation.line.words;
  Request request{Action::add, words.front()};
  ask_daemon(output, request);  // with no file yet, this only checks the target
  std::vector<Bytes> inputs;
  for (const std::string& file : std::span{words}.subspan(1)) {
    inputs.push_back(read_file(file, limits::input_bytes));
  }
  const TargetFolder folder = output.target(request.target);
  for (const Bytes& input : inputs) request.arguments.push_back(folder.deposit(input));
  return ask_daemon(output, request);
}

std::string stop(const Invocation& invocation) {
  const OutputFolder output = invocation.output();
  const auto daemon = output.daemon();
  ask_daemon(output, {Action::stop});
  while (daemon && output.daemon() == daemon) {
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  return {};
}

}  // namespace

std::vector<Subcommand> daemon_commands() {
  return {
      {"status", "[--fleet]", "show every target's progress", status, 0, 0, TargetUse::none,
       status_flags()},
      {"attach", "NAME [options] -- ./target", "start another target", attach, 1, 1,
       TargetUse::fuzz},
      {"detach", "NAME", "stop a target; its results stay", forward<Action::detach>, 1, 1},
      {"pause", "NAME", "take the workers off a target", forward<Action::pause>, 1, 1},
      {"resume", "NAME", "go on with a paused or ended target", forward<Action::resume>, 1, 1},
      {"add", "NAME FILE...", "give a target more inputs", add, 2, SIZE_MAX},
      {"stop", "", "save everything and end the daemon", stop},
      {"annotations", "NAME", "show what each annotation has achieved", annotations, 1, 1},
      {"annotate", "NAME FILE:LINE 'IJON_SET(x)'", "add an annotation, with no rebuild",
       steer<Action::annotate>, 3, 3},
      {"unannotate", "NAME FILE:LINE", "remove it again", steer<Action::unannotate>, 2, 2},
      {"mute", "NAME FILE:LINE", "switch an annotation off", forward<Action::mute>, 2, 2},
      {"unmute", "NAME FILE:LINE", "switch it on again", forward<Action::unmute>, 2, 2},
  };
}

}  // namespace ijon
