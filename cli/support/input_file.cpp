#include "support/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/descriptor.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

namespace gridreach::cli::support {

InputFile::InputFile(const std::string& path) : name_(path == "-" ? "standard input" : path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) fail("{}: {}", name_, std::strerror(errno));
  const bool regular = S_ISREG(status.st_mode);
  has_path_ = regular && path != "-";

  constexpr std::size_t worth_mapping = 1UZ << 15;
  const std::size_t size = regular ? static_cast<std::size_t>(status.st_size) : 0;
  if (size < worth_mapping || lseek(file.get(), 0, SEEK_CUR) != 0) {
    read_to_end(file.get(), size);
    return;
  }
  void* pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (pages == MAP_FAILED) fail("{}: {}", name_, std::strerror(errno));
  bytes_.reset(static_cast<char*>(pages), [size](char* start) { munmap(start, size); });
  size_ = size;
  mapped_ = true;
}

void InputFile::read_to_end(int descriptor, std::size_t expected) {
  constexpr std::size_t step = 1UZ << 16;
  std::unique_ptr<char, decltype(&std::free)> memory(nullptr, &std::free);
  for (std::size_t capacity = 0;;) {
    if (size_ == capacity) {
      capacity = std::max(2 * capacity, expected + step);
      if (capacity > 1024 * step &&
          static_cast<std::int64_t>(capacity - size_) > get_available_memory()) {
        fail("{}: too large to hold in memory; save it to a file first", name_);
      }
      char* old = memory.release();
      char* larger = static_cast<char*>(std::realloc(old, capacity));
      memory.reset(larger != nullptr ? larger : old);
      if (larger == nullptr) throw std::bad_alloc();
    }
    const ssize_t got = read(descriptor, memory.get() + size_, capacity - size_);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail("{}: {}", name_, std::strerror(errno));
    if (got > 0) size_ += static_cast<std::size_t>(got);
  }
  bytes_ = std::move(memory);
}

void InputFile::release(std::string_view part) const {
  if (!mapped_) return;
  const auto offset = static_cast<std::size_t>(part.data() - bytes_.get());
  const std::size_t into_page = offset % static_cast<std::size_t>(getpagesize());
  madvise(bytes_.get() + offset - into_page, part.size() + into_page, MADV_DONTNEED);
}

std::string get_extension(std::string_view path) {
  if (to_lower_case(path).ends_with(".nii.gz")) return ".nii.gz";
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] == '/' ? "" : to_lower_case(path.substr(dot));
}

}  // namespace gridreach::cli::support
