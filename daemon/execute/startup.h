// The first moments of a target: finding out what it is, or why it cannot be fuzzed.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "execute/launcher.h"
#include "execute/segment.h"

namespace ijon {

// Starts the target, and tells it how to reach the segment.
std::unique_ptr<Process> start_process(Launcher& launcher, const Segment& segment, bool keep_errors,
                                       const Environment& changes = {});

// Starts the target and returns it once its fork server answers. Returns null for a program that
// has the header alone, and so is started anew for each input. Otherwise throws TargetUnusable, or
// TargetLost if `interrupt` is set or something else killed it.
std::unique_ptr<Process> start_server(Launcher& launcher, const Segment& segment,
                                      const std::atomic<bool>* interrupt);

// Throws if the shim has given up, or a module has another version of the header.
void check_for_trouble(Launcher& launcher, const Segment& segment);

// Formats a target's stderr for the end of a message.
std::string quote_errors(const std::string& errors);

// Sleeps while `word` is `value`, but no longer than `time`. False if the time ran out.
bool wait_while(const std::uint32_t& word, std::uint32_t value, std::chrono::microseconds time);

}  // namespace ijon
