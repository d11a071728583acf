"""The four libraries, and the edits and the witnesses of bugs 1 to 20. planted.c has the bugs' conditions."""

from dataclasses import dataclass
from pathlib import Path

import formats
import narrow_bugs
from formats import jpeg, metadata, png, segment, tiff, wavpack
from packages import Edit, Package
from planting import Bug, probe

HERE = Path(__file__).resolve().parent
BENCH_HARNESSES = HERE.parents[2] / "test/bench/harnesses"
WRAPPING = ("-DNDEBUG", "-include", str(HERE / "planted.h"), "-DLLVMFuzzerTestOneInput=planted_harness",
            *(f"-D{name}=planted_{name}" for name in ("malloc", "calloc", "realloc", "free")))
CMAKE = "cmake -B configured -DCMAKE_C_COMPILER=clang-19"


@dataclass(frozen=True, kw_only=True)
class Library(Package):
    harness_file: Path
    bugs: tuple[Bug, ...]
    links: tuple[str, ...] = ()

    @property
    def harness(self) -> Path:
        return self.harness_file


LIBPNG = Library(
    name="libpng1.6", version="1.6.39", sources=("png*.c",), left_out=r"png(test|pread)\.c",
    flags=(*WRAPPING, "-I.", "-DPNG_ARM_NEON_OPT=0"), configure="cp scripts/pnglibconf.h.prebuilt pnglibconf.h",
    links=("-lz",), harness_file=HERE / "libpng.c", seed=png(), bugs=(
        Bug(1, "row-filter", png(row_filter=5),
            Edit("pngread.c", "\npng_read_row(", "< PNG_FILTER_VALUE_LAST", "<= PNG_FILTER_VALUE_LAST"),
            Edit("pngrutil.c", "\npng_read_filter_row(", " && filter < PNG_FILTER_VALUE_LAST", ""),
            probe("pngrutil.c", "\npng_read_filter_row(", "pp->read_filter[filter-1]", "filter - 1", "4")),
        Bug(2, "histogram-length", png(histogram=260),
            Edit("pngrutil.c", "\npng_handle_hIST(", "num != (unsigned int)", "(png_byte)num != (png_byte)"),
            Edit("pngrutil.c", "\npng_handle_hIST(", "num > (unsigned int)PNG_MAX_PALETTE_LENGTH", "0"),
            probe("pngrutil.c", "\npng_handle_hIST(", "readbuf[i] =", "i", "PNG_MAX_PALETTE_LENGTH")),
        Bug(3, "calibration-length", png(calibration=b"depth\0" + bytes(8) + b"\4"),
            Edit("pngrutil.c", "\npng_handle_pCAL(", "buf <= 12", "buf < 10"),
            probe("pngrutil.c", "\npng_handle_pCAL(", "buf = units", "units - buffer", "png_ptr->read_buffer_size")),
        Bug(4, "profile-tag-count", png(profile_tags=2**32 // 12 + 1),
            Edit("png.c", "\npng_icc_check_header(", "temp > 357913930 ||", ""),
            Edit("png.c", "\npng_icc_check_tag_table(", "png_uint_32 tag_id",
                 "planted(BUG, tag - profile, 12, png_ptr->read_buffer_size); OLD")),
        Bug(5, "white-point", png(chromaticities=(47000, 4, 64000, 4, 30000, 4, 15000, 6000)),
            Edit("png.c", "\npng_XYZ_from_xy(", "whitey < 5", "whitey < 0"),
            probe("png.c", "\npng_XYZ_from_xy(", "blue_scale = png_reciprocal", "xy->whitey", "red_inverse",
                  "green_inverse")),
        *narrow_bugs.LIBPNG))

LIBJPEG = Library(
    name="libjpeg-turbo", version="2.1.5",
    sources=("jd*.c", "jidct*.c", "jquant?.c", "jmem*.c", "jaricom.c", "jcomapi.c", "jerror.c", "jsimd_none.c",
             "jutils.c"),
    left_out=r"jd(.*(ext|565|-tj)|atadst)\.c", flags=(*WRAPPING, "-I.", "-Iconfigured"),
    configure=f"{CMAKE} -DWITH_SIMD=OFF", harness_file=BENCH_HARNESSES / "libjpeg-turbo.c", seed=jpeg(), bugs=(
        Bug(6, "sampling-factor", jpeg(sampling=0x02),
            Edit("jdinput.c", "\ninitial_setup(", "h_samp_factor <= 0", "h_samp_factor < 0"),
            probe("jdsample.c", "\njinit_upsampler(", "(h_out_group % h_in_group)", "h_in_group")),
        Bug(7, "blocks-in-unit", jpeg(sampling=0x33),
            Edit("jdinput.c", "\nper_scan_setup(", "cinfo->blocks_in_MCU + mcublks", "mcublks"),
            probe("jdinput.c", "while (mcublks--", "cinfo->MCU_membership", "cinfo->blocks_in_MCU",
                  "D_MAX_BLOCKS_IN_MCU")),
        Bug(8, "conditioning-index", jpeg(extra=segment(0xCC, bytes([32, 5]))),
            Edit("jdmarker.c", "\nget_dac(", "index >= (2", "index > (2"),
            probe("jdmarker.c", "\nget_dac(", "cinfo->arith_ac_K", "index - NUM_ARITH_TBLS", "NUM_ARITH_TBLS")),
        Bug(9, "symbol-count", jpeg(extra=segment(0xC4, bytes([1, *[0] * 14, 2, 255]) + bytes(257))),
            Edit("jdmarker.c", "\nget_dht(", "count > 256 ||", ""),
            probe("jdmarker.c", "\nget_dht(", "i = 0; i < count", "0", "count", "sizeof huffval")),
        Bug(10, "difference-bits", jpeg(category=32),
            Edit("jdhuff.c", "\njpeg_make_d_derived_tbl(", "sym > 15", "sym > 32"),
            *(probe(file, f"\ndecode_mcu_{decoder}(", "r = GET_BITS(s)", "s", "bits_left")
              for file, decoder in (("jdhuff.c", "slow"), ("jdhuff.c", "fast"), ("jdphuff.c", "DC_first")))),
        *narrow_bugs.LIBJPEG))

LIBTIFF = Library(
    name="tiff", version="4.5.0", sources=("libtiff/tif_*.c",), left_out=r"tif_(win32|print)\.c",
    flags=(*WRAPPING, "-Ilibtiff", "-Iconfigured/libtiff"),
    configure=f"{CMAKE} $(printf -- '-D%s=OFF ' zlib libdeflate jpeg old-jpeg jbig lerc lzma zstd webp pixarlog "
              "tiff-tools tiff-tests tiff-contrib tiff-docs)",
    harness_file=BENCH_HARNESSES / "libtiff.c", seed=tiff(), bugs=(
        Bug(11, "colour-map-bits", tiff({formats.BITS: [32]}),
            Edit("libtiff/tif_dirread.c", "case TIFFTAG_COLORMAP:", "td_bitspersample > 24", "td_bitspersample > 32"),
            probe("libtiff/tif_dirread.c", "case TIFFTAG_COLORMAP:", "countpersample = (1U",
                  "tif->tif_dir.td_bitspersample")),
        Bug(12, "literal-run", tiff(strip=formats.PACKED_ROW * 3 + b"\x08" + bytes(9)),
            Edit("libtiff/tif_packbits.c", "int PackBitsDecode(", "occ < (tmsize_t)(n + 1)", "occ < (tmsize_t)n"),
            probe("libtiff/tif_packbits.c", "int PackBitsDecode(", "_TIFFmemcpy(op", "0", "n + 1", "occ")),
        Bug(13, "span-end", tiff({formats.COMPRESSION: [32766]}, strip=b"\x40\xff\xff\0\2ab"),
            Edit("libtiff/tif_next.c", "case LITERALSPAN:", "off + n >", "(uint16_t)(off + n) >"),
            probe("libtiff/tif_next.c", "case LITERALSPAN:", "_TIFFmemcpy(row + off", "off", "n", "scanline")),
        Bug(14, "tile-skew", tiff({formats.TILE_WIDTH: [2**31 - 32]}),
            Edit("libtiff/tif_getimage.c", "No space for tile buffer", "(tw + w) > INT_MAX", "tw > INT_MAX"),
            probe("libtiff/tif_getimage.c", "No space for tile buffer", "toskew = -(int32_t)(tw + w)", "tw", "w")),
        Bug(15, "subsampling", tiff({formats.PHOTOMETRIC: [6], formats.SAMPLES: [3], formats.SUBSAMPLING: [2, 0]}),
            *(Edit("libtiff/tif_strip.c", "uint64_t TIFFScanlineSize64(", f"ycbcrsubsampling[1] != {factor}", new)
              for factor, new in ((1, "1"), (2, "1"), (4, "ycbcrsubsampling[1] > 4"))),
            probe("libtiff/tif_strip.c", "uint64_t TIFFScanlineSize64(", "scanline_size = (samplingrow_size",
                  "ycbcrsubsampling[1]")),
        *narrow_bugs.LIBTIFF))

# Its filters let their sums wrap on any noise, which UBSan would report without -fwrapv.
WAVPACK = Library(
    name="wavpack", version="5.6.0", sources=("src/*.c",),
    left_out=r"(pack|extra|write|unpack3|unpack_seek|open_(filename|legacy|raw)).*",
    flags=(*WRAPPING, "-Iinclude", "-DENABLE_DSD", "-fwrapv"), harness_file=HERE / "wavpack.c", seed=wavpack(), bugs=(
        Bug(16, "term-count", wavpack(terms=17),
            Edit("src/decorr_utils.c", "int read_decorr_terms", "> MAX_NTERMS", "OLD + 1"),
            probe("src/decorr_utils.c", "int read_decorr_terms", "dpp = wps", "termcnt - 1", "MAX_NTERMS")),
        Bug(17, "metadata-length", wavpack(extra=b"\x80\0\x80\0"),
            Edit("src/open_utils.c", "\nint WavpackVerifySingleBlock", "< meta_bc", "< (uint16_t) meta_bc"),
            probe("src/open_utils.c", "\nint WavpackVerifySingleBlock", "bcount -= meta_bc", "0", "meta_bc", "bcount")),
        Bug(18, "sample-shift", wavpack(flags=formats.INTEGERS_OF_32_BITS, extra=metadata(0x09, bytes([16, 16, 0, 0]))),
            Edit("src/unpack.c", "shift += zeros", "shift &= 0x1f", "planted(BUG, shift, 0, 0)")),
        Bug(19, "tag-length", wavpack(title=b"a" * 64),
            Edit("src/tag_utils.c", "!stricmp (item, (char *) p)", "vsize < size", "vsize <= size"),
            probe("src/tag_utils.c", "!stricmp (item, (char *) p)", "value [vsize] = 0", "vsize", "size")),
        Bug(20, "empty-probabilities",
            wavpack(flags=formats.ONE_BIT_AUDIO, extra=metadata(0x0E, bytes([0, 1, 0, 1, 255, 3, 0, 0, 0, 0, 0]))),
            Edit("src/unpack_dsd.c", "mult, index, code", "!wps->dsd.summed_probabilities [wps->dsd.p0] [255]", "0"),
            probe("src/unpack_dsd.c", "mult, index, code", "mult = (",
                  "wps->dsd.summed_probabilities [wps->dsd.p0] [255]")),
        *narrow_bugs.WAVPACK))

LIBRARIES = {"libpng": LIBPNG, "libjpeg-turbo": LIBJPEG, "libtiff": LIBTIFF, "wavpack": WAVPACK}
