// Compares gdbm with a map, under both ways of freeing space, and across reopening.
#include "../input.h"
#include "store.h"

enum Operation { kPut, kInsert, kErase, kGet, kScan, kFreeCentrally, kReopen, kCount };

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Store store;
  Values values;
  Model model;
  for (Input input(data, size); !input.empty();) {
    switch (input.below(kCount)) {
      case kPut: {
        const std::string key = key_of(input.below(64));
        require(store.put(key, model[key] = values.next(input.below(256)), GDBM_REPLACE));
        break;
      }
      case kInsert: {
        const std::string key = key_of(input.below(64));
        const std::string value = values.next(input.below(256));
        require(store.put(key, value, GDBM_INSERT) == model.emplace(key, value).second);
        break;
      }
      case kErase: {
        const std::string key = key_of(input.below(64));
        require(store.erase(key) == (model.erase(key) == 1));
        break;
      }
      case kGet: {
        const std::string key = key_of(input.below(64));
        require(store.get(key) == value_in(model, key));
        break;
      }
      case kScan: require(store.scan() == model); break;
      case kFreeCentrally: store.free_centrally(input.below(2)); break;
      default: store.reopen();
    }
    require(store.count() == model.size());
  }
  return 0;
}
