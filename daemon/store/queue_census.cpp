#include "store/queue_census.h"

#include <algorithm>
#include <optional>

#include "support/text.h"

namespace ijon {
namespace {

// "000007" for ",src:" in "id:000012,src:000007,+cov".
std::optional<std::string_view> part_of(std::string_view name, std::string_view label) {
  const std::size_t start = name.find(label);
  if (start == std::string_view::npos) return std::nullopt;
  name.remove_prefix(start + label.size());
  return name.substr(0, name.find(','));
}

}  // namespace

void QueueCensus::add(std::string_view name, std::uint64_t size) {
  const auto parent = parse_number<std::size_t>(part_of(name, ",src:").value_or(""));
  depths_.push_back(parent && *parent < depths_.size() ? depths_[*parent] + 1 : 1);
  depth_ = std::max(depth_, depths_.back());
  bytes_ += size;
  if (!part_of(name, ",sync:") && part_of(name, ",orig:").value_or("max") == "max") found_++;
}

}  // namespace ijon
