# Used by fuzz/run, from its build folder. What no target calls, such as the fits and the formats
# that libraries parse, is not compiled, and the linker is told not to look for it.
CXX := $(shell command -v ccache) $(or $(FUZZ_CXX),clang++)
CHECKS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr,function \
          -fno-sanitize-recover=all
CXXFLAGS := -std=c++20 $(LEVEL) -gline-tables-only -MMD \
            -D_GLIBCXX_ASSERTIONS -DTENFILL_WITH_XLSX -I$(ROOT)/include -I$(ROOT)/src \
            -isystem /usr/include/nifti $(CHECKS) -fsanitize=fuzzer-no-link
LIBS := -lfmt -lz -lzip -lpugixml -lutf8proc -lnifti2

%.fuzzer: %_fuzz.o tables.o arrays.o
	$(CXX) $(CHECKS) -fsanitize=fuzzer -no-pie -Wl,--unresolved-symbols=ignore-all $^ $(LIBS) -o $@

# Upgrading and restoring a model reach every method, so those come from the sanitizers' build.
# What the groups hold too is taken from the groups, which have the fuzzer's instrumentation.
METHODS := $(ROOT)/build/sanitize/src/libtenfill_numeric.a
model.fuzzer: $(METHODS)
model.fuzzer: LIBS += -Wl,--allow-multiple-definition -fopenmp -lhwy -lopenblas

$(METHODS): FORCE
	cd $(ROOT) && cmake --log-level=WARNING --preset sanitize > /dev/null && \
	  cmake --build --preset sanitize --target tenfill_numeric > /dev/null
FORCE:

%.o: %.cpp
	$(CXX) $(CXXFLAGS) -c $< -o $@

%.o: $(ROOT)/fuzz/%.cpp
	$(CXX) $(CXXFLAGS) -c $< -o $@

.SECONDARY:
-include *.d
