/* What the plugin, the shim and ijond agree on about the CmpLog process, beyond its records. */
#ifndef IJON_PROTOCOL_CMPLOG_H
#define IJON_PROTOCOL_CMPLOG_H

/* While this is the watched place, the shim lists each place that compares, with its hits as a
 * uint32_t in the record's `a`. A place may be listed more than once. */
enum { IJON_PLACE_OF_COUNTS = 2 };

/* What the plugin passes to the hook ijon_trace_texts in place of a length that it does not have.
 */
enum ijon_text_size {
  IJON_TEXT_TERMINATED = -1,
  IJON_TEXT_OF_LIBSTDCXX = -2, /* the address is that of a std::string */
  IJON_TEXT_OF_LIBCXX = -3
};

#endif
