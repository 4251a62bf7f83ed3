#include "table/arrow.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/memory.hpp"
#include "core/scan.hpp"
#include "table/ids.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

/// One batch's part of a column.
struct Chunk {
  [[nodiscard]] static bool bit(const void* bits, std::size_t at) {
    return ((static_cast<const std::uint8_t*>(bits)[at / 8] >> (at % 8)) & 1) != 0;
  }
  [[nodiscard]] bool valid(std::size_t k) const {
    return array->null_count == 0 || array->buffers[0] == nullptr ||
           bit(array->buffers[0], offset + k);
  }
  /// Buffers need not be aligned.
  template <class T>
  [[nodiscard]] T at(std::size_t k) const {
    T value;
    std::memcpy(&value, static_cast<const char*>(array->buffers[1]) + (offset + k) * sizeof(T),
                sizeof(T));
    return value;
  }

  const ArrowArray* array;
  std::size_t offset;
  std::size_t rows;
};

Chunk whole_of(const ArrowArray& array) {
  return {&array, static_cast<std::size_t>(array.offset), static_cast<std::size_t>(array.length)};
}

/// Calls `use` with a value of the type that a format names, if that is a plain number.
template <class Use>
bool with_number_type(std::string_view format, Use use) {
  const auto is = [&](std::string_view code, auto type) {
    return format == code && (use(type), true);
  };
  return is("g", double{}) || is("f", float{}) || is("l", std::int64_t{}) ||
         is("i", std::int32_t{}) || is("s", std::int16_t{}) || is("c", std::int8_t{}) ||
         is("L", std::uint64_t{}) || is("I", std::uint32_t{}) || is("S", std::uint16_t{}) ||
         is("C", std::uint8_t{});
}

bool is_text(std::string_view format) { return format == "u" || format == "U" || format == "vu"; }

std::string_view text_at(std::string_view format, const Chunk& chunk, std::size_t k) {
  const auto between = [&]<class T>(T /*offsets*/) {
    const T begin = chunk.at<T>(k);
    return std::string_view(static_cast<const char*>(chunk.array->buffers[2]) + begin,
                            chunk.at<T>(k + 1) - begin);
  };
  if (format != "vu") return format == "u" ? between(std::int32_t{}) : between(std::int64_t{});
  // A view holds up to twelve bytes itself, and else says where they are.
  struct View {
    std::int32_t size, prefix, buffer, begin;
  };
  const auto view = chunk.at<View>(k);
  const char* own =
      static_cast<const char*>(chunk.array->buffers[1]) + (chunk.offset + k) * sizeof view;
  return {view.size <= 12
              ? own + sizeof view.size
              : static_cast<const char*>(chunk.array->buffers[2 + view.buffer]) + view.begin,
          static_cast<std::size_t>(view.size)};
}

/// Seconds, milliseconds, microseconds or nanoseconds as ticks.
Ticks ticks_of(std::int64_t count, char unit) {
  if (unit == 'n') return floor_to(count, 1000) / 1000;
  const Ticks size = unit == 's' ? kSecond : unit == 'm' ? 1000 : unit == 'D' ? kDay : 1;
  constexpr Ticks kFarthest = 250'000'000'000 * kSecond;
  return count > kFarthest / size || count < -kFarthest / size ? kNoTime : count * size;
}

/// A date, a timestamp, a time of day or a duration.
Ticks ticks_at(std::string_view format, const Chunk& chunk, std::size_t k) {
  const bool narrow = format == "tdD" || format == "tts" || format == "ttm";
  return ticks_of(narrow ? chunk.at<std::int32_t>(k) : chunk.at<std::int64_t>(k), format[2]);
}

/// The offset of a zone such as "+05:30"; 0 for a named one.
Ticks zone_offset(std::string_view format) {
  const std::string_view zone = format.substr(std::min<std::size_t>(format.size(), 4));
  if (zone.size() != 6 || zone[3] != ':' || !all_digits(zone.substr(1, 2)) ||
      !all_digits(zone.substr(4)))
    return 0;
  const auto two = [&](std::size_t at) { return 10 * (zone[at] - '0') + zone[at + 1] - '0'; };
  return (zone[0] == '-' ? -1 : 1) * (two(1) * kHour + two(4) * kMinute);
}

