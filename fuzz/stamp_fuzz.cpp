#include <cmath>

#include "harness.hpp"
#include "table/numbers.hpp"
#include "table/stamp.hpp"

/// One cell, as a number and as a time.
void tenfill::fuzz::test(std::string_view input) {
  if (const auto numeral = table::parse_numeral(input, input.size() % 2 == 0 ? '.' : ',')) {
    const table::NumberStyle style{.most_decimals = numeral->decimals, .spread = 2.5};
    if (std::isfinite(numeral->value))
      require(table::parse_numeral(style.fill(numeral->value), '.').has_value());
  }
  const auto stamp = table::Stamp::parse(input);
  if (!stamp) return;
  require(stamp->moment(true) || stamp->moment(false));
  (void)stamp->spell(stamp->moment(true).value_or(table::Moment{}).local + table::kWeek, true, true,
                     false);
}
