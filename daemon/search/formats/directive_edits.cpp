#include "search/formats/directive_edits.h"

#include <algorithm>
#include <array>

#include "protocol/session.h"
#include "search/formats/tuning.h"
#include "session/directive.h"
#include "session/messages.h"

namespace ijon {
namespace {

using DirectiveKind = Directive::Kind;

struct Edit {
  void insert(std::size_t index, const Directive& directive) const {
    messages.insert(messages.begin() + index, made.emplace_back(directive.message()));
  }
  // A boundary after some message, most often the last.
  [[nodiscard]] std::size_t late_boundary() const {
    return messages.size() - random.mostly_small(messages.size());
  }
  // What follows a directive shows its effect, so one at the end gets a message after it.
  void follow_up(std::size_t index) const {
    if (index + 1 == messages.size()) messages.push_back(partner[random.below(partner.size())]);
  }

  Messages& messages;
  const Messages& partner;
  std::deque<Bytes>& made;
  Random& random;
};

void reconnect(const Edit& edit) {
  const std::size_t index = edit.late_boundary();
  edit.insert(index, {DirectiveKind::hang_up});
  edit.follow_up(index);
}

void let_time_pass(const Edit& edit) { edit.insert(edit.late_boundary(), {DirectiveKind::wait}); }

void switch_client(const Edit& edit) {
  const std::size_t index = edit.late_boundary();
  edit.insert(index, {DirectiveKind::client,
                      static_cast<unsigned>(1 + edit.random.below(tuning::mutated_clients))});
  edit.follow_up(index);
}

// It starts as the partner does, which is likely to get it past a login. Then the first goes on.
void add_client(const Edit& edit) {
  const std::size_t index = edit.late_boundary();
  const std::size_t count = 1 + edit.random.below(edit.partner.size());
  edit.insert(index, {DirectiveKind::client, 1});
  if (edit.random.one_in(2)) edit.insert(index, {DirectiveKind::hang_up});
  edit.messages.insert(edit.messages.begin() + index, edit.partner.begin(),
                       edit.partner.begin() + count);
  edit.insert(index, {DirectiveKind::client, 2});
}

void use_secondary(const Edit& edit) {
  const std::size_t index = edit.late_boundary();
  edit.insert(index, {DirectiveKind::hang_up});
  edit.messages.insert(edit.messages.begin() + index,
                       edit.partner[edit.random.below(edit.partner.size())]);
  edit.insert(index, {DirectiveKind::secondary});
}

// A text's last word, or a few bytes of any other message, come from an earlier reply.
void carry_value(const Edit& edit) {
  Random& random = edit.random;
  const std::size_t index = edit.late_boundary() - 1;
  const ByteView message = without_line_ending(edit.messages[index]);
  if (message.size() < 2 || is_directive(message)) return;
  Directive carry{DirectiveKind::carry};
  if (std::ranges::all_of(message, ijon_is_text_byte)) {
    const std::size_t end = as_text(message).find_last_of(" =:/");
    carry.stale = end == std::string_view::npos ? "" : as_text(message).substr(end + 1);
  } else {
    const std::size_t size = std::min(std::size_t{2} << random.below(3), message.size());
    const std::size_t start = random.mostly_small(message.size() / size) * size;
    carry.stale = as_text(message).substr(start, size);
    carry.offset = random.one_in(2) ? start : random.mostly_small(tuning::most_carried_offset);
  }
  if (!carry.stale.empty()) edit.insert(index - random.mostly_small(index + 1), carry);
}

constexpr std::array directive_edits = {reconnect,     switch_client, add_client,
                                        use_secondary, carry_value,   let_time_pass};

}  // namespace

void add_directive(Messages& messages, const Messages& partner, std::deque<Bytes>& made,
                   Random& random) {
  directive_edits[random.below(directive_edits.size())]({messages, partner, made, random});
}

}  // namespace ijon
