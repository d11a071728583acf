#pragma once

#include <functional>

#include "model/search_settings.h"
#include "support/progress.h"
#include "triage/diagnosis.h"

namespace ijon {

// Cuts stretches out of `input` for as long as `holds` stays true. No single byte, and no stretch
// of up to four, can be cut from the result.
[[nodiscard]] Bytes shrink(Bytes input, const std::function<bool(ByteView)>& holds);

struct Minimized {
  Bytes input;
  Diagnosis diagnosis;
};

// A shorter input with the same fault. Unset if `input` does not crash in a process of its own.
[[nodiscard]] std::optional<Minimized> minimize(const SearchSettings& settings, ByteView input,
                                                Progress& progress);

}  // namespace ijon
