// The changes to a session that move whole messages about. None looks inside one.
#pragma once

#include <span>
#include <vector>

#include "support/bytes.h"
#include "support/random.h"

namespace ijon {

using Messages = std::vector<ByteView>;

// Inserts, drops, repeats, swaps, replaces, splits or splices. New messages come from `partner`,
// which is another session, or from this one. Neither may be empty.
void rearrange_messages(Messages& messages, std::span<const ByteView> partner, Random& random);

}  // namespace ijon
