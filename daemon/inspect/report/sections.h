// The parts of a target's report. Each is empty when there is nothing to tell.
#pragma once

#include <span>

#include "inspect/changes/changes.h"
#include "inspect/crashes/triage.h"
#include "inspect/report/charts.h"
#include "inspect/report/source_view.h"
#include "inspect/roadblocks/roadblocks.h"

namespace ijon {

// By the site's file and line.
using CellMaps = std::map<std::pair<std::string, std::uint32_t>, Cells>;

[[nodiscard]] Html overview_section(const TargetRecord& record,
                                    std::span<const HistorySample> history);

// These two also leave their marks in the source.
[[nodiscard]] Html annotations_section(const TargetRecord& record,
                                       std::span<const HistorySample> history, const CellMaps& maps,
                                       SourceView& view);
[[nodiscard]] Html automatic_section(const TargetRecord& record, SourceView& view);
[[nodiscard]] Html roadblocks_section(const Roadblocks& roadblocks, SourceView& view);

[[nodiscard]] Html changes_section(const Changes& changes, SourceView& view);
[[nodiscard]] Html uncalled_section(std::span<const UncalledPlace> functions, SourceView& view);
[[nodiscard]] Html crashes_section(std::span<const Crash> crashes);
[[nodiscard]] Html slowest_section(const Coverage& coverage);

}  // namespace ijon
