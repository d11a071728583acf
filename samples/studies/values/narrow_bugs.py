"""The edits and the witnesses of bugs 21 to 40. Each needs a value in a narrow band, or a relation between fields."""

import formats
from formats import chunk, huffman_table, jpeg, metadata, png, tiff, wavpack, wide_quantizers
from packages import Edit
from planting import Bug, probe

LIBPNG = (
    Bug(21, "red-determinant", png(chromaticities=(31270, 32900, 64000, 900000, 0, 60000, 15000, 6000)),
        Edit("png.c", "\npng_XYZ_from_xy(", " || xy->redy > PNG_FP_1-xy->redx", ""),
        probe("png.c", "xy->redx - xy->bluex, 7)", "denominator = left - right", "left", "-(long)right"),
        probe("png.c", "xy->redy-xy->bluey, xy->whitex", "png_muldiv(&green_inverse", "left", "-(long)right")),
    Bug(22, "blue-sum", png(chromaticities=(47005, 46496, 64000, 33000, 30000, 60000, 30000, 30000)),
        Edit("png.c", "\npng_xy_from_XYZ(", "png_muldiv(&xy->bluex, XYZ->blue_X, PNG_FP_1, d) == 0",
             "xy->bluex = (XYZ->blue_X * (long)PNG_FP_1 + d / 2) / d, 0"),
        probe("png.c", "\npng_xy_from_XYZ(", "xy->bluex =", "d")),
    Bug(23, "profile-message", png(colour_type=0, profile_name=b"a" * 79),
        Edit("png.c", "\npng_icc_profile_error(", "message[196]", "message[136]"),
        Edit("png.c", "\npng_icc_profile_error(", "pos = png_safecat(message, (sizeof message), pos, reason)",
             "strcpy(message + pos, reason)"),
        probe("png.c", "\npng_icc_profile_error(", "strcpy(", "pos", "strlen(reason) + 1", "sizeof message")),
    Bug(24, "reused-buffer", png(extra=chunk(b"tEXt", b"Title\0".ljust(len(formats.CALIBRATION) + 1, b"a"))),
        Edit("pngrutil.c", "\npng_handle_tEXt(", "png_read_buffer(",
             "png_ptr->read_buffer != NULL && length <= png_ptr->read_buffer_size ? png_ptr->read_buffer : OLD"),
        probe("pngrutil.c", "\npng_handle_tEXt(", "key[length] = 0", "length", "png_ptr->read_buffer_size")),
    Bug(25, "suggested-colours", png(depth=16, colour_type=2, palette=bytes(3 * 257)),
        Edit("pngrutil.c", "\npng_handle_PLTE(", "3*PNG_MAX_PALETTE_LENGTH", "OLD + 3"),
        Edit("pngrutil.c", "num = (int)length / 3;", "png_ptr->color_type == PNG_COLOR_TYPE_PALETTE", "1"),
        probe("pngrutil.c", "\npng_handle_PLTE(", "pal_ptr->red =", "i", "PNG_MAX_PALETTE_LENGTH")))

