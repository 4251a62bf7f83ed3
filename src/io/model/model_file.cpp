#include "tenfill/model_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "io/array/scalar.hpp"
#include "io/bytes.hpp"
#include "io/model/records.hpp"
#include "io/naming.hpp"
#include "select/stack/upgrade.hpp"
#include "tenfill/method.hpp"

namespace tenfill {
namespace io {

// A field may be added to these lists, since readers skip those that they do not know.
static_assert(sizeof(std::size_t) == 8 && sizeof(int) == 4);

template <>
inline constexpr Kind kLast<Kind> = Kind::text;
template <>
inline constexpr Covariate::Role kLast<Covariate::Role> = Covariate::Role::position;
template <>
inline constexpr Restart::Every kLast<Restart::Every> = Restart::Every::year;

template <>
struct Fields<Clock> {
  static void each(auto& archive, auto& clock) {
    archive.field("start", clock.start);
    archive.field("step", clock.step);
    archive.field("year", clock.year);
  }
};

template <>
struct Fields<Covariate> {
  static void each(auto& archive, auto& covariate) {
    archive.field("name", covariate.name);
    archive.field("role", covariate.role);
    archive.field("values", covariate.values);
  }
};

template <>
struct Fields<Axis> {
  static void each(auto& archive, auto& axis) {
    archive.field("size", axis.size);
    archive.field("name", axis.name);
    archive.field("labels", axis.labels);
    archive.field("ordered", axis.ordered);
    archive.field("periods", axis.periods);
    archive.field("time", axis.time);
    archive.field("bin", axis.bin);
    archive.field("clock", axis.clock, 2);
    archive.field("coordinates", axis.coordinates, 2);
    archive.field("covariates", axis.covariates, 2);
  }
};

template <>
struct Fields<ModelState> {
  template <class Archive, class State>
  static void each(Archive& archive, State& state) {
    archive.field("kind", state.kind);
    archive.field("shape", state.shape);
    archive.field("arrays", state.arrays);
    archive.field("indices", state.indices);
    archive.field("parts", state.parts);
  }
};

template <>
struct Fields<Errors> {
  static void each(auto& archive, auto& errors) {
    archive.field("rmse", errors.rmse);
    archive.field("mae", errors.mae);
    archive.field("wrong", errors.wrong, 2);
  }
};

template <>
struct Fields<Step> {
  static void each(auto& archive, auto& step) {
    archive.field("iteration", step.iteration);
    archive.field("cost", step.cost);
    archive.field("train_rmse", step.train_rmse);
    archive.field("validation_rmse", step.validation_rmse);
    archive.field("change", step.change);
  }
};

template <>
struct Fields<Candidate> {
  static void each(auto& archive, auto& tried) {
    archive.field("name", tried.name);
    archive.field("errors", tried.errors);
    archive.field("weight", tried.weight);
    archive.field("outcome", tried.outcome);
  }
};

template <>
struct Fields<Restart> {
  static void each(auto& archive, auto& restart) {
    archive.field("every", restart.every);
    archive.field("delay", restart.delay);
  }
};

template <>
struct Fields<ColumnSummary> {
  static void each(auto& archive, auto& column) {
    archive.field("name", column.name);
    archive.field("kind", column.kind);
    archive.field("expected", column.expected);
    archive.field("baseline", column.baseline);
    archive.field("restart", column.restart);
  }
};

template <>
struct Fields<Summary> {
  static void each(auto& archive, auto& fit) {
    archive.field("method", fit.method);
    archive.field("settings", fit.settings);
    archive.field("shape", fit.shape);
    archive.field("observed", fit.observed);
    archive.field("filled", fit.filled);
    archive.field("left_missing", fit.left_missing);
    archive.field("repeated", fit.repeated);
    archive.field("iterations", fit.iterations);
    archive.field("converged", fit.converged);
    archive.field("stopped", fit.stopped);
    archive.field("expected", fit.expected);
    archive.field("baseline", fit.baseline);
    archive.field("history", fit.history);
    archive.field("best_iteration", fit.best_iteration);
    archive.field("candidates", fit.candidates);
    archive.field("notes", fit.notes);
    archive.field("warnings", fit.warnings);
    archive.field("columns", fit.columns, 2);
  }
};

template <>
struct Fields<SavedModel> {
  static void each(auto& archive, auto& model) {
    archive.field("axes", model.axes);
    archive.field("index", model.index);
    archive.field("value", model.value);
    archive.field("summary", model.summary);
    archive.field("state", model.state);
    archive.field("observed", model.observed);
  }
};

}  // namespace io

namespace {

constexpr std::string_view kModelMagic = "TENFILL\x1a";
constexpr std::uint32_t kModelVersion = 2;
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
  if (version < 1 || version > kModelVersion) {
    throw InputError(
        fmt::format("the model has version {}, and this tenfill reads up to version {}: it is "
                    "newer, or damaged",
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
    const Axis& axis = model.axes[n];
    const auto fits = [&](const Covariate& each) { return each.values.size() == axis.size; };
    if ((!axis.coordinates.empty() && axis.coordinates.size() != axis.size) ||
        !std::ranges::all_of(axis.covariates, fits) || (axis.clock && !(axis.clock->step > 0)))
      return false;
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
  SavedModel kept = model;
  // What describes the rows is the data's own.
  kept.axes[0].covariates.clear();
  io::RecordWriter writer(bytes);
  writer(kept);
  const std::string_view body = std::string_view(bytes).substr(kBodyAt);
  io::store(kModelVersion, &bytes[kVersionAt]);
  io::store(body_checksum(body), &bytes[kChecksumAt]);
  io::store(std::uint64_t{body.size()}, &bytes[kLengthAt]);
  return bytes;
}

SavedModel model_from_bytes(std::string_view bytes) {
  const std::string_view body = checked_body(bytes);
  const auto version = io::load<std::uint32_t>(&bytes[kVersionAt]);
  io::RecordReader reader(body, version);
  SavedModel model;
  reader(model);
  io::RecordReader::require(reader.ended() && parts_agree(model));
  if (version == 1) upgrade_from_version_1(model.state);
  return model;
}

void write_model(const SavedModel& model, const std::filesystem::path& path, Outputs& outputs) {
  outputs.write(path, model_to_bytes(model));
}

SavedModel read_model(const std::filesystem::path& path) {
  return io::naming_file(path, [&] { return model_from_bytes(io::read_unpacked(path).view); });
}

}  // namespace tenfill
