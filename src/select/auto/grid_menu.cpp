#include "select/auto/grid_menu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/gaussian/fold.hpp"
#include "methods/gaussian/sensor_series.hpp"
#include "methods/gaussian/structure.hpp"

namespace tenfill {
namespace {

SettingValue whole(double number) { return static_cast<std::int64_t>(number); }

/// The side of the Gram matrix that a nuclear-norm method takes for an axis.
double gram_side(const Shape& shape, std::size_t axis) {
  return static_cast<double>(std::min(shape[axis], cell_count(shape) / shape[axis]));
}

/// A nuclear-norm method for this many iterations. Of three axes or more, one with a large Gram
/// matrix is left out: it would cost most of the time.
Recipe nuclear_recipe(Recipe recipe, const Shape& shape, double iterations) {
  const auto cells = static_cast<double>(cell_count(shape));
  std::vector<double> weights;
  double products = 0;
  for (std::size_t n = 0; n < shape.size(); ++n) {
    const double side = gram_side(shape, n);
    weights.push_back(shape.size() > 2 && side > 520 ? 0 : 1);
    products += weights[n] * (cells * (0.7 + 0.008 * side) + 0.025 * side * side * side);
  }
  if (std::ranges::max(weights) > 0) recipe.settings["weights"] = weights;
  recipe.cost = kNano * iterations * products;
  return recipe;
}

/// Whether most gaps are whole fibres along the longest ordered axis, such as a sensor's day. Their
/// level must be guessed, and squaring a root would magnify a wrong guess.
bool lacks_whole_curves(const Observations& grid) {
  const auto ordered = ordered_axes(grid.axes());
  if (ordered.empty()) return false;
  const std::size_t fibres = unmarked_fibres(observed_mask(grid), ordered[0]).count();
  return 2 * fibres * grid.shape()[ordered[0]] > grid.values().size() - grid.count();
}

/// Writes the recipes for one grid.
class GridMenu {
 public:
  GridMenu(const Observations& grid, std::optional<std::size_t> units, Effort effort)
      : grid_(grid),
        units_(units),
        quick_(effort == Effort::quick),
        length_(quick_                       ? 0.45
                : effort == Effort::thorough ? 2
                                             : 1),
        cells_(static_cast<double>(grid.values().size())),
        observed_(static_cast<double>(grid.count())),
        ordered_(ordered_axes(grid.axes()).size()),
        whole_curves_(lacks_whole_curves(grid)),
        root_(suits_a_root(grid) && !whole_curves_ ? 0.5 : 1) {}

  std::vector<Recipe> all() {
    const bool matrix =
        grid_.order() > 1 && std::ranges::count(grid_.shape(), 1) + 1 < std::ssize(grid_.shape());
    const bool picture = is_picture(grid_);
    if (ordered_ > 0) smooth("smooth", {});
    if (picture) patch();
    if (units_ || !is_series()) mixture(1, 1);
    if (is_series()) var("var", root_);
    if (matrix) tnn(picture || units_ ? 0.02 : 0.1);
    if (picture) kron("kron-picture", {{"prior", 40.0}, {"scales", false}}, 1);

    if (!picture && (matrix || ordered_ > 0)) kron("kron", {{"scales", !whole_curves_}}, root_);
    if (matrix) bayes("cp");
    mixture(4, 1);
    if (ordered_ > 0) smooth("smooth-loose", {{"noise", 2.0}, {"tension", 1.0}});
    if (matrix) tnn(picture || units_ ? 0.1 : 0.02);
    if (matrix && !is_series()) kron("kron-plain", {{"scales", false}, {"whitening", 0.4}}, 1);
    if (matrix) tnn(0.25);
    mixture(16, 1);
    if (!picture && (matrix || ordered_ > 0)) kron("kron-firm", {{"prior", 40.0}}, root_);
    mixture(1, 0.01);
    mixture(2, 20);
    // Its term for each pair of axes has nothing to go on where a whole curve is missing.
    if (matrix && grid_.order() > 2 && grid_.order() < 5 && !whole_curves_) bayes("all");
    if (!units_ && is_series()) mixture(1, 1);
    if (is_series() && root_ != 1) var("var", 1);
    if (ordered_ > 1) kron("kron-stationary", {{"stationary", true}, {"scales", false}}, 1);
    if (ordered_ > 1 && !picture) patch();
    boost();
    add({.name = "bias", .method = "bias", .cost = kNano * 300 * observed_});
    return std::move(recipes_);
  }

  std::vector<Recipe> for_rows() {
    for (const int clusters : {1, 4, 16}) mixture(clusters, 1, true);
    mixture(1, 0.01, true);
    mixture(2, 20, true);
    return std::move(recipes_);
  }

 private:
  void add(Recipe recipe) {
    if (recipe.power != 1) recipe.name += "-root";
    recipes_.push_back(std::move(recipe));
  }
  [[nodiscard]] double scaled(double iterations) const { return std::round(iterations * length_); }
  [[nodiscard]] double sensors() const {
    return cells_ / static_cast<double>(grid_.shape()[time_axis_of(grid_.axes())]);
  }
  [[nodiscard]] bool is_series() const {
    return grid_.axes()[time_axis_of(grid_.axes())].ordered == true && sensors() <= 700 &&
           cells_ / sensors() >= std::max(3 * sensors(), 20.0);
  }
  [[nodiscard]] double columns() const { return cells_ / static_cast<double>(grid_.shape()[0]); }
  [[nodiscard]] bool is_table() const {
    return columns() > 1 && columns() <= 400 && cells_ / columns() >= columns() / 2 && ordered_ < 2;
  }

