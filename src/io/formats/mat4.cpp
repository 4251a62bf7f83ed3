#include "io/formats/mat4.hpp"

#include <fmt/format.h>

#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Five words: the kind, the rows, the columns, whether it is complex, and the length of the name.
constexpr std::size_t kMat4Header = 20;
constexpr std::array<Scalar, 6> kMat4Types{
    {kFloat64, kFloat32, {Scalar::integer, 4}, {Scalar::integer, 2}, kUint16, kUint8}};

/// The digits of the first word, in decimal: byte order, 0, type, and numbers, text or sparse.
struct Mat4Kind {
  bool swapped;
  Scalar type;
  std::uint32_t form;
};

std::optional<Mat4Kind> mat4_kind(std::string_view rest) {
  if (rest.size() < kMat4Header) return {};
  for (const bool swapped : {false, true}) {
    const auto digits = load<std::uint32_t>(rest.data(), swapped);
    const std::uint32_t type = digits / 10 % 10;
    if (digits / 100 == (swapped ? 10 : 0) && type < kMat4Types.size() && digits % 10 < 3 &&
        load<std::uint32_t>(&rest[12], swapped) < 2 && load<std::uint32_t>(&rest[16], swapped) > 0)
      return Mat4Kind{swapped, kMat4Types[type], digits % 10};
  }
  return {};
}

/// Takes the matrix at the start of `rest` off it.
Mat4Matrix next_mat4_matrix(Bytes& rest, std::size_t number) {
  const auto kind = mat4_kind(rest.view);
  if (!kind) throw InputError(fmt::format("variable {} of the file is damaged", number));
  const auto word = [&](std::size_t k) -> std::size_t {
    return load<std::uint32_t>(&rest.view[4 * k], kind->swapped);
  };
  const bool complex = word(3) != 0;
  const std::size_t start = kMat4Header + word(4);
  const double size = static_cast<double>(word(1)) * static_cast<double>(word(2)) *
                      static_cast<double>(kind->type.size) * (complex ? 2 : 1);
  if (static_cast<double>(start) + size > static_cast<double>(rest.view.size()))
    throw InputError(fmt::format("the file is truncated within variable {}", number));
  const std::string_view name = rest.view.substr(kMat4Header, word(4));
  // A complex sparse matrix has a fourth column.
  const bool sparse = kind->form == 2 && !complex && word(1) > 0 && word(2) == 3;
  Offer offer{std::string(name.substr(0, name.find('\0'))),
              {.type = sparse || (!complex && kind->form == 0) ? kind->type : kNotNumeric,
               .shape = {word(1), word(2)},
               .column_major = true,
               .swapped = kind->swapped,
               .bytes = rest.part(start, static_cast<std::size_t>(size))}};
  if (kind->form == 1) offer.instead = "text";
  const std::string_view header = rest.view.substr(0, start);
  rest = rest.part(start + offer.array.bytes.view.size());
  return {std::move(offer), sparse, header};
}

}  // namespace

bool is_mat4(std::string_view file) { return mat4_kind(file).has_value(); }

std::string Mat4Matrix::with_table(std::span<const double> table) const {
  std::string bytes(header);
  bytes.resize(header.size() + table.size_bytes());
  store<std::uint32_t>(array.swapped ? 1002 : 2, bytes.data(), array.swapped);
  store(static_cast<std::uint32_t>(table.size() / 3), &bytes[4], array.swapped);
  for (std::size_t at = 0; at < table.size(); ++at) {
    store(table[at], &bytes[header.size() + at * sizeof(double)], array.swapped);
  }
  return bytes;
}

std::vector<Mat4Matrix> mat4_matrices(Bytes file) {
  std::vector<Mat4Matrix> matrices;
  while (!file.view.empty()) matrices.push_back(next_mat4_matrix(file, matrices.size() + 1));
  return matrices;
}

}  // namespace tenfill::io
