#include "corpus/find.h"

#include "corpus/tuning.h"

namespace ijon {

Entry make_entry(const Find& find) {
  const Provenance& provenance = find.provenance;
  Entry entry{
      .bytes = find.bytes,
      .focus = provenance.focus,
      .cost = CompactCost{find.cost},
      .nanoseconds = find.shortcut == Shortcut::none ? static_cast<float>(find.nanoseconds) : 0,
      .lineage = provenance.lineage};
  entry.price =
      entry.cost.units() * static_cast<float>(find.bytes->size() + tuning::price_padding_bytes);
  if (provenance.parent) {
    entry.focus.note(
        Difference(*provenance.parent, *find.bytes).start,
        provenance.recipe ? static_cast<Placement>(provenance.recipe->placement) : Placement::hot);
  }
  return entry;
}

Cost own_cost(const Entry& entry) {
  if (!entry.bytes) return {};
  return Cost{entry.price / static_cast<double>(entry.bytes->size() + tuning::price_padding_bytes)};
}

}  // namespace ijon
