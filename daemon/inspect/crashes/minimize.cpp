#include "inspect/crashes/minimize.h"

#include <algorithm>

#include "model/command.h"
#include "replay/choices.h"
#include "replay/replayer.h"
#include "session/directive.h"
#include "session/messages.h"

namespace ijon {
namespace {

// Stretches up to this long are tried at every offset, since they may be a format's records.
constexpr std::size_t short_stretch = 4;

// Drops messages from the last on, and then shrinks each of the others, until neither helps.
Bytes shrink_session(Bytes input, const std::function<bool(ByteView)>& holds) {
  input = session_of(messages_of(input));
  const auto with_message = [&](std::size_t index, std::optional<ByteView> message) {
    std::vector<ByteView> messages = messages_of(input);
    if (message) {
      messages[index] = *message;
    } else {
      messages.erase(messages.begin() + index);
    }
    return session_of(messages);
  };
  for (std::size_t before = SIZE_MAX; input.size() < before;) {
    before = input.size();
    for (std::size_t index = messages_of(input).size(); index-- > 0;) {
      Bytes attempt = with_message(index, std::nullopt);
      if (holds(attempt)) input = std::move(attempt);
    }
    for (std::size_t index = messages_of(input).size(); index-- > 0;) {
      if (is_directive(messages_of(input)[index])) continue;
      const auto still_holds = [&](ByteView attempt) {
        return holds(with_message(index, attempt));
      };
      input = with_message(index, shrink(to_bytes(messages_of(input)[index]), still_holds));
    }
  }
  return input;
}

}  // namespace

Bytes shrink(Bytes input, const std::function<bool(ByteView)>& holds) {
  Bytes attempt;
  for (std::size_t before = SIZE_MAX; input.size() < before;) {
    before = input.size();
    for (std::size_t length = before; length > 0;
         length = length > short_stretch ? std::max(length / 2, short_stretch) : length - 1) {
      // From the end, which is most often the part that does not matter.
      for (std::size_t end = input.size(); end >= length;) {
        attempt = to_bytes(ByteView(input).first(end - length));
        attempt.insert(attempt.end(), input.begin() + end, input.end());
        const bool is_cut = holds(attempt);
        if (is_cut) input.swap(attempt);
        end -= is_cut || length > short_stretch ? length : 1;
      }
    }
  }
  return input;
}

std::optional<Minimized> minimize(const SearchSettings& settings, ByteView input,
                                  Progress& progress) {
  Judge judge(settings, [&](const std::string& text) { progress.warn(text); });
  std::optional<Diagnosis> fault = judge.reproduce({}, input);
  if (!fault || is_hang(fault->outcome)) return std::nullopt;
  const std::string identity = fault->identity();
  std::size_t size = input.size();
  const auto way = is_server(settings.command) ? shrink_session : shrink;
  const std::vector<ijon_choice> choices = read_choices(input);
  const Bytes shortest = way(to_bytes(plain_part(input)), [&](ByteView attempt) {
    progress.show("bytes left", size, input.size());
    std::optional<Diagnosis> found = judge.diagnose({}, with_choices(attempt, choices));
    if (!found || found->identity() != identity) return false;
    fault = std::move(found);
    size = attempt.size();
    return true;
  });
  const Fault least = with_fewest_choices(
      judge, {{.kind = fault->outcome, .bytes = share(with_choices(shortest, choices))}, fault});
  return Minimized{*least.find.bytes, least.best_diagnosis()};
}

}  // namespace ijon
