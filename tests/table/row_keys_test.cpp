#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "table/scratch.hpp"
#include "table/stamp.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kHeader = "site,date,x,y";

struct Reading {
  std::string site;
  std::string date;
  std::string values;
};
using Readings = std::vector<Reading>;

/// Four sites on 28 days, of which every seventh row lacks y.
Readings readings(bool by_site, std::size_t sites = 4) {
  Readings rows;
  for (std::size_t k = 0; k < sites * 28; ++k) {
    const std::size_t s = by_site ? k / 28 : k % sites;
    const std::size_t t = by_site ? k % 28 : k / sites;
    rows.push_back(
        {std::string(1, "DABC"[s]), fmt::format("{:02}.02.2023", t + 1),
         fmt::format("{}.5,{}", 100 * s + t, (s + t) % 7 == 3 ? "" : fmt::format("{}.25", t % 5))});
  }
  return rows;
}

std::string text(const Readings& rows) {
  return table_of(kHeader, rows.size(), [&](std::size_t k) {
    return fmt::format("{},{},{}", rows[k].site, rows[k].date, rows[k].values);
  });
}

Readings dittoed(Readings rows, std::string Reading::*key) {
  for (std::size_t k = rows.size(); k-- > 1;) {
    if (rows[k].*key == rows[k - 1].*key) (rows[k].*key).clear();
  }
  return rows;
}

class RowKeys : public TableFiles {
 protected:
  void expect_same_grid(const std::string& dirty, const std::string& clean) {
    const auto table = read(dirty);
    const auto wanted = read(clean);
    EXPECT_EQ(table->observations().shape(), wanted->observations().shape()) << dirty;
    EXPECT_THAT(numbers_of(*table), AreNumbers(numbers_of(*wanted))) << dirty;
  }
};

TEST_F(RowKeys, BlankSitesAndDatesAreReadFromTheRowsAround) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Readings rows = readings(trial % 2 == 0);
    if (trial % 4 > 1) std::ranges::reverse(rows);
    const std::string clean = text(rows);
    // The first time's rows say in which order the sites come.
    for (int k = 0; k < 3; ++k) {
      rows[4 + random() % (rows.size() - 4)].site.clear();
      rows[4 + random() % (rows.size() - 4)].date.clear();
    }
    expect_same_grid(text(rows), clean);
  }
}

TEST_F(RowKeys, BlankKeysStayBlankAndAreCounted) {
  Readings rows = readings(true);
  rows[3].site.clear();
  rows[31].date.clear();
  const auto table = read(text(rows));
  EXPECT_THAT(table->warnings(), IsEmpty());
  EXPECT_THAT(filled(*table, 7), HasSubstr("\n,04.02.2023,3.5,7"));
  EXPECT_THAT(filled(*table, 7), HasSubstr("\nA,,103.5,3.25\n"));
  EXPECT_EQ(complete(table->observations(), {.method = "mean"}).summary.left_missing, 2);
}

TEST_F(RowKeys, KeysWrittenOnlyWhereTheyChangeHoldForTheRowsBelow) {
  expect_same_grid(text(dittoed(readings(true), &Reading::site)), text(readings(true)));
  expect_same_grid(text(dittoed(readings(false), &Reading::date)), text(readings(false)));
  const auto months = [](bool every) {
    return table_of("year,month,x", 48, [&](std::size_t k) {
      return fmt::format("{},{},{}.5", every || k % 12 == 0 ? std::to_string(2001 + k / 12) : "",
                         k % 12 + 1, k * k % 17);
    });
  };
  expect_same_grid(months(false), months(true));
}

TEST_F(RowKeys, ASiteMayStandAsAHeadingAboveItsRows) {
  Readings rows;
  for (const Reading& row : dittoed(readings(true), &Reading::site)) {
    if (!row.site.empty()) rows.push_back({row.site, "", ","});
    rows.push_back({"", row.date, row.values});
  }
  expect_same_grid(text(rows), text(readings(true)));
}

TEST_F(RowKeys, AddedRowsHaveTheirKeysWrittenOut) {
  const auto by_site = read(text(dittoed(readings(true), &Reading::site)), {.horizon = 1});
  EXPECT_THAT(filled(*by_site, 7), EndsWith("B,01.03.2023,7.0,7.00\nC,01.03.2023,7.0,7.00\n"));
  const auto by_date = read(text(dittoed(readings(false), &Reading::date)), {.horizon = 1});
  EXPECT_THAT(filled(*by_date, 7), EndsWith("B,01.03.2023,7.0,7.00\nC,01.03.2023,7.0,7.00\n"));
}

