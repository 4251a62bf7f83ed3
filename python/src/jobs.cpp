// Requests, completions and the registry.
#include "bindings.hpp"
#include "core/parallel.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/report.hpp"
#include "tenfill/text.hpp"

namespace tenfill::python {
namespace {

using BoundsTuple = std::tuple<double, double, std::string>;

void bind_requests(nb::module_& module) {
  nb::class_<Request>(module, "Request")
      .def("__init__",
           [](Request* request, const std::string& method,
              const std::map<std::string, std::string>& settings, int effort, std::uint64_t seed,
              int threads, std::optional<bool> validate, int device) {
             Request made{.method = method,
                          .settings = {settings.begin(), settings.end()},
                          .effort = static_cast<Effort>(effort),
                          .seed = seed,
                          .threads = threads,
                          .validate = validate,
                          .device = static_cast<Device>(device)};
             check_request(made);
             new (request) Request(std::move(made));
           });
  nb::class_<FillRules>(module, "FillRules")
      .def("__init__", [](FillRules* rules, bool fill_all, std::optional<double> level,
                          const std::vector<BoundsTuple>& bounds,
                          std::optional<std::size_t> max_gap, std::vector<std::size_t> hidden) {
        new (rules) FillRules{fill_all, level, {}, max_gap, std::move(hidden)};
        for (const auto& [least, most, column] : bounds) {
          rules->bounds.push_back({least, most, column});
        }
      });
}

void bind_summary(nb::module_& module) {
  nb::class_<Summary>(module, "Summary")
      .def_ro("warnings", &Summary::warnings)
      .def("json", [](const Summary& summary) { return to_json(summary); })
      .def("text", [](const Summary& summary) { return to_text(summary); })
      .def("history", [](const Summary& summary) {
        nb::list steps;
        for (const Step& step : summary.history) {
          steps.append(nb::make_tuple(step.iteration, step.cost, step.train_rmse,
                                      step.validation_rmse, step.change));
        }
        return steps;
      });
}

Values own_copy(const Values& values) {
  return values.visit([](auto all) { return Values(std::vector(all.begin(), all.end())); });
}

/// The whole grid or, given `gaps`, those cells of a list.
Completion complete_watched(const Observations& data, const Cells* gaps, Request request,
                            const FillRules& rules, nb::handle show) {
  Completion result;
  run_apart(
      [&](Monitor& monitor) {
        request.monitor = &monitor;
        result = gaps != nullptr ? complete_gaps(data, *gaps, request, rules)
                                 : complete(data, request, rules);
        if (result.model) return;
        // Without a fit, all three are the caller's own memory.
        for (Values* values : {&result.filled, &result.lower, &result.upper})
          *values = own_copy(*values);
      },
      show);
  return result;
}

void bind_registry(nb::module_& module) {
  module.def("methods_json", [] {
    std::vector<const Method*> all;
    for (const Method& method : methods()) all.push_back(&method);
    return to_json(all);
  });
  module.def("method_text", [](const std::string& name) { return to_text(find_method(name)); });
  module.def("fills_new_rows",
             [](const std::string& name) { return find_method(name).fills_new_rows; });
  module.def("stops_early", [](const std::string& name) { return find_method(name).stops_early; });
}

}  // namespace

void bind_jobs(nb::module_& module) {
  bind_requests(module);
  bind_summary(module);
  bind_registry(module);
  nb::class_<Completion>(module, "Completion")
      .def("filled", [](const Completion& result) { return array_of(result.filled); })
      .def("lower", [](const Completion& result) { return array_of(result.lower); })
      .def("upper", [](const Completion& result) { return array_of(result.upper); })
      .def_prop_ro("can_draw", [](const Completion& result) { return bool(result.draw); })
      .def("draw",
           [](const Completion& result, std::size_t number, int threads) {
             return array_of(apart([&] {
               const ThreadScope scope(threads);
               const Values drawn = result.draw(number);
               return result.summary.filled > 0 ? drawn : own_copy(drawn);
             }));
           })
      .def_ro("summary", &Completion::summary)
      .def("report", [](const Completion& result, const Observations& data, bool whole_grid,
                        const FillRules& rules, const std::string& input, const std::string& call) {
        return apart([&] {
          return to_html(FitReport{.input = input,
                                   .command = call,
                                   .data = data,
                                   .summary = result.summary,
                                   .model = result.model.get(),
                                   .filled = whole_grid ? result.filled : Values(),
                                   .rules = rules});
        });
      });
  module.def("complete", &complete_watched, nb::arg("data"), nb::arg("gaps").none(),
             nb::arg("request"), nb::arg("rules"), nb::arg("show").none());
}

}  // namespace tenfill::python
