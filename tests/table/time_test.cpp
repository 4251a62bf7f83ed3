#include <fmt/format.h>

#include <functional>

#include "table/scratch.hpp"
#include "table/stamp.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using TimeColumns = TableFiles;

/// A table whose one column of numbers counts its rows.
std::string with_times(const std::vector<std::string>& times, std::string_view name = "date") {
  std::string text = fmt::format("{};x\n", name);
  for (std::size_t k = 0; k < times.size(); ++k) text += fmt::format("{};{}\n", times[k], k + 1);
  return text;
}

TEST(Stamps, UsualSpellingsAreReadAndSpelledAgain) {
  for (const auto& [text, iso] : std::vector<std::pair<std::string, std::string>>{
           {"2024-01-31T13:05:09.250Z", "2024-01-31 13:05:09.250000"},
           {"2024-01-31 13:05:09-03:30", "2024-01-31 13:05:09-03:30"},
           {"2024/1/31 3:05", "2024-01-31 03:05:00"},
           {"31.01.2024 13.05.00", "2024-01-31 13:05:00"},
           {"31/01/24 12:05 AM", "2024-01-31 00:05:00"},
           {"31-Jan-24", "2024-01-31"},
           {"January 31, 2024 1:05 PM", "2024-01-31 13:05:00"},
           {"Wed Jan 31 13:05:09 2024", "2024-01-31 13:05:09"},
           {"20240131T130509", "2024-01-31 13:05:09"},
           {"2024年1月31日", "2024-01-31"},
           {"18.00.00", "1970-01-01 18:00:00"},
           {"2024-02", "2024-02-01"},
           {"Feb 2024", "2024-02-01"},
           {"2024Q3", "2024-07-01"}}) {
    const auto stamp = table::Stamp::parse(text);
    ASSERT_TRUE(stamp) << text;
    EXPECT_EQ(table::iso_text(*stamp->moment(true), false), iso);
    EXPECT_EQ(stamp->spell(stamp->moment(true)->local, true, !stamp->unpadded_date(),
                           !stamp->unpadded_hour()),
              text);
  }
  for (const char* text :
       {"2023-02-29", "13/13/2024", "1.2.10", "May", "10-20", "2024-01-31 25:00", "A-12-2024"}) {
    EXPECT_FALSE(table::Stamp::parse(text)) << text;
  }
}

TEST_F(TimeColumns, TheClockIsFound) {
  std::vector<std::string> hours, months, workdays;
  for (int k = 0; k < 24 * 15; ++k)
    hours.push_back(fmt::format("2024-01-{:02} {:02}:00", k / 24 + 1, k % 24));
  for (int k = 0; k < 30; ++k)
    months.push_back(fmt::format("{}-{:02}-15", 2020 + k / 12, k % 12 + 1));
  for (int k = 0; k < 20; ++k)
    workdays.push_back(fmt::format("2024-01-{:02}", k / 5 * 7 + k % 5 + 1));
  for (const auto& [times, step] :
       {std::pair{hours, 3600.0}, {months, Clock().year / 12}, {workdays, 7 * 86400.0 / 5}}) {
    const Axis axis = read(with_times(times))->observations().axes()[0];
    EXPECT_TRUE(axis.time && axis.ordered == true);
    EXPECT_EQ(axis.size, times.size());
    ASSERT_TRUE(axis.clock);
    EXPECT_DOUBLE_EQ(axis.clock->step, step);
    EXPECT_EQ(axis.clock->start, table::moment_of_label(axis.labels[0])->local / 1e6);
    EXPECT_TRUE(axis.coordinates.empty());
  }
}

TEST_F(TimeColumns, UnsortedAndSkippedRowsArePlacedInTimeAndWrittenAsTheyCame) {
  const auto table = read("date,x\n2024-01-05,500\n2024-01-01,100\n2024-01-02,\n");
  EXPECT_THAT(numbers_of(*table), AreNumbers({100, kGap, kGap, kGap, 500}));
  EXPECT_THAT(table->hidden_rows(), ElementsAre(2, 3));
  const auto out = file("");
  table->write(std::vector<double>{0, 200, 300, 400, 0}, out);
  EXPECT_EQ(text_of(out), "date,x\n2024-01-05,500\n2024-01-01,100\n2024-01-02,200\n");
}

