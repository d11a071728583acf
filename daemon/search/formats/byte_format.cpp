#include "search/formats/byte_format.h"

#include <algorithm>

#include "search/formats/tuning.h"
#include "search/state/shared_state.h"
#include "support/elf_section.h"

namespace ijon {
namespace {

std::size_t repeats_of_a_recipe(const Turn& turn) {
  const float wanted = tuning::cost_of_a_recipe.units() / turn.entry.cost.units();
  return std::min(static_cast<std::size_t>(std::clamp(wanted, 1.0F, tuning::most_recipe_repeats)),
                  1 + turn.mutants / tuning::least_recipes_in_a_turn);
}

}  // namespace

Mutator& ByteFormat::mutator_for(const std::optional<EntryId>& parent) {
  const EntryId id = parent.value_or(EntryId{});
  const SearchSettings& settings = context_.campaign.settings();
  return mutators_.try_emplace(id.site, settings.max_length, id.is_slot, settings.without)
      .first->second;
}

const Mutator& ByteFormat::mutator_for(const Turn& turn) {
  if (turn.id && !mutators_.contains(turn.id->site)) {
    const Campaign::Access state = context_.campaign.lock();
    std::erase_if(mutators_,
                  [&](const auto& each) { return state->sites()[each.first].is_removed; });
  }
  return mutator_for(turn.id);
}

ByteView ByteFormat::change_between(ByteView parent, ByteView mutant) const {
  const Difference changed(parent, mutant);
  return mutant.subspan(changed.start, changed.end - changed.start);
}

void ByteFormat::read_vocabulary() {
  const std::vector<Module>& modules = context_.runner.executor().modules();
  for (; modules_read_ < modules.size(); modules_read_++) {
    const Module& module = modules[modules_read_];
    if (module.kind != IJON_MODULE_HINTS)
      context_.vocabulary.read(read_section(module.path, ".rodata"));
  }
}

Odds& ByteFormat::record_ways_of(SiteIndex site) {
  return record_ways_.try_emplace(site, tuning::record_way_priors).first->second;
}

void ByteFormat::prepare_records(const Turn& turn) {
  read_vocabulary();
  RecordReader& reader = context_.records;
  if (!edits_records_) return;
  // Reading costs runs. Where lines can stand in for records, it is kept for the major entries.
  const SharedBytes& input = turn.entry.bytes;
  const bool is_worth_reading = turn.entry.is_major || !reader.format().terminator;
  parent_records_ = is_worth_reading ? reader.ask_for(input) : reader.records_of(*input);
  if (parent_records_ && turn.entry.is_major) reader.add_to_pool(*input, *parent_records_);
  parent_records_ = reader.records_or_lines_of(*input);
  if (!parent_records_) return;
  syntax_ = reader.syntax_of(parent_records_->sequence());
  for (std::size_t index = 0; index < partner_records_.size(); index++)
    partner_records_[index] = reader.records_of(*turn.partners[index]);
}

std::optional<Recipe> ByteFormat::choose_record_recipe(const Turn& turn) {
  if (!parent_records_) return std::nullopt;
  Random& random = context_.random;
  const Odds& ways = record_ways_of(turn.id.value_or(EntryId{}).site);
  const auto luck = static_cast<std::uint8_t>(random.next());
  // Stray bytes easily give an automatic annotation new values, but seldom lead deeper.
  const bool is_stale = turn.entry.misses > tuning::misses_of_a_stale_entry;
  const bool is_unlearnt = (is_stale || turn.entry.lineage != edge_site) && random.one_in(2);
  if ((is_unlearnt ? ways.draw_unlearnt(luck) : ways.draw(luck)) == 0) return std::nullopt;
  return record_mutator_.choose(random);
}

const RecordSequence& ByteFormat::mutate_records(const Recipe& recipe, std::size_t partner) {
  const SharedRecords& other = partner_records_[partner % partner_records_.size()];
  const RecordMaterial material{
      .syntax = syntax_,
      .pool = context_.records.pool(),
      .partner = other ? other->sequence().records : std::span<const Record>(),
      .dictionary = context_.campaign.settings().dictionary,
      .operands = context_.operands.all(),
      .keywords = context_.vocabulary.keywords.all(),
      .printed = context_.vocabulary.printed.all(),
      .are_messages = context_.records.format().are_messages};
  return record_mutator_.mutate(recipe, parent_records_->sequence(), material, context_.random);
}

void ByteFormat::mutate(const Turn& turn, Mutants& mutants) {
  Batch& batch = mutants.batch;
  Random& random = context_.random;
  const Mutator& mutator = mutator_for(turn);
  Parent parent{*turn.entry.bytes, turn.entry.focus, turn.entry.misses};
  if (const MeasuredInput* measured = context_.size_fields.of(parent.bytes))
    parent.size_fields = measured->size_fields;
  Material material{.dictionary = context_.campaign.settings().dictionary,
                    .operands = context_.operands.all()};
  const std::size_t repeats = repeats_of_a_recipe(turn);
  const std::optional<CostModel> model =
      context_.runner.auditor().cost_model_for(parent.bytes.size(), turn.entry.cost.value());
  const bool may_recombine = recombines_ && turn.id && turn.id->site == edge_site;
  const Outline* outline = may_recombine ? context_.outlines.of(parent.bytes) : nullptr;
  const auto gaps = outline != nullptr ? std::span(outline->gaps) : std::span<const ByteRange>();
  const TextSources sources{material, context_.outlines, context_.vocabulary};
  prepare_records(turn);
  for (std::size_t count = 0; count < turn.mutants && batch.bytes() < tuning::most_mutant_bytes;) {
    const std::optional<Recipe> by_record = choose_record_recipe(turn);
    const bool recombines = !by_record && may_recombine && ways_.draw(random.next() & 0xffU) != 0;
    const Recipe recipe = by_record    ? *by_record
                          : recombines ? recombiner_.choose(random)
                                       : mutator.choose(parent, random);
    const std::size_t times =
        recombines ? (repeats - 1) / tuning::havoc_mutants_per_recombined + 1 : repeats;
    for (const std::size_t end = std::min(count + times, turn.mutants); count < end; count++) {
      material.partner = *turn.partners[count % turn.partners.size()];
      if (by_record) {
        batch.add(context_.records.join(mutate_records(recipe, count)));
      } else if (recombines) {
        recombiner_.mutate(recipe, parent.bytes, gaps, sources, random, batch);
      } else {
        mutator.mutate(recipe, parent, material, random, batch);
      }
      const std::size_t last = batch.size() - 1;
      if (!model || mutants.cuts.admit(last, turn.entry, batch[last], *model)) continue;
      batch.remove_last();
      break;
    }
    mutants.end_stretch(recipe);
  }
}

void ByteFormat::reward(const Find& find, float worth) {
  const Provenance& provenance = find.provenance;
  if (!provenance.recipe) return;
  const Recipe& recipe = *provenance.recipe;
  if (context_.records.format().has_records() && worth >= 1) {
    record_ways_of(provenance.site()).reward(recipe.is_by_record ? 1 : 0, worth);
  }
  if (recipe.is_by_record) return record_mutator_.reward(recipe, worth);
  if (provenance.site() == edge_site) ways_.reward(recipe.is_recombined ? 1 : 0, worth);
  if (recipe.is_recombined) return recombiner_.reward(recipe, worth);
  mutator_for(provenance.parent_id)
      .reward(recipe, worth, change_between(*provenance.parent, *find.bytes));
}

void ByteFormat::penalise(const Provenance& provenance, ByteView mutant) {
  if (!provenance.recipe) return;
  const ByteView change = change_between(*provenance.parent, mutant);
  // The operand comes back with the next entry whose comparisons have it.
  context_.operands.remove_prefixes_of(change);
  if (!provenance.recipe->is_recombined && !provenance.recipe->is_by_record)
    mutator_for(provenance.parent_id).penalise(change);
}

void ByteFormat::add_trimmed(ByteView input, std::span<const ByteRange> removals,
                             Batch& batch) const {
  for (const auto& [start, length] : removals) {
    const auto room = batch.open(input.size() - length);
    std::copy_n(input.begin(), start, room.begin());
    std::ranges::copy(input.subspan(start + length), room.subspan(start).begin());
    batch.close(room.size());
  }
}

std::vector<Cut> ByteFormat::cuts_before(const Batch& /*batch*/,
                                         std::span<const std::size_t> offsets,
                                         CostModel model) const {
  std::vector<Cut> cuts;
  cuts.reserve(offsets.size());
  for (const std::size_t offset : offsets) cuts.push_back(cut_before(offset, 0, model));
  return cuts;
}

std::unique_ptr<InputFormat> make_byte_format(const FormatContext& context) {
  return std::make_unique<ByteFormat>(context);
}

}  // namespace ijon
