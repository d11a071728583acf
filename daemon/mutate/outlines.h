#pragma once

#include <vector>

#include "mutate/notes.h"
#include "mutate/stretches.h"

namespace ijon {

// An input with its gaps: the stretches that can go, or be something else, while the input still
// reaches what it was kept for. Blazytko and others' Grimoire calls this a generalised input.
struct Outline {
  SharedBytes bytes;
  std::vector<ByteRange> gaps;  // at least one; they may overlap
};

using Outlines = Notes<Outline>;

}  // namespace ijon
