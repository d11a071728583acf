#include "shim/supervision/filter.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "shim/supervision/system.h"

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__i386__)
#define ARCHITECTURE AUDIT_ARCH_I386
#elif defined(__aarch64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0
#endif

enum {
  MOST_STEPS = 256,
  /* From this number on, the calls are those of the x32 interface. */
  FIRST_FOREIGN_CALL = 0x40000000
};

struct program {
  struct sock_filter steps[MOST_STEPS];
  unsigned short count;
};

static void add(struct program* program, uint16_t code, uint32_t value, uint8_t skip_if_true,
                uint8_t skip_if_false) {
  if (program->count == MOST_STEPS) ijon_reject_server("needs more rules than its filter holds");
  program->steps[program->count++] = (struct sock_filter){code, skip_if_true, skip_if_false, value};
}

static void add_load(struct program* program, size_t offset) {
  add(program, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void add_return(struct program* program, uint32_t action) {
  add(program, BPF_RET | BPF_K, action, 0, 0);
}

/* Each rule expects the call's number to be loaded, and leaves it so for the next. */
static void add_rule(struct program* program, const struct ijon_rule* rule) {
  const bool is_plain = rule->condition == IJON_ALWAYS;
  add(program, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)rule->number, 0, is_plain ? 1 : 4);
  if (!is_plain) {
    const uint16_t test = rule->condition == IJON_UNLESS_ANY_BIT ? BPF_JSET : BPF_JEQ;
    const bool applies_if_true = rule->condition == IJON_IF_EQUAL;
    add_load(program, offsetof(struct seccomp_data, args) + rule->argument * sizeof(uint64_t));
    add(program, BPF_JMP | test | BPF_K, rule->value, applies_if_true, !applies_if_true);
    add_return(program, SECCOMP_RET_ALLOW);
  }
  add_return(program, rule->handler ? SECCOMP_RET_USER_NOTIF : SECCOMP_RET_ERRNO | rule->error);
}

int ijon_install_filter(const struct ijon_rule* const* lists) {
  struct program program = {.count = 0};
  errno = ENOSYS;
  if (ARCHITECTURE == 0) return -1;
  /* Another interface numbers its calls differently, and so would get past the rules. */
  add_load(&program, offsetof(struct seccomp_data, arch));
  add(&program, BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 0, 2);
  add_load(&program, offsetof(struct seccomp_data, nr));
  add(&program, BPF_JMP | BPF_JGE | BPF_K, FIRST_FOREIGN_CALL, 0, 1);
  add_return(&program, SECCOMP_RET_ERRNO | ENOSYS);
  for (; *lists; lists++)
    for (const struct ijon_rule* rule = *lists; rule->number; rule++) add_rule(&program, rule);
#ifdef SYS_socketcall
  add(&program, BPF_JMP | BPF_JEQ | BPF_K, SYS_socketcall, 0, 1);
  add_return(&program, SECCOMP_RET_USER_NOTIF);
#endif
  add_return(&program, SECCOMP_RET_ALLOW);

  const struct sock_fprog filter = {program.count, program.steps};
  if (IJON_SYSTEM(prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0) return -1;
  return (int)IJON_SYSTEM(seccomp, SECCOMP_SET_MODE_FILTER,
                          SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                          &filter);
}
