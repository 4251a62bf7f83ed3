// Tables: typed frames in, and a plan's changes out.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "bindings.hpp"
#include "core/memory.hpp"
#include "core/scan.hpp"
#include "table/arrow.hpp"
#include "table/list/asked.hpp"
#include "table/side.hpp"
#include "tenfill/error.hpp"

namespace tenfill::python {
namespace {

using table::Frame;
using table::FrameColumn;
using table::Plan;

using CodeArray = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using TickArray = nb::ndarray<const table::Ticks, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using MarkArray = nb::ndarray<const bool, nb::c_contig, nb::device::cpu>;
using StridedArray = nb::ndarray<nb::ro, nb::ndim<1>, nb::device::cpu>;

/// Arrow's C stream interface.
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

/// All that a stream holds, until this is destroyed.
struct ArrowBatches {
  ArrowBatches() = default;
  ArrowBatches(const ArrowBatches&) = delete;
  ArrowBatches& operator=(const ArrowBatches&) = delete;
  ~ArrowBatches() {
    for (ArrowArray& batch : batches) batch.release(&batch);
    if (schema.release != nullptr) schema.release(&schema);
  }

  ArrowSchema schema{};
  std::vector<ArrowArray> batches;
};

Frame frame_of_stream(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* cause = stream->get_last_error(stream);
    throw InputError(cause != nullptr ? cause : "the Arrow stream failed");
  };
  ArrowBatches all;
  check(stream->get_schema(stream, &all.schema));
  for (ArrowArray batch{}; check(stream->get_next(stream, &batch)), batch.release != nullptr;)
    all.batches.push_back(batch);
  return apart([&] { return table::frame_of_arrow(all.schema, all.batches); });
}

/// A frame of one column.
Frame lone(FrameColumn column, std::size_t rows) {
  Frame frame{.rows = rows};
  frame.columns.push_back(std::move(column));
  return frame;
}

Frame frame_of_numbers(std::string name, const StridedArray& array) {
  const std::size_t rows = array.size();
  const std::size_t stride = rows < 2 ? 1 : static_cast<std::size_t>(array.stride(0));
  const auto view = [&]<class T>(T /*kind*/) {
    return Values(
        std::span(static_cast<const T*>(array.data()), rows == 0 ? 0 : (rows - 1) * stride + 1),
        std::make_shared<const StridedArray>(array));
  };
  const bool narrow = array.dtype() == nb::dtype<float>();
  if ((!narrow && array.dtype() != nb::dtype<double>()) || (rows > 1 && array.stride(0) < 1))
    throw nb::type_error("the array must hold float32 or float64, at rising addresses");
  return lone(
      {.name = std::move(name), .numbers = {narrow ? view(float{}) : view(double{}), 0, stride}},
      rows);
}

void bind_frame(nb::module_& module) {
  nb::class_<Frame>(module, "Frame")
      .def_static("of_numbers", &frame_of_numbers)
      .def_static("of_labels",
                  [](std::string name, const CodeArray& codes, std::vector<std::string> labels,
                     bool declared, bool ordered) {
                    auto column = FrameColumn::of_labels(
                        std::move(name), {codes.data(), codes.data() + codes.size()},
                        std::move(labels));
                    column.declared = declared;
                    column.ordered = ordered;
                    return lone(std::move(column), codes.size());
                  })
      .def_static("of_times",
                  [](std::string name, const TickArray& local, const TickArray& utc) {
                    std::vector<table::Moment> times(local.size());
                    for (std::size_t k = 0; k < times.size(); ++k)
                      times[k] = {local(k), local(k) - utc(k)};
                    return lone(FrameColumn::of_times(std::move(name), std::move(times)),
                                local.size());
                  })
      .def_static("of_arrow", &frame_of_stream)
      .def_static("joined", [](const std::vector<Frame*>& parts, std::size_t levels) {
        Frame frame{.rows = parts.empty() ? 0 : parts[0]->rows};
        for (Frame* part : parts) {
          frame.columns.push_back(std::move(part->columns.at(0)));
          frame.columns.back().index = frame.columns.size() <= levels;
        }
        return frame;
      });
  module.def("find_ids", [](Frame& ids, const Axis& axis, std::optional<bool> day_first) {
    return array_of(apart([&] {
      const ReadOptions options{.index = {ids.name(0)}, .day_first = day_first};
      const table::ListPlan plan = table::plan_asked(table::typed_sample(ids, {}), {axis}, options);
      const Cells cells = table::asked_in(std::move(ids), plan, {axis}).cells;
      return std::vector(cells.axis(0).begin(), cells.axis(0).end());
    }));
  });
  module.def("with_side", [](const Observations& data, const std::string& axis, Frame& side) {
    return apart([&] { return table::with_side(data, axis, std::move(side)); });
  });
}

void bind_reading(nb::module_& module) {
  nb::class_<ReadOptions>(module, "Reading")
      .def(nb::init<>())
      .def_rw("missing", &ReadOptions::missing)
      .def_rw("index", &ReadOptions::index)
      .def_rw("value", &ReadOptions::value)
      .def_rw("columns", &ReadOptions::columns)
      .def_rw("skip_columns", &ReadOptions::skip_columns)
      .def_rw("day_first", &ReadOptions::day_first, nb::for_setter(nb::arg("value").none()))
      .def_rw("complete_time", &ReadOptions::complete_time)
      .def_rw("time", &ReadOptions::time)
      .def_rw("time_format", &ReadOptions::time_format)
      .def_rw("drivers", &ReadOptions::drivers)
      .def_rw("horizon", &ReadOptions::horizon)
      .def_rw("known", &ReadOptions::known)
      .def("set_kind", [](ReadOptions& options, const std::string& column,
                          const std::string& kind) { options.kinds[column] = kind_named(kind); });
}

/// Rows as NumPy's indices, in which kNoRow is -1.
nb::object indices_of(const std::vector<std::size_t>& rows) {
  return array_of(std::vector<std::int64_t>(rows.begin(), rows.end()));
}

nb::tuple changes_in(const Plan& plan, const Numbers& flat, std::vector<bool> taken) {
  const table::Answer answer{
      .values = view_of(flat), .whole_grid = !plan.listed(), .taken = std::move(taken)};
  table::Changes changes = apart([&] { return table::changes_of(plan, answer); });
  nb::list columns;
  for (table::ColumnChanges& column : changes.columns) {
    std::vector<table::Ticks> times;
    for (const table::Moment time : column.times) times.push_back(time.utc());
    columns.append(nb::make_tuple(indices_of(column.copies), indices_of(column.like),
                                  indices_of(column.rows), array_of(std::move(column.numbers)),
                                  column.texts, array_of(std::move(times))));
  }
  return nb::make_tuple(indices_of(changes.sources), columns);
}

/// A row-major matrix by columns, and whether it has any NaN. NumPy's own copy of a transpose
/// misses the cache at each cell.
std::pair<Values, bool> by_columns(const Values& matrix, std::size_t width) {
  constexpr std::size_t kBand = 128;
  const std::size_t rows = matrix.size() / width;
  return matrix.visit([&]<class T>(std::span<const T> cells) {
    Buffer<T> turned(cells.size());
    std::atomic<bool> gaps = false;
    run_blocks(rows, 64 * kBand, [&](std::size_t first, std::size_t end) {
      for (std::size_t from = first; from < end; from += kBand) {
        const std::size_t count = std::min(kBand, end - from);
        const auto band = cells.subspan(from * width, count * width);
        if (count_where(band, [](T cell) { return std::isnan(cell); }) > 0) gaps = true;
        for (std::size_t k = 0; k < width; ++k) {
          for (std::size_t row = 0; row < count; ++row)
            turned[k * rows + from + row] = band[row * width + k];
        }
      }
    });
    return std::pair(Values(std::move(turned)), gaps.load());
  });
}

}  // namespace

