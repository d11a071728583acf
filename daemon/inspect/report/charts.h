// The report's figures, as inline SVG.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>

#include "inspect/report/html.h"
#include "model/summary.h"

namespace ijon {

struct Point {
  double seconds = 0;
  double value = 0;
};

// Points that are not finite are left out.
[[nodiscard]] Html time_chart(std::span<const Point> points);

// A bar for each slot, in the order of their numbers.
[[nodiscard]] Html slot_chart(std::span<const SlotSummary> slots);

// For each (x, y), the index of the first input that got there.
using Cells = std::map<std::pair<std::int32_t, std::int32_t>, std::size_t>;

// y grows downwards, and the colour tells how early a cell was found. There must be a cell.
[[nodiscard]] Html cell_map(const Cells& cells);

}  // namespace ijon
