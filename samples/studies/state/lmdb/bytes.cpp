// Compares LMDB with a map: nested write transactions, a cursor in the innermost, and two readers.
#include <list>

#include "../input.h"
#include "store.h"

enum Operation {
  kBegin,
  kCommit,
  kAbort,
  kPut,
  kErase,
  kGet,
  kSeek,
  kStep,
  kOpenReader,
  kCloseReader,
  kScan,
  kCount
};

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Store store;
  Values values;
  Model committed;
  View readers[2];
  std::list<View> writers;  // the innermost is first, since it must end first
  Cursor cursor;
  std::optional<Entry> at;
  for (Input input(data, size); !input.empty();) {
    View* writer = writers.empty() ? nullptr : &writers.front();
    switch (input.below(kCount)) {
      case kBegin:
        if (writers.size() == 3) break;
        cursor.reset();
        writers.push_front({store.begin(writer ? writer->transaction.get() : nullptr),
                            writer ? writer->model : committed});
        break;
      case kCommit:
        if (!writer) break;
        cursor.reset();
        Store::commit(std::move(writer->transaction));
        (writers.size() > 1 ? std::next(writers.begin())->model : committed).swap(writer->model);
        writers.pop_front();
        break;
      case kAbort:
        if (!writer) break;
        cursor.reset();
        writers.pop_front();
        break;
      case kPut: {
        const std::string key = key_of(input.below(32));
        const int bytes = bytes_of(input.below(256));
        if (writer) store.put(writer->transaction, key, writer->model[key] = values.next(bytes));
        break;
      }
      case kErase: {
        const std::string key = key_of(input.below(32));
        if (!writer) break;
        if (at && at->first == key) cursor.reset();
        require(store.erase(writer->transaction, key) == (writer->model.erase(key) == 1));
        break;
      }
      case kGet: {
        const std::string key = key_of(input.below(32));
        if (writer) require(store.get(writer->transaction, key) == value_in(writer->model, key));
        break;
      }
      case kSeek: {
        const std::string key = key_of(input.below(32));
        if (!writer) break;
        cursor = store.open_cursor(writer->transaction);
        at = entry_from(writer->model, key);
        require(Store::move(cursor, MDB_SET_RANGE, key) == at);
        break;
      }
      case kStep: {
        const bool forward = input.below(2);
        if (!writer || !cursor || !at) break;
        at = entry_beside(writer->model, at->first, forward);
        require(Store::move(cursor, forward ? MDB_NEXT : MDB_PREV) == at);
        break;
      }
      case kOpenReader:
        readers[input.below(2)] = {store.begin(nullptr, MDB_RDONLY), committed};
        break;
      case kCloseReader: readers[input.below(2)] = {}; break;
      default: {
        const View& reader = readers[input.below(2)];
        if (reader.transaction) require(store.scan(reader.transaction) == reader.model);
      }
    }
    if (!writers.empty())
      require(store.count(writers.front().transaction) == writers.front().model.size());
  }
  return 0;
}
