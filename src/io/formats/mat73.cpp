#include "io/formats/mat73.hpp"

#include <algorithm>

#include "io/formats/h5_file.hpp"
#include "io/formats/mat5.hpp"
#include "io/formats/mat_sparse.hpp"

namespace tenfill::io {
namespace {

/// A sparse matrix is a group of these datasets, in the order of SparseEntries::Compressed.
constexpr std::array kSparseParts{"/ir", "/jc", "/data"};

class Mat73Dataset final : public ArrayDataset {
 public:
  Mat73Dataset(ArrayContent content, const ReadOptions& options, Bytes original)
      : ArrayDataset(std::move(content), options), original_(std::move(original)) {}

  void check_write() const override { refuse_horizon(); }

  void write(const Values& grid, const Path& path) const override {
    std::vector<Rewrite> changes;
    for (const std::size_t at : targets()) {
      changes.push_back({layers()[at].variable.name, filled(grid, at)});
    }
    write_changed_copy(*this, original_, path, changes, [&] {
      H5File file(path, H5File::Mode::update);
      for (const Rewrite& change : changes) file.overwrite(change.name, change.array);
      file.close();
    });
  }

 private:
  Bytes original_;
};

Offer mat73_offer(const FileVariable& variable) {
  Offer offer(variable);
  const Scalar type = matlab_scalar(variable["MATLAB_class"].text);
  const bool plain = type.size == offer.array.type.size && variable["MATLAB_empty"].numbers.empty();
  offer.array.type = plain ? type : kNotNumeric;
  offer.array.column_major = true;
  std::ranges::reverse(offer.array.shape);
  return offer;
}

/// Null unless the file has this part of a sparse matrix, as a vector of real numbers.
const FileVariable* mat73_part(const H5Contents& file, const std::string& matrix, std::size_t k) {
  const auto found = std::ranges::find(file.variables, matrix + kSparseParts.at(k), &Offer::name);
  const bool fits = found != file.variables.end() && found->array.type.supported() &&
                    found->array.shape.size() == 1;
  return fits ? &*found : nullptr;
}

std::vector<Offer> mat73_sparse_offers(const H5Contents& file) {
  std::vector<Offer> offers;
  for (const FileVariable& starts : file.variables) {
    const std::string name = starts.name.substr(0, starts.name.rfind('/'));
    if (name.starts_with('#') || !starts.name.ends_with(kSparseParts[1])) continue;
    const auto lacks = [&](std::size_t k) { return mat73_part(file, name, k) == nullptr; };
    if (lacks(0) || lacks(1) || lacks(2) || starts.array.shape[0] == 0) continue;
    const FileVariable group = file.group(name);
    const auto& rows = group["MATLAB_sparse"].numbers;
    if (group["MATLAB_class"].text != "double" || rows.empty()) continue;
    if (!(rows[0] >= 0 && rows[0] < 0x1p63)) continue;
    offers.push_back(
        sparse_offer(name, {static_cast<std::size_t>(rows[0]), starts.array.shape[0] - 1}));
  }
  return offers;
}

std::unique_ptr<Dataset> read_mat73_sparse(const H5Contents& file, const Bytes& original,
                                           ArrayContent content, const ReadOptions& options) {
  const std::string name = content.layers.front().variable.name;
  SparseEntries::Compressed stored;
  for (std::size_t k = 0; k < stored.size(); ++k) {
    const FileVariable& part = *mat73_part(file, name, k);
    part.array.require_room();
    stored.at(k) = file.read(part);
  }
  const auto write = [original, name](const Dataset& dataset, const SparseEntries& filled,
                                      const Path& path) {
    const auto parts = filled.compressed(dataset.observations().shape()[1], {Scalar::natural, 8});
    std::vector<Rewrite> changes;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      changes.push_back({name + kSparseParts.at(k), parts.at(k)});
    }
    write_changed_copy(dataset, original, path, changes, [&] {
      H5File copy(path, H5File::Mode::update);
      for (const Rewrite& change : changes) {
        copy.remove(change.name);
        copy.add(change.name, change.array, true);
      }
      copy.close();
    });
  };
  return sparse_dataset(std::move(content), SparseEntries::of(stored), options, {write});
}

}  // namespace

std::unique_ptr<Dataset> read_mat73(const Path& path, Bytes original, ReadOptions options) {
  const H5Contents file(path, {});
  std::vector<Offer> offers = mat73_sparse_offers(file);
  const std::size_t sparse = offers.size();
  std::vector<FileVariable> variables = file.variables;
  // MATLAB keeps the contents of cells and objects in the groups #refs# and #subsystem#.
  std::erase_if(variables, [&](const FileVariable& one) {
    const auto holds = [&](const Offer& matrix) { return one.name.starts_with(matrix.name + '/'); };
    return one.name.starts_with('#') || std::ranges::any_of(offers, holds);
  });
  std::ranges::transform(variables, std::back_inserter(offers), mat73_offer);
  // A struct is a group, so the field s.x is s/x.
  std::ranges::replace(options.variable, '.', '/');
  ArrayContent content{.kind = "MAT-file of version 7.3"};
  const std::vector<std::size_t> chosen = choose_arrays(offers, options, content);
  if (chosen.front() < sparse)
    return read_mat73_sparse(file, original, std::move(content), options);
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    content.layers[k].array.require_room();
    content.layers[k].array.bytes = file.read(variables[chosen[k] - sparse]).bytes;
  }
  return std::make_unique<Mat73Dataset>(std::move(content), options, std::move(original));
}

}  // namespace tenfill::io
