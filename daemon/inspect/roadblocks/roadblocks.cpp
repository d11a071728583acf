#include "inspect/roadblocks/roadblocks.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "inspect/roadblocks/candidates.h"
#include "inspect/roadblocks/trials.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::uint32_t lines_around = 2;
constexpr std::size_t longest_quoted_line = 240;

constexpr std::size_t cases_named = 12;

// When the last of the modules was built.
std::filesystem::file_time_type time_of_build(const Coverage& coverage) {
  std::error_code missing;  // then the time is the earliest there is
  auto built = std::filesystem::file_time_type::min();
  for (const Module& module : coverage.modules) {
    built = std::max(built, std::filesystem::last_write_time(module.path, missing));
  }
  return built;
}

bool is_edited(const Roadblock& roadblock, std::filesystem::file_time_type built) {
  std::error_code missing;
  return std::filesystem::last_write_time(roadblock.place.file, missing) > built;
}

std::string note_on(const Coverage& coverage, const std::vector<Roadblock>& list, bool has_table) {
  const std::string remedy =
      " For each branch, its cause and a patch, build with ijon-cc and -g over a clang that ijon "
      "has a plugin for (IJON_CC=clang-19, IJON_CXX=clang++-19).";
  if (coverage.inputs.empty()) return "The target has no inputs yet.";
  if (coverage.modules.empty()) return "This build has the header alone, and so no edges." + remedy;
  const auto built = time_of_build(coverage);
  for (const Roadblock& roadblock : list) {
    if (!is_edited(roadblock, built)) continue;
    return roadblock.place.file +
           " has changed since this build, so its lines may be wrong and it gets no patch.";
  }
  if (has_table) return {};
  if (coverage.graph.block_of_edge.empty()) {
    return "gcc does not tell which code never ran, so these are functions with a comparison that "
           "never matched, and their causes are not known." +
           remedy;
  }
  const auto has_line = [](const Roadblock& roadblock) { return roadblock.place.line != 0; };
  if (std::ranges::none_of(list, has_line) && !list.empty()) {
    return "This build has no debug information. For files and lines, build with -g and do not "
           "strip it.";
  }
  return "This build has no table of branches, so these are functions, ranked by their own "
         "unreached edges, and their causes are not known." +
         remedy;
}

void add_source(Roadblock& roadblock, std::span<const std::string> lines) {
  const std::uint32_t line = roadblock.place.line;
  if (line == 0 || line > lines.size()) return;
  roadblock.first_line = line - std::min(line - 1, lines_around);
  const std::size_t last = std::min<std::size_t>(line + lines_around, lines.size());
  for (std::size_t number = roadblock.first_line; number <= last; number++) {
    roadblock.source.push_back(lines[number - 1].substr(0, longest_quoted_line));
  }
}

// A patch puts the annotation on the statement's line, or on one of the few before.
bool is_pasted(const Suggestion& suggestion, std::span<const std::string> lines) {
  const std::size_t end = std::min<std::size_t>(suggestion.edit->place.line, lines.size());
  const std::size_t count = std::min<std::size_t>(end, lines_around + 1);
  return std::ranges::any_of(lines.subspan(end - count, count), [&](const std::string& line) {
    return line.find(suggestion.call()) != std::string::npos;
  });
}

void add_patch(Roadblock& roadblock, std::span<const std::string> lines, bool is_stale) {
  Suggestion& suggestion = roadblock.suggestion;
  if (!suggestion.edit) return;
  if (is_pasted(suggestion, lines)) {
    suggestion = {suggestion.call() +
                  " stands before it already. `ijonctl annotations` shows what that has achieved."};
    return;
  }
  if (!is_stale) suggestion.patch = make_patch({&*suggestion.edit, 1});
  if (suggestion.patch.empty()) {
    suggestion.edit.reset();
    return;
  }
  const Insertion& place = suggestion.edit->place;
  if (!place.needs_braces && place.line == roadblock.place.line && place.line <= lines.size() &&
      lines[place.line - 1].find_first_not_of(" \t") == place.column - 1) {
    suggestion.annotation = suggestion.edit->statement;
  }
}

