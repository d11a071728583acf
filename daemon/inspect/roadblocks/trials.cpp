#include "inspect/roadblocks/trials.h"

#include <algorithm>
#include <numeric>
#include <sstream>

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

Standing standing_in(const Evidence& evidence, const Roadblock& roadblock) {
  const SeenComparison* seen = evidence.comparison(roadblock.ways.front());
  Standing standing{std::ranges::any_of(
      roadblock.ways, [&](const ClosedWay& way) { return evidence.was_taken(way); })};
  // Between hashes or positions, a smaller difference is only luck.
  const std::string& macro = roadblock.suggestion.macro;
  const bool has_distance = macro != "IJON_SET" && macro != "IJON_CMP";
  if (seen != nullptr && seen->kind < IJON_COMPARISON_CASE && has_distance)
    standing.distance = seen->distance;
  return standing;
}

std::string distance_text(double distance) {
  std::ostringstream text;
  text << distance;
  return text.str();
}

TrialOutcome compare(const PlacedAnnotation& annotation, const Standing& before,
                     const Standing& with, const Standing& control, std::uint64_t executions) {
  using Result = TrialOutcome::Result;
  const std::string place = annotation.file + ":" + std::to_string(annotation.line);
  TrialOutcome trial{
      Result::nothing,
      executions,
      before.distance,
      with.distance,
      control.distance,
      "In " + counted(executions, "execution") + ", " + annotation.text + " at " + place + " ",
      line_to_paste(annotation.text),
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
  for (const Roadblock& roadblock :
       roadblocks.first(std::min(roadblocks.size(), tuning::surveyed_roadblocks))) {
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

// The one that does what the suggestion does comes first, and then the best of other forms.
std::vector<Proposal> proposals_for(const Roadblock& roadblock, const Evidence& evidence,
                                    const Survey& survey) {
  const std::string& macro = roadblock.suggestion.macro;
  if (macro == "IJON_STRDIST" || macro == "IJON_MEMDIST") return {};
  const SourceBranch& branch = evidence.branch_of(roadblock.ways.front());
  std::vector<Proposal> proposals = propose_for(survey.places(), [&](const Probe& probe) {
    return (probe.line == branch.line ||
            std::ranges::count(probe.parts, branch.line, &Probe::Part::line) > 0) &&
           is_same_file(probe.file->path, branch.file);
  });
  std::ranges::stable_partition(proposals, [&](const Proposal& each) {
    return each.form != Proposal::Form::distance_by_key &&
           each.annotation.text.starts_with(macro + "(");
  });
  std::set<Proposal::Form> forms;
  std::erase_if(proposals, [&](const Proposal& each) {
    return forms.size() == tuning::proposals_of_a_roadblock || !forms.insert(each.form).second;
  });
  return proposals;
}

using TrialPlan = std::vector<std::pair<Roadblock*, std::vector<Proposal>>>;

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
    if (roadblock.cause != Cause::input || roadblock.is_dead_check ||
        plan.size() == tuning::tried_roadblocks)
      break;
    std::vector<Proposal> proposals = proposals_for(roadblock, evidence, survey);
    if (!proposals.empty()) {
      plan.emplace_back(&roadblock, std::move(proposals));
    } else if (roadblock.suggestion.edit) {
      roadblock.trial = {
          .text =
              "Not tried, since no probe can read all that it needs. Apply the patch and rebuild."};
    }
  }
  return plan;
}

}  // namespace

void try_suggestions(const StoredTarget& target, const Findings& findings, const Evidence& evidence,
                     std::optional<std::uint64_t> executions, std::span<Roadblock> roadblocks) {
  if (executions == 0 || roadblocks.empty()) return;
  TrialPlan plan = plan_trials(target, findings.coverage, evidence, roadblocks);
  if (plan.empty()) return;
  std::vector<Roadblock*> leading;
  for (const auto& [roadblock, proposals] : plan) leading.push_back(roadblock);
  const std::uint64_t budget = executions.value_or(usual_budget(findings.coverage));
  Trials trials(target, findings, evidence.program(), budget);
  const std::vector<Standing> control = trials.run(leading, std::nullopt);
  for (std::size_t index = 0; index < plan.size(); index++) {
    Roadblock& roadblock = *leading[index];
    for (Proposal& proposal : plan[index].second) {
      // It stays awake, as the user's would.
      proposal.annotation.is_automatic = false;
      const Standing with = trials.run({&leading[index], 1}, proposal.annotation).front();
      const TrialOutcome trial = compare(proposal.annotation, standing_in(evidence, roadblock),
                                         with, control[index], budget);
      if (!roadblock.trial || trial.result < roadblock.trial->result) roadblock.trial = trial;
      if (trial.result < TrialOutcome::Result::nearer) break;
    }
  }
}

}  // namespace ijon
