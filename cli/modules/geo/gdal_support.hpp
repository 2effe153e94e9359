#pragma once

#include <cpl_error.h>
#include <cpl_minixml.h>
#include <gdal.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gridreach/dtype.hpp"
#include "support/input_file.hpp"

/// GDAL is used through its C interface, which is stable from version to version.
namespace gridreach::cli::geo {

template <auto destroy>
struct Destroy {
  template <class T>
  void operator()(T* object) const {
    destroy(object);
  }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

using Dataset = Owned<GDALDatasetH, GDALClose>;

/// Collects GDAL's errors on this thread. Return codes are not enough: closing a file has
/// none, a mosaic continues past a missing tile, and several decoders only warn of damage.
class ErrorTrap {
 public:
  /// `subject` starts the message: "a.tif: cannot read".
  explicit ErrorTrap(std::string subject);
  ErrorTrap(const ErrorTrap&) = delete;
  ErrorTrap& operator=(const ErrorTrap&) = delete;
  ~ErrorTrap();

  /// Throws if `succeeded` is false or GDAL has reported a failure.
  void check(bool succeeded = true) const;
  /// The same, and also if a decoder has warned of invalid cell data.
  void check_intact(bool succeeded = true) const;
  [[nodiscard]] bool failed() const { return !failure_.empty(); }

 private:
  static void CPL_STDCALL collect(CPLErr level, CPLErrorNum number, const char* message);

  std::string subject_;
  std::string failure_;
  std::string warning_;
};

/// A name in GDAL's memory file system, whose file is deleted with this object.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view extension);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Of the file, or of a sidecar. Empty if there is none.
  [[nodiscard]] std::string_view bytes(std::string_view suffix = "") const;
  /// Makes the file a view of `bytes`.
  void borrow(std::string_view bytes) const;

 private:
  std::string path_;
};

/// A path under which GDAL finds an input, even one that came through a pipe.
class GdalInput {
 public:
  explicit GdalInput(const support::InputFile& file);
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  support::InputFile file_;
  MemoryFile memory_;
  std::string path_;
};

/// Strings as the null-terminated list that GDAL takes.
class StringList {
 public:
  StringList() = default;
  StringList(std::initializer_list<std::string> items);
  void add(const std::string& item);
  [[nodiscard]] char** get() const { return list_.get(); }

 private:
  struct Free {
    void operator()(char** list) const;
  };
  std::unique_ptr<char*, Free> list_;
};

std::vector<std::string> to_strings(const char* const* list);

/// "GTiff".
std::string_view get_driver_name(GDALDatasetH dataset);

/// The files of a dataset, its own first.
std::vector<std::string> list_dataset_files(GDALDatasetH dataset);

/// The child elements named `name`, or all of them if it is empty.
std::vector<const CPLXMLNode*> find_children(const CPLXMLNode* parent, std::string_view name = {});

/// Empty if there is none.
std::string get_metadata_item(GDALMajorObjectH object, const std::string& key,
                              const char* domain = nullptr);

/// -1 if there is no such file. `path` may be one of GDAL's virtual files.
std::int64_t get_file_size(const std::string& path);

/// Half floats are read as float32. Throws for complex types; `name` starts the message.
DType to_dtype(GDALDataType type, const std::string& name);

/// Booleans are bytes, and so is int8 before GDAL 3.7.
GDALDataType to_gdal_type(DType dtype);

}  // namespace gridreach::cli::geo
