#include "inspect/roadblocks/trials.h"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "inspect/roadblocks/suggestion.h"
#include "inspect/roadblocks/tuning.h"
#include "program/expression.h"
#include "program/locating.h"
#include "search/automatic/proposals.h"
#include "search/fuzzer.h"
#include "search/state/placements.h"
#include "support/scratch_folder.h"
#include "support/text.h"
#include "workers/campaign_loop.h"

namespace ijon {
namespace {

std::uint64_t usual_budget(const Coverage& coverage) {
  const double total =
      std::accumulate(coverage.nanoseconds.begin(), coverage.nanoseconds.end(), 1.0);
  const double affordable =
      tuning::trial_seconds * 1e9 * static_cast<double>(coverage.inputs.size()) / total;
  const auto budget =
      static_cast<std::uint64_t>(std::min<double>(affordable, tuning::most_trial_executions));
  return std::max<std::uint64_t>(budget / tuning::least_trial_executions, 1) *
         tuning::least_trial_executions;
}

// How far one campaign got with one roadblock.
struct Standing {
  bool has_turned = false;
  std::optional<double> distance;
};

// A proposal of the search, and how to put it to a person.
struct Advice {
  PlacedAnnotation annotation;
  Suggestion suggestion;
  std::string call;
  std::string line_to_paste;
};

Standing standing_in(const Evidence& evidence, const Roadblock& roadblock) {
  const SeenComparison* seen = evidence.comparison(roadblock.ways.front());
  Standing standing{std::ranges::any_of(
      roadblock.ways, [&](const ClosedWay& way) { return evidence.was_taken(way); })};
  // Between hashes or the cells of a map, a smaller difference is only luck.
  const bool has_distance =
      roadblock.suggestion.macro != "IJON_CMP" &&
      !(roadblock.suggestion.macro == "IJON_SET" && roadblock.suggestion.edit);
  if (seen != nullptr && seen->kind < IJON_COMPARISON_CASE && has_distance)
    standing.distance = seen->against(evidence.branch_of(roadblock.ways.front()).constant).distance;
  return standing;
}

std::string distance_text(double distance) {
  std::ostringstream text;
  text << distance;
  return text.str();
}

std::string place_of(const PlacedAnnotation& annotation) {
  return annotation.file + ":" + std::to_string(annotation.line);
}

TrialOutcome compare(const Advice& option, const Standing& before, const Standing& with,
                     const Standing& control, std::uint64_t executions) {
  using Result = TrialOutcome::Result;
  const std::string place = place_of(option.annotation);
  TrialOutcome trial{
      Result::nothing,
      executions,
      before.distance,
      with.distance,
      control.distance,
      "In " + counted(executions, "execution") + ", " + option.call + " at " + place + " ",
      option.line_to_paste,
      place};
  if (control.has_turned) {
    trial.result = Result::control_turned;
    trial.text += std::string(with.has_turned ? "turned the branch, and so did"
                                              : "did nothing, but the branch was turned by") +
                  " the control. More fuzzing is enough.";
  } else if (with.has_turned) {
    trial.result = Result::turned;
    trial.text += "turned the branch, and the control did not.";
  } else if (before.distance && with.distance && control.distance &&
             with.distance < std::min(before.distance, control.distance)) {
    trial.result = Result::nearer;
    trial.text += "came nearer, from a distance of " + distance_text(*before.distance) + " to " +
                  distance_text(*with.distance) + ". The control got to " +
                  distance_text(*control.distance) + ".";
  } else {
    trial.text += "did nothing that the control did not.";
  }
  return trial;
}

class Trials {
 public:
  Trials(const StoredTarget& target, const Findings& findings, const SourceProgram& program,
         std::uint64_t executions)
      : target_(target), findings_(findings), program_(program), settings_(target.settings) {
    settings_.max_executions = executions;
    settings_.seed = 1;
    settings_.deterministic = settings_.annotations = true;
    settings_.automatic_annotations = settings_.stop_on_crash = settings_.stop_on_hang = false;
    for (const InputFile& input : representative_inputs(findings.coverage))
      start_.queue.push_back(input.bytes);
  }

