// Most runs are dismissed without the lock, so the campaign sees only the rare new ones. To learn
// what an ordinary run looks like, it is also shown a few that are chosen blindly.
#pragma once

#include <optional>

#include "search/state/shared_state.h"

namespace ijon {

// Learns from one such run which features are rare, which goals vary and which sites flood. Returns
// a flooding site if this input may be kept for it.
std::optional<SiteIndex> take_sample(SharedState& state, const Observation& observation,
                                     std::uint32_t weight = 1);

}  // namespace ijon
