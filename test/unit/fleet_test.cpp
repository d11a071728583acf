#include "config/redis_address.h"
#include "fleet/fleet_group.h"
#include "support/error.h"
#include "test/support/catch.h"
#include "test/support/files.h"

namespace ijon {
namespace {

using Texts = std::vector<std::string>;

SharedBytes input(std::string_view text) { return share(to_bytes(text)); }

Texts contents(const Outbox::Batch& batch) {
  Texts texts;
  for (const Outbox::Item& item : batch.items) texts.emplace_back(as_text(*item.bytes));
  return texts;
}

std::string refusal_of(const std::string& url) {
  try {
    return "accepted as " + parse_redis_url(url).public_url();
  } catch (const UsageError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("a fleet's URL is read in each form, and shown without its password") {
  const std::vector<Texts> cases = {
      {"redis://box", "redis://box:6379", ""},
      {"redis://box:7/", "redis://box:7", ""},
      {"redis://:p@s/s:@127.0.0.1/3", "redis://127.0.0.1:6379/3", "p@s/s:"},
      {"redis://a%3ab:%25%40@[::1]:7/2", "redis://a%3Ab:@[::1]:7/2", "%@"},
      {"redis://me:@[::1]", "redis://me:@[::1]:6379", ""},
      {"unix:///a@/b%20c", "unix:///a%40/b%20c", ""},
      {"unix://me:word@/run/r?db=4", "unix://me:@/run/r?db=4", "word"}};
  for (const Texts& row : cases) {
    CHECK(parse_redis_url(row[0]).public_url() == row[1]);
    CHECK(parse_redis_url(row[0]).password == row[2]);
    CHECK(parse_redis_url(row[1]).public_url() == row[1]);
  }
}

TEST_CASE("a fleet's bad URL is refused by its fault, and never quoted") {
  const std::vector<Texts> cases = {{"rediss://:secret@box", "TLS"},
                                    {"secret", "redis://HOST"},
                                    {"redis://secret@box", ":PASSWORD@"},
                                    {"redis://me:secret", "port"},
                                    {"redis://box:65536", "port"},
                                    {"redis://:secret%2@box", "%25"},
                                    {"redis://box/0?password=secret", "database"},
                                    {"redis://", "host"},
                                    {"redis://::1", "host"},
                                    {"unix://secret", "unix:///PATH"},
                                    {"unix:///" + std::string(200, 'x'), "107"}};
  for (const Texts& row : cases) {
    INFO(row[0]);
    CHECK(test::contains(refusal_of(row[0]), row[1]));
    CHECK_FALSE(test::contains(refusal_of(row[0]), "secret"));
  }
}

TEST_CASE("a fleet's outbox gives the latest best first, and forgets nothing") {
  Outbox outbox;
  outbox.add(input("find"));
  outbox.add(input("find"));
  outbox.add_best("one", input("good"));
  outbox.add_best("two", input("other"));
  outbox.add_best("one", input("better"));
  const Outbox::Batch batch = outbox.next(1);
  CHECK(contents(batch) == Texts{"better", "find"});
  outbox.add_best("one", input("best"));
  outbox.mark_delivered(batch);
  CHECK(contents(outbox.next(9)) == Texts{"best", "other"});
  outbox.mark_delivered(outbox.next(9));
  CHECK(outbox.next(9).items.empty());
  outbox.start_over();
  CHECK(contents(outbox.next(9)) == Texts{"best", "other", "find"});
}

TEST_CASE("a fleet's subscription holds a bounded amount, and starts over on another stream") {
  Subscription subscription{{1, 7, "5-0"}};
  CHECK(subscription.wants(1) == "5-0");
  subscription.deliver(std::vector(20, share(Bytes(1 << 20))), "6-0");
  CHECK_FALSE(subscription.wants(1));
  CHECK(subscription.take().end == FleetCursor{1, 7, "6-0"});
  CHECK(subscription.wants(2) == "0-0");
}

}  // namespace ijon