  void smooth(std::string name, Settings settings) {
    add({.name = std::move(name),
         .method = "smooth",
         .settings = std::move(settings),
         .cost = kNano * cells_ * 350,
         .units = units_});
  }

  void tnn(double theta) {
    // Faster growth freezes the fill before it has crossed long gaps.
    const double growth = quick_ && !whole_curves_ ? 1.12 : 1.06;
    add(nuclear_recipe({.name = fmt::format("tnn-{}", theta),
                        .method = "tnn",
                        .settings = {{"theta", theta}, {"rho_growth", growth}},
                        .units = units_,
                        .good_start = theta <= 0.1},
                       grid_.shape(), 4.9 / std::log(growth)));
  }

  void kron(std::string name, Settings settings, double power) {
    const double sweeps = scaled(whole_curves_ ? 14 : std::min(22 - 10 * observed_ / cells_, 20.0));
    const bool stationary = settings.contains("stationary");
    double sweep = 30 * cells_;
    const Folding folding(grid_.axes());
    for (const Axis& axis : folding.axes()) {
      const auto size = static_cast<double>(axis.size);
      const bool learned =
          size <= 320 && size * size <= cells_ && !(stationary && axis.ordered == true);
      if (learned || axis.ordered == true) sweep += cells_ * (7 + 0.29 * size);
      if (learned) sweep += 0.9 * size * size * size;
    }
    settings["iterations"] = whole(sweeps);
    // A solve needs more steps to carry what is known across a whole curve.
    if (whole_curves_ && !quick_) {
      settings["steps"] = whole(14);
      sweep *= 2.8;
    }

    add({.name = std::move(name),
         .method = "kron",
         .settings = std::move(settings),
         .cost = kNano * sweeps * sweep,
         .stage = 1,
         .power = power,
         .units = units_});
  }

  void var(std::string name, double power) {
    const double steps = sensors() <= 16 ? 60 : 25;
    const double width = std::clamp(13 * sensors(), 40.0, std::max(200.0, 2 * sensors()));
    add({.name = std::move(name),
         .method = "var",
         .settings = {{"iterations", whole(scaled(8))}, {"steps", whole(steps)}},
         .cost = kNano * scaled(8) * cells_ * steps * (6 + 0.04 * width),
         .stage = 1,
         .power = power,
         .units = units_});
  }

  void patch() {
    const double sweeps = quick_ ? 2 : scaled(6);
    add({.name = "patch",
         .method = "patch",
         .settings = {{"iterations", whole(sweeps)}},
         .cost = kNano * sweeps * cells_ * 850,
         .stage = 2,
         .units = units_});
  }

  void bayes(const std::string& terms) {
    const double sweeps = scaled(std::clamp(8e6 / observed_, 60.0, 250.0));
    const double work = (terms == "cp" ? 10 : 40) * static_cast<double>(grid_.order());
    const auto rows = static_cast<double>(std::reduce(grid_.shape().begin(), grid_.shape().end()));
    add({.name = fmt::format("bayes-{}", terms),
         .method = "bayes",
         .settings = {{"iterations", whole(sweeps)}, {"terms", terms}},
         .cost = kNano * sweeps * (work * std::min(observed_, 0.35 * cells_) + 800 * rows),
         .units = units_});
  }

  void mixture(int clusters, double shrinkage, bool always = false) {
    if (!always && !is_table()) return;
    const double rows = cells_ / columns();
    if (clusters > 1 && rows < 6 * clusters) return;
    const double gaps = columns() * (1 - observed_ / cells_);
    const double starts = clusters == 1 ? 1 : std::max(scaled(4), 2.0);
    const double row = 100 + 12 * columns() + 0.1 * columns() * columns() + 40 * gaps +
                       gaps * gaps * (3 + 0.03 * gaps);
    add({.name = shrinkage == 1
                     ? fmt::format("mixture-{}", clusters)
                     : fmt::format("mixture-{}-{}", clusters, shrinkage < 1 ? "loose" : "firm"),
         .method = "mixture",
         .settings = {{"clusters", whole(clusters)},
                      {"shrinkage", shrinkage},
                      {"starts", whole(starts)}},
         .cost = kNano * clusters * starts * row *
                 (12 * std::min(rows, clusters > 1 ? 6000.0 : 24000.0) + rows),
         .units = units_});
  }

  void boost() {
    if (!is_table()) return;
    const double rows = std::min(cells_ / columns(), 30000.0);
    add({.name = "boost",
         .method = "boost",
         .cost = kNano * 100 * columns() * (3 + columns()) * (rows + 400)});
  }

  const Observations& grid_;
  std::optional<std::size_t> units_;
  bool quick_;
  /// Of every fit, against the normal effort's.
  double length_;
  double cells_;
  double observed_;
  std::size_t ordered_;
  bool whole_curves_;
  double root_;
  std::vector<Recipe> recipes_;
};

}  // namespace

std::vector<Recipe> grid_menu(const Observations& grid, std::optional<std::size_t> units,
                              Effort effort, bool rows) {
  GridMenu menu(grid, units, effort);
  return rows ? menu.for_rows() : menu.all();
}

Recipe exact_recipe(const Observations& grid) {
  constexpr double kIterations = 25;
  return nuclear_recipe(
      {.name = "halrtc", .method = "halrtc", .settings = {{"iterations", whole(kIterations)}}},
      grid.shape(), 2 * kIterations);
}

}  // namespace tenfill
