#include "fleet/group_stream.h"

#include <algorithm>
#include <random>

#include "fleet/scripts.h"
#include "support/hash.h"
#include "support/text.h"

namespace ijon {
namespace {

// After the server has lost its data, publishing waits for a delay that doubles with each further
// loss, between these bounds. The delay is reset once there has been no loss for `loss_memory`.
constexpr Seconds shortest_delay_after_loss{1};
constexpr Seconds longest_delay_after_loss{300};
constexpr Seconds loss_memory{600};
// An entry's id is two 64-bit numbers in decimal, with a dash between them.
constexpr std::size_t longest_entry_id = 41;
// A slot's best input can improve very often, and each one makes the last obsolete, so their
// publication is rate-limited.
constexpr double best_inputs_a_second = 4;
constexpr Seconds delay_after_refusal{3};

bool is_entry_id(std::string_view text) {
  const std::size_t dash = text.find('-');
  return text.size() <= longest_entry_id && dash != std::string_view::npos &&
         parse_number<std::uint64_t>(text.substr(0, dash)) &&
         parse_number<std::uint64_t>(text.substr(dash + 1));
}

}  // namespace

GroupStream::GroupStream(const std::string& name, std::uint64_t daemon_id,
                         std::function<void(const std::string&)> warn)
    : keys_{"ijon:finds:" + name, "ijon:index:" + name},
      daemon_id_(daemon_id),
      warn_(std::move(warn)) {}

bool GroupStream::step(RedisSession& session) {
  if (token_.empty()) open(session);
  const bool has_more_to_read = read(session);
  if (token_.empty() || right_now() < next_publication_) return has_more_to_read;
  try {
    return publish(session) || has_more_to_read;
  } catch (const ServerRefusal&) {
    // Pause publishing. Otherwise a server that is out of memory would be sent the same inputs in
    // every round, and each refusal would delay reading.
    next_publication_ = after(right_now(), delay_after_refusal);
    throw;
  }
}

// A server that has restarted may have loaded an older dump, so its stream counts as a new one.
void GroupStream::open(RedisSession& session) {
  const std::uint64_t life = content_hash(as_bytes(session.run_id()));
  std::random_device device;
  const std::string drawn = std::to_string(device()) + "." + std::to_string(device());
  token_ = session.run(fleet_scripts::open, keys_, {drawn}, 1).front();
  const std::uint64_t former = std::exchange(stream_, content_hash(as_bytes(token_), life));
  if (former != 0 && former != stream_) note_loss();
}

// A server that evicts our keys would do so again and again, so each loss is answered more slowly.
void GroupStream::note_loss() {
  const Instant now = right_now();
  if (now >= std::exchange(losses_forgotten_, after(now, loss_memory))) {
    warn_("the server has restarted or lost its finds; publishing ours again");
    delay_after_loss_ = Seconds{0};
  }
  next_publication_ = after(now, delay_after_loss_);
  delay_after_loss_ =
      std::clamp(2 * delay_after_loss_, shortest_delay_after_loss, longest_delay_after_loss);
  group_.outbox().start_over();
}

bool GroupStream::read(RedisSession& session) {
  // Targets that are at the same place share one request.
  std::map<std::string, std::vector<std::shared_ptr<Subscription>>> readers;
  for (const auto& subscription : group_.subscriptions()) {
    if (const auto entry = subscription->wants(stream_)) {
      readers[is_entry_id(*entry) ? *entry : FleetCursor{}.entry].push_back(subscription);
    }
  }
  bool has_more = false;
  for (const auto& [entry, subscriptions] : readers) {
    const RedisWords reply = session.run(fleet_scripts::read, keys_,
                                         {token_, entry, std::to_string(longest_shared_input)});
    if (reply.empty()) {
      token_.clear();
      return false;
    }
    if (reply.size() < 3 || !is_entry_id(reply[0])) throw ConnectionLost{"its reply is malformed"};
    has_more = has_more || (reply[1] == "1" && reply[0] != entry);
    if (reply[2] != "0" && !std::exchange(has_named_bad_entry_, true)) {
      warn_("passing over entries that are no inputs, or are longer than " +
            byte_size(longest_shared_input));
    }
    std::vector<SharedBytes> inputs;
    for (const std::string& text : std::span{reply}.subspan(3)) {
      inputs.push_back(share(to_bytes(text)));
    }
    for (const auto& subscription : subscriptions) subscription->deliver(inputs, reply[0]);
  }
  // The read script is what notices that the server has lost the stream. With no reader it does not
  // run, so the stream is opened again to check.
  if (readers.empty()) open(session);
  return has_more;
}

// Sends the hashes first, and then only the inputs that the server lacks. If the stream is lost in
// between, the next step notices and publishes everything again.
bool GroupStream::publish(RedisSession& session) {
  const Instant now = right_now();
  const Seconds passed = now - std::exchange(last_allowance_, now);
  best_allowance_ =
      std::min(best_allowance_ + passed.count() * best_inputs_a_second, best_inputs_a_second);
  Outbox::Batch batch = group_.outbox().next(static_cast<std::size_t>(best_allowance_));
  const auto is_long = [](const auto& item) { return item.bytes->size() > longest_shared_input; };
  if (std::erase_if(batch.items, is_long) > 0 && !std::exchange(has_named_long_input_, true)) {
    warn_("inputs longer than " + byte_size(longest_shared_input) + " stay on this machine");
  }
  const RedisWords places = send(session, batch.items, false);
  std::vector<Outbox::Item> needed;
  for (std::size_t place = 0; place < batch.items.size(); ++place) {
    if (std::find(places.begin(), places.end(), std::to_string(place)) == places.end()) continue;
    if (!needed.emplace_back(batch.items[place]).slot.empty()) --best_allowance_;
  }
  send(session, needed, true);
  group_.outbox().mark_delivered(batch);
  return batch.is_full;
}

RedisWords GroupStream::send(RedisSession& session, const std::vector<Outbox::Item>& items,
                             bool with_contents) const {
  if (items.empty()) return {};
  RedisWords arguments{token_, with_contents ? "1" : "0"};
  for (const Outbox::Item& item : items) {
    arguments.push_back(std::to_string(item.hash));
    arguments.push_back(
        item.slot.empty() ? "" : std::to_string(content_hash(as_bytes(item.slot), daemon_id_)));
    arguments.emplace_back(with_contents ? as_text(*item.bytes) : "");
  }
  return session.run(fleet_scripts::publish, keys_, std::move(arguments));
}

}  // namespace ijon
