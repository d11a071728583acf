// The end of a job that has --diff, --base, --sarif or --summary.
#pragma once

#include "config/plan.h"
#include "service/target_registry.h"
#include "support/log.h"

namespace ijon {

// Every target must have ended. Tells the log what they came to, and writes the files that the plan
// asks for. Returns false if one of those could not be written.
[[nodiscard]] bool publish_results(const Plan& plan, const TargetRegistry& registry,
                                   const OutputFolder& output, Log& log);

}  // namespace ijon