/// A decimal of 128 bits, whose format is "d:precision,scale".
std::optional<double> decimal_scale(std::string_view format) {
  if (!format.starts_with("d:") ||
      (std::ranges::count(format, ',') != 1 && !format.ends_with(",128")))
    return std::nullopt;
  int scale = 0;
  std::from_chars(format.data() + format.find(',') + 1, format.data() + format.size(), scale);
  return std::pow(10.0, scale);
}

/// Any cell as a label; empty for a type that has none.
std::string label_at(std::string_view format, const Chunk& chunk, std::size_t k) {
  if (is_text(format)) return std::string(text_at(format, chunk, k));
  if (format == "b")
    return Chunk::bit(chunk.array->buffers[1], chunk.offset + k) ? "True" : "False";
  std::string label;
  with_number_type(format, [&]<class T>(T /*type*/) {
    label = std::is_integral_v<T> ? std::to_string(chunk.at<T>(k))
                                  : NumberStyle().exact(static_cast<double>(chunk.at<T>(k)));
  });
  const bool timed =
      format.starts_with("tt") || format.starts_with("td") || format.starts_with("ts");
  const Ticks ticks = timed ? ticks_at(format, chunk, k) : kNoTime;
  if (ticks == kNoTime) return label;
  return format[1] == 't' ? iso_text({ticks}, true).substr(11) : iso_text({ticks}, false);
}

class ArrowColumn {
 public:
  ArrowColumn(const ArrowSchema& field, std::span<const ArrowArray> batches, std::size_t column)
      : field_(field), format_(field.format), name_(field.name == nullptr ? "" : field.name) {
    for (const ArrowArray& batch : batches) {
      const ArrowArray* array = batch.children[column];
      chunks_.push_back({array, static_cast<std::size_t>(array->offset + batch.offset),
                         static_cast<std::size_t>(batch.length)});
    }
  }

  [[nodiscard]] bool is(std::string_view format) const {
    return field_.dictionary == nullptr && format_ == format;
  }
  [[nodiscard]] const Chunk& chunk(std::size_t batch) const { return chunks_[batch]; }

  [[nodiscard]] FrameColumn read() const {
    if (field_.dictionary != nullptr) return dictionary();
    if (format_.starts_with("td") || format_.starts_with("ts")) {
      const Ticks zone = format_[1] == 's' ? zone_offset(format_) : 0;
      return FrameColumn::of_times(name_,
                                   each(Moment{kNoTime}, [&](const Chunk& chunk, std::size_t k) {
                                     const Ticks utc = ticks_at(format_, chunk, k);
                                     return Moment{utc == kNoTime ? utc : utc + zone, zone};
                                   }));
    }
    if (auto values = numbers()) return FrameColumn::of_numbers(name_, std::move(*values));
    IdTable labels;
    std::vector<Index> codes = each(kUnseen, [&](const Chunk& chunk, std::size_t k) {
      return is_text(format_) ? labels.add(text_at(format_, chunk, k))
                              : labels.add(label_at(format_, chunk, k));
    });
    FrameColumn column = FrameColumn::of_labels(name_, std::move(codes), labels.texts());
    column.declared = !is_text(format_) && format_ != "l" && format_ != "L";
    return column;
  }

 private:
  template <class T, class Read>
  [[nodiscard]] std::vector<T> each(T absent, Read read) const {
    // These types have no validity buffer.
    const bool bare = format_ == "n" || format_.starts_with('+');
    std::vector<T> cells;
    for (const Chunk& chunk : chunks_) {
      if (cells.empty()) cells.reserve(chunk.rows);
      for (std::size_t k = 0; k < chunk.rows; ++k)
        cells.push_back(!bare && chunk.valid(k) ? read(chunk, k) : absent);
    }
    return cells;
  }

  /// Empty for another type, and for ids that a double cannot hold.
  [[nodiscard]] std::optional<Values> numbers() const {
    constexpr double kGap = std::numeric_limits<double>::quiet_NaN();
    if (const auto scale = decimal_scale(format_)) {
      return each(kGap, [&](const Chunk& chunk, std::size_t k) {
        return static_cast<double>(chunk.at<__int128>(k)) / *scale;
      });
    }
    if (format_.starts_with("tD")) {
      return each(kGap, [&](const Chunk& chunk, std::size_t k) {
        return static_cast<double>(ticks_at(format_, chunk, k)) / kSecond;
      });
    }
    if (format_ == "f")
      return each(float{NAN}, [](const Chunk& chunk, std::size_t k) { return chunk.at<float>(k); });
    std::optional<Values> values;
    with_number_type(format_, [&]<class T>(T /*type*/) {
      std::vector<double> cells = each(kGap, [](const Chunk& chunk, std::size_t k) {
        return static_cast<double>(chunk.at<T>(k));
      });
      if (std::ranges::none_of(cells, [](double cell) { return std::abs(cell) >= 0x1p53; }))
        values = std::move(cells);
    });
    return values;
  }

