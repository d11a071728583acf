// What passes between a campaign, which lives in memory, and the output folder.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/outcome.h"
#include "model/summary.h"
#include "support/bytes.h"

namespace ijon {

enum class Origin : std::uint8_t {
  mutation,
  seed,    // kept whole, new or not
  added,   // by the user, while running: treated as a seed
  shared,  // from the group or another fuzzer: kept only if it is new here
  best,    // a stored best input that no slot holds any longer
};

constexpr bool is_from_user(Origin origin) {
  return origin == Origin::seed || origin == Origin::added;
}

// An input from outside the search. `label` names it in messages.
struct Import {
  SharedBytes bytes;
  Origin origin = Origin::shared;
  std::string label;
  bool must_run = is_from_user(origin);  // the campaign cannot end well before it has run
};

struct QueueFind {
  std::uint32_t id = 0;  // counts on from the stored queue, with no gaps
  SharedBytes bytes;
  Origin origin = Origin::mutation;
  std::optional<std::uint32_t> parent;
  bool new_edges = false;
  bool may_be_packed = false;  // it is not the user's, and has no edge that is new with no state
};

// The best input of a slot. `name` is a plain file name that identifies the slot.
struct BestInput {
  std::string name;
  SharedBytes bytes;
};

struct FaultFind {
  Outcome kind = Outcome::crash;
  int signal = 0;
  SharedBytes bytes;
  bool alone = true;                 // it also fails in a process that ran nothing else
  std::vector<Bytes> earlier;        // if not: what that process ran before it, oldest first
  bool is_new = true;                // and not just another input for a known fault
  std::string summaries;             // see SavedFault::last_seen
  bool is_repeated = true;           // it failed again, alone or after `earlier`
  std::vector<std::string> example;  // as in Diagnosis
  bool is_unshrunk = false;          // a ShrunkFault will follow
};

// A simpler input for a fault that was saved unshrunk. It takes the place of that one.
struct ShrunkFault {
  SharedBytes before;  // the very pointer of the FaultFind or SavedFault
  SharedBytes after;
  std::vector<std::string> example;
  std::vector<std::string> choices;  // in words
  bool is_finished = true;           // or else the campaign's end has cut the shrinking short
};

// A file of crashes/ or hangs/.
struct SavedFault {
  static constexpr std::string_view mended = "mended\n";

  std::string name;
  SharedBytes bytes;
  std::vector<Bytes> earlier;
  bool is_hang = false;
  // What it did in the last build that was tried: a line for each Diagnosis::summary, or `mended`.
  // Empty if it has never been diagnosed.
  std::string last_seen;
  bool is_accepted =
      false;  // by `ijonctl accept`, so it stops no campaign while it fails in that way
  bool is_unshrunk = false;  // its shrinking was cut short
};

// A saved fault does something else in this build than in the last, or it stops the campaign.
struct FaultUpdate {
  std::string name;
  bool is_hang = false;
  std::string last_seen;
  Outcome kind = Outcome::ok;
  bool is_new_again = false;  // it had been mended, or it now fails in another way
  bool stops = false;         // it fails, and is of a kind that the user wants to stop on
};

// What an earlier start left. Replay rebuilds the feedback from it.
struct SavedCampaign {
  std::vector<SharedBytes> queue;  // by id: the files, and then the packed entries
  std::vector<BestInput> best;
  std::vector<SavedFault> faults;  // replayed, to learn which of them this build has
  Counters counters;
  std::vector<SiteSummary> sites;  // the automatic ones too
  std::vector<PlacedAnnotation> placed;
};

// All that changed since the last checkpoint. Write it in the order of the members: then a kill at
// any moment loses no input, and the summary never claims more than is on disk.
struct Checkpoint {
  std::vector<FaultFind> faults;
  std::vector<FaultUpdate> fault_updates;
  std::vector<ShrunkFault> shrunk_faults;
  std::vector<QueueFind> queue;
  std::vector<BestInput> best;            // each replaces the file of its name
  std::vector<std::string> retired_best;  // files to remove; their inputs are kept elsewhere
  Summary summary;
};

// Switches off every site on one line. `file` equals a site's file, or ends it after a slash.
struct Mute {
  std::string file;
  std::uint32_t line = 0;

  bool operator==(const Mute&) const = default;
};

}  // namespace ijon
