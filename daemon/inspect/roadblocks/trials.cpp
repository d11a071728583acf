#include "inspect/roadblocks/trials.h"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "inspect/roadblocks/trial_probes.h"
#include "inspect/roadblocks/tuning.h"
#include "replay/replayer.h"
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

std::string probe_tables_of(const StoredTarget& target, const Coverage& coverage) {
  Replayer replayer(target.settings, {.probe_tables = true});
  replayer.run_alone(*coverage.inputs.front().bytes);
  return std::string(replayer.executor().probe_tables());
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
  if (seen != nullptr && seen->kind != IJON_COMPARISON_CASE && has_distance)
    standing.distance = seen->distance;
  return standing;
}

std::string distance_text(double distance) {
  std::ostringstream text;
  text << distance;
  return text.str();
}

Trial compare(const Standing& before, const Standing& with, const Standing& control,
              std::uint64_t executions) {
  using Result = Trial::Result;
  Trial trial{Result::nothing, executions,       before.distance,
              with.distance,   control.distance, "In " + counted(executions, "execution") + " it "};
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
      findings_.progress.show(annotation ? "trying a suggestion" : "running the control",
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

}  // namespace

void try_suggestions(const StoredTarget& target, const Findings& findings, const Evidence& evidence,
                     std::optional<std::uint64_t> executions, std::span<Roadblock> roadblocks) {
  const auto has_edit = [](const Roadblock& each) { return each.suggestion.edit.has_value(); };
  if (executions == 0 || std::ranges::none_of(roadblocks, has_edit)) return;
  const ProbeTable table(probe_tables_of(target, findings.coverage));
  std::vector<Roadblock*> leading;
  std::vector<PlacedAnnotation> annotations;
  for (Roadblock& roadblock : roadblocks) {
    if (!has_edit(roadblock) || leading.size() == tuning::tried_suggestions) continue;
    const SourceBranch& branch = evidence.branch_of(roadblock.ways.front());
    if (auto found = on_probes(table, branch, roadblock.place.function, roadblock.suggestion)) {
      leading.push_back(&roadblock);
      annotations.push_back(std::move(*found));
    } else {
      roadblock.trial = {
          .text =
              "Not tried, since no probe can read all that it needs. Apply the patch and rebuild."};
    }
  }
  if (leading.empty()) return;
  const std::uint64_t budget = executions.value_or(usual_budget(findings.coverage));
  Trials trials(target, findings, evidence.program(), budget);
  const std::vector<Standing> control = trials.run(leading, std::nullopt);
  for (std::size_t index = 0; index < leading.size(); index++) {
    Roadblock& roadblock = *leading[index];
    const Standing with = trials.run({&leading[index], 1}, annotations[index]).front();
    roadblock.trial = compare(standing_in(evidence, roadblock), with, control[index], budget);
    if (annotations[index].line != roadblock.place.line) {
      roadblock.trial->text += " The nearest probe is at line " +
                               std::to_string(annotations[index].line) +
                               (annotations[index].text == roadblock.suggestion.call()
                                    ? ""
                                    : ", and had " + annotations[index].text) +
                               ".";
    }
  }
}

}  // namespace ijon