  /// Each batch may have a dictionary of its own.
  [[nodiscard]] FrameColumn dictionary() const {
    IdTable labels;
    const ArrowArray* current = nullptr;
    std::vector<Index> places;
    std::vector<Index> codes;
    with_number_type(format_, [&]<class T>(T /*type*/) {
      codes = each(kUnseen, [&](const Chunk& chunk, std::size_t k) {
        if (std::exchange(current, chunk.array) != chunk.array) {
          const Chunk words = whole_of(*chunk.array->dictionary);
          places.clear();
          for (std::size_t word = 0; word < words.rows; ++word)
            places.push_back(words.valid(word)
                                 ? labels.add(label_at(field_.dictionary->format, words, word))
                                 : kUnseen);
        }
        const auto index = static_cast<std::size_t>(chunk.at<T>(k));
        if (index >= places.size())
          throw InputError("column " + shown(name_) + " has an index outside its dictionary");
        return places[index];
      });
    });
    FrameColumn column = FrameColumn::of_labels(name_, std::move(codes), labels.texts());
    column.declared = true;
    column.ordered = (field_.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
    return column;
  }

  const ArrowSchema& field_;
  std::string_view format_;
  std::string name_;
  std::vector<Chunk> chunks_;
};

/// Columns of doubles as one block of rows, which is likely to be the grid.
Values interleaved(const std::vector<const ArrowColumn*>& columns, std::size_t batches,
                   std::size_t rows) {
  constexpr std::size_t kBand = 128;
  constexpr std::size_t kShare = 64 * kBand;
  const std::size_t width = columns.size();
  Buffer<double> block(rows * width);
  for (std::size_t batch = 0, first = 0; batch < batches;
       first += columns[0]->chunk(batch++).rows) {
    const std::size_t count = columns[0]->chunk(batch).rows;
    run_blocks(count, kShare, [&](std::size_t begin, std::size_t end) {
      for (std::size_t from = begin; from < end; from += kBand) {
        for (std::size_t j = 0; j < width; ++j) {
          const Chunk chunk = columns[j]->chunk(batch);
          for (std::size_t k = from; k < std::min(count, from + kBand); ++k) {
            block[(first + k) * width + j] =
                either<double>(chunk.valid(k), chunk.at<double>(k), NAN);
          }
        }
      }
    });
  }
  return block;
}

}  // namespace

Frame frame_of_arrow(const ArrowSchema& schema, std::span<const ArrowArray> batches) {
  if (std::string_view(schema.format) != "+s") throw InputError("the Arrow data is not a table");
  Frame frame;
  for (const ArrowArray& batch : batches) frame.rows += static_cast<std::size_t>(batch.length);
  const auto width = static_cast<std::size_t>(schema.n_children);
  if (frame.rows >= kUnseen) throw InputError("the table has more than four billion rows");
  require_memory(static_cast<double>(frame.rows) * static_cast<double>(width) * sizeof(double),
                 "the table");
  std::vector<ArrowColumn> columns;
  for (std::size_t k = 0; k < width; ++k) columns.emplace_back(*schema.children[k], batches, k);
  std::vector<const ArrowColumn*> doubles;
  for (const ArrowColumn& column : columns) {
    if (column.is("g")) doubles.push_back(&column);
  }
  const Values block =
      doubles.empty() ? Values() : interleaved(doubles, batches.size(), frame.rows);
  for (std::size_t k = 0, shared = 0; k < width; ++k) {
    const char* name = schema.children[k]->name;
    frame.columns.push_back(columns[k].is("g")
                                ? FrameColumn{.name = name == nullptr ? "" : name,
                                              .numbers = {block, shared++, doubles.size()}}
                                : columns[k].read());
  }
  return frame;
}

}  // namespace tenfill::table
