// Shrinks a fault of a typed test, with the passes of ijon/test.h.
#pragma once

#include "replay/judge.h"

namespace ijon::typed {

// Gives the fault the simplest input that the judge finds to have the same identity, and that
// input's diagnosis. It does nothing to a fault of another kind of target, to one that has no
// diagnosis, or to one that needs earlier inputs. Returns a few inputs that failed in other ways
// meanwhile. The work is bounded by a count of runs and, unless it `must_repeat`, by the clock.
std::vector<Bytes> shrink(Judge& judge, Fault& fault, bool must_repeat);

}  // namespace ijon::typed
