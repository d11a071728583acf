/* Builds the shim's seccomp filters. A filter is a list of rules, of which the first that holds
 * decides. */
#ifndef IJON_SHIM_BASE_FILTER_H
#define IJON_SHIM_BASE_FILTER_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { IJON_MOST_FILTER_STEPS = 1024 };

struct ijon_filter {
  uint16_t count;
  struct sock_filter steps[IJON_MOST_FILTER_STEPS];
};

enum ijon_relation { IJON_IS, IJON_IS_NOT, IJON_IS_AT_LEAST, IJON_IS_BELOW };

/* Of the 32 bits at that offset in `struct seccomp_data`. */
struct ijon_test {
  size_t offset;
  enum ijon_relation relation;
  uint32_t value;
};

#define IJON_IN_CALL(member) offsetof(struct seccomp_data, member)

/* Adds a rule: a call that passes all the tests gets this action. */
#define IJON_ADD_RULE(filter, action, ...)                               \
  ijon_add_rule(filter, action, (const struct ijon_test[]){__VA_ARGS__}, \
                sizeof(const struct ijon_test[]){__VA_ARGS__} / sizeof(struct ijon_test))
void ijon_add_rule(struct ijon_filter* filter, uint32_t action, const struct ijon_test* tests,
                   size_t count);

/* Binds this thread. Returns false if the system allows no filter, or the rules are too many. */
bool ijon_install_filter(struct ijon_filter* filter, uint32_t other_action);

#pragma GCC visibility pop

#endif
