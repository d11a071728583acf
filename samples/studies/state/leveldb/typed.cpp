// Compares LevelDB with a map: two snapshots, an iterator, compaction and reopening.
#include <ijon/test.h>

#include "store.h"

using Key = ijon::in<0, 15>;
using Slot = ijon::in<0, 1>;
using Which = ijon::in<0, 2>;

IJON_TEST(leveldb) {
  Store store;
  Values values;
  View views[3];  // the first is the present state
  Model& model = views[0].model;
  Model iterated;
  Iterator iterator;
  std::optional<Entry> at;
  const auto is_open = [&](Which view, Key) { return view == 0 || views[view].snapshot; };
  // clang-format off
  ijon::steps(
      ijon::step("put", [&](Key key, ijon::in<0, 255> size) {
        store.put(key_of(key), model[key_of(key)] = values.next(size));
      }),
      ijon::step("erase", [&](Key key) { store.erase(key_of(key)), model.erase(key_of(key)); }),
      ijon::step("get", [&](Which view, Key key) {
        const auto& [snapshot, expected] = views[view];
        IJON_CHECK(store.get(snapshot, key_of(key)) == value_in(expected, key_of(key)));
      }).when(is_open),
      ijon::step("snapshot", [&](Slot slot) { views[1 + slot] = {store.snapshot(), model}; }),
      ijon::step("release", [&](Slot slot) { views[1 + slot] = {}; }),
      ijon::step("seek", [&](Which view, Key key) {
        iterator = store.seek(views[view].snapshot, key_of(key));
        iterated = views[view].model;
        at = entry_from(iterated, key_of(key));
      }).when(is_open),
      ijon::step("step", [&](bool forward) {
        forward ? iterator->Next() : iterator->Prev();
        at = entry_beside(iterated, at->first, forward);
      }).when([&] { return iterator && at; }),
      ijon::step("compact", [&](Key one, Key other) { store.compact(key_of(one), key_of(other)); }),
      ijon::step("reopen", [&] { iterator.reset(), views[1] = views[2] = {}, store.reopen(); }),
      ijon::invariant([&] { if (iterator) IJON_CHECK(Store::entry_at(iterator) == at); }));
  // clang-format on
}
