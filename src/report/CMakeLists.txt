# The HTML report. Its page, with Debian's Chart.js, is compiled in as text.
find_file(TENFILL_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, minified (Debian: libjs-chart.js)")

# Sets `result` to the text of the files, and configures again when one changes.
function(tenfill_read result)
  foreach(file ${ARGN})
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

tenfill_read(chart ${TENFILL_CHART_JS})
tenfill_read(style page/style.css)
tenfill_read(script page/elements.js page/charts.js page/grids.js page/columns.js page/fit.js
             page/compare.js page/main.js)
tenfill_read(page page/page.html)
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

tenfill_sources(sources .)
add_library(tenfill_report STATIC ${sources})
target_include_directories(tenfill_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tenfill_report PUBLIC tenfill_numeric)
target_compile_options(tenfill_report PRIVATE $<$<CONFIG:Release>:-Os>)
