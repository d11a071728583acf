// Compares LevelDB with a map: two snapshots, an iterator, compaction and reopening.
#include "../input.h"
#include "store.h"

enum Operation { kPut, kErase, kGet, kSnapshot, kRelease, kSeek, kStep, kCompact, kReopen, kCount };

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Store store;
  Values values;
  View views[3];  // the first is the present state
  Model& model = views[0].model;
  Model iterated;
  Iterator iterator;
  std::optional<Entry> at;
  for (Input input(data, size); !input.empty();) {
    switch (input.below(kCount)) {
      case kPut: {
        const std::string key = key_of(input.below(16));
        store.put(key, model[key] = values.next(input.below(256)));
        break;
      }
      case kErase: {
        const std::string key = key_of(input.below(16));
        store.erase(key);
        model.erase(key);
        break;
      }
      case kGet: {
        const View& view = views[input.below(3)];
        const std::string key = key_of(input.below(16));
        if (&view != views && !view.snapshot) break;
        require(store.get(view.snapshot, key) == value_in(view.model, key));
        break;
      }
      case kSnapshot: views[1 + input.below(2)] = {store.snapshot(), model}; break;
      case kRelease: views[1 + input.below(2)] = {}; break;
      case kSeek: {
        const View& view = views[input.below(3)];
        const std::string key = key_of(input.below(16));
        if (&view != views && !view.snapshot) break;
        iterator = store.seek(view.snapshot, key);
        iterated = view.model;
        at = entry_from(iterated, key);
        break;
      }
      case kStep: {
        const bool forward = input.below(2);
        if (!iterator || !at) break;
        forward ? iterator->Next() : iterator->Prev();
        at = entry_beside(iterated, at->first, forward);
        break;
      }
      case kCompact: {
        const std::string one = key_of(input.below(16));
        store.compact(one, key_of(input.below(16)));
        break;
      }
      default:
        iterator.reset();
        views[1] = views[2] = {};
        store.reopen();
    }
    if (iterator) require(Store::entry_at(iterator) == at);
  }
  return 0;
}
