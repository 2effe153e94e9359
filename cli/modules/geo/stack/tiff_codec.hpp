#pragma once

#include <tiffio.h>

#include <cstdint>
#include <span>
#include <string>

#include "modules/geo/stack/tiff_input.hpp"

/// The steps from the stored bytes of one TIFF block to native samples.
namespace gridreach::cli::geo {

/// A libtiff handle whose codec is set up for the directory at `offset`. It borrows `tiff`.
Owned<TIFF*, TIFFClose> open_codec(const TiffInput& tiff, std::uint64_t offset);

/// Decompresses, and undoes the predictor and the byte order. Throws if the block is damaged.
void decode_block(TIFF* codec, std::int64_t block_index, std::span<char> input,
                  std::span<char> output, const std::string& name);

/// Undoes the predictor and the byte order of decompressed block rows, in place.
void undo_predictor(const TiffFormat& format, bool is_byte_swapped, char* rows,
                    std::int64_t row_count);

/// Widens block rows with samples of 1 to 7 or 9 to 15 bits to 1 or 2 bytes per sample.
void unpack_bits(const TiffFormat& format, const char* rows, std::int64_t row_count, char* output);

}  // namespace gridreach::cli::geo