TEST_F(RowKeys, InAnyOrderASiteIsTheOneThatItsDateLacks) {
  Readings rows = readings(true);
  std::ranges::shuffle(rows, std::mt19937(2));
  rows[50].site.clear();
  expect_same_grid(text(rows), text(readings(true)));
}

TEST_F(RowKeys, ARowThatCouldLieInSeveralPlacesIsSetAside) {
  Readings rows = readings(true);
  rows.erase(rows.begin() + 4);
  rows[3].date.clear();
  const auto table = read(text(rows));
  const Observations& data = table->observations();
  ASSERT_THAT(data.shape(), ElementsAre(28, 4, 2));
  EXPECT_THAT(numbers_of(*table), testing::Not(Contains(3.5)));
  EXPECT_THAT(table->warnings(), ElementsAre(HasSubstr("line 5 lacks its time")));
  EXPECT_THAT(filled(*table, 7), HasSubstr("\nD,,3.5,\n"));
  const Summary summary = complete(data, {.method = "mean"}).summary;
  EXPECT_EQ(summary.left_missing, 2);
  EXPECT_EQ(summary.columns[1].left_missing, 1);
}

TEST_F(RowKeys, ASeriesKeepsItsClockPastABlankDate) {
  Readings rows = readings(true, 1);
  rows.erase(rows.begin() + 20);
  const std::string clean = text(rows);
  rows[9].date.clear();
  expect_same_grid(text(rows), clean);
  EXPECT_EQ(read(text(rows))->observations().axes()[0].clock->step, 86400);
}

TEST_F(RowKeys, AWordAmongDatesIsABlank) {
  Readings rows = readings(true);
  rows[40].date = "unknown";
  expect_same_grid(text(rows), text(readings(true)));
}

TEST_F(RowKeys, ASeriesOutOfOrderLosesOnlyItsRowWithoutADate) {
  Readings rows = readings(true, 1);
  std::ranges::shuffle(rows, std::mt19937(3));
  rows[9].date.clear();
  const auto table = read(text(rows));
  EXPECT_TRUE(table->observations().axes()[0].time);
  EXPECT_THAT(table->warnings(), ElementsAre(HasSubstr("line 11 lacks")));
}

TEST_F(RowKeys, TextThatNamesStepsMakesAStack) {
  using Spelling = std::string (*)(int);
  const Spelling weeks = [](int t) {
    return fmt::format("{}-W{:02}", 2020 + (t + 40) / 52, (t + 40) % 52 + 1);
  };
  const Spelling days = [](int t) { return fmt::format("Day {}", t + 1); };
  const Spelling months = [](int t) {
    return fmt::format("{:.3}-{:02}", table::month_name(t % 12 + 1), (99 + t / 12) % 100);
  };
  for (const Spelling spelling : {weeks, days, months}) {
    for (const bool by_site : {true, false}) {
      Readings dated = readings(by_site);
      dated.erase(dated.begin() + 8);
      Readings rows = dated;
      for (Reading& row : rows) row.date = spelling(std::stoi(row.date) - 1);
      if (spelling != months) std::ranges::shuffle(rows, std::mt19937(4));
      expect_same_grid(text(rows), text(dated));
      EXPECT_THAT(filled(*read(text(rows), {.complete_time = true}), 7),
                  HasSubstr(fmt::format("\nD,{},7", spelling(by_site ? 8 : 2))));
      EXPECT_THAT(refusal(text(rows), {.horizon = 1}), HasSubstr("cannot tell what follows"));
    }
  }
}

TEST_F(RowKeys, MonthsMayBeNamed) {
  const std::vector<std::string> names = {"Januar",    "Februar", "März",     "April",
                                          "Mai",       "Juni",    "Juli",     "August",
                                          "September", "Oktober", "November", "Dezember"};
  const auto split =
      read(table_of("Jahr,Monat,x", 26,
                    [&](std::size_t k) {
                      return fmt::format("{},{},{}.5", 2001 + k / 12, names[k % 12], k);
                    }),
           {.horizon = 1});
  EXPECT_EQ(split->observations().axes()[0].labels[14], "2002-03-01");
  EXPECT_THAT(filled(*split, 7), EndsWith("\n2003,März,7.0\n"));
  const auto whole = read("d,x\n1 de enero de 2020,1\n1 févr. 2020,\n1. März 2020,3\n");
  EXPECT_THAT(whole->observations().axes()[0].labels,
              ElementsAre("2020-01-01", "2020-02-01", "2020-03-01"));
}

