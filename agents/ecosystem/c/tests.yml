# Last, since a Makefile may belong to any language.
rank: 9
marks: CMakeLists.txt Makefile
image: c
system: gcc g++ libc6-dev pkgconf cmake

setup:
  - {in: CMakeLists.txt, value: cmake -B build && cmake --build build}
  - value: make
rebuild: "{{setup}}"
test:
  - {in: CMakeLists.txt, value: ctest --test-dir build --output-on-failure}
  - value: make test
