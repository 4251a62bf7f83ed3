#include "table/stamp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "table/words.hpp"

namespace tenfill::table {
namespace {

constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                            "May",       "June",     "July",     "August",
                                            "September", "October",  "November", "December"};
/// In German, Dutch, French, Spanish, Italian and Portuguese, where they do not begin the English.
constexpr std::string_view kOtherMonthNames[] = {
    "jän|jänner|januari|janv|janvier|ene|enero|gen|gennaio|janeiro",
    "februari|fév|févr|février|febrero|febbraio|fev|fevereiro",
    "mär|märz|mrz|mrt|maart|mars|marzo|março",
    "avr|avril|abr|abril|aprile",
    "mai|mei|mayo|mag|maggio|maio",
    "juni|juin|junio|giu|giugno|junho",
    "juli|juil|juillet|julio|lug|luglio|julho",
    "augustus|août|aoû|ago|agosto",
    "septembre|septiembre|set|settembre|setembro",
    "okt|oktober|octobre|octubre|ott|ottobre|out|outubro",
    "novembre|noviembre|novembro",
    "dez|dezember|déc|décembre|dic|diciembre|dicembre|dezembro"};
constexpr std::string_view kDayNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                          "Friday", "Saturday", "Sunday"};
/// Zones by their hours from UTC. Only the change between a zone's two names matters to a grid.
constexpr std::pair<std::string_view, int> kZoneNames[] = {
    {"z|utc|gmt|wet", 0}, {"bst|cet|west", 1}, {"cest|eet", 2}, {"eest", 3}, {"edt", -4},
    {"est|cdt", -5},      {"cst|mdt", -6},     {"mst|pdt", -7}, {"pst", -8}};

/// The place, from 1, of the name that starts with `word`; 0 if there is none.
int place_of_name(std::string_view word, std::span<const std::string_view> names) {
  const auto same = [](char a, char b) { return (a | 0x20) == (b | 0x20); };
  for (std::size_t k = 0; k < names.size() && word.size() >= 3; ++k) {
    if (std::ranges::equal(word, names[k].substr(0, word.size()), same)) {
      return static_cast<int>(k) + 1;
    }
  }
  return 0;
}

int digits_value(std::string_view digits) {
  int value = 0;
  for (const char digit : digits.substr(0, 9)) value = value * 10 + (digit - '0');
  return value;
}

/// Whether the text is a time of day such as 18.00.00, which no date can be.
bool is_dotted_clock(std::string_view text) {
  if (text.size() < 7 || text.size() > 8 || !text.ends_with(".00") || text[text.size() - 6] != '.')
    return false;
  const int minute = digits_value(text.substr(text.size() - 5, 2));
  return minute == 0 || minute > 12;
}

/// The length of the punctuation that `text` starts with; 0 if a time cannot hold it.
std::size_t punctuation_length(std::string_view text) {
  if (std::string_view("-/:., +_").find(text[0]) != std::string_view::npos) return 1;
  for (const std::string_view mark : {"年", "月", "日", "\u00A0", "\u202F"}) {
    if (text.starts_with(mark)) return mark.size();
  }
  return 0;
}

/// The length of the word that `text` starts with: letters, also those of Latin-1 with accents.
std::size_t word_length(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && (is_letter(text[size]) || text[size] == '\xC3'))
    size += is_letter(text[size]) ? 1 : 2;
  return std::min(size, text.size());
}

}  // namespace

int month_named(std::string_view word) {
  if (word.ends_with('.')) word.remove_suffix(1);
  if (const int month = place_of_name(word, kMonthNames)) return month;
  const auto other = std::ranges::find_if(
      kOtherMonthNames, [&](std::string_view names) { return is_among(word, names); });
  return other == std::end(kOtherMonthNames) ? 0 : static_cast<int>(other - kOtherMonthNames) + 1;
}

std::string_view month_name(int month) { return kMonthNames[month - 1]; }

std::optional<Stamp> Stamp::parse(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  if (text.size() < 4 || text.size() > kLongest) return std::nullopt;
  if (!is_digit(text[0]) && !is_letter(text[0])) return std::nullopt;
  Stamp stamp;
  stamp.text_ = text;
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    const std::string_view rest = text.substr(at);
    if (is_digit(rest[0])) {
      size = std::ranges::find_if_not(rest, is_digit) - rest.begin();
      if (!stamp.add_number(at, size)) return std::nullopt;
    } else if (is_letter(rest[0])) {
      size = word_length(rest);
      if (!stamp.add_word(at, size)) return std::nullopt;
    } else if (size = punctuation_length(rest); size == 0) {
      return std::nullopt;
    }
  }
  if (!stamp.decide_date() || (!stamp.moment(true) && !stamp.moment(false))) return std::nullopt;
  return stamp;
}

const Stamp::Part* Stamp::find(Role role) const {
  for (std::size_t k = 0; k < count_; ++k) {
    if (parts_[k].role == role) return &parts_[k];
  }
  return nullptr;
}

