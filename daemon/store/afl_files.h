// The text of the files that AFL++'s tools read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "store/queue_census.h"
#include "store/record.h"

namespace ijon {

struct DaemonFacts {
  std::int64_t process = 0;
  std::int64_t start_time = 0;  // seconds since the epoch
  std::int64_t now = 0;
};

// afl-whatsup runs this file as shell, so its text holds only characters that mean nothing there.
[[nodiscard]] std::string fuzzer_stats(const TargetRecord& record, const DaemonFacts& daemon,
                                       const QueueCensus& queue = {});

constexpr std::string_view plot_data_heading =
    "# relative_time, cycles_done, cur_item, corpus_count, pending_total, pending_favs, map_size, "
    "saved_crashes, saved_hangs, max_depth, execs_per_sec, total_execs, edges_found\n";

[[nodiscard]] std::string plot_data_line(const TargetRecord& record);

}  // namespace ijon
