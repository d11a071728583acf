// An empty LevelDB in memory, and its calls in terms of strings. Any unexpected error aborts.
#pragma once

#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/helpers/memenv.h>

#include <memory>

#include "../model.h"

using Snapshot = std::shared_ptr<const leveldb::Snapshot>;
using Iterator = std::unique_ptr<leveldb::Iterator>;

class Store {
 public:
  Store() { reopen(); }

  // No snapshot or iterator may be left.
  void reopen() {
    database_.reset();
    leveldb::Options options;
    options.env = files_.get();
    options.create_if_missing = true;
    options.block_size = 1024;
    leveldb::DB* database = nullptr;
    require(leveldb::DB::Open(options, "/store", &database).ok());
    database_.reset(database);
  }

  void put(const std::string& key, const std::string& value) {
    require(database_->Put({}, key, value).ok());
  }
  void erase(const std::string& key) { require(database_->Delete({}, key).ok()); }

  void compact(const std::string& one, const std::string& other) {
    const leveldb::Slice first = std::min(one, other), last = std::max(one, other);
    database_->CompactRange(&first, &last);
  }

  Snapshot snapshot() {
    return {database_->GetSnapshot(),
            [this](auto* snapshot) { database_->ReleaseSnapshot(snapshot); }};
  }

  // With no snapshot, this and the next read the present state.
  std::optional<std::string> get(const Snapshot& snapshot, const std::string& key) {
    std::string value;
    const leveldb::Status status = database_->Get(reading(snapshot), key, &value);
    if (status.IsNotFound()) return std::nullopt;
    require(status.ok());
    return value;
  }

  Iterator seek(const Snapshot& snapshot, const std::string& key) {
    Iterator iterator(database_->NewIterator(reading(snapshot)));
    iterator->Seek(key);
    return iterator;
  }

  static std::optional<Entry> entry_at(const Iterator& iterator) {
    require(iterator->status().ok());
    if (!iterator->Valid()) return std::nullopt;
    return Entry(iterator->key().ToString(), iterator->value().ToString());
  }

 private:
  static leveldb::ReadOptions reading(const Snapshot& snapshot) {
    leveldb::ReadOptions options;
    options.snapshot = snapshot.get();
    return options;
  }

  std::unique_ptr<leveldb::Env> files_{leveldb::NewMemEnv(leveldb::Env::Default())};
  std::unique_ptr<leveldb::DB> database_;
};

// A snapshot, and what it should hold.
struct View {
  Snapshot snapshot;
  Model model;
};
