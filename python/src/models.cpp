// Fitted models and their files.
#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"
#include "methods/factor/nmf_model.hpp"
#include "run/matching.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/model_file.hpp"
#include "tenfill/top.hpp"

namespace tenfill::python {
namespace {

/// A model as its file holds it, so that it answers alike before and after saving or pickling.
struct Fitted {
  explicit Fitted(SavedModel from) : saved(std::move(from)), model(saved.restore()) {}

  SavedModel saved;
  std::shared_ptr<const Model> model;
};

/// How a long table was read: its index columns and its value column.
using Reading = std::pair<std::vector<std::string>, std::string>;

Fitted fitted_of(const Model& model, const Observations& data, const Reading& reading) {
  return Fitted({.axes = data.axes(),
                 .state = model.state(),
                 .summary = model.summary,
                 .index = reading.first,
                 .value = reading.second,
                 .observed = data.to(Storage::list).cells()});
}

Fitted fit_watched(const Observations& data, const Reading& reading, Request request,
                   nb::handle show) {
  std::optional<Fitted> fitted;
  run_apart(
      [&](Monitor& monitor) {
        request.monitor = &monitor;
        fitted = fitted_of(*fit(data, request), data, reading);
      },
      show);
  return std::move(*fitted);
}

/// The whole grid of new data or, given `gaps`, those cells of a list.
Completion complete_given(const Fitted& fitted, const Observations& data, const Cells* gaps,
                          Request request, const FillRules& rules, nb::handle show) {
  Completion result;
  run_apart(
      [&](Monitor& monitor) {
        request.monitor = &monitor;
        result = complete_with(fitted.model, fitted.saved.axes, data, request, rules, gaps);
      },
      show);
  return result;
}

nb::object factors_of(const Fitted& fitted) {
  Factors found = apart([&] { return fitted.model->factors(); });
  nb::list biases;
  nb::list factors;
  for (auto& numbers : found.biases) biases.append(array_of(std::move(numbers)));
  for (auto& numbers : found.factors) factors.append(array_of(std::move(numbers)));
  return nb::make_tuple(found.rank, found.mean, biases, factors, found.least, found.most);
}

/// A model that decodes another, or adds intervals to it, keeps that one as its last part.
factor::NmfModel nmf_within(const ModelState& state) {
  const bool wrapped = state.kind != "nmf" && !state.parts.empty();
  return wrapped ? nmf_within(state.parts.back()) : factor::NmfModel(state);
}

void bind_questions(nb::class_<Fitted>& type) {
  using Rows = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
  type.def("predict",
           [](const Fitted& fitted, const Cells& cells, const FillRules& rules) {
             return apart([&] { return predict(*fitted.model, fitted.saved.axes, cells, rules); });
           })
      .def("top",
           [](const Fitted& fitted, const std::vector<std::pair<std::string, std::string>>& ids,
              const std::string& items, std::size_t count, bool include_seen) {
             return to_json(apart([&] {
               return top(*fitted.model, fitted.saved.axes, fitted.saved.observed,
                          {ids, items, count, include_seen});
             }));
           })
      .def("factors", &factors_of)
      .def("complete", &complete_given, nb::arg("data"), nb::arg("gaps").none(), nb::arg("request"),
           nb::arg("rules"), nb::arg("show").none())
      .def("row_factors", [](const Fitted& fitted, const Rows& rows) {
        const std::span numbers(rows.data(), rows.size());
        return array_of(apart([&] { return nmf_within(fitted.saved.state).row_factors(numbers); }));
      });
}

void bind_files(nb::class_<Fitted>& type) {
  type.def("to_bytes",
           [](const Fitted& fitted) {
             const std::string bytes = apart([&] { return model_to_bytes(fitted.saved); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_static("from_bytes",
                  [](const nb::bytes& bytes) {
                    const std::string_view view(bytes.c_str(), bytes.size());
                    return apart([&] { return Fitted(model_from_bytes(view)); });
                  })
      .def("save",
           [](const Fitted& fitted, const std::filesystem::path& path) {
             run_apart([&](Monitor& /*monitor*/) {
               check_writable(path);
               Outputs outputs;
               write_model(fitted.saved, path, outputs);
               outputs.commit();
             });
           })
      .def_static("load", [](const std::filesystem::path& path) {
        return apart([&] { return Fitted(read_model(path)); });
      });
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<Fitted> type(module, "Fitted");
  type.def_prop_ro("axes", [](const Fitted& fitted) { return fitted.saved.axes; })
      .def_prop_ro("summary", [](const Fitted& fitted) { return fitted.saved.summary; })
      .def_prop_ro(
          "variables",
          [](const Fitted& fitted) { return known_columns(*fitted.model, fitted.saved.axes); })
      .def_prop_ro(
          "reading",
          [](const Fitted& fitted) { return Reading(fitted.saved.index, fitted.saved.value); })
      .def_static("of_completion",
                  [](const Completion& result, const Observations& data,
                     const Reading& reading) -> std::optional<Fitted> {
                    if (!result.model) return std::nullopt;
                    return apart([&] { return fitted_of(*result.model, data, reading); });
                  });
  bind_questions(type);
  bind_files(type);
  module.def("fit", &fit_watched, nb::arg("data"), nb::arg("reading"), nb::arg("request"),
             nb::arg("show").none());
}

}  // namespace tenfill::python
