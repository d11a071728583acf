#include "program/limits.h"

#include <algorithm>
#include <cmath>

#include "program/variables.h"
#include "program/watch.h"
#include "support/text.h"

namespace ijon {

std::vector<Limit> Limit::all_in(const ProbeTable& table) {
  std::vector<Limit> limits;
  for (const Probe& probe : table.probes()) {
    if (probe.kind != Probe::Kind::limit) continue;
    for (const Probe::Part& part : probe.parts) {
      std::optional<Variable> variable = find_variable(probe, part.left);
      const std::optional<std::int64_t> bound = parse_number<std::int64_t>(part.right);
      if (!variable || !bound || variable->type == IJON_TYPE_REAL) continue;
      Limit& limit = limits.emplace_back();
      limit.probe_ = &probe;
      limit.steps_ = std::move(variable->steps);
      limit.type_ = variable->type;
      limit.wrong_side_ = static_cast<int>(part.relation == "<") - (part.relation == ">=" ? 1 : 0);
      limit.first_wrong_ = static_cast<long double>(*bound) + std::min(limit.wrong_side_, 0);
    }
  }
  return limits;
}

std::uint64_t Limit::distance_of(std::uint64_t word) const {
  const long double distance = std::abs(number_of(word, type_) - first_wrong_);
  return static_cast<std::uint64_t>(std::min(distance, static_cast<long double>(UINT64_MAX)));
}

bool Limit::is_broken_by(std::uint64_t word) const {
  const long double excess = number_of(word, type_) - first_wrong_;
  return excess == 0 || excess * wrong_side_ > 0;
}

}  // namespace ijon
