// The format of a server's input: a list of messages. Each is mutated, solved and trimmed as plain
// bytes, and keeps its line ending meanwhile. Snapshots lie between two messages.
#include <algorithm>

#include "model/command.h"
#include "search/formats/byte_format.h"
#include "search/formats/directive_edits.h"
#include "search/formats/tuning.h"
#include "session/directive.h"
#include "session/messages.h"

namespace ijon {
namespace {

ByteRange range_of(ByteView part, ByteView input) {
  return {static_cast<std::size_t>(part.data() - input.data()), part.size()};
}

Bytes joined(std::initializer_list<ByteView> parts) {
  Bytes whole;
  for (const ByteView part : parts) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

bool is_among(ByteView message, const Messages& messages) {
  return std::ranges::any_of(messages,
                             [&](ByteView other) { return std::ranges::equal(message, other); });
}

// The last boundary between two messages that is not past `offset`.
Cut cut_between_messages(ByteView input, std::size_t offset, CostModel model) {
  std::size_t boundary = 0;
  for (const ByteView message : messages_of(input)) {
    if (boundary + stored_size(message) > offset) break;
    boundary += stored_size(message);
  }
  return {boundary, cut_before(offset, 0, model).least_step};
}

// The result is always shorter. A message goes whole if the removal takes a part of its length, or
// leaves nothing but its line ending.
Bytes without(ByteView input, ByteRange removal) {
  const std::size_t removal_end = removal.start + removal.length;
  std::vector<Bytes> kept;
  for (const ByteView message : messages_of(input)) {
    const ByteView content = without_line_ending(message);
    const std::size_t start = range_of(message, input).start;
    const std::size_t stored_start = start - std::min(start, stored_size({}));
    if (removal_end <= stored_start || removal.start >= start + message.size()) {
      kept.push_back(to_bytes(message));
    } else if (removal.start >= start && !content.empty() && !is_directive(message)) {
      const std::size_t head = std::min(removal.start - start, content.size() - 1);
      const std::size_t tail = std::min(removal_end - start, content.size());
      if (head == 0 && tail == content.size()) continue;
      kept.push_back(joined({message.first(head), message.subspan(tail)}));
    }
  }
  return session_of(Messages(kept.begin(), kept.end()));
}

class SessionFormat final : public ByteFormat {
 public:
  using ByteFormat::ByteFormat;

  void mutate(const Turn& turn, Mutants& mutants) override {
    const ByteView parent = *turn.entry.bytes;
    const Messages original = some_messages_of(parent);
    const std::optional<CostModel> model =
        context_.runner.auditor().cost_model_for(parent.size(), turn.entry.cost.value());
    prepare_records(turn);
    for (std::size_t count = 0;
         count < turn.mutants && mutants.batch.bytes() < tuning::most_mutant_bytes; count++) {
      Messages messages = original;
      std::optional<Recipe> recipe = choose_record_recipe(turn);
      if (recipe) {
        messages = messages_of(context_.records.join(mutate_records(*recipe, count)));
        // Each message costs a turn of the server, so long sessions are made seldom.
        const std::size_t growth =
            tuning::least_new_messages + context_.random.mostly_small(tuning::most_messages);
        messages.resize(std::min(messages.size(), original.size() + growth));
      } else {
        recipe =
            change(turn, messages, some_messages_of(*turn.partners[count % turn.partners.size()]));
      }
      messages.resize(std::min(messages.size(), std::max(original.size(), tuning::most_messages)));
      const ByteView mutant = mutants.batch.add(session_of(messages, max_length()));
      mutants.end_stretch(recipe);
      if (!model) continue;
      mutants.cuts.place(mutants.batch.size() - 1,
                         cut_between_messages(mutant, Difference(parent, mutant).start, *model));
    }
  }

  // In the first message that has one.
  [[nodiscard]] ByteView change_between(ByteView parent, ByteView mutant) const override {
    const Messages before = some_messages_of(parent);
    const Messages after = messages_of(mutant);
    ByteView change;
    for (std::size_t index = 0; index < after.size() && change.empty(); index++) {
      change = ByteFormat::change_between(index < before.size() ? before[index] : ByteView{},
                                          after[index]);
    }
    return change;
  }

  // The last comes first, since the earlier ones were mostly the last of an ancestor.
  [[nodiscard]] std::vector<ByteRange> editable_parts(ByteView input) const override {
    Messages messages = messages_of(input);
    Messages taken;
    std::vector<ByteRange> parts;
    for (; !messages.empty() && parts.size() < tuning::most_solved_messages; messages.pop_back()) {
      if (is_directive(messages.back()) || is_among(messages.back(), taken)) continue;
      taken.push_back(messages.back());
      parts.push_back(range_of(without_line_ending(messages.back()), input));
    }
    return parts;
  }

  const Batch& assemble(ByteView input, ByteRange part, const Batch& variants,
                        Batch& room) const override {
    Messages messages = messages_of(input);
    ByteView& edited = *std::ranges::find(messages, input.data() + part.start, &ByteView::data);
    const ByteView ending = edited.subspan(part.length);
    room.clear();
    for (std::size_t index = 0; index < variants.size(); index++) {
      const Bytes message = joined({variants[index], ending});
      edited = message;
      room.add(session_of(messages, max_length()));
    }
    return room;
  }

  void add_trimmed(ByteView input, std::span<const ByteRange> removals,
                   Batch& batch) const override {
    for (const ByteRange removal : removals) {
      batch.add(removal.length == 0 ? to_bytes(input) : without(input, removal));
    }
  }

  // The quarters of the messages that the parent does not have.
  [[nodiscard]] std::vector<ByteRange> inner_removals(const Find& find) const override {
    const ByteView input = *find.bytes;
    const Messages inherited = messages_of(*find.provenance.parent);
    std::vector<ByteRange> removals;
    for (const ByteView message : messages_of(input)) {
      const auto [start, size] = range_of(without_line_ending(message), input);
      const std::size_t block = size / 4;
      if (block == 0 || is_directive(message) || is_among(message, inherited)) continue;
      for (std::size_t at = 0; at + block <= size; at += block) {
        removals.push_back({start + at, block});
      }
    }
    std::ranges::reverse(removals);
    removals.resize(std::min(removals.size(), tuning::most_inner_removals));
    return removals;
  }

  [[nodiscard]] std::vector<Cut> cuts_before(const Batch& batch,
                                             std::span<const std::size_t> offsets,
                                             CostModel model) const override {
    std::vector<Cut> cuts;
    // A prefix that ends inside a message has changed that message, so the cut comes before it.
    for (std::size_t index = 0; index < offsets.size(); index++) {
      const std::size_t offset = std::max<std::size_t>(offsets[index], 1) - 1;
      cuts.push_back(cut_between_messages(batch[index], offset, model));
    }
    return cuts;
  }

 private:
  [[nodiscard]] std::size_t max_length() const { return context_.campaign.settings().max_length; }

  static Messages some_messages_of(ByteView input) {
    Messages messages = messages_of(input);
    if (messages.empty()) messages.push_back(as_bytes(first_input));
    return messages;
  }

  // Adds a directive, or changes the bytes of one message and returns the recipe. What it adds
  // lasts until the next call.
  std::optional<Recipe> change(const Turn& turn, Messages& messages, const Messages& partner) {
    Random& random = context_.random;
    if (random.one_in(tuning::one_directive_in)) {
      directives_.clear();
      add_directive(messages, partner, directives_, random);
      return std::nullopt;
    }
    if (random.one_in(tuning::one_new_message_in)) {
      messages.push_back(new_message(messages, partner));
      return mutate_message(turn, messages.back(), partner);
    }
    std::size_t index = random.one_in(2) ? messages.size() - 1 : random.below(messages.size());
    while (index > 0 && is_directive(messages[index])) index--;
    return mutate_message(turn, messages[index], partner);
  }

  // A token, which may well be a command, or else a message that is known.
  ByteView new_message(const Messages& messages, const Messages& partner) {
    Random& random = context_.random;
    const std::vector<Bytes>& tokens =
        random.one_in(2) ? context_.campaign.settings().dictionary : context_.operands.all();
    if (tokens.empty()) return partner[random.below(partner.size())];
    made_ = joined({tokens[random.below(tokens.size())], last_line_ending_of(messages)});
    return made_;
  }

  Recipe mutate_message(const Turn& turn, ByteView& message, const Messages& partner) {
    Random& random = context_.random;
    ByteView ending = line_ending_of(message);
    ByteView content = without_line_ending(message);
    if (random.one_in(tuning::one_changed_line_ending_in)) {
      // Without seeds, this is how the search learns that a server reads lines.
      if (!ending.empty()) content = message;
      ending = ending.empty() ? as_bytes("\r\n") : ByteView{};
    }
    const Mutator& mutator = mutator_for(turn);
    const Parent parent{content, {.placement = turn.entry.focus.placement}, turn.entry.misses};
    Material material{.partner = without_line_ending(partner[random.below(partner.size())]),
                      .dictionary = context_.campaign.settings().dictionary,
                      .operands = context_.operands.all()};
    const Recipe recipe = mutator.choose(parent, random);
    draft_.clear();
    mutator.mutate(recipe, parent, material, random, draft_);
    made_ = joined({draft_[0], ending});
    message = made_;
    return recipe;
  }

  Batch draft_;
  Bytes made_;
  std::deque<Bytes> directives_;
};

}  // namespace

std::unique_ptr<InputFormat> make_session_format(const FormatContext& context) {
  if (!is_server(context.campaign.settings().command)) return nullptr;
  return std::make_unique<SessionFormat>(context);
}

}  // namespace ijon
