#include "support/temporary_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>

#include "support/text.hpp"

namespace gridreach::cli::support {
namespace {

std::string get_temporary_directory() {
  // /tmp may be held in RAM; /var/tmp is not.
  const char* directory = std::getenv("TMPDIR");
  return directory != nullptr && *directory != '\0' ? directory : "/var/tmp";
}

[[noreturn]] void fail_with_error(int error) {
  fail("{}: cannot write a temporary file: {}; set TMPDIR or raise --max-memory",
       get_temporary_directory(), std::strerror(error));
}

}  // namespace

int TemporaryFile::get_descriptor() {
  if (!file_) {
    std::string path = get_temporary_directory() + "/gridreach-XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_) fail_with_error(errno);
    unlink(path.c_str());
  }
  return file_.get();
}

void TemporaryFile::append(std::span<const std::byte> bytes) {
  if (!write_all(get_descriptor(), bytes)) fail_with_error(errno);
}

void TemporaryFile::read(std::size_t offset, std::span<std::byte> bytes) const {
  if (pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes)) {
    fail("{}: cannot read a temporary file", get_temporary_directory());
  }
}

std::span<std::byte> TemporaryFile::map_bytes(std::size_t size) {
  // Allocating now turns a full disk into an error here, rather than SIGBUS later.
  const int error = posix_fallocate(get_descriptor(), 0, static_cast<off_t>(size));
  if (error != 0) fail_with_error(error);
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, size, MADV_RANDOM);  // Otherwise each page fault reads ahead by megabytes.
  return {static_cast<std::byte*>(memory), size};
}

}  // namespace gridreach::cli::support
