"""Small files of the four formats. With no arguments each function gives a valid one, which is the seed."""

import struct
import zlib
from collections.abc import Mapping, Sequence

# White, red, green and blue, each as x and y.
SRGB = (31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
CALIBRATION = b"depth\0" + struct.pack(">2i2B", 0, 255, 0, 2) + b"m\0" b"0\0" b"1.5"


def chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png(row_filter: int = 1, histogram: int = 4, calibration: bytes = CALIBRATION, profile_tags: int = 1,
        chromaticities: Sequence[int] = SRGB, depth: int = 8, colour_type: int = 3,
        profile_name: bytes = b"screen", palette: bytes = bytes(range(0, 240, 20)), extra: bytes = b"") -> bytes:
    """4 by 4 pixels of a palette. Its streams are stored, and not compressed."""
    profile = struct.pack(">I4xB3x12s12x4s28x3I48xI4s2I8s4x", 156, 2, b"mntrRGB XYZ ", b"acsp", 0xF6D6, 0x10000, 0xD32D,
                          profile_tags, b"cprt", 144, 12, b"text")
    return b"\x89PNG\r\n\x1a\n" + b"".join([
        chunk(b"IHDR", struct.pack(">2I5B", 4, 4, depth, colour_type, 0, 0, 0)),
        chunk(b"cHRM", struct.pack(">8I", *chromaticities)),
        chunk(b"iCCP", profile_name + b"\0\0" + zlib.compress(profile, 0)),
        chunk(b"PLTE", palette),
        chunk(b"tRNS", b"\x80"),
        chunk(b"hIST", b"\0\4" * histogram),
        chunk(b"pCAL", calibration),
        extra,
        chunk(b"IDAT", zlib.compress(bytes([row_filter, 0, 1, 1, 1]) * 4, 0)),
        chunk(b"tEXt", b"Title\0stripes"),
        chunk(b"IEND", b"")])


def segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">2BH", 0xFF, marker, len(body) + 2) + body


def huffman_table(index: int, *symbols: int) -> bytes:
    """Each symbol has a code of two bits."""
    return segment(0xC4, bytes([index, 0, len(symbols), *[0] * 14, *symbols]))


def wide_quantizers(value: int) -> bytes:
    return segment(0xDB, b"\x10" + struct.pack(">H", value) * 64)


def jpeg(sampling: int = 0x22, category: int = 1, extra: bytes = b"", frame: int = 0xC0, components: int = 3,
         scanned: Sequence[int] = (1, 2, 3), last_coefficient: int = 63,
         data: bytes = bytes([0b01_1_01_1_00] * 6) + b"\xff\xd9") -> bytes:
    """A baseline image of 16 by 16 pixels in colour. Each of its six blocks takes one byte."""
    in_frame = b"".join(bytes([number, sampling if number == 1 else 0x11, 0]) for number in range(1, components + 1))
    in_scan = b"".join(bytes([number, 0]) for number in scanned)
    return b"".join([
        b"\xff\xd8",
        segment(0xE0, b"JFIF\0" + struct.pack(">3B2H2B", 1, 1, 0, 1, 1, 0, 0)),
        segment(0xDB, bytes([0, *range(8, 72)])),
        segment(frame, struct.pack(">B2HB", 8, 16, 16, components) + in_frame),
        huffman_table(0x00, 0, category, 2),
        huffman_table(0x10, 0, 1, 0x11),
        extra,
        segment(0xDA, bytes([len(scanned), *in_scan, 0, last_coefficient, 0])),
        data])


WIDTH, LENGTH, BITS, COMPRESSION, PHOTOMETRIC, STRIP_OFFSETS, ORIENTATION = 256, 257, 258, 259, 262, 273, 274
SAMPLES, ROWS_PER_STRIP, STRIP_SIZES, PLANES, COLOUR_MAP, TILE_WIDTH, SUBSAMPLING = 277, 278, 279, 284, 320, 322, 530
TILE_LENGTH, LUMA, BLACK_AND_WHITE = 323, 529, 532
LONG_TAGS = (WIDTH, LENGTH, STRIP_OFFSETS, STRIP_SIZES, TILE_WIDTH, TILE_LENGTH)
PACKED_ROW = b"\x03\x1b\x1b\xe4\xe4" b"\xfd\x55"


def tiff(changes: Mapping[int, Sequence[int]] = {}, strip: bytes = PACKED_ROW * 4) -> bytes:
    """32 by 4 pixels of a palette of four colours, in one strip of PackBits."""
    tags = {WIDTH: [32], LENGTH: [4], BITS: [2], COMPRESSION: [32773], PHOTOMETRIC: [3], STRIP_OFFSETS: [8],
            ORIENTATION: [1], SAMPLES: [1], ROWS_PER_STRIP: [4], STRIP_SIZES: [len(strip)], PLANES: [1],
            COLOUR_MAP: range(0, 60000, 5000), **changes}
    data, entries = strip + bytes(len(strip) % 2), b""
    for tag, values in sorted(tags.items()):
        kind, code = (5, "I") if tag == LUMA else (4, "I") if tag in LONG_TAGS else (3, "H")
        count = len(values) // 2 if tag == LUMA else len(values)  # a fraction takes two values
        field = struct.pack(f"<{len(values)}{code}", *values)
        if len(field) > 4:
            field, data = struct.pack("<I", 8 + len(data)), data + field
        entries += struct.pack("<2HI4s", tag, kind, count, field)
    return b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4)


FLOATS, INTEGERS_OF_32_BITS, ONE_BIT_AUDIO = 0x80, 0x100, 0x80000000


def metadata(kind: int, body: bytes) -> bytes:
    is_odd, words = len(body) % 2, (len(body) + 1) // 2
    is_large = words > 255
    size = words.to_bytes(3 if is_large else 1, "little")
    return bytes([kind | is_odd << 6 | is_large << 7]) + size + body + bytes(is_odd)


RUN_OF_32_ZEROS = metadata(0x0A, b"\x3f\0\0\0")


def wavpack(terms: int = 2, flags: int = 0, extra: bytes = b"", title: bytes = b"Silence", samples: int = 16,
            bitstream: bytes = RUN_OF_32_ZEROS) -> bytes:
    """One block with 16 samples of silence in stereo, and an APEv2 tag."""
    body = b"".join([
        metadata(0x02, b"\x57" * terms),
        metadata(0x03, b"\x30" * 4),
        metadata(0x04, bytes(8)),
        metadata(0x05, bytes(12)),
        metadata(0x25, bytes(3)),
        extra,
        bitstream])
    header = struct.pack("<4sIH2x5I", b"wvpk", 24 + len(body), 0x407, samples, 0, samples, 0x04801801 | flags,
                         -3**32 % 2**32)
    item = struct.pack("<2I", len(title), 0) + b"Title\0" + title
    return header + body + item + struct.pack("<8s4I8x", b"APETAGEX", 2000, len(item) + 32, 1, 0)
