# twincall inside another project. It is built and installed as an external project, so that
# neither sees the other's compiler, flags, build type, tests or install rules.
include(ExternalProject)

set(TWINCALL_CMAKE_ARGS "" CACHE STRING "More arguments for configuring twincall's own build")
set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")

# Each is given a value, or it would come from the outer build's environment.
set(own_settings -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_TOOLCHAIN_FILE=
                 "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
foreach(tool IN ITEMS C CXX ASM EXE_LINKER MODULE_LINKER SHARED_LINKER)
  list(APPEND own_settings -DCMAKE_${tool}_FLAGS=)
endforeach()

string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
ExternalProject_Add(twincall_build
  CMAKE_GENERATOR "${generator}"
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}"
  PREFIX "${CMAKE_CURRENT_BINARY_DIR}/external"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/build"
  CMAKE_ARGS ${own_settings} -DTWINCALL_DEVELOP=OFF -DCMAKE_INSTALL_MESSAGE=LAZY
             "-DTWINCALL_LLVM_VERSION=${TWINCALL_LLVM_VERSION}" ${TWINCALL_CMAKE_ARGS}
  INSTALL_COMMAND "${CMAKE_COMMAND}" -E env --unset=DESTDIR
                  "${CMAKE_COMMAND}" --install . --prefix "${prefix}"
  BUILD_ALWAYS ON) # so that a new tag is built; with nothing to do it takes a moment

include("${CMAKE_CURRENT_LIST_DIR}/package/twincall-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/package/twincall-gates.cmake")
# The header is taken from the sources, so that code with marks need not wait for the build.
_twincall_import("${prefix}" "${CMAKE_CURRENT_SOURCE_DIR}/runtime/include"
                 "-DFETCHCONTENT_SOURCE_DIR_TWINCALL=${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(twincall::twincall twincall_build)
add_dependencies(twincall::shadow twincall_build)
