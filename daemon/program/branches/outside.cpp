#include "program/branches/outside.h"

#include <string>

#include "program/branches/values.h"

namespace ijon {
namespace {

// Each name has a space on both sides.
constexpr std::string_view give_blocks =
    " malloc calloc realloc reallocarray aligned_alloc memalign valloc strdup strndup"
    " _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t ";
constexpr std::string_view give_pointers =
    " fopen fopen64 fdopen freopen fmemopen open_memstream tmpfile tmpfile64 popen opendir dlopen"
    " dlsym getcwd ";
constexpr std::string_view give_descriptors =
    " open open64 openat creat dup dup2 socket mkstemp mkstemp64 memfd_create epoll_create1 fork ";
constexpr std::string_view give_zero =
    " close fclose fflush stat stat64 fstat fstat64 lstat pipe pipe2 munmap mprotect"
    " ftruncate unlink mkdir rename bind listen setsockopt sigaction gettimeofday clock_gettime"
    " pthread_create pthread_join pthread_mutex_init pthread_mutex_lock pthread_mutex_unlock"
    " pthread_cond_init pthread_key_create ferror ";
constexpr std::string_view give_no_setting = " getenv secure_getenv isatty ";
constexpr std::string_view give_no_option = " getopt getopt_long ";

}  // namespace

std::optional<OutsideResult> outside_result(std::string_view function) {
  const auto is_among = [word = " " + std::string(function) + " "](std::string_view names) {
    return names.find(word) != std::string_view::npos;
  };
  constexpr int first_free_descriptor = 3;
  if (is_among(give_blocks)) return OutsideResult{Values::some_address, 0, false, true};
  if (function == "posix_memalign") return OutsideResult{0, -1, false, true};
  if (is_among(give_pointers)) return OutsideResult{Values::some_address, 0};
  if (is_among(give_descriptors)) return OutsideResult{first_free_descriptor, -1};
  if (is_among(give_zero)) return OutsideResult{0, -1};
  if (is_among(give_no_setting)) return OutsideResult{0, 0, true};
  if (is_among(give_no_option)) return OutsideResult{-1, -1, true};
  return std::nullopt;
}

}  // namespace ijon
