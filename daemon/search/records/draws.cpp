#include "search/records/draws.h"

#include <cstring>

#include "search/records/tuning.h"

namespace ijon {
namespace {

// What the program took from both ends between two points of its reading.
Record record_between(ByteView input, const ijon_draw& first, std::uint32_t start,
                      std::uint32_t end, Bytes& bytes) {
  const ByteView back = input.subspan(end, first.end_before - end);
  const ByteView front = input.subspan(first.start_before, start - first.start_before);
  bytes.assign(back.rbegin(), back.rend());
  bytes.insert(bytes.end(), front.begin(), front.end());
  return {bytes, static_cast<std::uint32_t>(back.size()),
          std::max(first.end_before - first.end_after, 1U)};
}

}  // namespace

// Keeps the draws that go on where the last one stopped. Others are of another provider, or
// garbled.
Task DrawReader::trace(Runner& cmplog, ByteView input, std::vector<ijon_draw>& draws) {
  Batch batch;
  batch.add(input);
  draws.clear();
  const auto see = [&](std::size_t, const Run& run) {
    ijon_draw last{.end_after = static_cast<std::uint32_t>(input.size())};
    for (const ijon_comparison& record : run.comparisons) {
      ijon_draw draw{};
      std::memcpy(&draw, record.a, sizeof draw);
      const std::array offsets{last.start_after, draw.start_before, draw.start_after,
                               draw.end_after,   draw.end_before,   last.end_after};
      if (record.place == IJON_PLACE_OF_DRAWS && std::ranges::is_sorted(offsets))
        draws.push_back(last = draw);
    }
  };
  const RunOptions options{.watched_place = IJON_PLACE_OF_DRAWS};
  co_await cmplog.run_all(batch, see, options);
  std::set<std::uint32_t> names;
  for (std::size_t index = 0; index < draws.size(); index++) {
    const std::uint32_t name = draws[index].name;
    if (!names.insert(name).second) repeated_.insert(name);
    std::set<std::uint32_t>& followers = followers_[name];
    if (index + 1 < draws.size()) followers.insert(draws[index + 1].name);
  }
}

// The draw that chooses the operation repeats, and has the most different draws after it.
std::optional<std::uint32_t> DrawReader::name_of_verb(std::span<const ijon_draw> draws) const {
  if (reports_records()) return IJON_DRAW_OF_RECORD;
  std::optional<std::uint32_t> verb;
  for (const ijon_draw& draw : draws) {
    if (repeated_.contains(draw.name) &&
        (!verb || followers_.at(draw.name).size() > followers_.at(*verb).size()))
      verb = draw.name;
  }
  return verb;
}

Task DrawReader::read(Runner& cmplog, ByteView input, StoredRecords& records) {
  std::vector<ijon_draw> draws;
  co_await trace(cmplog, input, draws);
  if (draws.empty()) co_return;
  // If the input ran out, its last record may be short. More bytes go where the two ends met. The
  // first two end a string of FuzzedDataProvider's.
  Bytes padded = to_bytes(input);
  const ijon_draw stop = draws.back();
  if (stop.start_after == stop.end_after) {
    Bytes padding(tuning::padding_bytes, 1);
    if (!reports_records()) padding[0] = '\\';
    padded.insert(padded.begin() + stop.start_after, padding.begin(), padding.end());
    co_await trace(cmplog, padded, draws);
  }
  const std::optional<std::uint32_t> verb = name_of_verb(draws);
  if (!verb || draws.empty()) co_return;

  Bytes bytes;
  const auto size = static_cast<std::uint32_t>(padded.size());
  ijon_draw first{.end_before = size};
  bool is_head = true;
  for (const ijon_draw& draw : draws) {
    if (draw.name != verb) continue;
    const Record record = record_between(padded, first, draw.start_before, draw.end_before, bytes);
    if (std::exchange(is_head, false)) {
      records.set_head(record);
    } else if (!record.bytes.empty()) {
      records.add(record);
    }
    first = draw;
    if (draw.start_before + (size - draw.end_before) >= input.size()) co_return;
  }
  const Record last =
      record_between(padded, first, draws.back().start_after, draws.back().end_after, bytes);
  if (!is_head && !last.bytes.empty()) records.add_unfinished(last);
}

}  // namespace ijon