  // With no annotation, it is the control.
  std::vector<Standing> run(std::span<Roadblock* const> roadblocks,
                            const std::optional<PlacedAnnotation>& annotation) {
    const Coverage coverage = measure_coverage(target_, fuzz(annotation), findings_.progress);
    const Comparisons comparisons = observe_comparisons(target_, coverage, findings_.progress);
    const Evidence evidence(program_, coverage, comparisons, findings_.names, findings_.progress);
    std::vector<Standing> standings;
    standings.reserve(roadblocks.size());
    for (const Roadblock* roadblock : roadblocks)
      standings.push_back(standing_in(evidence, *roadblock));
    return standings;
  }

 private:
  std::vector<InputFile> fuzz(const std::optional<PlacedAnnotation>& annotation) {
    start_.placed.clear();
    if (annotation) start_.placed.push_back(*annotation);
    std::vector<InputFile> inputs;
    inputs.reserve(start_.queue.size());
    for (const SharedBytes& input : start_.queue) inputs.push_back({{}, input});
    const auto gather = [&](const Checkpoint& checkpoint) {
      for (const QueueFind& find : checkpoint.queue) inputs.push_back({{}, find.bytes});
      for (const BestInput& best : checkpoint.best) inputs.push_back({{}, best.bytes});
      for (const FaultFind& fault : checkpoint.faults) {
        if (!is_hang(fault.kind)) inputs.push_back({{}, fault.bytes});
      }
      findings_.progress.show(annotation ? "trying an annotation" : "running the control",
                              checkpoint.summary.counters.executions, *settings_.max_executions);
    };
    fuzz_in_memory(settings_, start_, gather);
    return inputs;
  }

