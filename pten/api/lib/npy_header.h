// What comes before the elements in a .npy file: a magic string, a version, a length, and a Python
// dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
#pragma once

#include <string>
#include <string_view>

#include "pten/api/lib/file.h"
#include "pten/core/data_type.h"
#include "pten/core/ddim.h"

namespace pten::api {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  DataType dtype = DataType::UNDEFINED;
  DDim shape = {};
  bool is_column_major = false;
  bool is_big_endian = false;
};

NpyHeader ReadNpyHeader(InputFile* file);

// The same bytes as NumPy's.
void WriteNpyHeader(const NpyHeader& header, OutputFile* file);

}  // namespace pten::api
