#include "service/job_results.h"

#include <fstream>
#include <sstream>

#include "inspect/changes/job.h"
#include "support/error.h"
#include "support/files.h"

namespace ijon {
namespace {

bool publish(const std::filesystem::path& file, const std::string& text, Log& log) {
  if (file.empty()) return true;
  try {
    // A pipe or a device, such as /dev/stdout, must not be replaced.
    if (std::filesystem::is_symlink(file) || std::filesystem::is_other(file)) {
      std::ofstream stream(file);
      if (!(stream << text << std::flush)) throw system_failure("cannot write " + file.string());
    } else {
      write_file(file, as_bytes(text));
    }
    return true;
  } catch (const Failure& failure) {
    log.say(failure.what());
    return false;
  }
}

}  // namespace

bool publish_results(const Plan& plan, const TargetRegistry& registry, const OutputFolder& output,
                     Log& log) {
  std::vector<JobResult> results;
  for (const TargetRecord& record : registry.records()) {
    const std::shared_ptr<Target> target = registry.find(record.name);
    if (!plan.diff && plan.sarif.empty() && plan.summary.empty() &&
        target->plan().settings.base.empty())
      continue;
    if (target->ending() == Target::Ending::has_tests) continue;
    const bool has_failed = record.state == TargetState::failed;
    JobResult& result = results.emplace_back(JobResult{record.name});
    if (!has_failed || !target->new_faults().empty()) {
      Progress progress(log);
      result = judge_job({output.target(record.name), record}, target->new_faults(),
                         plan.diff ? &plan.diff->files : nullptr, progress);
    }
    std::istringstream lines(job_text(result));
    for (std::string line; std::getline(lines, line);) log.say(record.name + ": " + line);
    if (!record.trouble.empty()) result.troubles.push_back(record.trouble);
  }
  const bool has_sarif = publish(plan.sarif, job_sarif(results), log);
  return publish(plan.summary, job_markdown(results), log) && has_sarif;
}

}  // namespace ijon
