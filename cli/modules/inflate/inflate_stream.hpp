#pragma once

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

/// Streaming Deflate decompression with ISA-L. It is a header, since two modules use it and the
/// command itself must not link the library.
namespace gridreach::cli::inflate {

enum class Wrapper : std::uint8_t { zlib, gzip };

class InflateStream {
 public:
  /// Returns the next compressed bytes, fewer than 4 GiB, or none at the end.
  using Source = std::function<std::string_view()>;

  void start(Wrapper wrapper, Source source) {
    wrapper_ = wrapper;
    source_ = std::move(source);
    position_ = 0;
    has_failed_ = false;
    reset_state(nullptr, 0);
  }

  /// Decompressed bytes since `start`.
  [[nodiscard]] std::int64_t get_position() const { return position_; }

  /// False if the stream is damaged, or ends before `size` more bytes.
  [[nodiscard]] bool read(void* output, std::int64_t size) {
    return read_some(static_cast<std::uint8_t*>(output), size) == size && !has_failed_;
  }

  [[nodiscard]] bool skip(std::int64_t size) { return discard(size) == size && !has_failed_; }

  /// Reads to the end. False if the checksum is missing or wrong.
  [[nodiscard]] bool finish() {
    discard(INT64_MAX);
    return !has_failed_;
  }

 private:
  void reset_state(std::uint8_t* input, std::uint32_t input_size) {
    isal_inflate_init(state_.get());
    state_->crc_flag = wrapper_ == Wrapper::zlib ? ISAL_ZLIB : ISAL_GZIP;
    state_->next_in = input;
    state_->avail_in = input_size;
  }

  bool refill() {
    if (state_->avail_in > 0) return true;
    const std::string_view input = source_();
    // ISA-L only reads its input.
    state_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
    state_->avail_in = static_cast<std::uint32_t>(input.size());
    return !input.empty();
  }

  std::int64_t read_some(std::uint8_t* output, std::int64_t size) {
    constexpr std::uint8_t gzip_magic = 0x1F;
    std::int64_t done = 0;
    while (done < size && !has_failed_) {
      if (state_->block_state == ISAL_BLOCK_FINISH) {
        // A gzip file may consist of several members.
        if (wrapper_ != Wrapper::gzip || !refill() || *state_->next_in != gzip_magic) break;
        reset_state(state_->next_in, state_->avail_in);
      }
      const bool has_input = refill();
      state_->next_out = output + done;
      state_->avail_out = static_cast<std::uint32_t>(std::min<std::int64_t>(size - done, 1 << 30));
      const int status = isal_inflate(state_.get());
      const std::int64_t count = state_->next_out - (output + done);
      has_failed_ = status != ISAL_DECOMP_OK ||
                    (!has_input && count == 0 && state_->block_state != ISAL_BLOCK_FINISH);
      done += count;
    }
    position_ += done;
    return done;
  }

  std::int64_t discard(std::int64_t size) {
    std::array<std::uint8_t, 1 << 16> buffer;  // NOLINT(*-member-init): only written to.
    std::int64_t done = 0;
    while (const std::int64_t count =
               read_some(buffer.data(), std::min(size - done, std::ssize(buffer)))) {
      done += count;
    }
    return done;
  }

  std::unique_ptr<inflate_state> state_ = std::make_unique_for_overwrite<inflate_state>();
  Wrapper wrapper_ = Wrapper::zlib;
  Source source_;
  std::int64_t position_ = 0;
  bool has_failed_ = false;
};

}  // namespace gridreach::cli::inflate
