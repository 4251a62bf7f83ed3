// Axes, cells and observations.
#include "bindings.hpp"
#include "core/memory.hpp"
#include "tenfill/complete.hpp"
#include "tenfill/inspect.hpp"

namespace tenfill::python {
namespace {

using IndexArray = nb::ndarray<const Index, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Values copy_of(const Values& values) { return values.copy<double>(); }

/// Kinds cross as their words.
void bind_schema(nb::module_& module) {
  nb::class_<Variable>(module, "Variable")
      .def(
          "__init__",
          [](Variable* variable, std::string name, const std::optional<std::string>& kind,
             std::vector<std::string> levels) {
            const auto stated = kind ? std::optional(kind_named(*kind)) : std::nullopt;
            new (variable) Variable{std::move(name), stated, std::move(levels)};
          },
          nb::arg("name") = "", nb::arg("kind") = nb::none(),
          nb::arg("levels") = std::vector<std::string>())
      .def_ro("name", &Variable::name)
      .def_ro("driver", &Variable::driver);
  nb::class_<Schema>(module, "Schema")
      .def("__init__", [](Schema* schema, std::vector<Variable> variables, std::size_t axis) {
        new (schema) Schema{.axis = axis, .variables = std::move(variables)};
      });
}

void bind_clock(nb::module_& module) {
  nb::class_<Clock>(module, "Clock")
      .def(nb::init<double, double, double>(), nb::arg("start"), nb::arg("step"),
           nb::arg("year") = Clock().year)
      .def_ro("start", &Clock::start)
      .def_ro("step", &Clock::step)
      .def_ro("year", &Clock::year);
}

void bind_axes(nb::module_& module) {
  nb::class_<Axis>(module, "Axis")
      .def(
          "__init__",
          [](Axis* axis, std::size_t size, std::string name, std::optional<bool> ordered,
             std::vector<std::size_t> periods, bool time) {
            new (axis) Axis{size, std::move(name), {}, ordered, std::move(periods), time};
          },
          nb::arg("size"), nb::arg("name") = "", nb::arg("ordered") = nb::none(),
          nb::arg("periods") = std::vector<std::size_t>(), nb::arg("time") = false)
      .def_ro("size", &Axis::size)
      .def_ro("name", &Axis::name)
      .def_ro("labels", &Axis::labels)
      .def_ro("ordered", &Axis::ordered)
      .def_ro("periods", &Axis::periods)
      .def_ro("time", &Axis::time)
      .def_prop_rw(
          "clock", [](const Axis& axis) { return axis.clock; },
          [](Axis& axis, std::optional<Clock> clock) { axis.clock = clock; })
      .def_prop_rw(
          "coordinates", [](const Axis& axis) { return array_of(copy_of(axis.coordinates)); },
          [](Axis& axis, const Numbers& places) { axis.coordinates = copy_of(view_of(places)); },
          nb::rv_policy::automatic);
  module.def("find_axis", [](const std::vector<Axis>& axes, const std::string& name) {
    return find_axis(axes, name);
  });
}

void bind_observations(nb::module_& module) {
  nb::class_<Cells>(module, "Cells")
      .def("__init__", [](Cells* cells, const std::vector<IndexArray>& arrays) {
        Cells::Columns columns;
        for (const IndexArray& array : arrays) {
          columns.emplace_back(array.data(), array.data() + array.size());
        }
        new (cells) Cells(std::move(columns));
      });
  nb::class_<Observations>(module, "Observations")
      .def_static("dense",
                  [](const std::vector<Axis>& axes, const Numbers& grid) {
                    const Values values = view_of(grid);
                    return apart([&] { return Observations::dense(axes, values); });
                  })
      .def_static("list",
                  [](const std::vector<Axis>& axes, const Cells& cells, const Numbers& listed) {
                    const Values values = view_of(listed);
                    return apart([&] { return Observations::list(axes, cells, values); });
                  })
      .def_prop_ro("count", &Observations::count)
      .def_prop_ro("axes", [](const Observations& data) { return data.axes(); })
      .def("with_axes", &Observations::with_axes)
      .def("with_schema", &Observations::with_schema)
      .def("with_ordered", &with_ordered)
      .def("missing_code", [](const Observations& data) {
        const auto code = apart([&] { return find_missing_code(data); });
        return code ? std::optional(std::pair(code->advice("missing="), code->certain))
                    : std::nullopt;
      });
  module.def("require_memory",
             [](double bytes, const std::string& what) { require_memory(bytes, what); });
}

}  // namespace

Values view_of(const Numbers& array) {
  const auto view = [&]<class T>(T /*kind*/) {
    return Values(std::span(static_cast<const T*>(array.data()), array.size()),
                  std::make_shared<const Numbers>(array));
  };
  if (array.dtype() == nb::dtype<double>()) return view(double{});
  if (array.dtype() == nb::dtype<float>()) return view(float{});
  throw nb::type_error("the array must hold float32 or float64");
}

void bind_data(nb::module_& module) {
  bind_schema(module);
  bind_clock(module);
  bind_axes(module);
  bind_observations(module);
}

}  // namespace tenfill::python