LIBJPEG = (
    Bug(26, "fast-input", jpeg(extra=huffman_table(0x10, 0x0F, 0, 1), data=bytes(770)),
        Edit("jdhuff.c", "#define BUFSIZE", "DCTSIZE2 * 8", "DCTSIZE2 * 2"),
        probe("jdhuff.c", "#define GET_BYTE", "c0 = *buffer++", "buffer - br_state.next_input_byte", "2",
              "br_state.bytes_in_buffer")),
    Bug(27, "smoothing-divisor", jpeg(frame=0xC2, extra=wide_quantizers(768), last_coefficient=0),
        *(edit for sign in "+-" for edit in (
            Edit("jdcoefct.c", f"(Q30 << 7) {sign} num)", "(Q30 << 8)", "(UINT16)OLD"),
            probe("jdcoefct.c", "\ndecompress_smooth_data(", f"pred = (int)(((Q30 << 7) {sign}",
                  "(UINT16)(Q30 << 8)")))),
    Bug(28, "even-part",
        jpeg(category=15, extra=wide_quantizers(40000) + huffman_table(0x10, 0x9F, 0, 1), data=b"\x40\0\0\0\x10"),
        Edit("jidctint.c", "\njpeg_idct_islow(", "LEFT_SHIFT(z2 + z3,", "LEFT_SHIFT((int)z2 + (int)z3,"),
        probe("jidctint.c", "\njpeg_idct_islow(", "tmp0 = LEFT_SHIFT((int)z2", "z2", "z3")),
    Bug(29, "fifth-component", jpeg(components=5, scanned=[5]),
        Edit("jdmarker.c", "\nget_sos(", "ci < MAX_COMPS_IN_SCAN", "ci <= MAX_COMPS_IN_SCAN"),
        Edit("jdmarker.c", "\nget_sos(", "!cinfo->cur_comp_info[ci]", "(planted(BUG, ci, MAX_COMPS_IN_SCAN, 0), OLD)")),
    Bug(30, "magnitude-bits", jpeg(frame=0xC9, data=b"\xff\0" * 8),
        Edit("jdarith.c", "\ndecode_mcu(", "== 0x8000", "== 0x80000000"),
        # A magnitude of 30 bits does not trigger the bug, so it must have the bin that it uses.
        Edit("jdarith.c", "#define DC_STAT_BINS", "64", "65"),
        probe("jdarith.c", "\ndecode_mcu(", "m <<= 1", "m", "1")))

LIBTIFF = (
    Bug(31, "tile-size", tiff({formats.TILE_WIDTH: [32], formats.TILE_LENGTH: [2**29 + 1]}),
        Edit("libtiff/tif_tile.c", "uint64_t TIFFVTileSize64(", "_TIFFMultiply64(tif, nrows,", "(uint32_t)OLD"),
        # A subsampled tile has a size of another formula, which is not weakened.
        probe("libtiff/tif_getimage.c", "No space for tile buffer", "(*put)(", "0",
              "(img->photometric != PHOTOMETRIC_YCBCR) * ((nrow - 1) * TIFFTileRowSize(tif)"
              " + ((long)this_tw * img->samplesperpixel * img->bitspersample + 7) / 8)", "bufsize"),
        probe("libtiff/tif_getimage.c", '"gtTileSeparate"', "(*put)(", "p2 - buf",
              "(nrow - 1) * TIFFTileRowSize(tif) + ((long)this_tw * img->bitspersample + 7) / 8", "bufsize")),
    Bug(32, "strips-in-plane",
        tiff({formats.LENGTH: [pow(3, -1, 2**32)], formats.ROWS_PER_STRIP: [1], formats.SAMPLES: [3],
              formats.PLANES: [2], formats.COMPRESSION: [1]}),
        Edit("libtiff/tif_strip.c", "uint32_t TIFFNumberOfStrips(", "_TIFFMultiply32(tif, nstrips,", "(nstrips *"),
        Edit("libtiff/tif_strip.c", "(nstrips *", ",\n" + " " * 28 + '"TIFFNumberOfStrips"', ""),
        Edit("libtiff/tif_dirread.c", "uint64_t bytespertile", "uint32_t rowsperstrip",
             "planted(BUG, td->td_stripsperimage, 0, 0); OLD")),
    Bug(33, "literal-source", tiff(strip=b"\x80" * 1022 + b"\1a"),
        Edit("libtiff/tif_packbits.c", "int PackBitsDecode(", "(cc < (tmsize_t)(n + 1)", "(cc < (tmsize_t)n"),
        probe("libtiff/tif_packbits.c", "int PackBitsDecode(", "_TIFFmemcpy(op", "(uint8_t *)bp - tif->tif_rawdata",
              "n + 1", "tif->tif_rawdatasize")),
    Bug(34, "luminance-buffer",
        tiff({formats.WIDTH: [200], formats.LENGTH: [164], formats.ROWS_PER_STRIP: [164], formats.COMPRESSION: [34676],
              formats.PHOTOMETRIC: [32844]}),
        Edit("libtiff/tif_luv.c", "int LogL16InitState(", "sp->tbuflen * sizeof(int16_t)", "(uint16_t)(OLD)"),
        probe("libtiff/tif_luv.c", "int LogL16Decode(", "tp = (int16_t *)sp->tbuf", "0", "npixels * 2",
              "(uint16_t)(sp->tbuflen * 2)")),
    Bug(35, "green-sum",
        tiff({formats.PHOTOMETRIC: [6], formats.SAMPLES: [3], formats.BITS: [8], formats.SUBSAMPLING: [1, 1],
              formats.LUMA: [299, 1000, 100, 1000, 114, 1000], formats.BLACK_AND_WHITE: [0, 255, 128, 129, 128, 129]},
             strip=b"\x81\0" * 3),
        *(Edit("libtiff/tif_color.c", f"int32_t {chroma} = (", "-128.0F * 32, 128.0F * 32",
               "-128.0F * 127, 128.0F * 127") for chroma in ("Cr", "Cb")),
        probe("libtiff/tif_color.c", "*r = CLAMP(i, 0, 255);", "i = ycbcr->Y_tab", "ycbcr->Cb_g_tab[Cb]",
              "ycbcr->Cr_g_tab[Cr]")))

