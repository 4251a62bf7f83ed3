#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "core/memory.hpp"
#include "io/typed/stat_table.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

StatValue stat_value(readstat_value_t value) {
  if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING)
    return {.text = or_empty(readstat_string_value(value))};
  if (readstat_value_is_tagged_missing(value) != 0) return {.tag = readstat_value_tag(value)};
  return {readstat_value_is_system_missing(value) != 0 ? NAN : readstat_double_value(value)};
}

struct StatReader {
  void on_metadata(readstat_metadata_t* about) {
    constexpr double kBytesPerCell = 32;
    require_memory(
        kBytesPerCell * readstat_get_row_count(about) * std::max(readstat_get_var_count(about), 0),
        "the table");
    table.label = or_empty(readstat_get_file_label(about));
    table.name = or_empty(readstat_get_table_name(about));
    table.version = readstat_get_file_format_version(about);
    table.created = readstat_get_creation_time(about);
    table.compression = readstat_get_compression(about);
  }

  void on_note(int /*index*/, const char* note) { table.notes.push_back(or_empty(note)); }

  void on_variable(int /*index*/, readstat_variable_t* variable, const char* label_set) {
    StatColumn column{.name = or_empty(readstat_variable_get_name(variable)),
                      .label = or_empty(readstat_variable_get_label(variable)),
                      .format = or_empty(readstat_variable_get_format(variable)),
                      .label_set = or_empty(label_set),
                      .type = readstat_variable_get_type(variable),
                      .measure = readstat_variable_get_measure(variable),
                      .alignment = readstat_variable_get_alignment(variable),
                      .storage_width = readstat_variable_get_storage_width(variable),
                      .display_width = readstat_variable_get_display_width(variable)};
    for (int k = 0; k < readstat_variable_get_missing_ranges_count(variable); ++k) {
      column.missing.emplace_back(stat_value(readstat_variable_get_missing_range_lo(variable, k)),
                                  stat_value(readstat_variable_get_missing_range_hi(variable, k)));
    }
    table.columns.push_back(std::move(column));
  }

  void on_weight(readstat_variable_t* variable) {
    table.weight = or_empty(readstat_variable_get_name(variable));
  }

  void on_value(int row, readstat_variable_t* variable, readstat_value_t value) {
    table.columns.at(readstat_variable_get_index(variable)).append(stat_value(value));
    table.rows = static_cast<std::size_t>(row) + 1;
  }

  void on_label(const char* set, readstat_value_t value, const char* label) {
    StatLabels& labels = table.label_sets[or_empty(set)];
    labels.type = readstat_value_type(value);
    labels.labels.emplace_back(stat_value(value), or_empty(label));
  }

  StatTable table;
  /// An exception must not pass through ReadStat's C.
  std::exception_ptr failure;
};

template <auto Member>
struct Handler;

template <class... Arguments, void (StatReader::*Member)(Arguments...)>
struct Handler<Member> {
  static int call(Arguments... arguments, void* context) {
    auto* reader = static_cast<StatReader*>(context);
    try {
      (reader->*Member)(arguments...);
      return READSTAT_HANDLER_OK;
    } catch (...) {
      reader->failure = std::current_exception();
      return READSTAT_HANDLER_ABORT;
    }
  }
};

}  // namespace

StatValue StatColumn::at(std::size_t row) const {
  return holds_text() ? StatValue{.text = texts[row]} : StatValue{numbers[row], tags[row]};
}

void StatColumn::append(StatValue value) {
  if (holds_text()) return texts.push_back(std::move(value.text));
  numbers.push_back(value.number);
  tags += value.tag;
}

bool StatColumn::is_missing(const StatValue& value) const {
  if (holds_text() ? value.text.empty() : std::isnan(value.number)) return true;
  return std::ranges::any_of(missing, [&](const auto& range) {
    return holds_text() ? value.text == range.first.text
                        : range.first.number <= value.number && value.number <= range.second.number;
  });
}

StatTable read_stat_table(const Path& path, const std::string& encoding) {
  const std::unique_ptr<readstat_parser_t, decltype(&readstat_parser_free)> parser(
      readstat_parser_init(), &readstat_parser_free);
  readstat_set_metadata_handler(parser.get(), Handler<&StatReader::on_metadata>::call);
  readstat_set_note_handler(parser.get(), Handler<&StatReader::on_note>::call);
  readstat_set_variable_handler(parser.get(), Handler<&StatReader::on_variable>::call);
  readstat_set_fweight_handler(parser.get(), Handler<&StatReader::on_weight>::call);
  readstat_set_value_handler(parser.get(), Handler<&StatReader::on_value>::call);
  readstat_set_value_label_handler(parser.get(), Handler<&StatReader::on_label>::call);
  if (!encoding.empty()) readstat_set_file_character_encoding(parser.get(), encoding.c_str());

  StatReader reader;
  const std::string extension = reader.table.extension = extension_of(path);
  const auto parse = extension == ".dta"        ? readstat_parse_dta
                     : extension == ".por"      ? readstat_parse_por
                     : extension == ".xpt"      ? readstat_parse_xport
                     : extension == ".sas7bdat" ? readstat_parse_sas7bdat
                                                : readstat_parse_sav;
  const readstat_error_t status = parse(parser.get(), path.c_str(), &reader);
  if (reader.failure) std::rethrow_exception(reader.failure);
  const bool recoding =
      status == READSTAT_ERROR_CONVERT_BAD_STRING || status == READSTAT_ERROR_UNSUPPORTED_CHARSET;
  if (status != READSTAT_OK) {
    throw InputError(fmt::format(
        "it cannot be read as a {} file: {}{}", extension, readstat_error_message(status),
        recoding ? "; name its encoding, as in --encoding windows-1252" : ""));
  }
  for (const StatColumn& column : reader.table.columns) {
    if (column.numbers.size() + column.texts.size() != reader.table.rows)
      throw InputError("it is truncated: its last row is not whole");
  }
  return std::move(reader.table);
}

}  // namespace tenfill::io
