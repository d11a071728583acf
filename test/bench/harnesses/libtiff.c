/* Reads the input's first image as RGBA, if it is small. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

enum { LONGEST_SIDE = 256, LARGEST_BLOCK = 1 << 20 };

typedef struct {
  const uint8_t* data;
  toff_t size;
  toff_t offset;
} Input;

static tmsize_t read_input(thandle_t handle, void* buffer, tmsize_t count) {
  Input* input = handle;
  if (input->offset >= input->size) return 0;
  if ((toff_t)count > input->size - input->offset) count = (tmsize_t)(input->size - input->offset);
  memcpy(buffer, input->data + input->offset, (size_t)count);
  input->offset += (toff_t)count;
  return count;
}

static toff_t seek_input(thandle_t handle, toff_t offset, int origin) {
  Input* input = handle;
  if (origin == SEEK_CUR) offset += input->offset;
  if (origin == SEEK_END) offset += input->size;
  return input->offset = offset;
}

static int close_input(thandle_t handle) { return handle == NULL; }
static toff_t size_of_input(thandle_t handle) { return ((Input*)handle)->size; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static uint32_t pixels[LONGEST_SIDE * LONGEST_SIDE];
  Input input = {data, size, 0};
  TIFFSetErrorHandler(NULL);
  TIFFSetWarningHandler(NULL);
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, LARGEST_BLOCK);
  TIFF* image = TIFFClientOpenExt("input", "rm", &input, read_input, read_input, seek_input,
                                  close_input, size_of_input, NULL, NULL, options);
  TIFFOpenOptionsFree(options);
  if (!image) return 0;
  uint32_t width = 0;
  uint32_t height = 0;
  TIFFGetField(image, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(image, TIFFTAG_IMAGELENGTH, &height);
  if (width <= LONGEST_SIDE && height <= LONGEST_SIDE)
    TIFFReadRGBAImage(image, width, height, pixels, 1);
  TIFFClose(image);
  return 0;
}
