#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "session/endpoint.h"
#include "support/bytes.h"

namespace ijon {

// A stored session for each conversation that a client had with that port, in the order of their
// starts. Throws `Failure` if there is none.
[[nodiscard]] std::vector<Bytes> sessions_in_capture(
    const std::filesystem::path& file, const Endpoint& server,
    const std::function<void(const std::string&)>& warn);

}  // namespace ijon
