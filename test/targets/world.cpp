// Each byte of stdin chooses a source of random bytes or of time, or a sleep. A line with a hash of
// the input and one of all that was read is appended to the file that the argument names. Each byte
// takes some work, so that snapshots pay.
#include <fcntl.h>
#include <sys/random.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <random>

namespace {

volatile int sink;

std::uint64_t read_source(int source) {
  std::uint64_t word = 0;
  timeval now{};
  switch (source % 12) {
    case 0: return getrandom(&word, sizeof word, 0) > 0 ? word : 0;
    case 1: return getentropy(&word, sizeof word) == 0 ? word : 0;
    case 2: return std::random_device{}();
    case 3: {
      const int file = open("/dev/urandom", O_RDONLY);
      sink = static_cast<int>(read(file, &word, sizeof word));
      close(file);
      return word;
    }
    case 4: {
      std::FILE* file = std::fopen("/dev/random", "rb");
      sink = static_cast<int>(std::fread(&word, sizeof word, 1, file));
      std::fclose(file);
      return word;
    }
    case 5:
      std::ifstream("/dev/urandom").read(reinterpret_cast<char*>(&word), sizeof word);
      return word;
    case 6: return std::time(nullptr);
    case 7: return gettimeofday(&now, nullptr) == 0 ? now.tv_usec : 0;
    case 8: return std::chrono::steady_clock::now().time_since_epoch().count();
    case 9: return std::chrono::system_clock::now().time_since_epoch().count();
    case 10: return std::clock();
    default: return usleep(3000);
  }
}

}  // namespace

int main(int /*count*/, char** arguments) {
  unsigned long input = 0;
  unsigned long readings = 0;
  for (int letter = 0, left = 200; left > 0 && (letter = std::getchar()) != EOF; left--) {
    for (int work = 0; work < 2000; work++) sink = work;
    input = input * 1000003 + letter + 1;
    readings = readings * 1000003 + read_source(letter);
  }
  dprintf(open(arguments[1], O_WRONLY | O_APPEND), "%lx %lx\n", input, readings);
}