void bind_frames(nb::module_& module) {
  bind_frame(module);
  bind_reading(module);
  nb::class_<Plan>(module, "Plan")
      .def_ro("data", &Plan::data)
      .def_prop_ro(
          "gaps",
          [](const Plan& plan) { return plan.listed() ? std::optional(plan.gaps) : std::nullopt; })
      .def_prop_ro("has_gaps",
                   [](const Plan& plan) {
                     Shape shown = plan.data.shape();
                     shown[0] -= plan.hidden_rows.size();
                     return plan.listed() ? plan.gaps.size() > 0
                                          : plan.data.count() < cell_count(shown);
                   })
      .def_ro("index", &Plan::index)
      .def_ro("value", &Plan::value)
      .def_ro("hidden_rows", &Plan::hidden_rows)
      .def_ro("warnings", &Plan::warnings)
      .def_prop_ro("width", [](const Plan& plan) { return plan.data.shape().back(); })
      .def_ro("direct", &Plan::direct)
      .def("with_cells_left",
           [](const Plan& plan, const MarkArray& marks) {
             return table::with_cells_left(plan, {marks.data(), marks.size()});
           })
      .def("changes", &changes_in);
  module.def(
      "plan_frame",
      [](Frame& frame, const ReadOptions& options) {
        return apart([&] { return table::plan_frame(std::move(frame), options); }).release();
      },
      nb::rv_policy::take_ownership);
  module.def("by_columns", [](const Numbers& flat, std::size_t width) {
    const Values matrix = view_of(flat);
    const auto [turned, gaps] = apart([&] { return by_columns(matrix, width); });
    return nb::make_tuple(array_of(turned), gaps);
  });
}

}  // namespace tenfill::python
