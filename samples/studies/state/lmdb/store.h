// An empty LMDB environment, and its calls in terms of strings. Any unexpected error aborts.
#pragma once

#include <lmdb.h>
#include <unistd.h>

#include <memory>

#include "../model.h"

struct Release {
  void operator()(MDB_env* environment) const { mdb_env_close(environment); }
  void operator()(MDB_txn* transaction) const { mdb_txn_abort(transaction); }
  void operator()(MDB_cursor* cursor) const { mdb_cursor_close(cursor); }
};

using Transaction = std::unique_ptr<MDB_txn, Release>;
using Cursor = std::unique_ptr<MDB_cursor, Release>;

// Half of the sizes fit in a leaf, and the rest take one or two overflow pages.
inline int bytes_of(int size) { return size * size / 8; }

class Store {
 public:
  Store() {
    // LMDB opens its files by name. They are unlinked at once, so that a crash leaves nothing.
    const std::string path = "/dev/shm/ijon-study-lmdb-" + std::to_string(getpid());
    MDB_env* environment = nullptr;
    require(mdb_env_create(&environment) == 0);
    environment_.reset(environment);
    require(mdb_env_set_mapsize(environment, 256 << 20) == 0);
    require(mdb_env_open(environment, path.c_str(), MDB_NOSUBDIR | MDB_NOSYNC | MDB_NOTLS, 0600) ==
            0);
    unlink(path.c_str());
    unlink((path + "-lock").c_str());
    require(mdb_dbi_open(begin(nullptr).get(), nullptr, 0, &database_) == 0);
  }

  Transaction begin(MDB_txn* parent, unsigned flags = 0) {
    MDB_txn* transaction = nullptr;
    require(mdb_txn_begin(environment_.get(), parent, flags, &transaction) == 0);
    return Transaction(transaction);
  }

  static void commit(Transaction transaction) {
    require(mdb_txn_commit(transaction.release()) == 0);
  }

  void put(const Transaction& transaction, const std::string& key, const std::string& value) const {
    MDB_val raw_key = raw(key), raw_value = raw(value);
    require(mdb_put(transaction.get(), database_, &raw_key, &raw_value, 0) == 0);
  }

  [[nodiscard]] bool erase(const Transaction& transaction, const std::string& key) const {
    MDB_val raw_key = raw(key);
    return found(mdb_del(transaction.get(), database_, &raw_key, nullptr));
  }

  [[nodiscard]] std::optional<std::string> get(const Transaction& transaction,
                                               const std::string& key) const {
    MDB_val raw_key = raw(key), value;
    if (!found(mdb_get(transaction.get(), database_, &raw_key, &value))) return std::nullopt;
    return text(value);
  }

  [[nodiscard]] size_t count(const Transaction& transaction) const {
    MDB_stat statistics;
    require(mdb_stat(transaction.get(), database_, &statistics) == 0);
    return statistics.ms_entries;
  }

  [[nodiscard]] Cursor open_cursor(const Transaction& transaction) const {
    MDB_cursor* cursor = nullptr;
    require(mdb_cursor_open(transaction.get(), database_, &cursor) == 0);
    return Cursor(cursor);
  }

  static std::optional<Entry> move(const Cursor& cursor, MDB_cursor_op how,
                                   const std::string& key = "") {
    MDB_val raw_key = raw(key), value;
    if (!found(mdb_cursor_get(cursor.get(), &raw_key, &value, how))) return std::nullopt;
    return Entry(text(raw_key), text(value));
  }

  [[nodiscard]] Model scan(const Transaction& transaction) const {
    Model all;
    const Cursor cursor = open_cursor(transaction);
    while (auto entry = move(cursor, MDB_NEXT)) require(all.insert(std::move(*entry)).second);
    return all;
  }

 private:
  static MDB_val raw(const std::string& text) {
    return {text.size(), const_cast<char*>(text.data())};
  }
  static std::string text(MDB_val raw) { return {static_cast<char*>(raw.mv_data), raw.mv_size}; }

  static bool found(int status) {
    require(status == 0 || status == MDB_NOTFOUND);
    return status == 0;
  }

  std::unique_ptr<MDB_env, Release> environment_;
  MDB_dbi database_ = 0;
};

// A transaction, and what it should hold.
struct View {
  Transaction transaction;
  Model model;
};