TEST_F(RowKeys, ThreeColumnsMayNameASeries) {
  const auto table = read(table_of("date,farm,crop,layer,x,y", 8 * 14, [](std::size_t k) {
    return fmt::format("2024-01-{:02},F{},{},{},{}.5,{}.5", k / 8 + 1, k % 2,
                       k % 4 < 2 ? "rye" : "oat", k % 8 < 4 ? "top" : "deep", k, k * k % 19);
  }));
  EXPECT_THAT(table->observations().shape(), ElementsAre(14, 8, 2));
}

TEST_F(RowKeys, VisitsStayGroupedPastABlankSubject) {
  const auto table = read(table_of("who,visit,x,y", 120, [](std::size_t k) {
    const std::size_t row = k * 37 % 120;
    return fmt::format("{},{},{}.5,{}.5", k == 9 ? "" : std::to_string(50 + row / 4 * 3),
                       row % 4 + 1, row * row % 31, row % 13);
  }));
  EXPECT_EQ(variables_in(*table)[0].kind, Kind::id);
}

TEST_F(RowKeys, DownloadsThatOverlapAreOneRecord) {
  for (const std::size_t sites : {1, 4}) {
    const Readings once = readings(false, sites);
    Readings rows = once;
    rows.insert(rows.end(), once.begin() + std::ssize(once) / 4, once.end());
    expect_same_grid(text(rows), text(once));
    EXPECT_THAT(filled(*read(text(rows)), 7), testing::Not(HasSubstr(",\n")));
  }
}

TEST_F(RowKeys, ASecondReadingWithAGapIsNoCopy) {
  Readings rows = readings(true, 1);
  for (const std::size_t k : {20, 12, 5}) {
    rows.insert(rows.begin() + static_cast<std::ptrdiff_t>(k), rows[k]);
    rows[k].values = fmt::format("{}.5,", k);
  }
  EXPECT_THAT(read(text(rows))->observations().shape(), ElementsAre(31, 2));
}

TEST_F(RowKeys, AHeaderThatRecursPassesThrough) {
  const Readings rows = readings(true);
  for (const std::string mark : {"", "\xEF\xBB\xBF"}) {
    const std::string joined =
        text({rows.begin(), rows.begin() + 28}) + mark + text({rows.begin() + 28, rows.end()});
    expect_same_grid(joined, text(rows));
    EXPECT_THAT(filled(*read(joined), 7), HasSubstr(fmt::format("\n{}{}\nA,01", mark, kHeader)));
  }
}

/// Each of 20 users rates 10 of 25 films; every ninth rating is missing.
std::string ratings(bool ditto, std::size_t filmless = SIZE_MAX) {
  return table_of("user,item,stars", 200, [&](std::size_t k) {
    return fmt::format("{},{},{}", ditto && k % 10 > 0 ? "" : fmt::format("u{}", k / 10),
                       k == filmless ? "" : fmt::format("f{}", k * 7 % 25),
                       k % 9 == 4 ? "" : fmt::format("{}.5", k % 4));
  });
}

TEST_F(RowKeys, AListIsReadPastDittosAndBlankIds) {
  const auto clean = read(ratings(false));
  const auto short_hand = read(ratings(true));
  EXPECT_THAT(short_hand->observations().shape(), ElementsAre(20, 25));
  EXPECT_EQ(short_hand->observations().cells().offsets({20, 25}),
            clean->observations().cells().offsets({20, 25}));
  EXPECT_EQ(read(ratings(false, 30))->observations().count(), clean->observations().count() - 1);
  const auto table = read(ratings(false, 31));
  EXPECT_THAT(table->warnings(), ElementsAre(HasSubstr("line 33 lacks an id")));
  const Cells& gaps = table->gaps()->cells();
  EXPECT_EQ(complete_gaps(table->observations(), gaps, {.method = "mean"}).summary.left_missing, 2);
  EXPECT_THAT(answered(*table->gaps(), std::vector<double>(gaps.size(), 2.5)),
              HasSubstr("\nu3,,\n"));
}

}  // namespace
}  // namespace tenfill
