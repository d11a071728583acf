#include "inspect/commands.h"

#include <unistd.h>

#include "config/plan.h"
#include "control/client.h"
#include "inspect/changes/listing.h"
#include "inspect/coverage/lcov.h"
#include "inspect/crashes/examples.h"
#include "inspect/listings.h"
#include "inspect/report/report.h"
#include "inspect/trace.h"
#include "inspect/variables.h"
#include "model/choices.h"
#include "replay/replayer.h"
#include "support/error.h"
#include "support/exit_status.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t roadblocks_shown = 10;

SearchSettings settings_of(const CommandLine& line) {
  return settings_for(line.target, fs::current_path(), line.values).search;
}

StoredTarget named_target(const Invocation& invocation) {
  const OutputFolder output = invocation.output();
  const std::string& name = invocation.line.words.front();
  TargetRecord record = fetch_record(output, name);
  return {output.target(name), std::move(record)};
}

// Checks that the result can be written before the work starts, so that the work is not wasted.
void require_writable(const fs::path& file) {
  if (fs::is_directory(file)) throw UsageError{file.string() + " is a folder; name a file"};
  if (::access(fs::absolute(file).parent_path().c_str(), W_OK) != 0) {
    throw system_failure("cannot write " + file.string());
  }
}

std::string run_trace(const Invocation& invocation) {
  const Bytes input = read_input(invocation.line.words.front());
  const ScratchFolder scratch;
  write_file(scratch / "output", {});
  SearchSettings settings = settings_of(invocation.line);
  settings.command.environment["IJON_KEEP_OUTPUT"] = scratch / "output";
  Replayer replayer(settings, {.warn = [&](const std::string& text) { invocation.log.say(text); }});
  const Run& run = replayer.run_alone(input);
  Trace trace = trace_of(run, replayer);
  trace.output = as_text(read_file_start(scratch / "output", limits::mebibyte));
  // A leak, or a write to the input, does not end an ordinary run.
  if (run.outcome == Outcome::ok && replayer.executor().facts().has_shim) {
    const std::optional<Diagnosis> fault = replayer.judge().diagnose({}, input);
    if (fault && fault_kind(fault->outcome).needs_thorough_run) trace.outcome = fault->outcome;
  }
  return invocation.json() ? trace_json(trace) : trace_text(trace);
}

std::size_t limit_of(const Invocation& invocation) {
  const auto given = invocation.line.values.find("limit");
  if (given == invocation.line.values.end()) return invocation.json() ? SIZE_MAX : roadblocks_shown;
  const std::size_t limit = parse_number<std::size_t>(given->second.back()).value_or(0);
  if (limit == 0) {
    throw UsageError{"--limit takes a whole number from 1, not '" + given->second.back() + "'"};
  }
  return limit;
}

std::optional<std::uint64_t> trial_budget_of(const Invocation& invocation) {
  const auto given = invocation.line.values.find("trial-execs");
  if (given == invocation.line.values.end()) return std::nullopt;
  const std::optional<std::uint64_t> budget = parse_number<std::uint64_t>(given->second.back());
  if (!budget)
    throw UsageError{"--trial-execs takes a whole number, not '" + given->second.back() + "'"};
  return budget;
}

std::string run_roadblocks(const Invocation& invocation) {
  const std::size_t limit = limit_of(invocation);
  const bool wants_patch = invocation.line.values.contains("patch");
  const std::optional<std::uint64_t> budget = trial_budget_of(invocation);
  if (wants_patch && (invocation.json() || budget)) {
    throw UsageError{"--patch gives a patch alone, and goes with neither --json nor --trial-execs"};
  }
  const StoredTarget target = named_target(invocation);
  Progress progress(invocation.log);
  Symbolizer names;
  SourceFiles sources;
  const Roadblocks roadblocks = find_roadblocks(target, measure_coverage(target, progress), names,
                                                sources, progress, wants_patch ? 0 : budget);
  if (wants_patch) {
    std::string patch =
        patch_for(std::span(roadblocks.list).first(std::min(limit, roadblocks.list.size())));
    if (patch.empty())
      throw Failure{"none of these roadblocks has an annotation to insert" +
                    (roadblocks.note.empty() ? "" : ". " + roadblocks.note)};
    return patch;
  }
  return invocation.json() ? roadblocks_json(roadblocks, limit)
                           : roadblocks_text(roadblocks, limit);
}

