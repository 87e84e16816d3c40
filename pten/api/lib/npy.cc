#include "pten/api/include/npy.h"

#include <algorithm>
#include <bit>
#include <span>

#include "pten/api/include/creation.h"
#include "pten/api/include/view.h"
#include "pten/api/lib/npy_header.h"
#include "pten/api/lib/operand.h"
#include "pten/api/lib/view_of.h"
#include "pten/core/check.h"
#include "pten/kernels/views.h"

namespace pten {
namespace {

static_assert(std::endian::native == std::endian::little);

// What is not contiguous on the host is written through a buffer of this size.
constexpr int64_t kPieceBytes = 8 << 20;

// Puts the operator and the file before the message of an error.
template <class Body>
auto NamingFile(std::string_view name, const std::string& path, const Body& body) {
  return NamingErrors(name, [&] {
    try {
      return body();
    } catch (const FileError&) {
      throw;
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("{:?}: {}", path, error.message()));
    }
  });
}

// It turns column-major order into row-major order, and back.
Tensor WithAxesReversed(const Tensor& x) {
  IntArray order;
  for (int axis = x.dims().size() - 1; axis >= 0; --axis) order.push_back(axis);
  return transpose(x, order);
}

template <class Word>
void Transform(std::span<std::byte> bytes, Word (*function)(Word)) {
  for (Word& word : std::span(reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word))) {
    word = function(word);
  }
}

void ToNativeForm(const api::NpyHeader& header, std::span<std::byte> bytes) {
  // Any other byte is true to an operator, but undefined to code that reads `data<bool>()`.
  if (header.dtype == DataType::BOOL) {
    Transform<uint8_t>(bytes, [](uint8_t byte) -> uint8_t { return byte != 0; });
  }
  if (!header.is_big_endian) return;
  const size_t size = SizeOf(header.dtype) / (IsComplex(header.dtype) ? 2 : 1);
  if (size == 2) Transform<uint16_t>(bytes, [](uint16_t word) { return __builtin_bswap16(word); });
  if (size == 4) Transform<uint32_t>(bytes, [](uint32_t word) { return __builtin_bswap32(word); });
  if (size == 8) Transform<uint64_t>(bytes, [](uint64_t word) { return __builtin_bswap64(word); });
}

Tensor Load(const std::string& path) {
  api::InputFile file(path);
  const api::NpyHeader header = api::ReadNpyHeader(&file);
  const MetaTensor meta(header.dtype, header.shape);
  const int64_t size = ElementSize(header.dtype);
  PT_CHECK(meta.numel() <= file.bytes_left() / size, kInvalidArgument,
           "its header promises a {} array, but only {} bytes follow", meta, file.bytes_left());

  DDim stored = header.shape;
  if (header.is_column_major) std::ranges::reverse(stored);
  Tensor x = empty(stored, header.dtype);
  const std::span bytes(static_cast<std::byte*>(x.data()), static_cast<size_t>(x.numel() * size));
  file.Read(bytes.data(), std::ssize(bytes));

  // Several calls of `numpy.save` on one open file leave several arrays in it.
  const int64_t surplus = file.bytes_left();
  PT_CHECK(surplus == 0 || file.ReadText(std::ssize(api::kNpyMagic)) == api::kNpyMagic,
           kInvalidArgument, "its header promises a {} array, but {} more bytes follow that", meta,
           surplus);
  ToNativeForm(header, bytes);
  return header.is_column_major ? contiguous(WithAxesReversed(x)) : x;
}

// In row-major order. `x` is not empty.
void WriteElements(const Tensor& x, api::OutputFile* file) {
  const int64_t size = ElementSize(x.dtype());
  if (x.place().is_host() && x.is_contiguous()) return file->Write(x.data(), x.numel() * size);

  DDim piece = x.dims();
  int64_t room = kPieceBytes / size;
  for (int axis = piece.size() - 1; axis >= 0; --axis) {
    piece[axis] = std::min(piece[axis], room);
    room /= piece[axis];
  }
  const BoxGrid grid(x.dims(), piece);
  for (int64_t i = 0; i < grid.size(); ++i) {
    const auto [first, dims] = grid[i];
    const Tensor view = api::ViewOf(x.dense(), Box(x.dense(), first, dims).meta());
    file->Write(view.copy_to(CPUPlace(), /*blocking=*/true).data(), view.numel() * size);
  }
}

void Save(const std::string& path, const Tensor& x) {
  api::CheckArgument(x, "x");
  const Tensor reversed = WithAxesReversed(x);
  const bool is_column_major = !x.is_contiguous() && reversed.is_contiguous();
  api::OutputFile file(path);
  api::WriteNpyHeader({x.dtype(), x.dims(), is_column_major}, &file);
  if (x.numel() > 0) WriteElements(is_column_major ? reversed : x, &file);
  file.Commit();
}

}  // namespace

Tensor API::load_npy(const std::string& path) {
  return NamingFile("load_npy", path, [&] { return Load(path); });
}

void API::save_npy(const std::string& path, const Tensor& x) {
  NamingFile("save_npy", path, [&] { Save(path, x); });
}

}  // namespace pten
