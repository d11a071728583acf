// Compares LMDB with a map: nested write transactions, a cursor in the innermost, and two readers.
#include <ijon/test.h>

#include <list>

#include "store.h"

using Key = ijon::in<0, 31>;
using Slot = ijon::in<0, 1>;

IJON_TEST(lmdb) {
  Store store;
  Values values;
  Model committed;
  View readers[2];
  std::list<View> writers;  // the innermost is first, since it must end first
  Cursor cursor;
  std::optional<Entry> at;
  const auto writing = [&] { return !writers.empty(); };
  const auto writer = [&]() -> Transaction& { return writers.front().transaction; };
  const auto model = [&]() -> Model& { return writing() ? writers.front().model : committed; };
  // clang-format off
  ijon::steps(
      ijon::step("begin", [&] {
        cursor.reset();
        writers.push_front({store.begin(writing() ? writer().get() : nullptr), model()});
      }).when([&] { return writers.size() < 3; }),
      ijon::step("commit", [&] {
        cursor.reset();
        Store::commit(std::move(writer()));
        Model written = std::move(model());
        writers.pop_front();
        model() = std::move(written);
      }).when(writing),
      ijon::step("abort", [&] { cursor.reset(), writers.pop_front(); }).when(writing),
      ijon::step("put", [&](Key key, ijon::in<0, 255> size) {
        store.put(writer(), key_of(key), model()[key_of(key)] = values.next(bytes_of(size)));
      }).when(writing),
      ijon::step("erase", [&](Key key) {
        if (at && at->first == key_of(key)) cursor.reset();
        IJON_CHECK(store.erase(writer(), key_of(key)) == (model().erase(key_of(key)) == 1));
      }).when(writing),
      ijon::step("get", [&](Key key) {
        IJON_CHECK(store.get(writer(), key_of(key)) == value_in(model(), key_of(key)));
      }).when(writing),
      ijon::step("seek", [&](Key key) {
        cursor = store.open_cursor(writer());
        at = entry_from(model(), key_of(key));
        IJON_CHECK(Store::move(cursor, MDB_SET_RANGE, key_of(key)) == at);
      }).when(writing),
      ijon::step("step", [&](bool forward) {
        at = entry_beside(model(), at->first, forward);
        IJON_CHECK(Store::move(cursor, forward ? MDB_NEXT : MDB_PREV) == at);
      }).when([&] { return cursor && at; }),
      ijon::step("open_reader", [&](Slot slot) {
        readers[slot] = {store.begin(nullptr, MDB_RDONLY), committed};
      }),
      ijon::step("close_reader", [&](Slot slot) { readers[slot] = {}; }),
      ijon::step("scan", [&](Slot slot) {
        IJON_CHECK(store.scan(readers[slot].transaction) == readers[slot].model);
      }).when([&](Slot slot) { return readers[slot].transaction != nullptr; }),
      ijon::invariant([&] { if (writing()) IJON_CHECK(store.count(writer()) == model().size()); }));
  // clang-format on
}
