#include "mutate/message_edits.h"

#include <array>

#include "mutate/tuning.h"

namespace ijon {
namespace {

using Partner = std::span<const ByteView>;

// A session was trimmed to end with the message that earned it its place. So that one is the most
// worth taking.
ByteView borrow(const Messages& messages, Partner partner, Random& random) {
  const Partner source = random.one_in(tuning::one_own_message_in) ? messages : partner;
  return random.one_in(2) ? source.back() : source[random.below(source.size())];
}

void append(Messages& messages, Partner partner, Random& random) {
  messages.push_back(borrow(messages, partner, random));
}

void insert(Messages& messages, Partner partner, Random& random) {
  const ByteView message = borrow(messages, partner, random);
  messages.insert(messages.begin() + random.below(messages.size()), message);
}

void replace(Messages& messages, Partner partner, Random& random) {
  const ByteView message = borrow(messages, partner, random);
  messages[random.below(messages.size())] = message;
}

void drop(Messages& messages, Partner /*partner*/, Random& random) {
  if (messages.size() > 1) messages.erase(messages.begin() + random.below(messages.size()));
}

void swap(Messages& messages, Partner /*partner*/, Random& random) {
  const std::size_t first = random.below(messages.size());
  std::swap(messages[first], messages[random.below(messages.size())]);
}

// Repeats one message, or a few that follow each other.
void repeat(Messages& messages, Partner /*partner*/, Random& random) {
  const std::size_t end = messages.size() - random.mostly_small(messages.size());
  const Messages stretch(messages.begin() + (end - 1 - random.mostly_small(end)),
                         messages.begin() + end);
  const std::size_t times =
      1 + random.mostly_small(tuning::most_repeated_messages / stretch.size());
  for (std::size_t done = 0; done < times; done++) {
    messages.insert(messages.begin() + end, stretch.begin(), stretch.end());
  }
}

// The server then gets one request in two reads.
void split(Messages& messages, Partner /*partner*/, Random& random) {
  const std::size_t index = random.below(messages.size());
  const ByteView whole = messages[index];
  if (whole.size() < 2) return;
  const std::size_t size = 1 + random.below(whole.size() - 1);
  messages[index] = whole.subspan(size);
  messages.insert(messages.begin() + index, whole.first(size));
}

// Goes on as the partner does, from some point of each.
void splice(Messages& messages, Partner partner, Random& random) {
  messages.resize(messages.size() - random.mostly_small(messages.size()));
  messages.insert(messages.end(), partner.begin() + random.below(partner.size()), partner.end());
}

// A server's state grows with each message, so appending is listed more than once.
constexpr std::array edits = {append, append, append, insert, replace,
                              drop,   swap,   repeat, split,  splice};

}  // namespace

void rearrange_messages(Messages& messages, Partner partner, Random& random) {
  edits[random.below(edits.size())](messages, partner, random);
}

}  // namespace ijon
