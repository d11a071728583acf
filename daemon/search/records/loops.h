// Finds the loop in which a program takes its records, with no knowledge of their layout.
//
// Each prefix of an input runs. A count that goes up in steps of one may be that of the loop, and
// the steps then divide the input. To test a division, each of its records is doubled. If it is the
// right one, the program does most things twice as often.
#pragma once

#include <map>
#include "search/records/record_format.h"
#include "search/running/runner.h"

namespace ijon {

class LoopFinder {
 public:
  // Adds what this input shows to the evidence so far. Where several loops have passed, the format
  // gets the one for which the most speaks.
  Task examine(Runner& cmplog, ByteView input, RecordFormat& format);

 private:
  std::map<RecordLoop, std::size_t> evidence_;
};

}  // namespace ijon
