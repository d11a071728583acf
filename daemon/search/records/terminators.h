// Finds out whether a program reads lines, and which byte ends them.
#pragma once

#include "search/records/record_format.h"
#include "search/running/runner.h"

namespace ijon {

// Runs `start` and a few words behind it, with each byte in turn after the words. A terminator is
// the one byte, or one of a few alike, with which the program does much more than with the others.
// Sets the format's `terminator` and `reads_words`.
Task find_terminator(Runner& cmplog, ByteView start, RecordFormat& format);

}  // namespace ijon
