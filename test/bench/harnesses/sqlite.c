/* Runs the input as SQL, on a database in memory. It can open no file. */
#include <sqlite3.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 20000, LONGEST_VALUE = 50000, MOST_HEAP_BYTES = 20 << 20 };

static int interrupt(void* unused) {
  (void)unused;
  return 1;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  char* text = strndup((const char*)data, size);
  sqlite3* database = NULL;
  sqlite3_hard_heap_limit64(MOST_HEAP_BYTES);
  if (text && sqlite3_open(":memory:", &database) == SQLITE_OK) {
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    sqlite3_progress_handler(database, MOST_STEPS, interrupt, NULL);
    sqlite3_exec(database, text, NULL, NULL, NULL);
  }
  sqlite3_close(database);
  free(text);
  return 0;
}
