// How far a target takes the same edges when it runs the same input again.
#pragma once

#include <span>

#include "feedback/observation.h"

namespace ijon {

struct SharedState;

// Counts as variable each edge that only one of two runs of an input has, or whose counts fall in
// different buckets. Returns whether there was one. A run with no features is not compared.
bool note_variable_edges(SharedState& state, std::span<const Feature> first,
                         std::span<const Feature> second);

}  // namespace ijon
