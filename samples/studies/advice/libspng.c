/* Decodes the input as a small PNG image, whatever its checksums. */
#include <spng.h>
#include <stdlib.h>

#include "digest.h"

enum { MOST_PIXELS_ACROSS = 256, MOST_CHUNK_BYTES = 1 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  spng_ctx* context = spng_ctx_new(SPNG_CTX_IGNORE_ADLER32);
  if (!context) return 0;
  spng_set_crc_action(context, SPNG_CRC_USE, SPNG_CRC_USE);
  spng_set_image_limits(context, MOST_PIXELS_ACROSS, MOST_PIXELS_ACROSS);
  spng_set_chunk_limits(context, MOST_CHUNK_BYTES, MOST_CHUNK_BYTES);
  size_t bytes = 0;
  int error = spng_set_png_buffer(context, data, size);
  if (!error) error = spng_decoded_image_size(context, SPNG_FMT_RGBA8, &bytes);
  void* image = error ? NULL : calloc(bytes, 1);
  if (image) {
    error = spng_decode_image(context, image, bytes, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    digest(image, bytes);
  }
  digest(&error, sizeof error);
  free(image);
  spng_ctx_free(context);
  return 0;
}
