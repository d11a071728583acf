/* Reads lines of NAME=VALUE into a hash table, then looks one name up. No comparison sees that name
 * until 64 bits of hash agree, so nothing leads a fuzzer to it. IJON_STRDIST rewards each further
 * letter that a name has in common with it. */
#include <ijon.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 31, MOST_ENTRIES = 8, LINE_SIZE = 64 };

typedef struct Entry {
  const struct Entry* next;
  uint64_t hash;
  const char* value;
  char name[LINE_SIZE]; /* the value follows its end */
} Entry;

typedef struct {
  const Entry* buckets[BUCKETS];
  Entry entries[MOST_ENTRIES];
  size_t count;
} Table;

/* A variable, as if it had been read from a file. ijon would find a constant among the program's
 * strings. */
char console_name[] = "maintenance.console";

static uint64_t hash_of(const char* name) {
  uint64_t hash = 0;
  for (; *name; name++) hash = (hash ^ hash >> 29 ^ (uint8_t)*name) * 0x9e3779b97f4a7c15ULL;
  return hash;
}

static void insert(Table* table, const uint8_t* line, size_t length) {
  if (length >= LINE_SIZE || table->count == MOST_ENTRIES) return;
  Entry* entry = &table->entries[table->count++];
  memcpy(entry->name, line, length);
  entry->name[length] = '\0';
  char* sign = strchr(entry->name, '=');
  if (sign) *sign = '\0';
  entry->value = sign ? sign + 1 : "";
  entry->hash = hash_of(entry->name);
  entry->next = table->buckets[entry->hash % BUCKETS];
  table->buckets[entry->hash % BUCKETS] = entry;
}

static const Entry* find(const Table* table, const char* name) {
  for (size_t at = 0; at < table->count; at++) IJON_STRDIST(table->entries[at].name, name);
  const uint64_t hash = hash_of(name);
  for (const Entry* entry = table->buckets[hash % BUCKETS]; entry; entry = entry->next) {
    if (entry->hash == hash && strcmp(entry->name, name) == 0) return entry;
  }
  return NULL;
}

/* Reads a time such as "1h30m". */
static unsigned long seconds_of(const char* text) {
  unsigned long total = 0, number = 0;
  for (; *text; text++) {
    if (*text >= '0' && *text <= '9') {
      number = number * 10 + (unsigned long)(*text - '0');
      continue;
    }
    switch (*text) {
      case 'w': total += number * 604800; break;
      case 'd': total += number * 86400; break;
      case 'h': total += number * 3600; break;
      case 'm': total += number * 60; break;
      case 's': total += number; break;
      case ' ': continue;
      default: return 0;
    }
    number = 0;
  }
  return total + number;
}

static void open_console(const char* setting) {
  const unsigned long seconds = seconds_of(setting);
  if (seconds == 0) {
    puts("The maintenance console is open, with no time limit.");
  } else if (seconds < 3600) {
    printf("The maintenance console is open for %lu seconds.\n", seconds);
  } else {
    printf("The maintenance console is open for %lu hours.\n", seconds / 3600);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Table table = {.count = 0};
  for (size_t start = 0, end = 0; start < size; start = end + 1) {
    const uint8_t* line_end = memchr(data + start, '\n', size - start);
    end = line_end ? (size_t)(line_end - data) : size;
    insert(&table, data + start, end - start);
  }
  const Entry* console = find(&table, console_name);
  if (console) {
    open_console(console->value);
    fflush(stdout);
    abort();
  }
  return 0;
}
