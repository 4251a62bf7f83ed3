#pragma once

#include <readstat.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "io/format.hpp"
#include "io/sink.hpp"

/// All that ReadStat tells of a file of Stata, SPSS or SAS.
namespace tenfill::io {

/// A number, a text, or a missing value with a letter, such as Stata's `.a`.
struct StatValue {
  double number = NAN;
  char tag = 0;
  std::string text{};
};

struct StatColumn {
  [[nodiscard]] bool holds_text() const {
    return readstat_type_class(type) == READSTAT_TYPE_CLASS_STRING;
  }
  [[nodiscard]] StatValue at(std::size_t row) const;
  void append(StatValue value);
  /// Whether it is missing, also by one of the declared codes.
  [[nodiscard]] bool is_missing(const StatValue& value) const;

  std::string name;
  std::string label;
  std::string format;
  std::string label_set;
  readstat_type_t type = READSTAT_TYPE_DOUBLE;
  readstat_measure_t measure = READSTAT_MEASURE_UNKNOWN;
  readstat_alignment_t alignment = READSTAT_ALIGNMENT_UNKNOWN;
  std::size_t storage_width = 0;
  int display_width = 0;
  /// The least and the most of each declared range; a single code is both.
  std::vector<std::pair<StatValue, StatValue>> missing;

  std::vector<double> numbers;
  std::string tags;
  std::vector<std::string> texts;
};

struct StatLabels {
  readstat_type_t type = READSTAT_TYPE_DOUBLE;
  std::vector<std::pair<StatValue, std::string>> labels;
};

struct StatTable {
  /// Names the format.
  std::string extension;
  std::size_t rows = 0;
  std::vector<StatColumn> columns;
  std::map<std::string, StatLabels> label_sets;
  std::vector<std::string> notes;
  std::string label;
  std::string name;
  std::string weight;
  int version = 0;
  time_t created = 0;
  readstat_compress_t compression = READSTAT_COMPRESS_NONE;
};

[[nodiscard]] StatTable read_stat_table(const Path& path, const std::string& encoding);

/// Throws InputError for what ReadStat cannot write. Without a sink it only checks.
void write_stat_table(const StatTable& table, const std::string& extension, Sink* sink);

}  // namespace tenfill::io
