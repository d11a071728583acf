#include "mutate/record_mutator.h"

#include "mutate/tuning.h"

namespace ijon {

RecordMutator::RecordMutator(Without without)
    : edits_(priors_of(all_record_edits(), &RecordEdit::prior, without)),
      depths_(tuning::record_depth_priors),
      may_append_(is_on(strategy_named("record-append"), without)) {}

Recipe RecordMutator::choose(Random& random) const {
  // Deep states lie past long stretches with no find, so half the draws ignore what has paid.
  const bool is_learnt = random.one_in(2);
  const auto draw = [&](const Odds& odds) {
    const auto luck = static_cast<std::uint8_t>(random.next());
    return is_learnt ? odds.draw(luck) : odds.draw_unlearnt(luck);
  };
  const std::uint8_t edit = draw(edits_);
  return {.edit = edit,
          .depth = draw(depths_),
          .is_by_record = true,
          .strategy = after(first_strategy_, edit)};
}

const RecordSequence& RecordMutator::mutate(const Recipe& recipe, const RecordSequence& parent,
                                            const RecordMaterial& material, Random& random) {
  mutant_ = parent;
  RecordEditor editor(mutant_.records, material, room_, random);
  for (unsigned done = 0; done <= recipe.depth; done++) {
    (editor.*all_record_edits()[done == 0 ? recipe.edit : choose(random).edit].apply)();
  }
  // A new state shows only when a later record meets it.
  if (may_append_ && random.one_in(tuning::one_appended_ending_in)) editor.append();
  std::size_t room = tuning::most_growth_by_records;
  for (const Record& record : parent.records) room += record.bytes.size();
  std::size_t kept = 0;
  for (std::size_t size = 0; kept < mutant_.records.size() && size < room; kept++)
    size += mutant_.records[kept].bytes.size();
  mutant_.records.resize(kept);
  return mutant_;
}

void RecordMutator::reward(const Recipe& recipe, float worth) {
  edits_.reward(recipe.edit, worth);
  depths_.reward(recipe.depth, worth);
}

}  // namespace ijon
