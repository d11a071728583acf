/* Decodes the input, if it is a small image. */
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
/* It needs FILE and size_t. */
#include <jpeglib.h>

enum { LONGEST_SIDE = 256 };

static void give_up(j_common_ptr decoder) { longjmp(*(jmp_buf*)decoder->client_data, 1); }
static void ignore_message(j_common_ptr decoder) { (void)decoder; }

static void decode(struct jpeg_decompress_struct* decoder, const uint8_t* data, size_t size) {
  static JSAMPLE row[LONGEST_SIDE * MAX_COMPONENTS];
  JSAMPROW rows[] = {row};
  if (setjmp(*(jmp_buf*)decoder->client_data)) return;
  jpeg_mem_src(decoder, data, size);
  jpeg_read_header(decoder, TRUE);
  if (decoder->image_width > LONGEST_SIDE || decoder->image_height > LONGEST_SIDE) return;
  jpeg_start_decompress(decoder);
  while (decoder->output_scanline < decoder->output_height) jpeg_read_scanlines(decoder, rows, 1);
  jpeg_finish_decompress(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  jmp_buf escape;
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&errors), .client_data = &escape};
  errors.error_exit = give_up;
  errors.output_message = ignore_message;
  jpeg_create_decompress(&decoder);
  decode(&decoder, data, size);
  jpeg_destroy_decompress(&decoder);
  return 0;
}
