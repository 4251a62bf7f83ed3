#include "cli/command.hpp"

int main(int count, char** words) { return tenfill::cli::run_command({words + 1, words + count}); }