// As in `groups_of`.
std::size_t group_of(const Roadblock& roadblock) {
  if (roadblock.is_dead_check) return 3;
  return roadblock.cause == Cause::input ? 0 : roadblock.cause == Cause::harness ? 1 : 2;
}

std::vector<Roadblock> ranked(std::vector<Roadblock> list) {
  std::ranges::stable_sort(list, {}, [](const Roadblock& each) {
    return std::tuple{group_of(each), -each.hidden_edges};
  });
  return list;
}

void complete(std::vector<Roadblock>& list, const Coverage& coverage, SourceFiles& sources) {
  const auto built = time_of_build(coverage);
  for (Roadblock& roadblock : list) {
    const std::span<const std::string> lines = sources.lines(roadblock.place.file);
    add_source(roadblock, lines);
    add_patch(roadblock, lines, is_edited(roadblock, built));
  }
}

}  // namespace

Roadblocks find_roadblocks(const StoredTarget& target, const Coverage& coverage, Symbolizer& names,
                           SourceFiles& sources, Progress& progress,
                           std::optional<std::uint64_t> trial_executions) {
  if (coverage.modules.empty()) return {{}, note_on(coverage, {}, false)};
  const Comparisons comparisons = observe_comparisons(target, coverage, progress);
  const Findings findings{coverage, comparisons, names, progress};
  const SourceProgram program = read_program(coverage.modules);
  std::vector<Roadblock> list;
  std::vector<UncalledPlace> uncalled;
  if (program.functions.empty()) {
    list = ranked(roadblocks_by_function(findings));
  } else {
    const Evidence evidence(program, coverage, comparisons, names, progress);
    list = ranked(roadblocks_by_branch(findings, evidence));
    advise_and_try(target, findings, evidence, trial_executions, list);
    for (const auto& [id, hidden_lines] : evidence.uncalled().functions()) {
      uncalled.push_back(
          {{program.full_name(id), program.functions[id].file, program.functions[id].line},
           hidden_lines});
    }
    for (Roadblock& roadblock : list) roadblock.ways.clear();
  }
  complete(list, coverage, sources);
  std::string note = note_on(coverage, list, !program.functions.empty());
  return {std::move(list), std::move(note), std::move(uncalled)};
}

std::vector<RoadblockGroup> groups_of(std::span<const Roadblock> list) {
  std::vector<RoadblockGroup> groups{
      {"Roadblocks", "for input", true},
      {"What only the harness can turn", "for the harness", false, true},
      {"What needs a failing allocation or system call", "for the environment"},
      {"Dead checks and invariants", "probably dead"}};
  for (std::size_t index = 0; index < groups.size(); index++) {
    const auto end =
        std::ranges::find_if(list, [&](const Roadblock& each) { return group_of(each) > index; });
    groups[index].members = {list.begin(), end};
    list = {end, list.end()};
  }
  return groups;
}

std::string patch_for(std::span<const Roadblock> roadblocks) {
  std::vector<SourceEdit> edits;
  for (const Roadblock& roadblock : roadblocks) {
    if (roadblock.suggestion.edit) edits.push_back(*roadblock.suggestion.edit);
  }
  return make_patch(edits);
}

std::string missing_text(const Roadblock& roadblock) {
  const std::span<const std::string> all = roadblock.missing;
  if (all.empty()) return {};
  const bool are_cases = all[0].starts_with("case ") || all[0] == "default";
  const std::size_t shown = std::min(all.size(), cases_named);
  return (are_cases ? "never taken: " : "never true: ") + join(all.first(shown), "; ") +
         (shown < all.size() ? "; and " + std::to_string(all.size() - shown) + " more" : "");
}

std::string_view name_of(TrialOutcome::Result result) {
  constexpr std::array<std::string_view, 5> names{"turned", "control-turned", "nearer", "nothing",
                                                  "not-tried"};
  return names.at(static_cast<std::size_t>(result));
}

}  // namespace ijon
