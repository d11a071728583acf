// Records as the JSON that scripts rely on.
#pragma once

#include <string>
#include <vector>

#include "store/record.h"

namespace ijon {

[[nodiscard]] std::string status_json(const std::vector<TargetRecord>& records);
[[nodiscard]] std::string annotations_json(const TargetRecord& record);
[[nodiscard]] std::string message_json(const std::string& message);

}  // namespace ijon