TEST_F(TimeColumns, CompleteTimeAddsRowsInTheFilesSpelling) {
  for (const auto& times : std::vector<std::vector<std::string>>{
           {"1/30/2024 23:00", "1/31/2024 0:00", "1/31/2024 1:00", "1/31/2024 2:00"},
           {"2024-03-02", "2024-03-01", "2024-02-29", "2024-02-28"},
           {"31 Dec 2023", "31 Jan 2024", "29 Feb 2024", "31 Mar 2024"},
           {"2024-01-01T00:00:00+01:00", "2024-01-01T00:10:00+01:00", "2024-01-01T00:20:00+01:00",
            "2024-01-01T00:30:00+01:00"},
           {"1704067200000", "1704067260000", "1704067320000", "1704067380000"},
           {"20240130", "20240131", "20240201", "20240202"},
           {"202311", "202312", "202401", "202402"},
           {"45304", "45305", "45306", "45307"}}) {
    const auto rows = [&](std::string_view third) {
      return fmt::format("date,x\r\n{},100\r\n{},200\r\n{}{},400\r\n", times[0], times[1], third,
                         times[3]);
    };
    EXPECT_EQ(filled(*read(rows(""), {.complete_time = true}), 300), rows(times[2] + ",300\r\n"));
  }
}

/// How a logger writes the times from 26 February 2024 on, and the step between them.
struct Spelling {
  std::string header;
  table::Ticks step;
  std::function<std::string(table::Date, int day_of_year, int minute, table::Ticks)> spell;
  ReadOptions options{};
};

std::vector<Spelling> logger_spellings() {
  using table::kHour, table::kMinute, table::kDay, table::Date;
  const auto packed = [](table::Ticks time) {
    std::string text = table::iso_text({time}, true).substr(0, 16);
    std::erase_if(text, [](char c) { return c < '0' || c > '9'; });
    return text;
  };
  return {
      {"von,bis", 30 * kMinute,
       [=](Date, int, int, auto t) { return packed(t) + "," + packed(t + 30 * kMinute); }},
      {"nr,zeitpunkt", kHour,
       [=](Date, int, int, auto t) { return "777," + packed(t).substr(0, 10); }},
      {"p,q,r", 30 * kMinute,
       [](Date d, int doy, int m, auto) { return fmt::format("{},{},{}", d.year, doy, m / 60.0); }},
      {"p,q,r", 30 * kMinute,
       [](Date d, int doy, int m, auto) {
         return fmt::format("{},{},{:04}", d.year, doy, m / 60 * 100 + m % 60);
       }},
      {"p,q,r,s", kHour,
       [](Date d, int, int m, auto) {
         return fmt::format("{},{:02},{:02},{:02}", d.year, d.month, d.day, m / 60);
       }},
      {"p,q,r", kDay,
       [](Date d, int, int, auto) { return fmt::format("{},{},{}", d.day, d.month, d.year); }},
      {"Hour,Month,Day", kHour,
       [](Date d, int, int m, auto) { return fmt::format("{},{},{}", m / 60, d.month, d.day); }},
      {"YYYYMMDD,HH", kHour,
       [=](Date, int, int m, auto t) {
         return fmt::format("{},{}", packed(t - kMinute).substr(0, 8), m == 0 ? 24 : m / 60);
       }},
      {"stamp", kHour, [](Date, int, int, auto t) { return std::to_string(t / table::kSecond); }},
      {"when,month,h", kHour,
       [](Date d, int, int m, auto t) {
         return fmt::format("{},{},{}", table::iso_text({t}, true), d.month, m / 60);
       }},
      {"d,t",
       kHour,
       [](Date d, int doy, int m, auto) {
         return fmt::format("{}~{:03},{:02}h", d.year, doy, m / 60);
       },
       {.time = {"d", "t"}, .time_format = "%Y~%j %Hh"}},
      {"s",
       kMinute,
       [](Date, int doy, int m, auto) { return std::to_string(doy * 1440 + m); },
       {.time = {"s"}}},
  };
}