  const StoredTarget& target_;
  const Findings& findings_;
  const SourceProgram& program_;
  SearchSettings settings_;
  SavedCampaign start_;
};

std::vector<SharedBytes> inputs_to_survey(const Coverage& coverage, const Evidence& evidence,
                                          std::span<const Roadblock> roadblocks) {
  std::set<std::uint32_t> chosen;
  for (const Roadblock& roadblock : roadblocks) {
    chosen.insert(evidence.witness(roadblock.ways.front().block));
  }
  const std::size_t count = coverage.inputs.size();
  for (std::size_t index = 0; index < tuning::surveyed_roadblocks; index++)
    chosen.insert(count - 1 - index * count / tuning::surveyed_roadblocks);
  std::vector<SharedBytes> inputs;
  inputs.reserve(chosen.size());
  for (const std::uint32_t input : chosen) inputs.push_back(coverage.inputs[input].bytes);
  return inputs;
}

std::string macro_of(const Proposal& proposal) {
  return proposal.annotation.text.substr(0, proposal.annotation.text.find('('));
}

// The optimiser compares the bytes of a vector, and makes `x > 4` of `x >= 5`. Where the probe can
// read what the source compares, the distance is put in the source's terms.
void respell_distance(Advice& option, const Probe& probe, const SourceBranch& branch,
                      const Way& way) {
  const std::size_t middle = way.text.rfind(" " + way.relation + " ");
  const std::string left = way.text.substr(0, middle);
  if (middle == std::string::npos || !branch.constant || way.relation == "!=" ||
      !find_variable(probe, left))
    return;
  if (way.relation != "==") {
    option.call = option.annotation.text =
        (way.relation[0] == '>' ? "IJON_MAX(" : "IJON_MIN(") + left + ")";
    return;
  }
  const std::string start = option.suggestion.macro + "(" + left + ", ";
  option.annotation.text = start + std::to_string(*branch.constant) + ")";
  option.call = start + way.text.substr(middle + way.relation.size() + 2) + ")";
}

Advice option_for(const Proposal& proposal, const Roadblock& roadblock,
                  const SourceBranch& branch) {
  Advice option{proposal.annotation, {.macro = macro_of(proposal)}, proposal.annotation.text};
  // It stays awake, as the user's would.
  option.annotation.is_automatic = false;
  const Probe& probe = *proposal.probe;
  const Way& way = *roadblock.ways.front().way;
  std::optional<Suggestion> patched;
  if (proposal.form == Proposal::Form::distance && probe.parts.size() == 1) {
    patched = suggest_distance(branch, way, option.suggestion.macro);
    if (!patched) respell_distance(option, probe, branch, way);
  }
  if (option.suggestion.macro == "IJON_SET" && roadblock.suggestion.macro == "IJON_SET" &&
      std::ranges::is_permutation(names_in(option.call), roadblock.suggestion.arguments))
    patched = roadblock.suggestion;
  if (patched && patched->edit)
    return {option.annotation, *patched, patched->call(), patched->edit->statement};

  option.line_to_paste = line_to_paste(option.annotation.text, probe)
                             .replace(0, option.annotation.text.size(), option.call);
  const std::string where = probe.kind == Probe::Kind::loop     ? "the end of the loop at "
                            : probe.kind == Probe::Kind::branch ? "the test at "
                                                                : "";
  option.suggestion.advice = (proposal.form == Proposal::Form::dependences
                                  ? "It depends on state that coverage cannot see. Annotate "
                                  : "Keep the inputs that come nearest. Annotate ") +
                             where + place_of(option.annotation) + " with " + option.line_to_paste;
  return option;
}

// The best of each form, with those first that have a patch or are of the suggestion's kind.
std::vector<Advice> options_for(const Roadblock& roadblock, const Evidence& evidence,
                                const Survey& survey) {
  const std::string& macro = roadblock.suggestion.macro;
  if (macro == "IJON_STRDIST" || macro == "IJON_MEMDIST") return {};
  const SourceBranch& branch = evidence.branch_of(roadblock.ways.front());
  const auto proposals_at = [&](bool is_exact) {
    return propose_for(survey.places(), [&](const Probe& probe) {
      const bool is_there =
          is_exact ? probe.line == branch.line && probe.column == branch.column
                   : probe.line == branch.line ||
                         std::ranges::count(probe.parts, branch.line, &Probe::Part::line) > 0;
      return is_there && is_same_file(probe.file->path, branch.file);
    });
  };
  std::vector<Proposal> proposals = proposals_at(true);
  if (proposals.empty()) proposals = proposals_at(false);
  const SeenComparison* seen = evidence.comparison(roadblock.ways.front());
  const bool is_narrow =
      seen != nullptr ? !seen->is_wide() : branch.constant && !is_wide_number(*branch.constant);
  // The source can show that steps lead to the way, where the survey has seen too few to tell.
  const Way& way = *roadblock.ways.front().way;
  const char relation = way.relation[0];
  const bool is_gradual = relation == '<' || relation == '>' || tests_size(branch);
  const auto is_suggested = [&](const Proposal& each) {
    if (macro.empty())
      return is_gradual && each.form == Proposal::Form::distance && macro_of(each) != "IJON_CMP";
    return each.form != Proposal::Form::distance_by_key && macro_of(each) == macro;
  };
  std::erase_if(proposals, [&](const Proposal& each) {
    // No character is nearer to another than the rest.
    if (relation == '=' && way.text.ends_with('\'') && each.form == Proposal::Form::distance)
      return true;
    return !is_suggested(each) && (each.merit < tuning::least_advised_merit ||
                                   (macro_of(each) == "IJON_CMP" && is_narrow));
  });
  std::ranges::stable_partition(proposals, is_suggested);
  std::set<Proposal::Form> forms;
  std::vector<Advice> options;
  for (const Proposal& proposal : proposals) {
    if (forms.insert(proposal.form).second)
      options.push_back(option_for(proposal, roadblock, branch));
  }
  if (macro.empty()) {
    std::ranges::stable_partition(
        options, [](const Advice& each) { return each.suggestion.edit.has_value(); });
  }
  return options;
}

// Until a trial speaks for it, an option needs names that the source has, and displaces no patch.
// One that records state displaces no other advice at all.
void advise_untried(Roadblock& roadblock, std::span<const Advice> options) {
  if (roadblock.suggestion.macro == "IJON_SET") return;
  const auto best = std::ranges::find_if(options, [&](const Advice& each) {
    const bool may_displace = each.suggestion.macro == "IJON_SET"
                                  ? roadblock.suggestion.advice == no_known_annotation
                                  : !roadblock.suggestion.edit;
    return each.suggestion.edit || (may_displace && each.call.find('$') == std::string::npos);
  });
  if (best != options.end()) roadblock.suggestion = best->suggestion;
}

using TrialPlan = std::vector<std::pair<Roadblock*, std::vector<Advice>>>;

TrialPlan plan_trials(const StoredTarget& target, const Coverage& coverage,
                      const Evidence& evidence, std::span<Roadblock> roadblocks) {
  SearchSettings settings = target.settings;
  settings.annotations = settings.deterministic = true;
  settings.max_executions.reset();
  const ScratchFolder scratch;
  Campaign campaign(settings, {}, {});
  Fuzzer fuzzer(campaign, 0, scratch / "input");
  BranchHistory history;
  Survey survey(read_probe_table(campaign), {inputs_to_survey(coverage, evidence, roadblocks)},
                history);
  fuzzer.make(survey);
  TrialPlan plan;
  for (Roadblock& roadblock : roadblocks) {
    plan.emplace_back(&roadblock, options_for(roadblock, evidence, survey));
    advise_untried(roadblock, plan.back().second);
  }
  return plan;
}

// Leaves the first few that have options. One with none leaves its turn to the next.
void keep_leading(TrialPlan& plan) {
  TrialPlan leading;
  for (auto& [roadblock, options] : plan) {
    if (leading.size() == tuning::tried_roadblocks) break;
    if (!options.empty()) {
      leading.emplace_back(roadblock, std::move(options));
    } else if (roadblock->suggestion.edit) {
      roadblock->trial = {
          .text =
              "Not tried, since no probe can read all that it needs. Apply the patch and rebuild."};
    }
  }
  plan = std::move(leading);
}

template <class Run>
void try_options(Roadblock& roadblock, std::span<const Advice> options, Run run) {
  using Result = TrialOutcome::Result;
  std::string failures;
  const Advice* best = nullptr;
  const std::size_t count = std::min(options.size(), tuning::proposals_of_a_roadblock);
  for (const Advice& option : options.first(count)) {
    const TrialOutcome trial = run(option);
    if (trial.result == Result::nothing) failures += (failures.empty() ? "" : " ") + trial.text;
    if (!roadblock.trial || trial.result < roadblock.trial->result) {
      roadblock.trial = trial;
      best = &option;
    }
    if (trial.result < Result::nearer) break;
  }
  if (roadblock.trial->result != Result::nothing) {
    roadblock.suggestion = best->suggestion;
    return;
  }
  roadblock.trial->text = failures;
  Suggestion& suggestion = roadblock.suggestion;
  if (suggestion.macro.empty()) return;
  // A trial is short, so the patch stays on offer.
  suggestion.advice =
      "No trial has helped. Find where the values that it tests are set, or give a seed that turns "
      "it.";
  if (suggestion.edit)
    suggestion.advice +=
        " A longer campaign may still gain from " + suggestion.call() + " before it.";
}

}  // namespace

void advise_and_try(const StoredTarget& target, const Findings& findings, const Evidence& evidence,
                    std::optional<std::uint64_t> executions, std::span<Roadblock> roadblocks) {
  const std::size_t for_input = std::ranges::count_if(roadblocks, [](const Roadblock& each) {
    return each.cause == Cause::input && !each.is_dead_check;
  });
  if (for_input == 0) return;
  TrialPlan plan = plan_trials(target, findings.coverage, evidence,
                               roadblocks.first(std::min(for_input, tuning::surveyed_roadblocks)));
  if (executions == 0) return;
  keep_leading(plan);
  if (plan.empty()) return;
  std::vector<Roadblock*> leading;
  for (const auto& [roadblock, options] : plan) leading.push_back(roadblock);
  const std::uint64_t budget = executions.value_or(usual_budget(findings.coverage));
  Trials trials(target, findings, evidence.program(), budget);
  const std::vector<Standing> control = trials.run(leading, std::nullopt);
  for (std::size_t index = 0; index < plan.size(); index++) {
    const Standing before = standing_in(evidence, *leading[index]);
    try_options(*leading[index], plan[index].second, [&](const Advice& option) {
      const Standing with = trials.run({&leading[index], 1}, option.annotation).front();
      return compare(option, before, with, control[index], budget);
    });
  }
}

}  // namespace ijon
