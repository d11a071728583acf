// Values that a server draws, such as a session number, and that its client sends back.
#pragma once

#include <string>
#include <string_view>

#include "session/conversation.h"
#include "session/directive.h"

namespace ijon {

// The value that a `carry` directive finds in a reply. Empty if it finds none.
[[nodiscard]] std::string_view value_in(std::string_view reply, const Directive& carry);

// Replaces each `stale` that is no part of a longer word.
void replace_value(std::string& message, std::string_view stale, std::string_view fresh);

// The client's side as a stored session, with a `carry` directive for each value that it sent back.
[[nodiscard]] Bytes session_with_carried_values(const Conversation& conversation);

}  // namespace ijon
