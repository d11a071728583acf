#pragma once

#include <vector>

#include "feedback/fault_map.h"
#include "model/checkpoint.h"
#include "support/hash.h"

namespace ijon {

// A campaign's crashes and hangs: what tells a new one, and those that wait to be saved.
struct FaultLog {
  FaultMap crashes;
  FaultMap hangs;
  // Crashes that do not happen alone. They are kept apart, so that they never hide one that does.
  FaultMap dependent_crashes;
  KeyMap<bool> contents;  // of all that were ever saved
  std::vector<FaultFind> unsaved;
  bool has_new_crash = false;   // in this start
  bool is_unannounced = false;  // the listeners have not heard of the latest

  FaultMap& map_for(Outcome outcome) { return is_hang(outcome) ? hangs : crashes; }
};

}  // namespace ijon
