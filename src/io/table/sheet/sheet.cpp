#include "io/table/sheet/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "table/words.hpp"
#include "tenfill/error.hpp"

namespace tenfill::table {
namespace {

/// How much of a mapped file is resident at a time.
constexpr std::size_t kResidentBytes = std::size_t{4} << 20;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

const char* past_blanks(const char* at, const char* limit) {
  while (at < limit && (*at == ' ' || *at == '\t')) ++at;
  return at;
}

constexpr int kScanBytes = 32;

/// A bit for each of the next bytes that is the separator, a quote, a tab or a line end.
inline std::uint32_t notable_bytes(const char* block, char separator) {
  unsigned char flags[kScanBytes];
#pragma omp simd
  for (int k = 0; k < kScanBytes; ++k) {
    const auto byte = static_cast<unsigned char>(block[k]);
    flags[k] = int{block[k] == separator} | int{byte == '"'} | int{byte <= '\r'};
  }
  std::uint32_t marks = 0;
  for (int k = 0; k < kScanBytes; k += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &flags[k], sizeof eight);
    marks |= static_cast<std::uint32_t>((eight * 0x0102040810204080) >> 56) << k;
  }
  return marks;
}

/// Counts LF, CRLF and a lone CR as one each.
std::size_t count_line_ends(std::string_view text) {
  constexpr std::size_t kBlock = 240;  // A block's count fits a byte, so the loop vectorises well.
  if (text.empty()) return 0;
  std::size_t count = is_line_end(text.back()) ? 1 : 0;
  for (std::size_t from = 0; from + 1 < text.size(); from += kBlock) {
    const std::size_t to = std::min(from + kBlock, text.size() - 1);
    unsigned char here = 0;
#pragma omp simd reduction(+ : here)
    for (std::size_t k = from; k < to; ++k) {
      here += int{text[k] == '\n'} | (int{text[k] == '\r'} & int{text[k + 1] != '\n'});
    }
    count += here;
  }
  return count;
}

}  // namespace

std::string_view Row::text(std::size_t column) const {
  return column < fields.size() ? bare(fields[column]) : std::string_view();
}

std::size_t Row::filled() const {
  return std::ranges::count_if(fields, [](std::string_view field) { return !bare(field).empty(); });
}

std::string Sheet::place(std::size_t offset) const {
  return fmt::format("line {}", count_line_ends(text.substr(0, offset)) + 1);
}

std::string Sheet::describe() const {
  if (separator == kOneColumn) return "one column of text";
  if (separator == kBlanks) return "text separated by spaces";
  if (separator == '\t') return "text separated by tabs";
  return fmt::format("text separated by \"{}\"", separator_text(separator));
}

void Sheet::fail(std::size_t offset, std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", place(offset), cause));
}

std::size_t Sheet::line_from(std::size_t offset) const {
  if (offset <= start) return start;
  std::size_t at = offset - 1;
  while (at < text.size() && !is_line_end(text[at])) ++at;
  if (at >= text.size()) return text.size();
  return at + (text.substr(at, 2) == "\r\n" ? 2 : 1);
}

void Sheet::require_utf8(std::size_t from, std::size_t to) const {
  const std::size_t bad = find_invalid_utf8(text.substr(from, to - from));
  if (bad == std::string_view::npos) return;
  fail(from + bad,
       "this is not UTF-8 text; name its encoding, as in --encoding windows-1252 or "
       "--encoding utf-16");
}

std::size_t Sheet::count_lines(std::size_t from, std::size_t to) const {
  std::size_t count = from < to && !is_line_end(text[to - 1]) ? 1 : 0;
  while (from < to) {
    const std::size_t stop = std::min(to, line_from(from + kResidentBytes));
    require_utf8(from, stop);
    count += count_line_ends(text.substr(from, stop - from));
    release(from, stop);
    from = stop;
  }
  return count;
}

