#include <fmt/format.h>
#include <matio.h>

#include "io/formats/formats.hpp"
#include "io/formats/h5_file.hpp"
#include "io/formats/mat5.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

using MatVariable = std::shared_ptr<matvar_t>;

class Mat5Dataset final : public ArrayDataset {
 public:
  Mat5Dataset(ArrayContent content, const ReadOptions& options, Mat5Frames frames,
              std::size_t variable, std::string head)
      : ArrayDataset(std::move(content), options),
        frames_(std::move(frames)),
        variable_(variable),
        head_(std::move(head)) {}

  void check_write() const override { require_mat5_room(static_cast<double>(array().size())); }

  void write(const Values& grid, const Path& path) const override {
    frames_.write(path, variable_, head_, filled(grid));
  }

 private:
  Mat5Frames frames_;
  std::size_t variable_;
  std::string head_;
};

/// Version 7.3 is HDF5, with the axes of each array in reverse.
class Mat73Dataset final : public ArrayDataset {
 public:
  Mat73Dataset(ArrayContent content, const ReadOptions& options, Bytes original)
      : ArrayDataset(std::move(content), options), original_(std::move(original)) {}

  void write(const Values& grid, const Path& path) const override {
    write_file(path, original_.view);
    original_.release();
    H5File file(path, H5File::Mode::update);
    file.overwrite(name(), filled(grid));
    file.close();
  }

 private:
  Bytes original_;
};

Offer mat5_offer(const matvar_t& variable) {
  Offer offer{variable.name == nullptr || *variable.name == '\0' ? "an object" : variable.name,
              {.type = matlab_scalar(variable.class_type), .column_major = true}};
  if (variable.dims != nullptr)
    offer.array.shape.assign(variable.dims, variable.dims + variable.rank);
  if (offer.array.type == kUint8 && variable.isLogical != 0)
    offer.array.type.kind = Scalar::boolean;
  if (variable.isComplex != 0 || offer.name == "an object") offer.array.type = kNotNumeric;
  if (variable.class_type == MAT_C_CHAR) offer.instead = "text";
  if (variable.class_type == MAT_C_STRUCT)
    offer.instead = "a struct: save it with -struct or -v7.3";
  if (variable.class_type == MAT_C_SPARSE) offer.instead = "sparse: save full() of it";
  return offer;
}

std::unique_ptr<Dataset> read_mat5(const Path& path, Bytes original, const ReadOptions& options) {
  Mat5Frames frames(std::move(original));
  const auto lock = lock_libraries();
  Mat_LogInitFunc("tenfill", [](int /*level*/, char* /*message*/) {});
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                          &Mat_Close);
  std::vector<MatVariable> variables;
  std::vector<Offer> offers;
  while (variables.size() < frames.size()) {
    variables.emplace_back(file ? Mat_VarReadNextInfo(file.get()) : nullptr, &Mat_VarFree);
    if (!variables.back()) {
      throw InputError(fmt::format("variable {} of the file is damaged", variables.size()));
    }
    offers.push_back(mat5_offer(*variables.back()));
  }
  ArrayContent content{.kind = "MAT-file"};
  const std::size_t chosen = choose_array(offers, options.variable, content);
  content.array.require_room();
  std::string head = frames.checked_head(chosen, cell_count(content.array.shape));
  const MatVariable& variable = variables[chosen];
  if (Mat_VarReadDataAll(file.get(), variable.get()) != 0 || variable->data == nullptr) {
    throw InputError(fmt::format("{} is damaged", content.name));
  }
  content.array.take({{static_cast<const char*>(variable->data), variable->nbytes}, variable});
  return std::make_unique<Mat5Dataset>(std::move(content), options, std::move(frames), chosen,
                                       std::move(head));
}

std::unique_ptr<Dataset> read_mat73(const Path& path, Bytes original, ReadOptions options) {
  const H5File file(path, H5File::Mode::read);
  std::vector<Variable> variables = file.variables();
  // MATLAB keeps the contents of cells and objects in the groups #refs# and #subsystem#.
  std::erase_if(variables, [](const Variable& one) { return one.name.starts_with('#'); });
  std::vector<Offer> offers;
  for (const Variable& variable : variables) {
    Offer& offer = offers.emplace_back(variable);
    const Scalar type = matlab_scalar(variable["MATLAB_class"].text);
    const bool plain =
        type.size == offer.array.type.size && variable["MATLAB_empty"].numbers.empty();
    offer.array.type = plain ? type : kNotNumeric;
    offer.array.column_major = true;
    std::ranges::reverse(offer.array.shape);
  }
  // A struct is a group, so the field s.x is s/x.
  std::ranges::replace(options.variable, '.', '/');
  ArrayContent content{.kind = "MAT-file of version 7.3"};
  const std::size_t chosen = choose_array(offers, options.variable, content);
  content.array.require_room();
  content.array.bytes = file.read(variables[chosen]);
  return std::make_unique<Mat73Dataset>(std::move(content), options, std::move(original));
}

std::unique_ptr<Dataset> read_mat(const Path& path, const ReadOptions& options) {
  const Bytes file = read_file(path);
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
