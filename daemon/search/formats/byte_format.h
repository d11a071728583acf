#pragma once

#include <map>

#include "mutate/mutator.h"
#include "mutate/recombiner.h"
#include "mutate/record_mutator.h"
#include "search/formats/input_format.h"

namespace ijon {

// An input is plain bytes: any of them may change, and it may end or be cut anywhere. Another
// format can derive from this one, and override what differs.
class ByteFormat : public InputFormat {
 public:
  explicit ByteFormat(const FormatContext& context) : context_(context) {}

  void mutate(const Turn& turn, Mutants& mutants) override;
  void reward(const Find& find, float worth) override;
  void penalise(const Provenance& provenance, ByteView mutant) override;

  [[nodiscard]] std::vector<ByteRange> editable_parts(ByteView input) const override {
    return {{0, input.size()}};
  }
  const Batch& assemble(ByteView /*input*/, ByteRange /*part*/, const Batch& variants,
                        Batch& /*room*/) const override {
    return variants;  // NOLINT(bugprone-return-const-ref-from-parameter): the caller owns it
  }

  void add_trimmed(ByteView input, std::span<const ByteRange> removals,
                   Batch& batch) const override;
  [[nodiscard]] std::vector<Cut> cuts_before(const Batch& batch,
                                             std::span<const std::size_t> offsets,
                                             CostModel model) const override;

 protected:
  // What pays differs from site to site, so each has a mutator that learns for it alone.
  Mutator& mutator_for(const std::optional<EntryId>& parent);
  // The same, for when the campaign is not locked. It also frees the mutators of removed sites.
  const Mutator& mutator_for(const Turn& turn);

  // The bytes of a mutant that the mutation put there.
  [[nodiscard]] virtual ByteView change_between(ByteView parent, ByteView mutant) const;

  // Call it at the start of each turn. The other two are for that turn's mutants.
  void prepare_records(const Turn& turn);
  // None if the next mutant is to be made by editing bytes.
  std::optional<Recipe> choose_record_recipe(const Turn& turn);
  const RecordSequence& mutate_records(const Recipe& recipe, std::size_t partner);

  FormatContext context_;

 private:
  void read_vocabulary();
  Odds& record_ways_of(SiteIndex site);

  std::map<SiteIndex, Mutator> mutators_;
  // For the entries of plain edges. An annotation's entries follow one number, and not a language.
  Odds ways_{tuning::way_priors};
  Recombiner recombiner_{context_.campaign.settings().max_length,
                         context_.campaign.settings().without};
  bool recombines_ = is_on(Strategy::recombination, context_.campaign.settings().without);
  std::size_t modules_read_ = 0;

  bool edits_records_ = is_on(Strategy::records, context_.campaign.settings().without);
  RecordMutator record_mutator_{context_.campaign.settings().without};
  std::map<SiteIndex, Odds> record_ways_;
  // Of the turn in hand. The first is null if its entry is not known to have records.
  SharedRecords parent_records_;
  std::array<SharedRecords, tuning::partners> partner_records_;
  RecordSyntax syntax_;
};

}  // namespace ijon
