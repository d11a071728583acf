#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ijon {

// The choices of --schedule.
// `frontier` is ours. The others follow Böhme, Pham and Roychoudhury's AFLFast.
enum class PowerSchedule : std::uint8_t { frontier, explore, exploit, fast, coe, lin, quad };

// In the order of the enumeration.
constexpr std::array<std::string_view, 7> power_schedule_names = {
    "frontier", "explore", "exploit", "fast", "coe", "lin", "quad"};

}  // namespace ijon
