#pragma once

#include <string>

#include "model/summary.h"
#include "support/json.h"

namespace ijon {

// A slot's value as a JSON number, exact to 64 bits. JSON has no infinity, so that stays a string.
inline Json slot_value_json(const std::string& value) {
  Json number = Json::parse(value, nullptr, false);
  if (number.is_number()) return number;
  return value;
}

// What every listing says of a site.
inline Json site_json(const SiteSummary& site) {
  Json slots = Json::object();
  for (const SlotSummary& slot : site.slots) slots[slot.slot] = slot_value_json(slot.value);
  return {{"file", site.file},
          {"line", site.line},
          {"kind", site.kind},
          {"distinct", site.distinct},
          {"slots", std::move(slots)}};
}

}  // namespace ijon
