// Finds out whether a program reads lines, which byte ends them, and which divides them.
#pragma once

#include "search/records/record_format.h"
#include "search/running/runner.h"

namespace ijon {

// Runs `start` and a few words behind it, with each byte in turn after the words. A terminator is
// the one byte, or one of a few alike, with which the program does much more than with the others.
// Sets the format's `terminator` and `reads_words`.
Task find_terminator(Runner& cmplog, ByteView start, RecordFormat& format);

// For a format with a terminator. Runs a line of two words after `start`, with each punctuation
// mark in turn between them. The separator is the first with which the program compares the first
// word alone. The format stays as it is if there is none.
Task find_separator(Runner& cmplog, ByteView start, RecordFormat& format);

}  // namespace ijon
