#include "tenfill/model_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "io/array/scalar.hpp"
#include "io/bytes.hpp"
#include "io/model/records.hpp"
#include "io/naming.hpp"
#include "tenfill/method.hpp"

namespace tenfill {
namespace io {

// These lists are the file's layout: a change to any of them is a new version.
static_assert(sizeof(std::size_t) == 8 && sizeof(int) == 4);

template <>
struct Fields<Axis> {
  static void each(auto& archive, auto& axis) {
    archive(axis.size, axis.name, axis.labels, axis.ordered, axis.periods, axis.time, axis.bin);
  }
};

template <>
struct Fields<ModelState> {
  template <class Archive, class State>
  static void each(Archive& archive, State& state) {
    archive(state.kind, state.shape, state.arrays, state.indices, state.parts);
  }
};

template <>
struct Fields<Errors> {
  static void each(auto& archive, auto& errors) { archive(errors.rmse, errors.mae); }
};

template <>
struct Fields<Step> {
  static void each(auto& archive, auto& step) {
    archive(step.iteration, step.cost, step.train_rmse, step.validation_rmse, step.change);
  }
};

template <>
struct Fields<Candidate> {
  static void each(auto& archive, auto& tried) {
    archive(tried.name, tried.errors, tried.weight, tried.outcome);
  }
};

template <>
struct Fields<Summary> {
  static void each(auto& archive, auto& fit) {
    archive(fit.method, fit.settings, fit.shape, fit.observed, fit.filled, fit.left_missing,
            fit.repeated, fit.iterations, fit.converged, fit.stopped, fit.expected, fit.baseline,
            fit.history, fit.best_iteration, fit.candidates, fit.notes, fit.warnings);
  }
};

template <>
struct Fields<SavedModel> {
  static void each(auto& archive, auto& model) {
    archive(model.axes, model.index, model.value, model.summary, model.state, model.observed);
  }
};

}  // namespace io

namespace {

constexpr std::string_view kModelMagic = "TENFILL\x1a";
constexpr std::uint32_t kModelVersion = 1;
constexpr std::size_t kVersionAt = 8;
constexpr std::size_t kChecksumAt = 12;
constexpr std::size_t kLengthAt = 16;
constexpr std::size_t kBodyAt = 24;

std::uint32_t body_checksum(std::string_view body) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
}

std::string_view checked_body(std::string_view bytes) {
  if (bytes.empty() || !bytes.starts_with(kModelMagic.substr(0, bytes.size()))) {
    throw InputError("it is not a tenfill model, or its start is damaged");
  }
  if (bytes.size() < kBodyAt) throw InputError("the model is damaged: it is truncated");
  const auto version = io::load<std::uint32_t>(&bytes[kVersionAt]);
  if (version != kModelVersion) {
    throw InputError(fmt::format(
        "the model has version {}, and this tenfill reads version {}: it is newer, or damaged",
        version, kModelVersion));
  }
  const std::string_view body = bytes.substr(kBodyAt);
  const auto length = io::load<std::uint64_t>(&bytes[kLengthAt]);
  if (body.size() != length) {
    throw InputError(fmt::format("the model is damaged{}: it has {} bytes where {} were written",
                                 body.size() < length ? " or truncated" : "", body.size(), length));
  }
  if (body_checksum(body) != io::load<std::uint32_t>(&bytes[kChecksumAt])) {
    throw InputError("the model is damaged: its checksum does not match");
  }
  return body;
}

bool parts_agree(const SavedModel& model) {
  const Shape shape = shape_of(model.axes);
  if (shape.empty() || shape.size() > kMaxOrder || shape != model.state.shape) return false;
  if (model.observed.order() != 0 && model.observed.order() != shape.size()) return false;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const std::size_t labels = model.axes[n].labels.size();
    if (shape[n] == 0 || shape[n] >= kUnseen || (labels != 0 && labels != shape[n])) return false;
    if (model.observed.size() > 0 && std::ranges::max(model.observed.axis(n)) >= shape[n]) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::unique_ptr<Model> SavedModel::restore() const {
  std::unique_ptr<Model> model = restore_model(state);
  model->summary = summary;
  model->summary.shape = state.shape;
  return model;
}

std::string model_to_bytes(const SavedModel& model) {
  if (!parts_agree(model)) throw InputError("the axes or cells to save are not the model's own");
  std::string bytes(kModelMagic);
  bytes.resize(kBodyAt);
  io::RecordWriter writer(bytes);
  writer(model);
  const std::string_view body = std::string_view(bytes).substr(kBodyAt);
  io::store(kModelVersion, &bytes[kVersionAt]);
  io::store(body_checksum(body), &bytes[kChecksumAt]);
  io::store(std::uint64_t{body.size()}, &bytes[kLengthAt]);
  return bytes;
}

SavedModel model_from_bytes(std::string_view bytes) {
  io::RecordReader reader(checked_body(bytes));
  SavedModel model;
  reader(model);
  io::RecordReader::require(reader.ended() && parts_agree(model));
  return model;
}

void write_model(const SavedModel& model, const std::filesystem::path& path, Outputs& outputs) {
  outputs.write(path, model_to_bytes(model));
}

SavedModel read_model(const std::filesystem::path& path) {
  return io::naming_file(path, [&] { return model_from_bytes(io::read_unpacked(path).view); });
}

}  // namespace tenfill
