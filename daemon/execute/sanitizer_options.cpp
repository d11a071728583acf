#include "execute/sanitizer_options.h"

#include <array>
#include <cstdlib>
#include <vector>

#include "support/text.h"

namespace ijon {
namespace {

using Options = std::vector<std::string>;

// ASan looks through all its spare frames after each longjmp or throw. This leaves an eighth.
constexpr const char* fewer_spare_frames = "max_uar_stack_size_log=17";

// Each gives way to the user's choice.
Options defaults_for(RunPurpose purpose, const FaultPolicy& policy, bool has_suppressions) {
  Options options{"detect_odr_violation=0"};
  if (!policy.checks_allocations()) options.emplace_back("allocator_may_return_null=1");
  if (purpose == RunPurpose::fuzzing) {
    options.insert(options.end(), {"detect_leaks=0", "malloc_context_size=0", fewer_spare_frames});
  }
  // Naming frames takes a tenth of a second for each report. But a suppression matches by name.
  if (purpose != RunPurpose::by_hand && !has_suppressions) options.emplace_back("symbolize=0");
  return options;
}

Options demands_for(RunPurpose purpose, const FaultPolicy& policy) {
  Options options{"abort_on_error=1", "halt_on_error=1"};
  if (policy.ignores(Outcome::leak)) options.emplace_back("detect_leaks=0");
  if (purpose == RunPurpose::fuzzing) {
    options.emplace_back("leak_check_at_exit=0");
  } else {
    options.insert(options.end(), {"print_stacktrace=1", "log_path=stderr"});
  }
  // A sanitizer would set the core limit to 0, which does not stop a dump into a pipe. Ours does.
  if (purpose != RunPurpose::by_hand) options.emplace_back("disable_coredump=0");
  if (purpose == RunPurpose::diagnosis) {
    // Some sanitizers name no frame of an allocation that has only one, and call it reachable.
    options.insert(options.end(),
                   {"print_summary=1", "color=never", "strip_path_prefix=''", "max_leaks=64",
                    "malloc_context_size=30", "stack_trace_format='    #%n %p (%m+%o)'"});
  }
  return options;
}

}  // namespace

// One runtime reads several of the variables, and the last value wins. So our demands end every
// variable, and a default is left out of them all if the user names it anywhere. The user's own
// text stays in its own variable, since an option such as `suppressions` means another thing in
// each.
void add_sanitizer_options(Environment& environment, RunPurpose purpose, const FaultPolicy& policy,
                           const CompiledInOptions& compiled_in) {
  std::string chosen = compiled_in.text;
  for (const char* variable : sanitizer_variables) chosen += ":" + environment[variable];
  const auto is_chosen = [&](const std::string& option) {
    return chosen.find(option.substr(0, option.find('=') + 1)) != std::string::npos;
  };
  const bool has_suppressions = compiled_in.has_suppressions || is_chosen("suppressions=");
  Options defaults = defaults_for(purpose, policy, has_suppressions);
  std::erase_if(defaults, is_chosen);
  // ASan would refuse a least size that is above our most.
  if (is_chosen("min_uar_stack_size_log=")) std::erase(defaults, fewer_spare_frames);
  for (const char* variable : sanitizer_variables) {
    Options options = defaults;
    if (!environment[variable].empty()) options.push_back(environment[variable]);
    for (std::string& demand : demands_for(purpose, policy)) options.push_back(std::move(demand));
    environment[variable] = join(options, ":");
  }
}

Environment inherited_sanitizer_options() {
  Environment inherited;
  for (const char* variable : sanitizer_variables) {
    if (const char* value = ::secure_getenv(variable)) inherited[variable] = value;
  }
  return inherited;
}

}  // namespace ijon
