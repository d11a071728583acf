// Brings the stretches of an input to the lengths that the program compares them with. To replace
// a length alone spoils the input, so no replacement can show what a stretch that long would do.
#pragma once

#include "mutate/size_fields.h"
#include "search/formats/input_part.h"
#include "search/techniques/worker.h"

namespace ijon {

// `part` is all of the measured input. The results are evaluated as children of the turn's entry.
Task try_length_bounds(Worker& worker, InputPart& part, const Turn& turn,
                       const MeasuredInput& measured);

}  // namespace ijon
