// Works out, before a campaign, how to steer it toward a diff.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "execute/decode.h"
#include "model/distances.h"
#include "model/search_settings.h"
#include "support/diff.h"

namespace ijon {

struct Directions {
  std::shared_ptr<const Distances> distances;  // null if there is nowhere to steer to
  bool is_unaffected = false;  // the program is known to have no changed code that it can reach
  std::vector<std::string> remarks;  // for the user
};

// Whether the diff may change what the module does.
[[nodiscard]] bool may_change(std::span<const ChangedFile> diff, const Module& module);

// Starts the target, to read its tables. Throws what Executor throws.
[[nodiscard]] Directions find_directions(const SearchSettings& settings,
                                         std::span<const ChangedFile> diff,
                                         const std::atomic<bool>* interrupt);

}  // namespace ijon