BLOCK_SIZE = "((WavpackHeader *) wps->blockbuff)->ckSize + 8"
WAVPACK = (
    Bug(36, "probability-total",
        wavpack(flags=formats.ONE_BIT_AUDIO, extra=metadata(0x0E, bytes([0, 1, 1, 255, *[1] * 256, *[255] * 260]))),
        Edit("src/unpack_dsd.c", "max_probability, *lb_ptr;", "int total_summed_probabilities = 0,",
             "uint16_t total_summed_probabilities = 0; int"),
        probe("src/unpack_dsd.c", "max_probability, *lb_ptr;", "wps->dsd.value_lookup [bi] =",
              "lb_ptr - wps->dsd.lookup_buffer", "sum_values", "wps->dsd.history_bins * MAX_BYTES_PER_BIN")),
    Bug(37, "mantissa-shift",
        wavpack(flags=formats.FLOATS, extra=metadata(0x08, bytes([1, 31, 33, 127])),
                bitstream=metadata(0x0A, b"\xf4\x39\0\0")),  # the sample -1, and then zeros
        Edit("src/unpack_floats.c", "*values >= 0x1000000", "(shift_count &= 0x1f)", "shift_count <= 32"),
        probe("src/unpack_floats.c", "*values >= 0x1000000", "*values |=", "shift_count")),
    Bug(38, "extension-letters", wavpack(extra=metadata(0x28, b"wavpack5")),
        Edit("src/open_utils.c", "case ID_ALT_EXTENSION:", "< sizeof", "<= sizeof"),
        probe("src/open_utils.c", "case ID_ALT_EXTENSION:", "wpc->file_extension [j] = 0", "j",
              "sizeof wpc->file_extension")),
    Bug(39, "raw-samples", wavpack(samples=2**15 + 3, flags=formats.ONE_BIT_AUDIO, extra=metadata(0x0E, bytes(8))),
        Edit("src/unpack_dsd.c", "if (!wps->dsd.mode)",
             "wps->wphdr.block_samples * (wps->wphdr.flags & MONO_DATA ? 1 : 2)", "(uint16_t) (OLD)"),
        Edit("src/unpack_dsd.c", "int32_t *bptr", "wps->dsd.endptr - wps->dsd.byteptr < total_samples", "0"),
        probe("src/unpack_dsd.c", "int32_t *bptr", "wps->crc +=", "wps->dsd.byteptr - wps->blockbuff", BLOCK_SIZE)),
    Bug(40, "stereo-history", wavpack(extra=metadata(0x04, bytes(4)), bitstream=b""),
        Edit("src/decorr_utils.c", "if (dpp->term > MAX_TERM)", "(wps->wphdr.flags & MONO_DATA ? 4 : 8)", "4"),
        probe("src/decorr_utils.c", "if (dpp->term > MAX_TERM)", "dpp->samples_B [0] =", "byteptr - wps->blockbuff",
              "4", BLOCK_SIZE)))
