#pragma once

#include <functional>
#include <string>

#include "control/messages.h"
#include "service/target_registry.h"

namespace ijon {

// Does what a client asks, and returns the text of the reply. Throws `Failure` or `UsageError`.
[[nodiscard]] std::string serve(const Request& request, TargetRegistry& registry,
                                const std::function<void()>& stop_daemon);

}  // namespace ijon