TEST_F(TimeColumns, SkippedRowsComeBackAsLoggersSpellThem) {
  for (Spelling& way : logger_spellings()) {
    const auto text = [&](bool whole) {
      return table_of(way.header + ",x", whole ? 250 : 220, [&](std::size_t row) {
        row += !whole && row >= 80 ? 30 : 0;
        const table::Ticks time =
            table::Date{2024, 2, 26}.ticks() + static_cast<table::Ticks>(row) * way.step;
        const auto day =
            static_cast<int>((time - table::Date{2024, 1, 1}.ticks()) / table::kDay) + 1;
        const auto minute = static_cast<int>(time % table::kDay / table::kMinute);
        return way.spell(table::Date::of(time), day, minute, time) +
               (row / 10 % 8 < 3 ? ",2.5" : ",1.5");
      });
    };
    way.options.complete_time = true;
    EXPECT_EQ(filled(*read(text(false), way.options), 2.5), text(true)) << way.header;
  }
}

TEST_F(TimeColumns, ARecordCounterIsLeftEmptyInAnAddedRow) {
  const auto table = read("date,RECORD,x\n2024-01-13,7,1\n2024-01-14,8,5\n2024-01-16,9,2\n",
                          {.complete_time = true});
  EXPECT_THAT(filled(*table, 3), HasSubstr("\n2024-01-15,,3\n"));
}

TEST_F(TimeColumns, ATypicalYearIsOneYear) {
  const Axis axis = read(table_of("year,month,day,x", 365,
                                  [](std::size_t row) {
                                    const auto date = table::Date::of(
                                        static_cast<table::Ticks>(row) * table::kDay);
                                    return fmt::format("{},{},{},1.5", 1990 + date.month * 7 % 12,
                                                       date.month, date.day);
                                  }))
                        ->observations()
                        .axes()[0];
  EXPECT_TRUE(axis.size == 365 && axis.coordinates.empty());
}

TEST_F(TimeColumns, ATimeAfterTheLastIsAskedForPastTheEnd) {
  const auto axes =
      read(with_times({"2024-01-13", "2024-01-14", "2024-01-15"}))->observations().axes();
  const auto asked =
      read_cells(file("date,column\n2024-01-16,x\n2024-01-20,x\n2024-01-15,x\n"), axes);
  EXPECT_THAT(asked->cells().axis(0), ElementsAre(3, 7, 2));
  EXPECT_EQ(asked->unseen(), 0);
}

TEST_F(TimeColumns, DateAndTimeMayBeTwoColumns) {
  const auto table =
      read("Date,Time,x\n2024-01-01,22:00,100\n2024-01-01,23:00,200\n2024-01-02,01:00,400\n",
           {.complete_time = true});
  EXPECT_THAT(filled(*table, 300), HasSubstr("23:00,200\n2024-01-02,00:00,300\n2024-01-02,01:00"));
}

TEST_F(TimeColumns, ARepeatedDaylightSavingHourComesAfterTheFirst) {
  const auto local = read(with_times({"2024-10-27 01:30", "2024-10-27 02:00", "2024-10-27 02:30",
                                      "2024-10-27 02:00", "2024-10-27 02:30", "2024-10-27 03:00"}));
  EXPECT_THAT(numbers_of(*local), AreNumbers({1, 2, 3, 4, 5, 6}));
  const auto zoned = read(with_times({"2024-10-27 02:00+01:00", "2024-10-27 01:00+02:00",
                                      "2024-10-27 02:00+02:00", "2024-10-27 04:00+01:00"}));
  EXPECT_THAT(numbers_of(*zoned), AreNumbers({2, 3, 1, kGap, 4}));
}