RowReader::RowReader(const Sheet& sheet, std::size_t from, std::size_t to, char separator)
    : sheet_(sheet), at_(from), to_(to), released_(from), separator_(separator) {
  for (const char stop : {'\n', '\r', separator, separator == kBlanks ? '\t' : separator}) {
    stops_[static_cast<unsigned char>(stop)] = true;
  }
}

const char* RowReader::past_quotes(const char* at, const char* limit) const {
  const char* open = at;
  while (open < limit && *open == ' ') ++open;
  if (open == limit || *open != '"') return at;
  while (open < limit && *open == '"') {
    open = std::find(open + 1, limit, '"');
    if (open == limit) sheet_.fail(at_, "a quote is opened and never closed");
    ++open;
  }
  return open;
}

inline const char* RowReader::field_end(const char* at, const char* limit) const {
  if (at < limit && (*at == '"' || *at == ' ')) [[unlikely]]
    at = past_quotes(at, limit);
  for (;; ++at) {
    while (at < limit && !stops_[static_cast<unsigned char>(*at)]) ++at;
    const bool lone_colon =
        separator_ == kDoubleColon && at < limit && *at == ':' && (at + 1 == limit || at[1] != ':');
    if (!lone_colon) return at;
  }
}

/// Finds separators a block at a time, since a branch for each byte mispredicts at each field.
inline const char* RowReader::split_plain(const char* at, const char* limit, Row& row) const {
  if (separator_ == kDoubleColon || separator_ == kOneColumn) return nullptr;
  row.fields.clear();
  for (const char* block = at;
       limit - block >= kScanBytes && row.fields.size() + kScanBytes < kMaxColumns;
       block += kScanBytes) {
    for (std::uint32_t marks = notable_bytes(block, separator_); marks != 0; marks &= marks - 1) {
      const char* const end = block + std::countr_zero(marks);
      if (end == at && separator_ == kBlanks) return nullptr;
      row.fields.emplace_back(at, static_cast<std::size_t>(end - at));
      if (*end != separator_) return is_line_end(*end) ? end : nullptr;
      at = end + 1;
    }
  }
  return nullptr;
}

const char* RowReader::split(const char* at, const char* limit, Row& row) const {
  row.fields.clear();
  if (separator_ == kBlanks) at = past_blanks(at, limit);
  while (true) {
    const char* const end = field_end(at, limit);
    row.fields.emplace_back(at, static_cast<std::size_t>(end - at));
    at = separator_ == kBlanks ? past_blanks(end, limit) : end;
    if (at == limit || is_line_end(*at)) return at;
    if (separator_ != kBlanks) at += separator_ == kDoubleColon ? 2 : 1;
    if (row.fields.size() == kMaxColumns) {
      sheet_.fail(at_, fmt::format("the line has more than {} columns, the limit", kMaxColumns));
    }
  }
}

bool RowReader::next(Row& row) {
  if (at_ - released_ > kResidentBytes || at_ >= to_) {
    sheet_.release(released_, at_);
    released_ = at_;
  }
  if (at_ >= to_) return false;
  const std::string_view text = sheet_.text;
  const char* const limit = text.data() + std::min(text.size(), at_ + kMaxLineBytes + 1);
  const char* at = split_plain(text.data() + at_, limit, row);
  if (at == nullptr) at = split(text.data() + at_, limit, row);
  row.begin = at_;
  row.end = at - text.data();
  if (row.end - row.begin > kMaxLineBytes) {
    sheet_.fail(at_, fmt::format("the line is longer than {} MiB, the limit", kMaxLineBytes >> 20));
  }
  const bool crlf = row.end + 1 < text.size() && at[0] == '\r' && at[1] == '\n';
  at_ = std::min(text.size(), row.end + (crlf ? 2 : 1));
  return true;
}

std::string separator_text(char separator) {
  if (separator == kOneColumn) return ",";
  return std::string(separator == kDoubleColon ? 2 : 1, separator);
}

}  // namespace tenfill::table
