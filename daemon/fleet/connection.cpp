#include "fleet/connection.h"

#include <fcntl.h>
#include <hiredis.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <future>
#include <thread>

namespace ijon {
namespace {

// A server that is silent for this long counts as lost.
constexpr int patience_seconds = 5;
// Connecting gets longer, since it looks up a name and may try several addresses.
constexpr int connect_patience_seconds = 12 * patience_seconds;
constexpr std::size_t longest_reply = 2 * longest_shared_input;
constexpr std::size_t longest_list = 4096;

using Context = std::unique_ptr<redisContext, decltype(&redisFree)>;

void await(int descriptor, short event, const Wakeup& cancel, int seconds = patience_seconds) {
  std::array<pollfd, 2> events{{{descriptor, event, 0}, {cancel.descriptor(), POLLIN, 0}}};
  int ready = ::poll(events.data(), events.size(), seconds * 1000);
  while (ready < 0 && errno == EINTR) ready = ::poll(events.data(), events.size(), seconds * 1000);
  if (ready <= 0 || events[1].revents != 0) {
    throw ConnectionLost{"no answer for " + std::to_string(seconds) + " seconds"};
  }
}

// Nothing can interrupt the look-up of a name, so it gets a thread that can be left behind.
Context dial(const RedisAddress& address, const Wakeup& cancel) {
  const auto done = std::make_shared<Wakeup>();
  std::promise<Context> promise;
  std::future<Context> result = promise.get_future();
  std::thread{[address, done, promise = std::move(promise)]() mutable {
    const timeval limit{patience_seconds, 0};
    promise.set_value({address.host.empty()
                           ? redisConnectUnixWithTimeout(address.socket.c_str(), limit)
                           : redisConnectWithTimeout(address.host.c_str(), address.port, limit),
                       redisFree});
    done->ring();
  }}.detach();
  await(done->descriptor(), POLLIN, cancel, connect_patience_seconds);
  Context context = result.get();
  if (!context) throw std::bad_alloc{};
  if (context->err != 0)
    throw ConnectionLost{std::string{"cannot connect: "} + &context->errstr[0]};
  ::fcntl(context->fd, F_SETFD, FD_CLOEXEC);
  return context;
}

std::string text_of(const redisReply& reply) {
  if (reply.type == REDIS_REPLY_INTEGER) return std::to_string(reply.integer);
  return reply.str == nullptr ? "" : std::string{reply.str, reply.len};
}

}  // namespace

// hiredis connects, formats commands and parses replies. This class does the sending and receiving
// itself, so that each wait can be cancelled and the size of each reply limited.
class RedisConnection::Wire {
 public:
  Wire(const RedisAddress& address, const Wakeup& cancel)
      : cancel_(cancel), context_(dial(address, cancel)) {
    redisReader& reader = *context_->reader;
    usual_ = reader.fn;
    wary_ = *usual_;
    // hiredis allocates whatever length a reply claims for a list, so the length is checked first.
    // `length` is `auto` because its type differs between releases of hiredis.
    wary_.createArray = [](const redisReadTask* task, auto length) -> void* {
      if (task->parent != nullptr || static_cast<std::size_t>(length) > longest_list)
        return nullptr;
      return static_cast<Wire*>(task->privdata)->usual_->createArray(task, length);
    };
    reader.fn = &wary_;
    reader.privdata = this;
  }

  void send(const RedisWords& command) {
    std::vector<const char*> words;
    std::vector<std::size_t> lengths;
    for (const std::string& word : command) {
      words.push_back(word.data());
      lengths.push_back(word.size());
    }
    char* text = nullptr;
    const auto length =
        redisFormatCommandArgv(&text, static_cast<int>(words.size()), words.data(), lengths.data());
    if (length < 0) throw std::bad_alloc{};
    const std::unique_ptr<char, decltype(&redisFreeCommand)> owner{text, redisFreeCommand};
    for (std::string_view rest{text, static_cast<std::size_t>(length)}; !rest.empty();) {
      await(context_->fd, POLLOUT, cancel_);
      rest.remove_prefix(
          moved(::send(context_->fd, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT)));
    }
  }

  RedisReply receive() {
    redisReader* const reader = context_->reader;
    void* whole = nullptr;
    for (std::size_t total = 0; whole == nullptr;) {
      await(context_->fd, POLLIN, cancel_);
      const std::size_t count =
          moved(::recv(context_->fd, buffer_.data(), buffer_.size(), MSG_DONTWAIT));
      total += count;
      if (total > longest_reply) throw ConnectionLost{"its reply is too long"};
      if (redisReaderFeed(reader, buffer_.data(), count) != REDIS_OK ||
          redisReaderGetReply(reader, &whole) != REDIS_OK) {
        throw ConnectionLost{"it does not answer as Redis does"};
      }
    }
    const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply{
        static_cast<redisReply*>(whole), freeReplyObject};
    if (reader->pos != reader->len) throw ConnectionLost{"it says more than it was asked"};
    if (reply->type != REDIS_REPLY_ARRAY) {
      return {reply->type == REDIS_REPLY_ERROR, {text_of(*reply)}};
    }
    RedisReply list;
    for (const redisReply* element : std::span{reply->element, reply->elements}) {
      list.texts.push_back(text_of(*element));
    }
    return list;
  }

 private:
  static std::size_t moved(ssize_t count) {
    if (count > 0) return static_cast<std::size_t>(count);
    if (count == 0) throw ConnectionLost{"it closed the connection"};
    if (errno == EAGAIN) return 0;
    throw ConnectionLost{system_failure("the connection broke").what()};
  }

  const Wakeup& cancel_;
  const redisReplyObjectFunctions* usual_ = nullptr;
  redisReplyObjectFunctions wary_{};
  std::array<char, 65536> buffer_{};
  // Declared last, so that it is destroyed first: freeing its last reply uses the functions above.
  Context context_;
};

void RedisConnection::require_support() {}

RedisConnection::RedisConnection(const RedisAddress& address, const Wakeup& cancel)
    : wire_(std::make_unique<Wire>(address, cancel)) {}

RedisConnection::~RedisConnection() = default;

RedisReply RedisConnection::call(const RedisWords& command) {
  wire_->send(command);
  return wire_->receive();
}

}  // namespace ijon
