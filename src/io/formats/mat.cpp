#include <fmt/format.h>
#include <matio.h>

#include "io/formats/formats.hpp"
#include "io/formats/h5_file.hpp"
#include "io/formats/h5_guard.hpp"
#include "io/formats/mat4.hpp"
#include "io/formats/mat5.hpp"
#include "io/formats/mat73.hpp"
#include "io/formats/mat_sparse.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using MatVariable = std::shared_ptr<matvar_t>;

class Mat5Dataset final : public ArrayDataset {
 public:
  Mat5Dataset(const ArrayContent& content, const ReadOptions& options, Mat5Frames frames,
              Mat5Frames::Surround around)
      : ArrayDataset(content, options),
        first_(content.layers.front().variable.name),
        frames_(std::move(frames)),
        around_(std::move(around)) {}

  void check_write() const override {
    require_mat5_room(static_cast<double>(layers().front().array.size()));
    refuse_horizon();
    if (targets().size() == 1 && name() == first_) return;
    throw InputError(
        "one array at a time is written back into a MAT-file of version 5 to 7; "
        "name one with --variable and the others with --drivers, or write a .npy file");
  }

  void write(const Values& grid, const Path& path) const override {
    frames_.write(path, around_, std::array{filled(grid, targets().front())});
  }

 private:
  /// The array that `around_` surrounds.
  std::string first_;
  Mat5Frames frames_;
  Mat5Frames::Surround around_;
};

Offer mat5_offer(const matvar_t& variable, const std::string& name) {
  Offer offer{name.empty() ? "the data of objects" : name,
              {.type = matlab_scalar(variable.class_type), .column_major = true}};
  StoredArray& array = offer.array;
  if (variable.dims != nullptr) array.shape.assign(variable.dims, variable.dims + variable.rank);
  if (array.type == kUint8 && variable.isLogical != 0) array.type.kind = Scalar::boolean;
  if (variable.isComplex != 0 || name.empty()) array.type = kNotNumeric;
  if (variable.class_type == MAT_C_CHAR) offer.instead = "text";
  const bool real = variable.isComplex == 0 && variable.isLogical == 0;
  return variable.class_type == MAT_C_SPARSE && real ? sparse_offer(name, array.shape) : offer;
}

/// The arrays of a file: its variables, and the fields of those that are one struct.
struct Mat5Arrays {
  struct Place {
    std::size_t variable;
    std::vector<std::size_t> fields{};
    bool sparse = false;
  };

  void add(matvar_t& found, const std::string& name, const Place& place) {
    const Offer offer = mat5_offer(found, name);
    if (found.class_type != MAT_C_STRUCT || cell_count(offer.array.shape) != 1) {
      offers.push_back(offer);
      places.push_back({place.variable, place.fields, found.class_type == MAT_C_SPARSE});
      return;
    }
    for (std::size_t at = 0; at < Mat_VarGetNumberOfFields(&found); ++at) {
      matvar_t* field = Mat_VarGetStructFieldByIndex(&found, at, 0);
      if (field == nullptr || field->name == nullptr) continue;
      Place inner = place;
      inner.fields.push_back(at);
      add(*field, name + '.' + field->name, inner);
    }
  }

  std::vector<Offer> offers;
  std::vector<Place> places;
};

Bytes mat5_numbers(mat_t* file, const MatVariable& variable,
                   const std::vector<std::size_t>& fields) {
  matvar_t* array = Mat_VarReadDataAll(file, variable.get()) == 0 ? variable.get() : nullptr;
  for (const std::size_t field : fields) array = Mat_VarGetStructFieldByIndex(array, field, 0);
  if (array == nullptr || array->data == nullptr) throw InputError("the array's data is damaged");
  return {{static_cast<const char*>(array->data), array->nbytes}, variable};
}

Shape mat4_sparse_shape(const Mat4Matrix& matrix) {
  const Values table = decode(matrix.array);
  Shape shape;
  for (const double length : {table[table.size() - 3], table[table.size() - 2]}) {
    if (!(length >= 0 && length < 0x1p31))
      throw InputError(fmt::format("the shape of {} is damaged", matrix.name));
    shape.push_back(static_cast<std::size_t>(length));
  }
  return shape;
}

std::unique_ptr<Dataset> read_mat4_sparse(const Bytes& file, const Mat4Matrix& matrix,
                                          ArrayContent content, const ReadOptions& options) {
  const Values stored = decode(matrix.array);
  SparseEntries entries;
  for (std::size_t at = 0; at + 3 < stored.size(); at += 3) {
    entries.rows.push_back(stored[at] - 1);
    entries.columns.push_back(stored[at + 1] - 1);
    entries.values.push_back(stored[at + 2]);
  }
  const auto write = [file, matrix](const Dataset& dataset, const SparseEntries& filled,
                                    const Path& path) {
    std::vector<double> table;
    for (const int axis : {0, 1}) {
      for (const double at : axis == 0 ? filled.rows : filled.columns) table.push_back(at + 1);
      table.push_back(static_cast<double>(dataset.observations().shape()[axis]));
    }
    table.insert(table.end(), filled.values.begin(), filled.values.end());
    table.push_back(0);
    Sink sink(path);
    sink.write({file.view.begin(), matrix.header.begin()});
    sink.write(matrix.with_table(table));
    sink.write({matrix.array.bytes.view.end(), file.view.end()});
    sink.close();
  };
  return sparse_dataset(std::move(content), entries, options, {write});
}