TEST_F(TimeColumns, AYearOfWallClockHoursHasNoHoleAndNoRepeat) {
  std::vector<std::string> times;
  for (auto time = table::Date{2024, 3, 1}.ticks(); time < table::Date{2024, 11, 1}.ticks();
       time += table::kHour) {
    const std::string text = table::iso_text({time}, true);
    times.insert(times.end(),
                 text == "2024-03-31 02:00:00"   ? 0
                 : text == "2024-10-27 02:00:00" ? 2
                                                 : 1,
                 text);
  }
  const std::vector<double> numbers = numbers_of(*read(with_times(times)));
  EXPECT_EQ(numbers.size(), times.size());
  EXPECT_TRUE(std::ranges::is_sorted(numbers));
}

TEST_F(TimeColumns, AnOpenOrderOfDayAndMonthIsAskedFor) {
  const std::string text = with_times({"01/02/2024", "02/01/2024"});
  EXPECT_THAT(refusal(text), HasSubstr("--day-first or --month-first"));
  EXPECT_THAT(numbers_of(*read(text, {.day_first = true})), AreNumbers({2, 1}));
  EXPECT_THAT(numbers_of(*read(text, {.day_first = false})), AreNumbers({1, 2}));
  EXPECT_EQ(read(with_times({"01/02/2024", "13/02/2024"}))->observations().axes()[0].labels[0],
            "2024-02-01");
  EXPECT_THAT(refusal(with_times({"13/02/2024", "02/14/2024"})), HasSubstr("line 3"));
}

TEST_F(TimeColumns, OneStrayDateIsRefusedButALongPauseIsNot) {
  EXPECT_THAT(refusal(with_times({"2024-01-01 00:00", "2024-01-01 00:01", "1970-01-01 00:00",
                                  "2024-01-01 00:02"})),
              HasSubstr("line 4, column \"date\": this time lies far from all others"));
  std::vector<std::string> times;
  for (int k = 0; k < 96; ++k)
    times.push_back(fmt::format("{}-01-0{} {:02}:00", 2020 + k / 48, k % 48 / 24 + 1, k % 24));
  const Axis axis = read(with_times(times))->observations().axes()[0];
  EXPECT_EQ(axis.size, 96 + 24);
  EXPECT_EQ(axis.coordinates[48 + 24], 366 * 24);
}

TEST_F(TimeColumns, UnevenOrRecurringTimesGetNoGrid) {
  const std::string uneven =
      with_times({"2024-01-01 10:00", "2024-01-01 08:53", "2024-01-01 10:41", "2024-01-01 13:07"});
  EXPECT_THAT(numbers_of(*read(uneven)), AreNumbers({2, 1, 3, 4}));
  const Axis axis = read(uneven)->observations().axes()[0];
  EXPECT_EQ(axis.clock->step, 67 * 60);
  EXPECT_THAT(axis.coordinates.copy<double>(), AreNumbers({0, 1, 108.0 / 67, 254.0 / 67}));
  EXPECT_THAT(refusal(uneven, {.complete_time = true}), HasSubstr("even step"));
  const auto panel =
      read("date,a,b\n2024-01-01,1,2\n2024-01-02,3,4\n2024-01-01,5,6\n2024-01-02,7,8\n");
  EXPECT_THAT(numbers_of(*panel), AreNumbers({1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_THAT(panel->warnings(), ElementsAre(HasSubstr("--index")));
}

TEST_F(TimeColumns, DatesMayNameTheColumns) {
  EXPECT_TRUE(read("site,2024-01-13,2024-01-14\nx,1,\ny,3,4\n")->observations().axes()[1].time);
  EXPECT_FALSE(read("site,2024-01-14,2024-01-13\nx,1,\ny,3,4\n")->observations().axes()[1].time);
}

TEST_F(TimeColumns, AMeasuredTimeIsData) {
  EXPECT_EQ(read(with_times({"0,5", "0,2", "0,9"}, "time"))->observations().shape()[1], 2);
  EXPECT_THAT(numbers_of(*read(with_times({"0", "0,5", "1,5"}, "time"))),
              AreNumbers({1, 2, kGap, 3}));
}

}  // namespace
}  // namespace tenfill
