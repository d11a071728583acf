#include "inspect/session_commands.h"

#include "config/plan.h"
#include "inspect/trace.h"
#include "model/choices.h"
#include "replay/replayer.h"
#include "session/capture/capture.h"
#include "session/carry.h"
#include "session/directive.h"
#include "session/messages.h"
#include "session/sender.h"
#include "support/exit_status.h"
#include "support/files.h"
#include "support/json.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

Endpoint endpoint_of(const Invocation& invocation) {
  const auto given = invocation.line.values.find("socket");
  if (given == invocation.line.values.end()) {
    throw UsageError{"name the server's socket, as in --socket tcp:21"};
  }
  return Endpoint{given->second.back()};
}

Json conversation_json(const Conversation& conversation) {
  Json messages = Json::array();
  for (const Conversation::Speech& speech : conversation.speeches) {
    messages.push_back({{"from", speech.is_reply ? "server" : "client"},
                        {"connection", speech.connection == 1 ? "1" : speech.label()},
                        {"text", escaped(speech.bytes)}});
  }
  return {{"messages", std::move(messages)}, {"closed", conversation.was_closed}};
}

// A second import into the same folder adds to it.
fs::path free_name(const fs::path& folder, const std::string& stem, std::size_t& number) {
  for (;;) {
    const fs::path file = folder / (stem + "-" + std::to_string(++number));
    if (!fs::exists(file)) return file;
  }
}

std::string run_import(const Invocation& invocation) {
  const Endpoint endpoint = endpoint_of(invocation);
  if (endpoint.kind == Endpoint::Kind::local) {
    throw UsageError{"a capture holds no local sockets; give --socket the port that it has"};
  }
  const fs::path capture = invocation.line.words.front();
  const fs::path folder = invocation.line.words.back();
  const std::vector<Bytes> sessions = sessions_in_capture(
      capture, endpoint, [&](const std::string& text) { invocation.log.say(text); });
  make_folder(folder);
  Json seeds = Json::array();
  std::size_t number = 0;
  std::size_t all_messages = 0;
  for (const Bytes& session : sessions) {
    const fs::path file = free_name(folder, capture.stem(), number);
    write_file(file, session);
    const std::size_t messages = std::ranges::count(messages_of(session), false, is_directive);
    all_messages += messages;
    seeds.push_back({{"file", file.string()}, {"messages", messages}});
  }
  if (invocation.json()) return json_listing({{"seeds", std::move(seeds)}});
  return shell_quote(folder.string()) + ": " + counted(sessions.size(), "seed") + ", with " +
         counted(all_messages, "message") + "\n";
}

struct Played {
  Conversation conversation;
  Trace trace;
  bool may_leak = false;
};

Bytes read_session(const Invocation& invocation) {
  Bytes input = read_input(invocation.line.words.front());
  check_directives(input);
  return input;
}

Played play(const CommandLine& line, ByteView input) {
  SearchSettings settings = settings_for(line.target, fs::current_path(), line.values).search;
  const ScratchFolder scratch;
  const fs::path transcript = scratch / "transcript";
  write_file(transcript, {});
  settings.command.environment["IJON_TRANSCRIPT"] = transcript;
  settings.command.writable.push_back(transcript.parent_path());
  Replayer replayer(settings);
  const Run& run = replayer.run_alone(input);
  return {read_transcript(read_file(transcript, SIZE_MAX / 2)), trace_of(run, replayer),
          replayer.executor().facts().checks_leaks};
}

std::string run_messages(const Invocation& invocation) {
  std::ignore = endpoint_of(invocation);
  const CommandLine& line = invocation.line;
  const Bytes input = read_session(invocation);
  const SearchSettings settings = settings_for(line.target, fs::current_path(), line.values).search;
  const auto [conversation, trace, may_leak] = play(line, input);
  if (const auto file = line.values.find("to"); file != line.values.end()) {
    write_file(file->second.back(), session_with_carried_values(conversation));
  }
  std::optional<Diagnosis> fault;
  if (is_fault(trace.outcome) || may_leak) {
    Judge judge(settings, [&](const std::string& text) { invocation.log.say(text); });
    // A leak does not end an ordinary run.
    fault = is_fault(trace.outcome)
                ? judge.reproduce({}, input, is_hang(trace.outcome))
                      .value_or(diagnosis_of_ending(trace.outcome, trace.signal))
                : judge.diagnose({}, input);
  }
  if (fault) *invocation.status = exit_status::crash_saved;
  if (invocation.json()) {
    Json listing = conversation_json(conversation);
    listing["fault"] = fault ? Json(fault->summary()) : Json();
    return json_listing(listing);
  }
  if (!fault) {
    return conversation_text(conversation) +
           (trace.exit_status == 0
                ? ""
                : "The server ended with exit status " + std::to_string(trace.exit_status) + ".\n");
  }
  return conversation_text(conversation) + "The server failed: " + printable(fault->summary()) +
         "\n" + printable_lines(fault->report);
}

std::string run_send(const Invocation& invocation) {
  const Endpoint endpoint = endpoint_of(invocation);
  const Conversation conversation = send_session(endpoint, read_session(invocation));
  return invocation.json() ? json_listing(conversation_json(conversation))
                           : conversation_text(conversation);
}

}  // namespace

std::vector<Subcommand> session_commands() {
  const Option socket = *find_option(all_options(), "socket");
  const Option to = program_flag(
      "to", 0, "FILE", "also write the session, with the values that it carries from replies");
  return {
      {"import",
       "CAPTURE DIR",
       "make a server's seeds from a capture",
       run_import,
       2,
       2,
       TargetUse::none,
       {socket}},
      {"messages",
       "INPUT -- ./server",
       "show a session, with the server's replies",
       run_messages,
       1,
       1,
       TargetUse::run,
       {to}},
      {"send",
       "INPUT",
       "play a session to a server that is running",
       run_send,
       1,
       1,
       TargetUse::none,
       {socket}},
  };
}

}  // namespace ijon
