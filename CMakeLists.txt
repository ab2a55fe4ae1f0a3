cmake_minimum_required(VERSION 3.20)
project(levelgate LANGUAGES C)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

option(LEVELGATE_CHECKED "Check every index and pointer in the kernels, at the narrowest vector width" OFF)
if(LEVELGATE_CHECKED)
  set(checked True)
else()
  set(checked False)
endif()
set(directives "language_level=3,cdivision=True,cpow=True,wraparound=False")
string(APPEND directives ",boundscheck=${checked},initializedcheck=${checked}")

# No fused multiply-add and no reordered sums, so every vector width gives the same bits.
# Finite maths lets minima and maxima vectorise: kernels must never meet an infinity or a NaN.
set(flags -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math -ffinite-math-only
          -fno-signed-zeros -fno-strict-aliasing)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # These two rewrite the short lane loops so that their accumulators leave the registers.
  list(APPEND flags -fno-tree-loop-distribute-patterns -fno-loop-unroll-and-jam)
endif()
if(LEVELGATE_CHECKED)
  list(APPEND flags -O1 -fsanitize=address -DLEVELGATE_CHECKED)
  add_link_options(-fsanitize=address)
endif()

set(src "${CMAKE_CURRENT_SOURCE_DIR}/src")
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE "${src}" "${src}/*.pyx")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${src}/*.pxd")
foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel STEM module)
  cmake_path(GET kernel PARENT_PATH package)
  string(MAKE_C_IDENTIFIER "${package}${module}" target)
  add_custom_command(
    OUTPUT "${target}_${checked}.c"
    COMMAND Python::Interpreter -m cython -X "${directives}" -I "${src}" "${src}/${kernel}"
            -o "${target}_${checked}.c"
    DEPENDS "${src}/${kernel}" ${headers}
    VERBATIM)
  python_add_library(${target} MODULE "${target}_${checked}.c" WITH_SOABI)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME "${module}"
                                             LIBRARY_OUTPUT_DIRECTORY "${package}")
  target_compile_options(${target} PRIVATE ${flags})
  install(TARGETS ${target} DESTINATION "${package}")
endforeach()

# The workflow is kept once, at the top of the repository; a wheel carries a copy of it.
if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY workflow config profiles envs DESTINATION levelgate/bundled)
  install(DIRECTORY resources DESTINATION levelgate/bundled FILES_MATCHING PATTERN "*.tsv")
endif()
