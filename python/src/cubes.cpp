// NumPy's and xarray's arrays. They are given to the readers of files as the variables of one, so
// that Python and the command understand them alike.
#include <stdexcept>

#include "bindings.hpp"
#include "io/formats/cf_axis.hpp"
#include "io/formats/cf_dataset.hpp"
#include "io/formats/cf_roles.hpp"

namespace tenfill::python {
namespace {

using Names = std::vector<std::string>;
using Marks = nb::ndarray<const bool, nb::c_contig, nb::device::cpu>;
using MarksByName = std::map<std::string, Marks>;

io::StoredArray stored_view(const Numbers& array) {
  using Code = nb::dlpack::dtype_code;
  const auto code = static_cast<Code>(array.dtype().code);
  const io::Scalar type{code == Code::Float  ? io::Scalar::real
                        : code == Code::Int  ? io::Scalar::integer
                        : code == Code::UInt ? io::Scalar::natural
                                             : io::Scalar::boolean,
                        array.itemsize()};
  return {.type = type,
          .shape = Shape(array.shape_ptr(), array.shape_ptr() + array.ndim()),
          .bytes = {{static_cast<const char*>(array.data()), array.nbytes()},
                    std::make_shared<const Numbers>(array)}};
}

io::VariableFile file_of(std::vector<io::FileVariable> variables) {
  return {"variable", std::move(variables), [](const io::FileVariable& one) { return one.array; }};
}

/// Arrays in memory, whose fills Python takes layer by layer.
class Cube final : public io::ArrayDataset {
 public:
  using ArrayDataset::ArrayDataset;

  void write(const Values& /*grid*/, const io::Path& /*path*/) const override {
    throw std::logic_error("an array in memory has no file");
  }
};

void make_variable(io::FileVariable* into, const std::string& name, const Names& dimensions,
                   const Shape& shape, const std::optional<Numbers>& numbers, Names words,
                   const std::map<std::string, std::string>& texts,
                   const std::map<std::string, Numbers>& lists) {
  io::FileVariable& variable = *new (into) io::FileVariable{{name}};
  variable.array = numbers ? stored_view(*numbers)
                           : io::StoredArray{words.empty() ? io::kFloat64 : io::kNotNumeric, shape};
  variable.words = std::move(words);
  for (const std::string& dimension : dimensions)
    variable.dimensions.push_back({dimension, dimension});
  for (const auto& [key, text] : texts) variable.attributes[key].text = text;
  for (const auto& [key, list] : lists) {
    const io::StoredArray stored = stored_view(list);
    variable.attributes[key] = io::Attribute::of_numbers(stored.type, stored.bytes.view);
  }
}

/// A variable without dimensions is a bare array.
void make_cube(Cube* into, const std::vector<io::FileVariable>& variables,
               const std::string& wanted, const Names& drivers, const Names& missing,
               const std::map<std::string, std::string>& kinds, std::size_t horizon,
               const MarksByName& hidden, const MarksByName& left) {
  ReadOptions options{
      .missing = missing, .variable = wanted, .drivers = drivers, .horizon = horizon};
  for (const auto& [name, word] : kinds) options.kinds[name] = kind_named(word);
  const io::VariableFile file = file_of(variables);
  run_apart([&](Monitor& /*monitor*/) {
    const io::FileVariable& first = variables.front();
    io::ArrayContent content =
        first.name.empty() ? io::ArrayContent{.layers = {{first.array}}, .kind = "NumPy array"}
                           : io::cf_content(file, options);
    for (io::Layer& layer : content.layers) {
      const auto marks = [&](const MarksByName& all) {
        const Marks& own = all.at(layer.variable.name);
        return std::vector<std::uint8_t>(own.data(), own.data() + own.size());
      };
      if (hidden.contains(layer.variable.name)) layer.hide(marks(hidden));
      if (left.contains(layer.variable.name)) layer.destine(marks(left), Fate::leave);
    }
    new (into) Cube(std::move(content), options);
  });
}

/// The names of the data variables, by the dimensions that they lie on.
std::map<std::string, Names> data_groups(const std::vector<io::FileVariable>& variables) {
  std::map<std::string, Names> groups;
  for (const io::Offer& offer : io::cf_offers(file_of(variables))) {
    if (!io::is_aside(offer) && offer.array.type.supported() && !offer.array.shape.empty()) {
      groups[offer.grid].push_back(offer.name);
    }
  }
  return groups;
}

}  // namespace

void bind_cubes(nb::module_& module) {
  nb::class_<io::FileVariable>(module, "FileVariable")
      .def("__init__", &make_variable, nb::arg("name"), nb::arg("dimensions"), nb::arg("shape"),
           nb::arg("numbers").none(), nb::arg("words"), nb::arg("texts"), nb::arg("lists"))
      .def_prop_ro("kind",
                   [](const io::FileVariable& variable) {
                     const auto kind = io::cf_kind(variable);
                     return kind ? std::optional(std::string(to_text(*kind))) : std::nullopt;
                   })
      .def("continued", [](const io::FileVariable& coordinate, std::size_t steps) {
        return array_of(io::continued(coordinate, file_of({}).values(coordinate), steps));
      });
  nb::class_<Cube>(module, "Cube")
      .def("__init__", &make_cube)
      .def_prop_ro("data", [](const Cube& cube) { return cube.observations(); })
      .def("targets",
           [](const Cube& cube) {
             std::map<std::size_t, std::string> names;
             for (const std::size_t at : cube.targets())
               names[at] = cube.layers()[at].variable.name;
             return names;
           })
      .def("part",
           [](const Cube& cube, const Numbers& grid, std::size_t layer) {
             return array_of(cube.layer_grid(view_of(grid), layer));
           })
      .def("stored", [](const Cube& cube, const Numbers& grid, std::size_t layer) {
        const io::Bytes bytes = cube.filled(view_of(grid), layer).bytes;
        const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.view.data());
        return array_over(std::span(first, bytes.view.size()), bytes);
      });
  module.def("data_groups", &data_groups);
  module.def("variable_axes", [](const std::vector<io::FileVariable>& variables) {
    return io::cf_axes(file_of(variables), variables.front());
  });
}

}  // namespace tenfill::python
