#include "inspect/changes/job.h"

#include <algorithm>

#include "inspect/changes/listing.h"
#include "inspect/changes/tuning.h"
#include "inspect/crashes/triage.h"
#include "replay/judge.h"
#include "replay/repeating_command.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

// Of an old fault, none if it no longer happens.
class FaultReader {
 public:
  FaultReader(const StoredTarget& target, Progress& progress)
      : target_(target), warn_([&progress](const std::string& text) { progress.warn(text); }) {}

  std::optional<Diagnosis> crash(const InputFile& input, bool is_new) {
    CrashReport report = triage_.examine(input);
    return report.reproducible || is_new ? std::optional(std::move(report.diagnosis))
                                         : std::nullopt;
  }

  // Only a new hang is worth another timeout.
  std::optional<Diagnosis> hang(const InputFile& input, bool is_new) {
    const std::string name = input.path.filename();
    const Diagnosis plain = diagnosis_of_ending(Outcome::hang, 0);
    if (is_new)
      return judge_.diagnose(target_.folder.earlier_inputs(name), *input.bytes, true)
          .value_or(plain);
    return target_.folder.last_seen(name) == SavedFault::mended ? std::nullopt
                                                                : std::optional(plain);
  }

 private:
  const StoredTarget& target_;
  Judge::Warn warn_;
  Triage triage_{target_, warn_};
  Judge judge_{target_.settings, warn_};
};

void add_faults(const StoredTarget& target, const std::set<std::filesystem::path>& new_faults,
                JobResult& result, Progress& progress) {
  FaultReader reader(target, progress);
  std::set<std::pair<bool, std::string>> listed;
  for (const bool is_new : {true, false}) {
    for (const Subfolder subfolder : {Subfolder::crashes, Subfolder::hangs}) {
      for (const InputFile& input : target.inputs({subfolder})) {
        if (new_faults.contains(input.path) != is_new) continue;
        const std::optional<Diagnosis> found = subfolder == Subfolder::hangs
                                                   ? reader.hang(input, is_new)
                                                   : reader.crash(input, is_new);
        for (const Diagnosis& fault : found ? found->each_fault() : std::vector<Diagnosis>{}) {
          if (!listed.emplace(is_new, fault.identity()).second) continue;
          result.faults.push_back(
              {fault, input.path,
               repeating_command(target.settings, input.path, fault,
                                 target.folder.earlier_file(input.path.filename())),
               is_new});
        }
      }
    }
  }
}

}  // namespace

const Place* JobFault::place() const { return own_place(diagnosis.frames); }

JobResult judge_job(const StoredTarget& target, const std::set<std::filesystem::path>& new_faults,
                    const std::vector<ChangedFile>* diff, Progress& progress) {
  JobResult result{target.record.name};
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const Failure& failure) {
      result.troubles.emplace_back(failure.what());
    }
  };
  attempt([&] { add_faults(target, new_faults, result, progress); });
  if (diff != nullptr) {
    attempt([&] {
      result.changes = find_changes(target, measure_coverage(target, progress), *diff, progress);
    });
  }
  return result;
}

std::string job_text(const JobResult& result) {
  std::string text =
      result.changes ? changes_text(*result.changes, tuning::most_listed_stretches) : "";
  for (const JobFault& fault : result.faults) {
    text += (fault.is_new ? "new fault: " : "old fault: ") +
            printable(fault.diagnosis.summary() +
                      (fault.place() == nullptr ? "" : " at " + near_place(*fault.place()))) +
            "\n";
    if (fault.is_new) text += "  run: " + fault.command + "\n";
  }
  for (const std::string& trouble : result.troubles) text += printable(trouble) + "\n";
  return text;
}

}  // namespace ijon
