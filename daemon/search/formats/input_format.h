// What the search needs to know about the shape of an input. To add a format, write a file with a
// function like those below, and name that function in the list in input_format.cpp.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "mutate/outlines.h"
#include "mutate/size_fields.h"
#include "mutate/stretches.h"
#include "mutate/tokens.h"
#include "mutate/vocabulary.h"
#include "schedule/turn.h"
#include "search/records/record_reader.h"
#include "search/running/runner.h"
#include "search/snapshots/cut_planner.h"

namespace ijon {

// The batch that havoc is building.
struct Mutants {
  // Mutants of one turn that were made in the same way.
  struct Stretch {
    std::size_t end = 0;  // in the batch
    std::optional<Recipe> recipe;

    [[nodiscard]] Strategy strategy() const { return recipe ? recipe->strategy : Strategy::other; }
  };

  // Says how the mutants since the last call were made. Every mutant needs that.
  void end_stretch(std::optional<Recipe> recipe = {}) {
    stretches.push_back({batch.size(), recipe});
  }

  Batch batch;
  std::vector<Stretch> stretches;
  CutPlanner cuts;
};

// Each function handles a whole turn or a whole batch, so a format costs no virtual call for each
// execution.
class InputFormat {
 public:
  virtual ~InputFormat() = default;

  // Adds up to `turn.mutants` inputs, made from the turn's entry and spliced with its partners.
  virtual void mutate(const Turn& turn, Mutants& mutants) = 0;
  // An input that `mutate` made was kept. `worth` is 1 or more for something wholly new.
  virtual void reward(const Find& find, float worth) = 0;
  // One that it made timed out, which costs as much as thousands of other runs.
  virtual void penalise(const Provenance& /*provenance*/, ByteView /*mutant*/) {}

  // The stretches of an input that a stage may change as plain bytes, one at a time. If there are
  // none, the input is not trimmed either.
  [[nodiscard]] virtual std::vector<ByteRange> editable_parts(ByteView input) const = 0;
  // Returns the input once for each variant, with that variant in place of `part`. The result may
  // be `variants` itself, or be built in `room`.
  virtual const Batch& assemble(ByteView input, ByteRange part, const Batch& variants,
                                Batch& room) const = 0;

  // Makes inputs that were put together from records fit to run.
  virtual void restrict(Batch& /*inputs*/) const {}

  // Adds the input once for each range, without that range.
  virtual void add_trimmed(ByteView input, std::span<const ByteRange> removals,
                           Batch& batch) const = 0;

  // What else is worth removing from a mutant once its end and its records are trimmed.
  // The ranges do not overlap and the last comes first, so one's removal does not move the next.
  [[nodiscard]] virtual std::vector<ByteRange> inner_removals(const Find& /*find*/) const {
    return {};
  }

  // For each offset, where the input at that index of the batch can leave a snapshot at or before
  // it.
  [[nodiscard]] virtual std::vector<Cut> cuts_before(const Batch& batch,
                                                     std::span<const std::size_t> offsets,
                                                     CostModel model) const = 0;
};

// What a format works with. All of it belongs to one worker, and outlives the format.
struct FormatContext {
  Campaign& campaign;
  Runner& runner;
  Random& random;
  Tokens& operands;
  const Outlines& outlines;
  const Notes<MeasuredInput>& size_fields;
  RecordReader& records;
  Vocabulary& vocabulary;  // the format fills it
};

// The first format in the list that suits the target.
std::unique_ptr<InputFormat> choose_format(const FormatContext& context);

// Each returns null for a target that it does not suit.
std::unique_ptr<InputFormat> make_session_format(const FormatContext& context);
std::unique_ptr<InputFormat> make_typed_format(const FormatContext& context);
std::unique_ptr<InputFormat> make_custom_mutator_format(const FormatContext& context);
std::unique_ptr<InputFormat> make_byte_format(const FormatContext& context);

// `format`, but all that it makes is printable ASCII and white space.
std::unique_ptr<InputFormat> restrict_to_ascii(std::unique_ptr<InputFormat> format);

}  // namespace ijon
