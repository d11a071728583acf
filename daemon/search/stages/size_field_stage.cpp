// Finds the sizes and offsets in an entry that is not text. A field is one if raising it loses
// features, and inserting that many bytes at the end of some stretch brings them back.
#include <algorithm>

#include "mutate/numbers.h"
#include "search/stages/entry_stage.h"
#include "search/techniques/length_bounds.h"
#include "support/key_map.h"

namespace ijon {
namespace {

// A number that might be a length, and what raising it alone does.
struct Suspect {
  SizeField field;
  std::size_t lost_features = 0;
};

// A wide field must carry, or its low byte would pass for all of it.
std::size_t growth_of(const SizeField& field) {
  return field.place.length == 1 ? tuning::narrow_field_growth : tuning::wide_field_growth;
}

bool overlap(const SizeField& one, const SizeField& other) {
  return one.place.start < other.place.end() && other.place.start < one.place.end();
}

// The widest come first.
std::vector<Suspect> suspects_in(ByteView input) {
  std::vector<Suspect> suspects;
  for (const std::size_t width : {4, 2, 1}) {
    for (std::size_t at = 0; at + width <= input.size(); at++) {
      for (const bool is_big_endian : {false, true}) {
        const std::uint64_t value = load_number(input.subspan(at, width), is_big_endian);
        if (value > 0 && value <= input.size() && (width > 1 || !is_big_endian))
          suspects.push_back({{{at, width}, is_big_endian, {0, value}}});
      }
    }
  }
  suspects.resize(std::min(suspects.size(), tuning::most_suspected_fields));
  return suspects;
}

class SizeFieldStage final : public EntryStage {
  using EntryStage::EntryStage;

  bool wants(const Entry& entry, const Site& site) override {
    const ByteView bytes = *entry.bytes;
    return site.kind == IJON_KIND_EDGE && entry.is_major && entry.stage_rounds == 0 &&
           entry.mutants > tuning::mutants_before_outlining && !looks_like_text(bytes) &&
           bytes.size() + tuning::wide_field_growth <= worker_.settings.max_length;
  }

  [[nodiscard]] double share_beside(const Yield& /*havoc*/) const override {
    return tuning::size_field_share;
  }

  Task work_on(Turn turn) override {
    std::vector<InputPart> parts = editable_parts(turn);
    if (parts.size() != 1 || parts[0].bytes().size() != turn.entry.bytes->size()) co_return;
    MeasuredInput measured{turn.entry.bytes};
    std::vector<Suspect> suspects = suspects_in(*measured.bytes);
    co_await keep_harmful(parts[0], turn, suspects);
    // A stretch inside another shows only once the outer one is kept right.
    for (std::size_t round = 0, known = 0; round < tuning::most_nested_lengths; round++) {
      co_await find_stretches(parts[0], turn, suspects, measured.size_fields);
      if (std::exchange(known, measured.size_fields.size()) == measured.size_fields.size()) break;
    }
    if (measured.size_fields.empty()) co_return;
    worker_.size_fields.add(measured);
    if (worker_.runner.executor().facts().has_shim)
      co_await worker_.apply(Strategy::length_bounds,
                             try_length_bounds(worker_, parts[0], turn, measured));
  }

  std::size_t lost_in(const Run& run) {
    worker_.runner.observe(run, observation_);
    const auto kept = std::ranges::count_if(
        observation_.features, [&](const Feature& feature) { return features_.get(feature.key); });
    return feature_count_ - std::min<std::size_t>(kept, feature_count_);
  }

  Task keep_harmful(InputPart& part, const Turn& turn, std::vector<Suspect>& suspects) {
    variants_.clear();
    variants_.add(part.bytes());
    for (const auto& [field, lost] : suspects) {
      add_to_number(variants_.add(part.bytes()).subspan(field.place.start, field.place.length),
                    field.is_big_endian, growth_of(field));
    }
    const auto see = [&](std::size_t index, const Run& run, ByteView input) {
      worker_.consider(run, input, turn);
      if (index > 0) {
        suspects[index - 1].lost_features = lost_in(run);
        return;
      }
      worker_.runner.observe(run, observation_);
      features_.clear();
      for (const Feature& feature : observation_.features) features_[feature.key] = true;
      feature_count_ = observation_.features.size();
    };
    co_await part.run_all(worker_.runner, variants_, see);
    std::erase_if(suspects, [&](const Suspect& suspect) {
      return suspect.lost_features <= feature_count_ / tuning::features_per_lost_one;
    });
  }

  // `known` is the input with the fields that are already learnt.
  void add_grown(MeasuredInput known, const SizeField& field) {
    known.size_fields.push_back(field);
    variants_.add(with_length(known, field.stretch, field.stretch.length + growth_of(field), 0));
  }

  Task find_stretches(InputPart& part, const Turn& turn, const std::vector<Suspect>& suspects,
                      SizeFields& size_fields) {
    const auto is_taken = [&](const SizeField& field) {
      return std::ranges::any_of(size_fields,
                                 [&](const SizeField& known) { return overlap(field, known); });
    };
    std::vector<Suspect> guesses;
    variants_.clear();
    for (Suspect guess : suspects) {
      if (is_taken(guess.field)) continue;
      const ByteRange place = guess.field.place;
      for (const std::size_t start :
           {place.end(), place.start, std::size_t{0}, place.end() + place.length}) {
        guess.field.stretch.start = start;
        if (guess.field.stretch.end() > part.bytes().size()) continue;
        add_grown({turn.entry.bytes, size_fields}, guesses.emplace_back(guess).field);
      }
    }
    std::vector<Suspect> mended;
    const auto see = [&](std::size_t index, const Run& run, ByteView input) {
      worker_.consider(run, input, turn);
      const std::size_t lost = lost_in(run);
      if (2 * lost < guesses[index].lost_features) mended.push_back({guesses[index].field, lost});
    };
    co_await part.run_all(worker_.runner, variants_, see);
    std::ranges::stable_sort(mended, {}, &Suspect::lost_features);
    for (const auto& [field, lost] : mended) {
      if (!is_taken(field)) size_fields.push_back(field);
    }
  }

  // Of the entry in hand.
  KeyMap<bool> features_;
  std::size_t feature_count_ = 0;
  Batch variants_;
  Observation observation_;
};

}  // namespace

std::unique_ptr<Stage> make_size_field_stage(Worker& worker) {
  return std::make_unique<SizeFieldStage>(worker, Strategy::size_fields);
}

}  // namespace ijon