std::string run_variables(const Invocation& invocation) {
  Progress progress(invocation.log);
  const VariableListing listing =
      list_variables(named_target(invocation), invocation.line.words.back(), progress);
  return invocation.json() ? variables_json(listing) : variables_text(listing);
}

std::string run_crashes(const Invocation& invocation) {
  Progress progress(invocation.log);
  const StoredTarget target = named_target(invocation);
  const std::vector<Crash> crashes = list_crashes(target, progress);
  const Hangs hangs{target.record.hangs, target.folder.path(Subfolder::hangs)};
  return invocation.json() ? crashes_json(crashes, hangs) : crashes_text(crashes, hangs);
}

std::string run_regress(const Invocation& invocation) {
  Progress progress(invocation.log);
  const Regression result = regress(named_target(invocation), progress);
  if (!result.failing.empty()) *invocation.status = exit_status::crash_saved;
  return invocation.json() ? regression_json(result) : regression_text(result);
}

std::string run_accept(const Invocation& invocation) {
  const TargetFolder folder = named_target(invocation).folder;
  std::size_t count = 0;
  for (const Subfolder subfolder : {Subfolder::crashes, Subfolder::hangs}) {
    for (const std::string& name : folder.names(subfolder)) {
      if (!name.starts_with("id:")) continue;
      folder.accept(name);
      count++;
    }
  }
  return invocation.json() ? json_listing({{"accepted", count}})
                           : "accepted " + counted(count, "saved fault") + "\n";
}

std::string run_examples(const Invocation& invocation) {
  Progress progress(invocation.log);
  Json list = Json::array();
  std::string text;
  for (const ExampleFile& file :
       write_examples(named_target(invocation), invocation.line.words.back(), progress)) {
    list.push_back({{"file", file.path.string()}, {"new", file.is_new}});
    text += shell_quote(file.path.string()) + (file.is_new ? "\n" : " is there already\n");
  }
  if (invocation.json()) return json_listing({{"examples", std::move(list)}});
  return text.empty() ? "no faults, so no examples\n" : text;
}

std::string run_minimize(const Invocation& invocation) {
  const CommandLine& line = invocation.line;
  const fs::path source = line.words.front();
  const std::string file = line.values.contains("to") ? line.values.at("to").back()
                                                      : source.filename().string() + ".min";
  const Bytes input = read_input(source);
  require_writable(file);
  Progress progress(invocation.log);
  const std::optional<Minimized> result = minimize(settings_of(line), input, progress);
  if (!result) {
    throw Failure{source.string() +
                  " does not crash this target in a process of its own; "
                  "`ijonctl trace` shows what it does"};
  }
  write_file(file, store_choices(file, result->input));
  if (invocation.json()) return minimized_json(*result, input.size(), file);
  return shell_quote(file) + ": " + std::to_string(plain_part(result->input).size()) + " of " +
         counted(plain_part(input).size(), "byte") + ", and still " +
         printable(result->diagnosis.kind) + "\n";
}

std::string run_distill(const Invocation& invocation) {
  const StoredTarget target = named_target(invocation);
  const fs::path folder = invocation.line.words.back();
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Failure{folder.string() + " is in use; name a new or empty folder"};
  }
  make_folder(folder);
  Progress progress(invocation.log);
  const Distilled distilled = distill(target, progress);
  for (const InputFile& input : distilled.inputs) {
    const fs::path file = folder / input.path.filename();
    write_file(file, store_choices(file, *input.bytes));
  }
  if (invocation.json()) return distilled_json(distilled, folder);
  return shell_quote(folder.string()) + ": " + std::to_string(distilled.inputs.size()) + " of " +
         counted(distilled.corpus_size, "input") + ", with all " +
         counted(distilled.features, "feature") + "\n";
}

