#include "cli/factors.hpp"

#include <fmt/format.h>

#include <cctype>

#include "core/wording.hpp"
#include "io/sink.hpp"

namespace tenfill::cli {
namespace {

/// "0-userId.csv". An axis's name comes from the user's file, and may hold a slash.
std::string factor_file_name(std::size_t n, const Axis& axis) {
  constexpr std::size_t kLongest = 64;
  std::string name = axis.name.empty() ? "axis" : axis.name.substr(0, kLongest);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return fmt::format("{}-{}.csv", n, name);
}

std::string factor_table(const Factors& factors, std::size_t n, const Axis& axis) {
  std::string text = csv_text(axis.name.empty() ? "index" : axis.name) + ",bias";
  for (std::size_t r = 1; r <= factors.rank; ++r) text += fmt::format(",f{}", r);
  text += '\n';
  const bool biased = n < factors.biases.size() && !factors.biases[n].empty();
  for (std::size_t i = 0; i < axis.size; ++i) {
    text += csv_text(index_label(axis, i)) + ',' + csv_number(biased ? factors.biases[n][i] : 0);
    for (std::size_t r = 0; r < factors.rank; ++r) {
      text += ',' + csv_number(factors.factors[n][i * factors.rank + r]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

void write_factors(const Factors& factors, const std::vector<Axis>& axes,
                   const std::filesystem::path& folder) {
  io::write_file(folder / "constants.csv", fmt::format("mean,least,most\n{},{},{}\n", factors.mean,
                                                       factors.least, factors.most));
  for (std::size_t n = 0; n < axes.size(); ++n) {
    io::write_file(folder / factor_file_name(n, axes[n]), factor_table(factors, n, axes[n]));
  }
}

}  // namespace tenfill::cli
