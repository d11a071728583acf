#include "shim/base/filter.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void add_step(struct ijon_filter* filter, struct sock_filter step) {
  if (filter->count < IJON_MOST_FILTER_STEPS) filter->steps[filter->count] = step;
  filter->count++;
}

void ijon_add_rule(struct ijon_filter* filter, uint32_t action, const struct ijon_test* tests,
                   size_t count) {
  for (const struct ijon_test* test = tests; test < tests + count; test++) {
    /* Each later test is two steps, and the action is one. */
    const uint8_t rest = (uint8_t)(2 * (tests + count - test) - 1);
    const bool is_equality = test->relation == IJON_IS || test->relation == IJON_IS_NOT;
    const bool is_negated = test->relation == IJON_IS_NOT || test->relation == IJON_IS_BELOW;
    add_step(filter,
             (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)test->offset));
    add_step(filter, (struct sock_filter)BPF_JUMP(
                         BPF_JMP | (is_equality ? BPF_JEQ : BPF_JGE) | BPF_K, test->value,
                         is_negated ? rest : 0, is_negated ? 0 : rest));
  }
  add_step(filter, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action));
}

bool ijon_install_filter(struct ijon_filter* filter, uint32_t other_action) {
  ijon_add_rule(filter, other_action, NULL, 0);
  const struct sock_fprog program = {filter->count, filter->steps};
  return filter->count <= IJON_MOST_FILTER_STEPS && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) ==
             0;
}