std::string run_coverage(const Invocation& invocation) {
  const StoredTarget target = named_target(invocation);
  const auto tracefile = invocation.line.values.find("lcov");
  const bool is_wanted = tracefile != invocation.line.values.end();
  if (is_wanted) require_writable(tracefile->second.back());
  Progress progress(invocation.log);
  const SourceCoverage files = source_coverage(measure_coverage(target, progress), progress);
  if (files.empty()) {
    throw Failure{
        "the target does not tell which lines it has; build it with ijon-cc, clang and -g, and do "
        "not strip it. A build with gcc never tells"};
  }
  if (is_wanted) write_file(tracefile->second.back(), as_bytes(lcov_tracefile(files)));
  return invocation.json() ? coverage_json(files) : coverage_text(files);
}

std::string run_changes(const Invocation& invocation) {
  const StoredTarget target = named_target(invocation);
  const std::optional<std::vector<ChangedFile>> diff = stored_diff(target.folder);
  if (!diff) throw Failure{target.record.name + " has never been fuzzed with --diff"};
  Progress progress(invocation.log);
  const Changes changes = find_changes(target, measure_coverage(target, progress), *diff, progress);
  return invocation.json() ? changes_json(changes) : changes_text(changes, SIZE_MAX);
}

std::string run_report(const Invocation& invocation) {
  const OutputFolder output = invocation.output();
  const fs::path file = invocation.line.words.front();
  require_writable(file);
  std::vector<StoredTarget> targets;
  for (const TargetRecord& record : fetch_records(output))
    targets.emplace_back(output.target(record.name), record);
  Progress progress(invocation.log);
  write_file(file, as_bytes(report_page(output.path(), targets, progress)));
  return invocation.json() ? json_listing({{"output", file.string()}}) : "";
}

}  // namespace

std::vector<Subcommand> inspect_commands() {
  const Option limit =
      program_flag("limit", 0, "N", "show this many (default: 10, or all as JSON)");
  const Option patch = program_flag("patch", 0, "", "print their annotations as a patch");
  const Option trial = program_flag("trial-execs", 0, "N",
                                    "try each leading suggestion for this many executions "
                                    "(default: a few seconds' worth; 0: not at all)");
  const Option to =
      program_flag("to", 0, "FILE", "the result (default: INPUT's name + .min, here)");
  const Option lcov = program_flag("lcov", 0, "FILE", "also write them as a tracefile of lcov");
  return {
      {"trace", "INPUT -- ./target", "show what one input does", run_trace, 1, 1, TargetUse::run},
      {"roadblocks",
       "NAME",
       "show where to annotate, and with what",
       run_roadblocks,
       1,
       1,
       TargetUse::none,
       {limit, patch, trial}},
      {"variables", "NAME FILE:LINE", "show what can be annotated there", run_variables, 2, 2},
      {"crashes", "NAME", "list each fault once, with its report", run_crashes, 1, 1},
      {"regress", "NAME", "run all that is stored; status 3 if any fails", run_regress, 1, 1},
      {"accept", "NAME", "let the saved faults stop no campaign", run_accept, 1, 1},
      {"examples", "NAME DIR", "add a typed test's faults to a folder, as text", run_examples, 2,
       2},
      {"minimize",
       "INPUT -- ./target",
       "shrink an input, and keep its fault",
       run_minimize,
       1,
       1,
       TargetUse::run,
       {to}},
      {"distill", "NAME DIR", "write a small corpus with all features", run_distill, 2, 2},
      {"coverage",
       "NAME",
       "count the lines that the inputs reach",
       run_coverage,
       1,
       1,
       TargetUse::none,
       {lcov}},
      {"changes", "NAME", "show which lines of the last --diff ran", run_changes, 1, 1},
      {"report", "FILE.html", "write a page about the whole campaign", run_report, 1, 1},
  };
}

}  // namespace ijon