int Stamp::value(Role role, int otherwise) const {
  const Part* part = find(role);
  return part != nullptr ? part->value : otherwise;
}

char Stamp::before(const Part& part) const { return part.begin > 0 ? text_[part.begin - 1] : ' '; }

bool Stamp::add(std::size_t begin, std::size_t size, Role role, int value) {
  if (count_ == parts_.size()) return false;
  if (role >= Role::year && find(role) != nullptr) return false;
  if (role == Role::undecided || (role >= Role::year && role <= Role::day)) ++date_parts_;
  parts_[count_++] = {static_cast<std::uint8_t>(begin), static_cast<std::uint8_t>(size), role,
                      value};
  return true;
}

bool Stamp::add_word(std::size_t begin, std::size_t size) {
  const std::string_view word = text_.substr(begin, size);
  if (is_among(word, "t|q|st|nd|rd|th|at|de")) return count_ > 0 || is_among(word, "q");
  if (is_among(word, "am|pm")) return add(begin, size, Role::meridiem, is_among(word, "pm"));
  if (place_of_name(word, kDayNames) != 0) return add(begin, size, Role::weekday, 0);
  for (const auto& [names, hours] : kZoneNames) {
    if (!is_among(word, names)) continue;
    if (offset_sign_ == 0) offset_ = 60 * hours;
    return count_ > 0;
  }
  const int month = month_named(word);
  return month != 0 && add(begin, size, Role::month_name, month);
}

/// Digits without separators: a year of four, and two for each other role.
bool Stamp::add_packed(std::size_t begin, std::size_t size, std::initializer_list<Role> roles) {
  for (const Role role : roles) {
    const std::size_t length = role == Role::year ? 4 : 2;
    if (size < length) break;
    if (!add(begin, length, role, digits_value(text_.substr(begin, length)))) return false;
    begin += length;
    size -= length;
  }
  return size == 0;
}

bool Stamp::add_number(std::size_t begin, std::size_t size) {
  const int value = digits_value(text_.substr(begin, size));
  if (count_ == 0 && size >= 8) {
    return add_packed(
        begin, size, {Role::year, Role::month, Role::day, Role::hour, Role::minute, Role::seconds});
  }
  if (find(Role::hour) != nullptr) {
    const bool late_year = size == 4 && date_parts_ == 2 && text_[begin - 1] == ' ';
    return late_year ? add(begin, size, Role::undecided, value) : add_clock_part(begin, size);
  }
  if (date_parts_ == 3 || text_.substr(begin + size).starts_with(':') || is_dotted_clock(text_)) {
    if (size <= 2) return add(begin, size, Role::hour, value);
    return date_parts_ == 3 && add_packed(begin, size, {Role::hour, Role::minute, Role::seconds});
  }
  const bool quarter = begin > 0 && (text_[begin - 1] | 0x20) == 'q';
  return (size <= 2 || size == 4) &&
         add(begin, size, quarter ? Role::quarter : Role::undecided, value);
}

bool Stamp::add_clock_part(std::size_t begin, std::size_t size) {
  const char mark = text_[begin - 1];
  int value = digits_value(text_.substr(begin, size));
  if (offset_sign_ != 0) {
    offset_ += offset_sign_ * std::min(value, 59);
    return mark == ':' && size == 2 && add(begin, size, Role::other, 0);
  }
  if (mark == '+' || mark == '-') {
    if (size > 4 || date_parts_ == 0) return false;
    offset_sign_ = mark == '+' ? 1 : -1;
    offset_ = offset_sign_ * (size > 2 ? value / 100 * 60 + value % 100 : value * 60);
    return true;
  }
  if (find(Role::seconds) != nullptr) {
    value = digits_value(text_.substr(begin, std::min<std::size_t>(size, 6)));
    for (std::size_t k = size; k < 6; ++k) value *= 10;
    return (mark == '.' || mark == ',') && add(begin, size, Role::fraction, value);
  }
  const Role role = find(Role::minute) != nullptr ? Role::seconds : Role::minute;
  return size == 2 && (mark == ':' || mark == '.') && add(begin, size, role, value);
}

