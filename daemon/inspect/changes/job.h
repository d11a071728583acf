// What one start of ijond came to, for the end of a job in CI.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "inspect/changes/changes.h"
#include "triage/diagnosis.h"

namespace ijon {

struct JobFault {
  // The innermost frame that has a line; null if none has.
  [[nodiscard]] const Place* place() const;

  Diagnosis diagnosis;
  std::filesystem::path input;
  std::string command;  // for a shell
  bool is_new = false;
};

struct JobResult {
  std::string name;
  std::vector<std::string> troubles;  // why the target failed, or a part of this is missing
  std::vector<JobFault> faults;       // each once, the new ones first
  std::optional<Changes> changes;
};

// `new_faults` names the files of the faults that the campaign held to be new. `diff` may be null.
[[nodiscard]] JobResult judge_job(const StoredTarget& target,
                                  const std::set<std::filesystem::path>& new_faults,
                                  const std::vector<ChangedFile>* diff, Progress& progress);

// Printable lines for the log.
[[nodiscard]] std::string job_text(const JobResult& result);
// Text from a target, its inputs and its files' names is only ever text in these two.
[[nodiscard]] std::string job_sarif(std::span<const JobResult> results);
[[nodiscard]] std::string job_markdown(std::span<const JobResult> results);

}  // namespace ijon
