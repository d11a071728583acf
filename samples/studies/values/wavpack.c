/* Reads the input's tags and decodes its first samples. Checksums of blocks are ignored. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <wavpack.h>

enum { MOST_CHANNELS = 8, SAMPLES_AT_ONCE = 128, MOST_READS = 4, MOST_TAGS = 8, TEXT_SIZE = 64 };

typedef struct {
  const uint8_t* data;
  int64_t size;
  int64_t offset;
} Input;

static int32_t read_input(void* handle, void* buffer, int32_t count) {
  Input* input = handle;
  if (count > input->size - input->offset) count = (int32_t)(input->size - input->offset);
  if (count <= 0) return 0;
  memcpy(buffer, input->data + input->offset, (size_t)count);
  input->offset += count;
  return count;
}

static int seek_input(void* handle, int64_t offset, int origin) {
  Input* input = handle;
  if (origin == SEEK_CUR) offset += input->offset;
  if (origin == SEEK_END) offset += input->size;
  if (offset < 0) return -1;
  input->offset = offset;
  return 0;
}

static int seek_from_start(void* handle, int64_t offset) {
  return seek_input(handle, offset, SEEK_SET);
}

static int push_back(void* handle, int byte) {
  return seek_input(handle, -1, SEEK_CUR) == 0 ? byte : EOF;
}

static int64_t offset_of_input(void* handle) { return ((Input*)handle)->offset; }
static int64_t size_of_input(void* handle) { return ((Input*)handle)->size; }
static int can_seek(void* handle) { return handle != NULL; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static WavpackStreamReader64 reader = {.read_bytes = read_input,
                                         .get_pos = offset_of_input,
                                         .set_pos_abs = seek_from_start,
                                         .set_pos_rel = seek_input,
                                         .push_back_byte = push_back,
                                         .get_length = size_of_input,
                                         .can_seek = can_seek};
  static int32_t samples[SAMPLES_AT_ONCE * MOST_CHANNELS];
  Input input = {data, (int64_t)size, 0};
  WavpackContext* sound = WavpackOpenFileInputEx64(
      &reader, &input, NULL, NULL, OPEN_TAGS | OPEN_DSD_NATIVE | OPEN_NO_CHECKSUM, 0);
  if (!sound) return 0;
  char name[TEXT_SIZE];
  char value[TEXT_SIZE];
  for (int tag = 0; tag < MOST_TAGS && WavpackGetTagItemIndexed(sound, tag, name, TEXT_SIZE); tag++)
    WavpackGetTagItem(sound, name, value, TEXT_SIZE);
  if (WavpackGetNumChannels(sound) <= MOST_CHANNELS) {
    for (int reads = 0; reads < MOST_READS; reads++)
      if (WavpackUnpackSamples(sound, samples, SAMPLES_AT_ONCE) == 0) break;
  }
  WavpackCloseFile(sound);
  return 0;
}
