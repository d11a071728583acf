// Compares gdbm with a map, under both ways of freeing space, and across reopening.
#include <ijon/test.h>

#include "store.h"

using Key = ijon::in<0, 63>;
using Size = ijon::in<0, 255>;

IJON_TEST(gdbm) {
  Store store;
  Values values;
  Model model;
  // clang-format off
  ijon::steps(
      ijon::step("put", [&](Key key, Size size) {
        IJON_CHECK(store.put(key_of(key), model[key_of(key)] = values.next(size), GDBM_REPLACE));
      }),
      ijon::step("insert", [&](Key number, Size size) {
        const std::string key = key_of(number), value = values.next(size);
        IJON_CHECK(store.put(key, value, GDBM_INSERT) == model.emplace(key, value).second);
      }),
      ijon::step("erase", [&](Key key) {
        IJON_CHECK(store.erase(key_of(key)) == (model.erase(key_of(key)) == 1));
      }),
      ijon::step("get", [&](Key key) {
        IJON_CHECK(store.get(key_of(key)) == value_in(model, key_of(key)));
      }),
      ijon::step("scan", [&] { IJON_CHECK(store.scan() == model); }),
      ijon::step("free_centrally", [&](bool on) { store.free_centrally(on); }),
      ijon::step("reopen", [&] { store.reopen(); }),
      ijon::invariant([&] { IJON_CHECK(store.count() == model.size()); }));
  // clang-format on
}
