#include "table/grid/step_labels.hpp"

#include <algorithm>
#include <list>
#include <tuple>
#include <utility>

#include "table/names.hpp"
#include "table/stamp.hpp"
#include "table/words.hpp"

namespace tenfill::table {
namespace {

/// A label as its numbers, a year first, and the text around them.
struct StepLabel {
  explicit StepLabel(std::string_view label) {
    for (std::size_t at = 0; at < label.size();) {
      const std::size_t end = std::min(label.find_first_not_of("0123456789", at), label.size());
      if (end == at) {
        form += label[at++];
        continue;
      }
      double number = 0;
      (void)parse_plain(label.substr(at, end - at), '.', number);
      const bool year = !dated && end - at == 4 && number >= 1800 && number <= 2200 &&
                        (at == 0 || !is_letter(label[at - 1]));
      numbers.insert(year ? numbers.begin() : numbers.end(), number);
      dated = dated || year;
      form += '#';
      at = end;
    }
  }

  [[nodiscard]] bool names_a_step() const {
    const auto first = std::ranges::find_if(form, is_letter);
    const std::string_view word(first, std::find_if_not(first, form.end(), is_letter));
    return !numbers.empty() && (dated || named_as_step(word) || month_named(word) != 0);
  }

  std::string form;
  std::vector<double> numbers;
  bool dated = false;
};

/// The levels as the file has them: each after the one that its entity had before it.
std::vector<Index> order_in_file(const Levels& steps, const Levels& entities) {
  const bool in_runs = steps.lie_in_runs();
  std::list<Index> order;
  std::vector<std::list<Index>::iterator> places(steps.size(), order.end());
  std::vector<Index> latest(entities.size(), kUnseen);
  for (std::size_t row = 0; row < steps.codes.size(); ++row) {
    const Index step = steps.codes[row];
    const Index before = std::exchange(latest[entities.codes[row]], step);
    if (places[step] != order.end()) continue;
    const auto next = in_runs             ? order.end()
                      : before == kUnseen ? order.begin()
                                          : std::next(places[before]);
    places[step] = order.insert(next, step);
  }
  return {order.begin(), order.end()};
}

/// By their numbers where the labels have one form, and else as in the file.
RowTimes ordered_steps(std::size_t column, const Levels& steps, const Levels& entities) {
  const std::vector<StepLabel> labels(steps.labels.begin(), steps.labels.end());
  std::vector<Index> order = order_in_file(steps, entities);
  if (std::ranges::count(labels, labels[0].form, &StepLabel::form) == std::ssize(labels))
    std::ranges::stable_sort(order, {}, [&](Index k) { return std::tie(labels[k].numbers); });
  std::vector<std::string> names;
  std::vector<Index> place_of(order.size());
  for (const Index level : order) {
    place_of[level] = static_cast<Index>(names.size());
    names.push_back(steps.labels[level]);
  }
  std::vector<Index> places;
  for (const Index level : steps.codes) places.push_back(place_of[level]);
  return RowTimes::of_labels(column, std::move(names), places);
}

}  // namespace

RowKeys find_labelled_steps(const Frame& frame, const std::vector<Wish>& wishes,
                            const std::vector<bool>& unsure) {
  const bool fitted_as_cube = std::ranges::any_of(wishes, &Wish::names_series);
  for (std::size_t k = 0; k < frame.columns.size(); ++k) {
    const FrameColumn& column = frame.columns[k];
    const Wish& wish = wishes[k];
    if (column.content != Content::word || wish.skipped || wish.kind || wish.is_variable() ||
        wish.names_series || frame.count_gaps(k) > 0 ||
        !(named_as_step(column.name) || StepLabel(cell_label(column, 0)).names_a_step()))
      continue;
    const Levels steps = levels_of(column, frame.rows);
    if (!fitted_as_cube && (steps.size() < kFewestCubeSteps || steps.mostly_unique())) continue;
    RowTimes unordered = RowTimes::of_labels(k, steps.labels, steps.codes);
    if (auto stack = find_stack(frame, wishes, unordered, unsure))
      return {ordered_steps(k, steps, stack->entities), std::move(stack)};
  }
  return {};
}

}  // namespace tenfill::table