std::unique_ptr<Dataset> read_mat4(const Bytes& file, const ReadOptions& options) {
  const std::vector<Mat4Matrix> matrices = mat4_matrices(file);
  std::vector<Offer> offers;
  for (const Mat4Matrix& one : matrices) {
    offers.push_back(one.sparse ? sparse_offer(one.name, mat4_sparse_shape(one)) : Offer(one));
  }
  ArrayContent content{.kind = "MAT-file of version 4"};
  const std::vector<std::size_t> chosen = choose_arrays(offers, options, content);
  if (const Mat4Matrix& first = matrices[chosen.front()]; first.sparse)
    return read_mat4_sparse(file, first, std::move(content), options);
  for (std::size_t k = 0; k < chosen.size(); ++k)
    content.layers[k].array.take(offers[chosen[k]].array.bytes);
  return std::make_unique<EmbeddedDataset>(file, content, options);
}

std::unique_ptr<Dataset> read_mat5_sparse(const Mat5Frames& frames, const Mat5Arrays::Place& place,
                                          ArrayContent content, const ReadOptions& options) {
  static constexpr Scalar kPositions{Scalar::integer, 4};
  const auto found = frames.surround_sparse(place.variable, place.fields);
  const auto write = [frames, around = found.first](const Dataset& dataset,
                                                    const SparseEntries& filled, const Path& path) {
    frames.write(path, around, filled.compressed(dataset.observations().shape()[1], kPositions));
  };
  const auto check = [](double entries) { require_mat5_room(entries * (4 + sizeof(double))); };
  return sparse_dataset(std::move(content), SparseEntries::of(found.second), options,
                        {write, check});
}

std::unique_ptr<Dataset> read_mat5(const Path& path, Bytes original, const ReadOptions& options) {
  Mat5Frames frames(std::move(original));
  const auto lock = lock_libraries();
  Mat_LogInitFunc("tenfill", [](int /*level*/, char* /*message*/) {});
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                          &Mat_Close);
  std::vector<MatVariable> variables;
  Mat5Arrays arrays;
  for (std::size_t at = 0; at < frames.size(); ++at) {
    matvar_t* found = file ? Mat_VarReadNextInfo(file.get()) : nullptr;
    if (found == nullptr)
      throw InputError(fmt::format("variable {} of the file is damaged", at + 1));
    variables.emplace_back(found, &Mat_VarFree);
    arrays.add(*found, found->name == nullptr ? "" : found->name, {at});
  }
  ArrayContent content{.kind = "MAT-file"};
  const std::vector<std::size_t> chosen = choose_arrays(arrays.offers, options, content);
  if (const Mat5Arrays::Place& first = arrays.places[chosen.front()]; first.sparse)
    return read_mat5_sparse(frames, first, std::move(content), options);
  Mat5Frames::Surround around;
  // Backwards, so that what surrounds the first array is kept.
  for (std::size_t k = chosen.size(); k-- > 0;) {
    const Mat5Arrays::Place& place = arrays.places[chosen[k]];
    StoredArray& array = content.layers[k].array;
    array.require_room();
    around = frames.surround(place.variable, cell_count(array.shape), place.fields);
    array.take(mat5_numbers(file.get(), variables[place.variable], place.fields));
  }
  return std::make_unique<Mat5Dataset>(content, options, std::move(frames), std::move(around));
}

std::unique_ptr<Dataset> read_mat(const Path& path, const ReadOptions& options) {
  const Bytes file = read_file(path);
  if (is_mat4(file.view)) return read_mat4(file, options);
  const bool version5 = file.view.starts_with("MATLAB 5");
  return !version5 && is_hdf5(file.view) ? read_mat73(path, file, options)
                                         : read_mat5(path, file, options);
}

void check_mat(const Export& what) {
  const double size = what.flags ? 1 : what.data.values().precision() == Precision::float32 ? 4 : 8;
  require_mat5_room(size * static_cast<double>(cell_count(what.data.shape())));
}

void write_mat(const Export& what, const Path& path) {
  write_mat5(path, plain_name(what.name), exported_array(what, true));
}

}  // namespace

void define_mat(Format& format) {
  format.read = read_mat;
  format.check = check_mat;
  format.write = write_mat;
}

}  // namespace tenfill::io
