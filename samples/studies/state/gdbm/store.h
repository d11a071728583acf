// An empty gdbm file in memory, and its calls in terms of strings. Any unexpected error aborts.
#pragma once

#include <gdbm.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../model.h"

class Store {
 public:
  Store() { open(); }
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  ~Store() {
    gdbm_close(database_);
    close(file_);
  }

  void reopen() {
    require(gdbm_close(database_) == 0);
    open();
  }

  // Whether freed space goes to the header's list, and not to that of a bucket.
  void free_centrally(int on) {
    require(gdbm_setopt(database_, GDBM_SETCENTFREE, &on, sizeof on) == 0);
  }

  // Returns whether the value was stored.
  bool put(const std::string& key, const std::string& value, int mode) {
    const int status = gdbm_store(database_, raw(key), raw(value), mode);
    require(status >= 0);
    return status == 0;
  }

  bool erase(const std::string& key) { return found(gdbm_delete(database_, raw(key)) == 0); }
  std::optional<std::string> get(const std::string& key) {
    return take(gdbm_fetch(database_, raw(key)));
  }

  size_t count() {
    gdbm_count_t count = 0;
    require(gdbm_count(database_, &count) == 0);
    return count;
  }

  Model scan() {
    Model all;
    for (auto key = take(gdbm_firstkey(database_)); key;
         key = take(gdbm_nextkey(database_, raw(*key)))) {
      const auto value = get(*key);
      require(value && all.emplace(*key, *value).second);
    }
    return all;
  }

 private:
  // The smallest block, with which a bucket has room for 16 keys.
  static constexpr int kBlockSize = 512;

  void open() {
    require(lseek(file_, 0, SEEK_SET) == 0);
    database_ = gdbm_fd_open(dup(file_), "store", kBlockSize, GDBM_WRCREAT | GDBM_NOLOCK, nullptr);
    require(database_ != nullptr);
  }

  static datum raw(const std::string& text) {
    return {const_cast<char*>(text.data()), static_cast<int>(text.size())};
  }

  static bool found(bool succeeded) {
    require(succeeded || gdbm_errno == GDBM_ITEM_NOT_FOUND);
    return succeeded;
  }

  static std::optional<std::string> take(datum raw) {
    if (!found(raw.dptr != nullptr)) return std::nullopt;
    std::string text(raw.dptr, raw.dsize);
    std::free(raw.dptr);
    return text;
  }

  int file_ = memfd_create("store", 0);
  GDBM_FILE database_ = nullptr;
};
