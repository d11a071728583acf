// The changes to a session that add directives: other connections, and values from replies.
#pragma once

#include <deque>
#include <vector>
#include "support/bytes.h"
#include "support/random.h"

namespace ijon {

using Messages = std::vector<ByteView>;

// New messages are kept in `made`. Neither session may be empty.
void add_directive(Messages& messages, const Messages& partner, std::deque<Bytes>& made,
                   Random& random);

}  // namespace ijon
