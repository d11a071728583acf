// The format of a harness that has LLVMFuzzerCustomMutator or LLVMFuzzerCustomCrossOver. Only the
// harness knows it, so its functions make the mutants, inside the target.
#include <algorithm>
#include <utility>

#include "execute/errors.h"
#include "replay/judge.h"
#include "search/formats/byte_format.h"
#include "search/formats/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

class CustomMutatorFormat final : public ByteFormat {
 public:
  using ByteFormat::ByteFormat;

  void mutate(const Turn& turn, Mutants& mutants) override {
    const bool is_its_turn = has_mutator() || context_.random.one_in(tuning::one_crossover_turn_in);
    if (is_its_turn && mutate_in_harness(turn, mutants)) return;
    if (!has_mutator()) return ByteFormat::mutate(turn, mutants);
    // Its mutator has declined. Something must run, or a budget of executions would never end.
    mutants.batch.add(turn.id ? ByteView(*turn.entry.bytes) : ByteView());
    mutants.end_stretch();
  }

  // A harness with its own mutator may rely on getting only what that mutator makes.
  [[nodiscard]] std::vector<ByteRange> editable_parts(ByteView input) const override {
    return has_mutator() ? std::vector<ByteRange>{} : ByteFormat::editable_parts(input);
  }

 private:
  [[nodiscard]] bool has_mutator() const { return context_.runner.executor().facts().has_mutator; }

  // The parent, a partner and some tokens, as ijon_mutation_order wants them.
  Batch gather_material(const Turn& turn) {
    Batch given;
    // Many mutators can do nothing with no bytes.
    given.add(turn.entry.bytes->empty() ? to_bytes(first_input) : *turn.entry.bytes);
    given.add(*turn.partners[0]);
    const auto add_some = [&](std::size_t available, const auto& draw) {
      for (std::size_t count = std::min(available, tuning::most_tokens_for_a_harness); count > 0;
           count--) {
        const Bytes& token = draw();
        if (token.size() <= IJON_PAGE) given.add(token);
      }
    };
    Random& random = context_.random;
    const std::vector<Bytes>& words = context_.campaign.settings().dictionary;
    add_some(words.size(), [&]() -> const Bytes& { return words[random.below(words.size())]; });
    // The latest operands are those of the newest entries, where the search is.
    const std::size_t operands = context_.operands.all().size();
    add_some(operands, [&]() -> const Bytes& {
      return context_.operands.recent(random.mostly_small(operands));
    });
    return given;
  }

  [[nodiscard]] std::size_t room_for_a_mutant(const Batch& given) const {
    const SearchSettings& settings = context_.campaign.settings();
    if (settings.is_max_length_given) return settings.max_length;
    return std::min(settings.max_length,
                    2 * given.joined(0, 2).size() + tuning::harness_growth_bytes);
  }

  // Returns false if the harness made no mutant.
  bool mutate_in_harness(const Turn& turn, Mutants& mutants) {
    const Batch given = gather_material(turn);
    const std::size_t room = room_for_a_mutant(given);
    const HarnessMutators::Order order{.mutants = static_cast<std::uint32_t>(turn.mutants),
                                       .max_size = static_cast<std::uint32_t>(room),
                                       .seed = static_cast<std::uint32_t>(context_.random.next())};
    RunLimits limits = context_.runner.limits();
    limits.timeout = start_limit;
    limits.most_inputs = IJON_MOST_INPUTS;
    limits.fresh = false;
    const std::size_t before = mutants.batch.size();
    if (!context_.runner.executor().mutators()->mutate(given, order, limits, mutants.batch) &&
        !limits.interrupted()) {
      report_failure(given, order, limits);
    }
    mutants.end_stretch();
    return mutants.batch.size() > before;
  }

  // No input repeats this fault, so none is saved, and the campaign cannot pass.
  void report_failure(const Batch& given, const HarnessMutators::Order& order, RunLimits limits) {
    if (std::exchange(has_failed_, true)) return;
    const SearchSettings& settings = context_.campaign.settings();
    const auto ignore = [](const std::string&) {};
    Judge judge(settings, ignore, limits.interrupt);
    Executor& executor = judge.executor();
    std::string text = "the harness's own mutator crashed or hung";
    Batch made;
    limits.fresh = true;
    if (executor.mutators() != nullptr &&
        !executor.mutators()->mutate(given, order, limits, made)) {
      const std::optional<Diagnosis> found =
          Diagnoser(executor, ignore, limits.interrupt).diagnose({.outcome = Outcome::crash});
      if (found && !found->frames.empty())
        text += " in " + found->frames.front().function + " at " + found->frames.front().text();
    }
    if (settings.stop_on_crash) throw TargetHopeless{text};
    context_.campaign.lock()->note_unjudged(text);
  }

  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<InputFormat> make_custom_mutator_format(const FormatContext& context) {
  if (context.runner.executor().mutators() == nullptr) return nullptr;
  return std::make_unique<CustomMutatorFormat>(context);
}

}  // namespace ijon
