#include "support/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <filesystem>

#include "support/input_file.hpp"
#include "support/text.hpp"

namespace gridreach::cli::support {
namespace {

namespace fs = std::filesystem;

constexpr mode_t default_permissions = 0666;

std::array<std::atomic<const char*>, 16> hidden_names;

void replace_hidden_name(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : hidden_names) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

std::atomic<int> active_commit_count;

/// Blocks signals on this thread, and makes a handler on any other thread wait.
class CommitScope {
 public:
  CommitScope() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_mask_);
    ++active_commit_count;
  }
  CommitScope(const CommitScope&) = delete;
  CommitScope& operator=(const CommitScope&) = delete;
  ~CommitScope() {
    --active_commit_count;
    pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
  }

 private:
  sigset_t previous_mask_{};
};

bool is_same_file(const std::string& input, const std::string& output) {
  std::error_code ignored;
  return fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored);
}

void reject_if_same(const std::string& input, const std::string& output) {
  if (is_same_file(input, output)) {
    fail("{}: this output is also an input; choose another name", output);
  }
}

[[noreturn]] void reject_existing(const std::string& path) {
  fail("{}: already exists; add --overwrite to replace it", path);
}

}  // namespace

OutputFile::OutputFile(std::string path) : name_(std::move(path)) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(name_), error);
  if (error) fail("{}: cannot write: {}", name_, error.message());
  target_ = target;
  file_ = Descriptor(
      open(target.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, default_permissions));
  if (!file_) assign_hidden_name(true);
}

OutputFile::~OutputFile() {
  if (hidden_.empty()) return;
  unlink(hidden_.c_str());
  replace_hidden_name(hidden_.c_str(), nullptr);
}

std::string OutputFile::extension() const { return get_extension(name_); }

std::string OutputFile::working_path() const {
  return format_text("/proc/self/fd/{}", file_.get());
}

void OutputFile::fail_writing() const { fail("{}: cannot write: {}", name_, std::strerror(errno)); }

void OutputFile::write(std::string_view bytes) {
  if (!write_all(file_.get(), std::as_bytes(std::span(bytes)))) fail_writing();
}

void OutputFile::assign_hidden_name(bool creates_file) {
  for (int attempt = 0; hidden_.empty(); ++attempt) {
    const std::string path =
        fs::path(target_).replace_filename(format_text(".gridreach-{}-{}.part", getpid(), attempt));
    if (creates_file) {
      file_ = Descriptor(
          open(path.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, default_permissions));
    }
    if (creates_file ? static_cast<bool>(file_)
                     : linkat(AT_FDCWD, working_path().c_str(), AT_FDCWD, path.c_str(),
                              AT_SYMLINK_FOLLOW) == 0) {
      hidden_ = path;
    } else if (errno != EEXIST) {
      fail_writing();
    }
  }
  replace_hidden_name(nullptr, hidden_.c_str());
}

/// Does everything that can fail for lack of space.
void OutputFile::flush_to_disk(bool overwrite) {
  struct stat previous{};
  if (stat(target_.c_str(), &previous) == 0) {
    if (!overwrite) reject_existing(name_);
    replaces_file_ = true;
    fchmod(file_.get(), previous.st_mode & ACCESSPERMS);
    // The previous file must not be replaced by one that a power failure could truncate.
    if (fdatasync(file_.get()) != 0) fail_writing();
  }
  // Network file systems report a failed write when any descriptor of the file is closed.
  if (close(dup(file_.get())) != 0) fail_writing();
}

void OutputFile::publish(bool overwrite) {
  // A link cannot replace a file that has just appeared, but not every file system has links.
  if (!overwrite && link(hidden_.c_str(), target_.c_str()) == 0) return;
  if (!overwrite && errno == EEXIST) reject_existing(name_);
  if (std::rename(hidden_.c_str(), target_.c_str()) != 0) fail_writing();
}

void Outputs::protect(const std::string& input) {
  for (const OutputFile& file : files_) reject_if_same(input, file.name());
  inputs_.push_back(input);
}

OutputFile& Outputs::add(const std::string& path, const std::vector<std::string>& extensions) {
  if (!std::ranges::contains(extensions, get_extension(path))) {
    fail("{}: the output's name must end in {}", path, format_choices(extensions));
  }
  for (const std::string& input : inputs_) reject_if_same(input, path);
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored))) {
    if (!fs::is_regular_file(path, ignored)) fail("{}: is not an ordinary file", path);
    if (!overwrite) reject_existing(path);
    if (access(path.c_str(), W_OK) != 0) fail("{}: cannot write: {}", path, std::strerror(errno));
  }
  OutputFile& added = files_.emplace_back(path);
  for (const OutputFile& file : files_) {
    if (&file != &added && file.target_ == added.target_) fail("{}: named for two outputs", path);
  }
  return added;
}

void Outputs::commit() {
  std::vector<std::string> stale_sidecars;
  for (const OutputFile& file : files_) {
    for (const auto& [path, content] : file.sidecars_) {
      const auto is_sidecar = [&](const std::string& input) { return is_same_file(input, path); };
      if (!content.empty()) {
        add(path, {get_extension(path)}).write(content);
      } else if (overwrite && std::ranges::none_of(inputs_, is_sidecar)) {
        stale_sidecars.push_back(path);
      }
    }
  }
  for (OutputFile& file : files_) file.flush_to_disk(overwrite);

  // Only operations on directories remain, so the files appear within microseconds of each other.
  const CommitScope scope;
  for (OutputFile& file : files_) file.assign_hidden_name(false);
  auto next = files_.begin();
  try {
    for (; next != files_.end(); ++next) next->publish(overwrite);
  } catch (...) {
    std::for_each(files_.begin(), next, [](const OutputFile& file) {
      if (!file.replaces_file_) unlink(file.target_.c_str());
    });
    throw;
  }
  for (const std::string& path : stale_sidecars) unlink(path.c_str());
  files_.clear();
}

void remove_unfinished_outputs() noexcept {
  // Bounded, because the caller may be handling a crash inside a commit.
  const timespec millisecond{.tv_nsec = 1'000'000};
  for (int attempt = 0; attempt < 5000 && active_commit_count > 0; ++attempt) {
    nanosleep(&millisecond, nullptr);
  }
  for (const std::atomic<const char*>& slot : hidden_names) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace gridreach::cli::support