bool Stamp::decide_date() {
  if (date_parts_ == 0) return find(Role::minute) != nullptr;
  std::array<Part*, 3> open{};
  std::size_t count = 0;
  for (Part& part : std::span(parts_).first(count_)) {
    if (part.role == Role::undecided && count < open.size()) open[count++] = &part;
  }
  if (count == 0) return date_parts_ == 3 && has_date();
  if (date_parts_ == 1 || date_parts_ > 3 || has_date()) return false;
  const bool year_first = open[0]->size == 4;
  Part& year = *open[year_first ? 0 : count - 1];
  const std::span<Part*> rest = std::span(open).subspan(year_first ? 1 : 0, count - 1);
  const bool named = count < date_parts_;
  year.role = Role::year;
  if (year.size < 4) {
    // 24-01-13 could be in any of three orders, and 1.2.10 is a version.
    const bool version = before(year) == '.' && year.begin < 6;
    if (year.size < 2 || date_parts_ < 3 || (!named && (before(year) == '-' || version)))
      return false;
    year.value += year.value < 69 ? 2000 : 1900;
  }
  if (rest.size() == 2) {
    rest[0]->role = year_first ? Role::month : Role::first;
    rest[1]->role = year_first ? Role::day : Role::second;
  } else if (rest.size() == 1) {
    rest[0]->role = named ? Role::day : Role::month;
    const char mark = before(*open[count - 1]);
    if (!named && (mark == '.' || mark == ',' || mark == ' ' || mark == '_')) return false;
  }
  return year.value >= 1000 && year.value < 3000;
}

bool Stamp::dotted() const { return either_order() && before(*find(Role::second)) == '.'; }

bool Stamp::unpadded_date() const {
  return std::ranges::any_of(std::span(parts_).first(count_), [](const Part& part) {
    return part.size == 1 && part.role >= Role::month && part.role <= Role::second;
  });
}

bool Stamp::unpadded_hour() const {
  return find(Role::hour) != nullptr && find(Role::hour)->size == 1;
}

std::optional<Moment> Stamp::moment(bool day_first) const {
  Date date{.year = 1970, .month = 1, .day = 1};
  int hour = 0;
  Ticks clock = 0;
  for (const Part& part : std::span(parts_).first(count_)) {
    switch (part.role) {
      case Role::year:
        date.year = part.value;
        break;
      case Role::quarter:
        date.month = 3 * part.value - 2;
        break;
      case Role::month:
      case Role::month_name:
        date.month = part.value;
        break;
      case Role::day:
        date.day = part.value;
        break;
      case Role::first:
        (day_first ? date.day : date.month) = part.value;
        break;
      case Role::second:
        (day_first ? date.month : date.day) = part.value;
        break;
      case Role::hour:
        hour = part.value;
        break;
      case Role::meridiem:
        hour = hour % 12 + 12 * part.value;
        break;
      case Role::minute:
        clock += part.value * kMinute;
        break;
      case Role::seconds:
        clock += part.value * kSecond;
        break;
      case Role::fraction:
        clock += part.value;
        break;
      default:
        break;
    }
  }
  if (!date.exists() || hour > 24 || clock > kHour || value(Role::seconds, 0) > 60)
    return std::nullopt;
  return Moment{date.ticks() + hour * kHour + clock, offset_ * kMinute};
}

std::string Stamp::spell(Ticks local, bool day_first, bool pad_date, bool pad_hour) const {
  const Date date = Date::of(local);
  const Ticks clock = local - floor_to(local, kDay);
  const Ticks hour =
      find(Role::meridiem) != nullptr ? (clock / kHour + 11) % 12 + 1 : clock / kHour;
  const auto two = [](Ticks value, bool pad) { return fmt::format("{:0{}}", value, pad ? 2 : 1); };
  const auto name = [](std::string_view full, const Part& part) {
    return std::string(part.size > 3 ? full : full.substr(0, 3));
  };
  std::string text;
  std::size_t done = 0;
  for (const Part& part : std::span(parts_).first(count_)) {
    text += text_.substr(done, part.begin - done);
    done = part.begin + part.size;
    switch (part.role) {
      case Role::year:
        text += two(part.size == 2 ? date.year % 100 : date.year, true);
        break;
      case Role::quarter:
        text += two((date.month + 2) / 3, false);
        break;
      case Role::month:
        text += two(date.month, pad_date);
        break;
      case Role::month_name:
        text += name(kMonthNames[date.month - 1], part);
        break;
      case Role::day:
        text += two(date.day, pad_date);
        break;
      case Role::first:
        text += two(day_first ? date.day : date.month, pad_date);
        break;
      case Role::second:
        text += two(day_first ? date.month : date.day, pad_date);
        break;
      case Role::weekday:
        text += name(kDayNames[weekday_of(local)], part);
        break;
      case Role::hour:
        text += two(hour, pad_hour);
        break;
      case Role::minute:
        text += two(clock / kMinute % 60, true);
        break;
      case Role::seconds:
        text += two(clock / kSecond % 60, true);
        break;
      case Role::fraction:
        text += fmt::format("{:06}000", clock % kSecond).substr(0, part.size);
        break;
      case Role::meridiem:
        text += clock < 12 * kHour ? "AM" : "PM";
        break;
      default:
        text += text_.substr(part.begin, part.size);
    }
  }
  return text += text_.substr(done);
}

std::optional<Moment> moment_of_label(const std::string& label) {
  const std::string text = label.size() == 4 ? label + "-01" : label;
  const auto stamp = Stamp::parse(text);
  return stamp && stamp->has_date() && !stamp->either_order() ? stamp->moment(true) : std::nullopt;
}

}  // namespace tenfill::table
